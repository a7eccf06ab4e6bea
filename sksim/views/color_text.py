"""The sentences that go with a cube's charts, computed from the same cells."""

import pandas as pd
import xarray as xr

from ..color.claims import FIVE
from ..color.signatures import Signatures
from ..data.store import parameters_of
from .color_charts import cells, growth_cells, nearest


def about_signatures(signatures: Signatures) -> str:
    n, tuples, sources = len(signatures), len(signatures.points), signatures.sources.max() + 1
    text = f"The collection has {n:,} images with {tuples:,} tuples, {tuples / n:.1f} an image (the paper has 24.2)."
    if sources < n:
        text += f" They come from {sources:,} sources, and the images of one source count as one in every interval."
    if signatures.duplicates:
        text += f" Duplicates of an earlier image: {signatures.duplicates:,}."
        text += " No sketch tells them apart, which caps the score."
    return text


def about_cube(cube: xr.Dataset) -> str:
    made, targets = parameters_of(cube), cube.sizes["target"]
    sketches = (
        int(cube.n_targets.sum()) * cube.sizes["sigma"] * cube.sizes["n_circles"] * made["n_variations"]
    )
    text = (
        f"We ranked {sketches:,} sketches: {made['n_variations']:,} variations of each cell for {targets:,} targets, "
        f"with θ = {made['theta']:g} and seed {made['seed']}. With K = {cube.top_k:,}, a random ranking scores "
        f"{cube.chance:.3f} and a perfect one {cube.ceiling:.3f}."
    )
    if targets < made["n_targets"]:
        text += f" The collection is smaller than the {made['n_targets']:,} targets asked for, so it is used whole."
    if cube.n_targets.min() < targets:
        fewest = cube.n_targets.idxmin().item()
        text += " A target with no tuple on offer is left out for that strategy:"
        text += f" {fewest} keeps {int(cube.n_targets.min()):,}."
    largest = cube.mean_circles.sel(n_circles=cube.n_circles.max())
    if largest.min() < largest.n_circles - 0.005:
        text += (
            f" Where fewer tuples are on offer than asked for, a sketch has what there is: {largest.idxmin().item()} "
            f"draws {float(largest.min()):.2f} of {int(largest.n_circles)} circles on average."
        )
    return text


def on_error(cube: xr.Dataset, *, n_circles: int = 1, ranker: str = "idf") -> str:
    frame = cells(
        cube, n_circles=nearest(cube, "n_circles", n_circles), ranker=nearest(cube, "ranker", ranker)
    )
    ends = dict.fromkeys([frame.sigma.min(), frame.sigma.max()])
    return " ".join(f"At σ = {sigma:g}, {_spread(frame[frame.sigma == sigma])}." for sigma in ends)


def on_rankers(cube: xr.Dataset, *, n_circles: int = 2, sigma: float = 8) -> str:
    frame = cells(cube, n_circles=nearest(cube, "n_circles", n_circles), sigma=nearest(cube, "sigma", sigma))
    means = ", ".join(
        f"{score:.3f} with {name}" for name, score in frame.groupby("ranker").score.mean().items()
    )
    return f"The mean over the strategies is {means}. Over all rankers, {_spread(frame)}."


def on_circles(
    cube: xr.Dataset,
    *,
    strategies: tuple[str, ...] = FIVE,
    sigmas: tuple[float, ...] = (8, 16),
    ranker: str = "idf",
) -> str:
    frame = growth_cells(cube, strategies, sigmas, ranker)
    sentences = []
    for sigma, rows in frame.groupby("sigma"):
        steps = ", ".join(
            f"{score:.2f} with {k}" for k, score in rows.groupby("n_circles").score.mean().items()
        )
        sentences.append(f"At σ = {sigma:g} these strategies average {steps} circles.")
    return " ".join(sentences)


def on_cube(cube: xr.Dataset) -> str:
    frame = cells(cube)
    return (
        f"Of the {len(frame):,} cells, {(frame.score >= cube.ceiling - 0.01).sum():,} are within 0.01 of the ceiling. "
        f"The 95% intervals reach at most {(frame.score_high - frame.score_low).max() / 2:.3f} to either side. "
        "With one circle a union is just its first part, so that cell is blank."
    )


def measures_table(cube: xr.Dataset, *, strategy: str = "Random") -> pd.DataFrame:
    """Score, MRR and recall with their intervals, for one strategy."""
    one = cube.sel(strategy=[nearest(cube, "strategy", strategy)])

    def column(source: xr.Dataset, name: str) -> pd.Series:
        frame = (
            source[[name, f"{name}_low", f"{name}_high"]]
            .reset_coords(drop=True)
            .to_dataframe(cube.score.dims)
        )
        return frame.apply(lambda row: "{:.3f} ({:.3f}–{:.3f})".format(*row), axis=1)

    columns = {"score": column(one, "score"), "MRR": column(one, "mrr")}
    columns |= {f"recall at {at}": column(one.sel(at=at), "recall") for at in one["at"].values}
    return (
        pd.DataFrame(columns)
        .rename(index="{:g}".format, level="sigma")
        .rename_axis(["strategy", "σ", "circles", "ranker"])
    )


def on_claims(cube: xr.Dataset, verdicts: pd.DataFrame) -> tuple[str, str]:
    """A headline and the claims under each verdict."""
    holding = int((verdicts.verdict == "holds").sum())
    images = parameters_of(cube)["n_images"]
    lead = f"Of the paper's nine claims, {holding} hold{'s' * (holding == 1)} on these {images:,} images."
    labels = {
        "holds": "Holding",
        "does not hold": "Not holding",
        "unclear": "Unclear",
        "not tested": "Not tested",
    }
    groups = {label: verdicts.statement[verdicts.verdict == verdict] for verdict, label in labels.items()}
    lists = {
        label: "; ".join(f"({n}) {text}" for n, text in group.items()) for label, group in groups.items()
    }
    return lead, "".join(f"\n{label}: {text}." for label, text in lists.items() if text)


def on_contrasts(contrasts: pd.DataFrame) -> str:
    counts = contrasts.outcome.value_counts()
    return (
        f"Each mark is one contrast. Of {len(contrasts)}, {counts.get('shown', 0)} are shown, "
        f"{counts.get('shown false', 0)} are shown false and {counts.get('unclear', 0)} are unclear."
    )


def _spread(frame: pd.DataFrame) -> str:
    means = frame.groupby("strategy").score.mean()
    if means.empty:
        return "no strategy has a cell of its own"
    if means.max() - means.min() < 0.001:
        return f"every strategy scores about {means.mean():.3f}"
    return f"the strategies score from {means.min():.3f} ({means.idxmin()}) to {means.max():.3f} ({means.idxmax()})"
