"""The sentences and tables that go with the edge studies' charts, computed from the same results."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import xarray as xr

from ..data.benchmark import Benchmark
from ..data.store import parameters_of
from ..edges import audit, paper
from ..edges.audit import mean_table
from .blocks import say, skipped_files, table
from .edge_charts import class_means

Finding = tuple[str, str]


def introduce(bench: Benchmark) -> None:
    """Show what the benchmark holds, and everything that it left out."""
    labelled = len(set().union(*bench.members.values()))
    share = "all" if labelled == len(bench.photos) else f"{labelled:,}"
    text = (
        f"The benchmark has {len(bench.photos):,} photos, {share} of them in {len(bench.members):,} classes, "
        f"and {len(bench.queries):,} sketches in {len({query.label for query in bench.queries}):,} classes."
    )
    say(text + " Photos without a class stay in as distractors." * (labelled < len(bench.photos)))
    skipped_files(bench.photos.skipped)
    for problem, cases in bench.problems.items():
        table(
            pd.DataFrame({"left out": cases}),
            f"{problem} are left out ({len(cases):,})",
            folded=len(cases) > 5,
        )


def on_sweep(sweep: xr.Dataset) -> str:
    means = mean_table(audit.by_setting(sweep))["mean"]
    return (
        f"MAP runs from {means.min():.3f} with {_setting(*means.idxmin())} to {means.max():.3f} with "
        f"{_setting(*means.idxmax())}. The highest of {len(means)} is flattered by the choice."
    )


def on_block_size(bench: Benchmark, sweep: xr.Dataset, *, bins: int = 8) -> str:
    angles, masks, printed = sweep["map"].sel(bins=bins), sweep.map_masks, paper.TABLE_1.values()
    return (
        f"MAP lies between {_range(angles.values)} with {bins} bins, and between {_range(masks.values)} with "
        f"the masks. The paper prints {min(printed)} to {max(printed)} for Flickr15K. {caveat(bench)}"
    )


def on_eoh(result: xr.Dataset) -> Finding:
    made = parameters_of(result)
    first = ", ".join(f"P@{k} {float(result.precision.sel(k=k).mean()):.3f}" for k in (1, 5, 10))
    return (
        f"The paper's EOH reaches a MAP of {float(result['map']):.3f}.",
        f"That is with {_setting(made['blocks'], made['bins'])}, over {result.sizes['query']:,} sketches "
        f"({_interval(float(result.map_low), float(result.map_high))}); "
        f"chance is {float(result.chance.mean()):.3f}. At the top of the ranking: {first}.",
    )


def on_classes(result: xr.Dataset) -> str:
    means = class_means(result)
    top, bottom = means.iloc[0], means.iloc[-1]
    return (
        f"Mean AP runs from {bottom['mean']:.3f} for class {bottom.label} to {top['mean']:.3f} for class "
        f"{top.label}. It is above chance, which grows with a class's size, "
        f"in {(means['mean'] > means.chance).sum()} of {len(means)} classes."
    )


def on_curves(result: xr.Dataset) -> str:
    means = result.curve.mean("query").sel(recall=[0.1, 0.5])
    each = means.to_pandas().iterrows() if "system" in means.dims else [("", means.to_pandas())]
    pairs = [f"{row[0.1]:.2f} and {row[0.5]:.2f}" + f" with {name}" * bool(name) for name, row in each]
    return f"Once a tenth and then half of the relevant photos are found, precision is {'; '.join(pairs)}."


def on_split(sweep: xr.Dataset) -> str:
    if (halves := audit.train_and_test(sweep)).empty:
        return (
            f"These {sweep.sizes['query']:,} sketches are too few to split, so no setting is chosen on them."
        )
    train, test, whole = (row for _, row in halves.iterrows())
    return (
        f"With the sketches split {parameters_of(sweep)['split']}, the training half chooses "
        f"{_setting(train.blocks, train.bins)}. That scores {test['mean']:.3f} on the test half "
        f"({_interval(test.low, test.high)}), beside {train['mean']:.3f} on the training half and "
        f"{whole['mean']:.3f} on all the data."
    )


def on_arithmetic() -> str:
    values = list(paper.FIGURE_3.values())
    return (
        f"The paper gives “MAP” for {len(values)} of its {paper.CLASSES} classes, and every value is one of "
        f"{', '.join(f'{value:g}' for value in sorted(set(values)))}. They sum to {sum(values):g}, and "
        f"{sum(values):g} / {paper.CLASSES} = {sum(values) / paper.CLASSES:.4f}: its headline, "
        "if the other classes scored 0. Average precision over thousands of photos is never 0 and does not "
        "come in fifths. Precision at 5 does, and so does any right-or-wrong count over five test sketchers."
    )


def readings_table(sweep: xr.Dataset, *, bins: int = 8) -> pd.DataFrame:
    """Each reading's mean by grid, beside the paper's column."""
    means = audit.readings(sweep, bins=bins).mean("query").to_pandas().T
    return means.assign(**{"the paper": means.index.map(paper.TABLE_1).astype(float)})


def on_readings(bench: Benchmark, sweep: xr.Dataset, *, bins: int = 8) -> str:
    if (fits := audit.fit_to_paper(sweep, bins=bins)).empty:
        return "The sweep has none of the paper's grids."
    means = "; ".join(
        f"{name} {row['mean']:.2f} ({row.low:.2f} to {row.high:.2f})" for name, row in fits.iterrows()
    )
    untested = "".join(
        f" Too few sketches to try: {name}." for name in audit.READINGS if name not in fits.index
    )
    return (
        f"Over its grids, the paper's mean is {fits.paper.iloc[0]:.2f}. Ours, with 95% intervals: "
        f"{means}.{untested} {caveat(bench)}"
    )


def verdict(bench: Benchmark, sweep: xr.Dataset, *, bins: int = 8) -> Finding:
    fits = audit.fit_to_paper(sweep, bins=bins)
    if fits.empty or not paper.is_flickr15k(bench):
        return (
            f"These data cannot tell what the paper's {paper.HEADLINE} is.",
            "That needs Flickr15K and the paper's grids.",
        )
    fitting, ours = list(fits.index[fits.fits]), fits.loc["MAP"]
    is_map = "could be MAP" if ours.fits else "is very likely not MAP"
    text = (
        f"On its grids the paper averages {ours.paper:.2f}, "
        f"and MAP here {ours['mean']:.3f} ({_interval(ours.low, ours.high)}). "
    )
    closest = f"{fits.index[0]}, at {fits['mean'].iloc[0]:.2f}"
    if not fitting:
        text += f"No reading fits with these sketches. The closest is {closest}. "
    elif len(fitting) == 1:
        text += f"Only {fitting[0]} fits, at {fits['mean'][fitting[0]]:.2f}. "
    else:
        text += (
            f"These sketches cannot decide between {_listed(fitting)}, which fit. The closest is {closest}. "
        )
    return f"The paper's {paper.HEADLINE} {is_map}.", text + caveat(bench)


def caveat(bench: Benchmark) -> str:
    if not paper.is_flickr15k(bench):
        return (
            "These data are not Flickr15K, so the published figures cannot be compared with ours, "
            "and any agreement is by accident."
        )
    if len(bench.queries) != paper.SKETCHES:
        return (
            f"These {len(bench.queries):,} sketches are not the benchmark's {paper.SKETCHES}, "
            "so a comparison with published figures is a guide and no proof."
        )
    return "Published figures are for the full-size photos, and each paper has its own evaluation code."


def published(ours: dict[str, float]) -> pd.DataFrame:
    """Our MAP by method, then the paper's Table 2 and later results."""
    sources = {
        "measured here, on these data": ours,
        "the paper's Table 2": paper.TABLE_2,
        "Radenović, Tolias and Chum (2018)": paper.LATER,
    }
    rows = [(name, value, source) for source, values in sources.items() for name, value in values.items()]
    return pd.DataFrame(rows, columns=["method", "MAP as reported", "source"])


