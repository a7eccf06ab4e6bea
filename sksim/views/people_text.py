"""The sentences and tables of the study of people's sketches, computed from its results."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd
import xarray as xr

from ..color.claims import compare_rankers, verdict, weigh_contrasts, with_interval
from ..color.grid import THETA
from ..color.people.calibration import HeldOut
from ..color.people.errors import HumanError
from ..color.people.log import Log, left_out
from ..color.people.prediction import apparent_errors
from ..color.people.replay import by_target, difference, summary
from ..color.rankers import Calibration
from ..color.space import AXES

READINGS = {
    "idf": "shifted by θ² (ours)",
    "idf_printed": "as printed, a miss adding 0",
    "idf_charged": "as printed, a miss charged as δ = θ",
}


def _mean(values: xr.DataArray, style: str = ".2f") -> str:
    mean, low, high = by_target(values)
    return f"{mean:{style}}" + (f" ({low:{style}} to {high:{style}})" if np.isfinite(low) else "")


def about_log(log: Log) -> str:
    sizes, frames = [len(s.circles) for s in log.sketches], {s.target: len(s.frames) for s in log.sketches}
    text = (
        f"The log has {len(sizes):,} sketches of {len(frames):,} targets, with {min(sizes)} to {max(sizes)} circles "
        f"each and {sum(sizes):,} in all. The collection has {len(log.signatures):,} images, of which "
        f"{sum(frames.values()):,} show a target."
    )
    return f"{text} {left_out(log.unmatched)}" if log.unmatched else text


def error_table(error: HumanError) -> pd.DataFrame:
    return pd.DataFrame([error.spread, error.bias], pd.Index(["spread", "bias"], name="fitted"), list(AXES))


def on_errors(error: HumanError, sigma: float) -> tuple[str, str]:
    palette = f" They use a palette, of which the log shows {len(set(error.palette))} colours." * bool(
        error.palette
    )
    return f"The paper's model comes closest at σ = {sigma:.0f}; its own experiments stop at 16.", (
        f"Under the fuller model, {error.stray:.0%} of the circles are strays. The others have a spread of "
        f"{error.spread[0]:.0f} in x, {error.spread[1]:.0f} in y, {error.spread[2]:.0f} in L*, {error.spread[3]:.0f} "
        f"in a* and {error.spread[4]:.0f} in b*, and are drawn {error.gain:.1f} times as saturated as they "
        f"are.{palette}"
    )


def on_distances(logs: Mapping[str, Log]) -> str:
    shares = [
        f"{(apparent_errors(log).distance > THETA).mean():.0%} for {name}" for name, log in logs.items()
    ]
    return f"Circles farther than θ = {THETA:g} from every tuple of the best frame: {'; '.join(shares)}."


def on_strategies(resemblance: pd.DataFrame) -> tuple[str, str]:
    name, best = resemblance.index[0], resemblance.iloc[0]
    gain = (
        f"A sketch's log-likelihood differs from that under Random by {with_interval(best.gain, best.low, best.high)}"
        f"; corrected for trying {len(resemblance)} strategies, p = {best.p_holm:.2g}."
    )
    if name == "Random" or best.gain < 0.05:
        return "No strategy explains the picks clearly better than Random.", ""
    doubt = "" if best.p_holm < 0.05 else ", but that could be chance"
    return (
        f"The picks most resemble {name}{doubt}.",
        f"About {best.focus:.0%} of the circles follow it. {gain}",
    )


def on_prediction(observed: xr.Dataset, predictions: Mapping[str, xr.Dataset], name: str) -> tuple[str, str]:
    (_, low, high), (guess, guess_low, guess_high) = (
        by_target(observed.score),
        by_target(predictions[name].score),
    )
    gap, seen = difference(predictions[name].score, observed.score), float(observed.score.mean())
    lead = (
        f"Fitted on other targets, the simulator predicts a score of {guess:.2f}, "
        f"{'within' if low <= guess <= high else 'outside'} the interval of the observed {_mean(observed.score)}."
    )
    others = " and ".join(
        f"{float(p.score.mean()):.2f} with {key}" for key, p in predictions.items() if key != name
    )
    return lead, (
        f"The prediction's own interval, {guess_low:.2f} to {guess_high:.2f}, "
        f"{'contains' if guess_low <= seen <= guess_high else 'misses'} the observed mean. "
        f"Paired by sketch, predicted − observed is {with_interval(*gap)}. The other predictions are {others}."
    )


def on_targets(observed: xr.Dataset, predicted: xr.Dataset) -> str:
    means = (
        pd.DataFrame({"observed": observed.score, "predicted": predicted.score})
        .groupby(observed.target.values)
        .mean()
    )
    text = f"A target's predicted score is off by {(means.predicted - means.observed).abs().mean():.2f} on average."
    varied = (means.std() > 0).all()
    return f"{text} The correlation is {means.observed.corr(means.predicted):.2f}." if varied else text


def ranker_table(replays: Mapping[str, xr.Dataset], baseline: str = "idf") -> pd.DataFrame:
    rows = [
        {
            "score": _mean(result.score),
            f"against {baseline}": with_interval(*difference(result.score, replays[baseline].score))
            if name != baseline
            else "",
            "in the top 10": _mean(result.recall.sel(at=10), ".0%"),
            "wrong targets' score": _mean(result.wrong_score),
            "wrong targets ahead": _mean(result.wrong_ahead, ".0%"),
        }
        for name, result in replays.items()
    ]
    table = pd.DataFrame(rows, pd.Index(list(replays), name="ranker"))
    return table.map(lambda text: text.replace(" to ", "\xa0to\xa0"))


def on_rankers(replays: Mapping[str, xr.Dataset]) -> str:
    first, second = summary(replays).score.nlargest(2).index
    lead = with_interval(*difference(replays[first].score, replays[second].score))
    return (
        f"The highest score is that of {first}. Paired by sketch, its lead over the next, {second}, is {lead}. "
        f"A random ranking scores {replays[first].chance:.3f} for a single image."
    )


def on_calibrated(new: xr.Dataset, old: xr.Dataset) -> tuple[str, str]:
    top = [_mean(result.recall.sel(at=10), ".0%") for result in (new, old)]
    return (
        f"On targets that its fit never saw, calibrated scores {_mean(new.score)}, and idf {_mean(old.score)}.",
        (
            f"The paired difference is {with_interval(*difference(new.score, old.score))}. "
            f"The target is in the top 10 for {top[0]} of the sketches, against {top[1]}."
        ),
    )


def on_control(new: xr.Dataset, old: xr.Dataset) -> tuple[str, str]:
    wrong = difference(new.wrong_score, old.wrong_score)
    beyond = difference(new.score - new.wrong_score, old.score - old.wrong_score)
    if not beyond[1] > 0:
        lead = "The right targets are not shown to gain more than the wrong ones."
    elif wrong[1] > 0:
        lead = "The wrong targets gain too, but the right ones gain more."
    else:
        lead = "The right targets gain, and the wrong ones are not shown to."
    return lead, (
        f"From idf to calibrated, the score of the log's other targets changes by {with_interval(*wrong)}, and the "
        f"right target's changes by {with_interval(*beyond)} beyond that. Among the targets alone, the share of wrong "
        f"ones ahead of the right one goes from {float(old.wrong_ahead.mean()):.0%} to "
        f"{float(new.wrong_ahead.mean()):.0%}: {with_interval(*difference(new.wrong_ahead, old.wrong_ahead))}."
    )


def constants_table(fitted: Calibration, held: HeldOut, shipped: Calibration) -> pd.DataFrame:
    folds = pd.DataFrame(map(asdict, held.constants))
    rows = {
        "fitted to this whole log": asdict(fitted),
        "least over the folds": folds.min().to_dict(),
        "greatest over the folds": folds.max().to_dict(),
        "shipped with sksim": asdict(shipped),
    }
    return pd.DataFrame(rows).T.rename_axis("constants")


def on_bayes(cube: xr.Dataset) -> tuple[str, str]:
    scores = cube.target_score.isel(strategy=0).stack(cell=("sigma", "n_circles"))
    sentences, leads = [], {}
    for name in ("idf", "minmax"):
        gaps = (scores.sel(ranker="bayes") - scores.sel(ranker=name)).transpose("cell", "target")
        labels = [f"σ = {sigma:g} with {k} circle{'s' * (k > 1)}" for sigma, k in gaps.cell.values]
        table = weigh_contrasts(cube, dict(zip(labels, gaps.values, strict=True)))
        most = table.loc[table.effect.idxmax()]
        leads[name] = max(most.effect, 0)
        sentences.append(
            f"Against {name}, bayes is shown better in {(table.outcome == 'shown').sum()} of {len(table)} cells and "
            f"worse in {(table.outcome == 'shown false').sum()}; its greatest lead is "
            f"{with_interval(most.effect, most.low, most.high)}, at {most.contrast}."
        )
    return (
        f"Under the paper's own model, idf is at most {leads['idf']:.2f} below bayes, "
        f"and minmax {leads['minmax']:.2f}.",
        " ".join(sentences),
    )


def readings_table(cube: xr.Dataset) -> pd.DataFrame:
    """The verdict on claim 5 under each reading of IDF, at each σ of a cube with two circles."""
    rows = []
    for sigma in cube.sigma.values:
        for name, reading in READINGS.items():
            contrasts = compare_rankers(cube, ranker=name, sigma=sigma)
            counts = contrasts.outcome.value_counts()
            tally = " / ".join(str(counts.get(outcome, 0)) for outcome in ("shown", "unclear", "shown false"))
            rows.append((f"{sigma:g}", name, reading, contrasts.effect.mean(), tally, verdict(contrasts)))
    columns = ["σ", "ranker", "reading", "mean lead over minmax", "shown / unclear / false", "claim 5"]
    return pd.DataFrame(rows, columns=columns)


def on_readings(table: pd.DataFrame) -> tuple[str, str]:
    rows = table[table["σ"] == table["σ"][0]]
    depends = "depends" if rows["claim 5"].nunique() > 1 else "does not depend"
    each = ", ".join(f"“{found}” for {name}" for name, found in rows[["ranker", "claim 5"]].values)
    return (
        f"The verdict on claim 5, that idf beats minmax, {depends} on the reading.",
        f"At σ = {table['σ'][0]} it is {each}.",
    )