def summary(result: xr.Dataset, ap: xr.DataArray) -> pd.DataFrame:
    """MAP with its interval and P@10, for AP as `sksim.edges.comparison.by_tuning` gives it."""
    tenth = result.precision.sel(k=10, drop=True).where(ap.notnull()).transpose(*ap.dims)
    return (
        mean_table(ap)
        .rename(columns={"mean": "MAP"})
        .assign(**{"P@10": mean_table(tenth)["mean"]})
        .rename_axis(index={"system": "method"})
    )


def on_spread(result: xr.Dataset) -> str:
    top = result.sel(system=result["map"].idxmax())
    return f"By class, the leader “{top.system.item()}” stands as follows. {on_classes(top)}"


def on_tuning(ap: xr.DataArray) -> str:
    text = (
        "The constants of “best” and “deep” were chosen on 20 classes of the Sketchy database, "
        "on Quick, Draw! sketches of seven Flickr15K classes, and on generated and traced sketches. "
        "None of Flickr15K's own sketches was used."
    )
    if "tuned-on classes" in ap.classes:
        tuned = ap.label[ap.sel(classes="tuned-on classes").notnull().any("system")].values.tolist()
        text += (
            " The tuned-on classes here are "
            f"{_listed(sorted(set(tuned), key=lambda label: (len(label), label)))}."
        )
    return text


def leader(ap: xr.DataArray) -> Finding:
    means, counts = ap.mean("query").to_pandas(), ap.count("query").to_pandas().iloc[:, 0]
    ranked = means.loc["all classes"].sort_values(ascending=False)
    text = f"Over all {counts['all classes']:,} sketches: {_values(ranked)}."
    for part in means.index.drop("all classes"):
        text += f" On the {part} ({counts[part]:,} sketches): {_values(means.loc[part, ranked.index[:2]])}."
    return f"The method “{ranked.index[0]}” leads, with a MAP of {ranked.iloc[0]:.3f}.", text


def tests_table(tests: pd.DataFrame, caption: str, *, folded: bool = False) -> None:
    """Show `sksim.edges.comparison.paired_tests`."""
    shown = tests.assign(p=["< 0.001" if p < 0.001 else f"{p:.3f}" for p in tests.p])
    table(shown.rename(columns={"p": "p (Holm)"}), caption, folded=folded)


def on_tests(tests: pd.DataFrame) -> str:
    shown = tests.p < 0.05
    groups = {
        "Shown to be better": shown & (tests.difference > 0),
        "Shown to be worse": shown & (tests.difference < 0),
        "No difference is shown": ~shown,
    }
    named = tests.method.str.removeprefix("+ ") + " (" + tests.difference.map(_signed) + ")"
    return " ".join(f"{lead}: {', '.join(named[rows])}." for lead, rows in groups.items() if rows.any())


def on_wins(test: Any) -> str:
    return (
        f"Against “{test.baseline}”, “{test.method}” wins on {test.wins:,} sketches, ties on {test.ties:,} "
        f"and loses on {test.loses:,}. The mean difference is {_signed(test.difference)} "
        f"({_interval(test.low, test.high)})."
    )


def main_step(tests: pd.DataFrame) -> Finding:
    worst = tests.loc[tests.difference.idxmin()]
    step = worst.method.removeprefix("without ")
    return (
        f"The step that “best” would miss most: {step}.",
        f"Without it, MAP changes by {_signed(worst.difference)} ({_interval(worst.low, worst.high)}).",
    )


def on_times(times: pd.DataFrame) -> str:
    each = "; ".join(f"{name} {row['index']:.2f} s and {row.search:.0f} ms" for name, row in times.iterrows())
    return (
        f"On this machine, to index {times.photos.iloc[0]:,} photos from an empty cache and to search all "
        f"once: {each}."
    )


def _setting(blocks: int, bins: int | str) -> str:
    return f"{blocks} × {blocks} cells of " + ("five masks" if bins == audit.MASKS else f"{bins} bins")


def _values(means: pd.Series) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in means.items())


def _signed(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "−")


def _interval(low: float, high: float) -> str:
    return (
        "too few for an interval"
        if pd.isna(low)
        else f"95% interval {low:z.3f} to {high:z.3f}".replace("-", "−")
    )


def _range(values: Iterable[float]) -> str:
    return f"{min(values):.3f} and {max(values):.3f}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
