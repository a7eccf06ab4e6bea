"""Ranking people's sketches, and summing up how they did."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...data.errors import InputError
from ...data.store import provenance
from ...stats import estimate, holm, mean_interval
from ..grid import THETA
from ..measures import RECALL_AT, chance_score, chosen_top_k, measure, position_cap
from ..rankers import RankerLike
from ..search import SIGMA, checked_ranking, retrieve
from ..signatures import Signatures
from .log import Log, open_log


def replay(
    sketches: str | Path | Log,
    signatures: Signatures,
    *,
    ranker: RankerLike = "idf",
    top_k: int | None = None,
    sigma: float = SIGMA,
    theta: float = THETA,
) -> xr.Dataset:
    """Rank the collection for each sketch in a log, and score where its target comes.

    A target that is a video counts by its best frame.

    Parameters
    ----------
    sketches
        A CSV with a row for each circle: ``sketch,target,x,y,color``, and perhaps ``seconds`` and ``group``.
        Or a `Log` that was opened on these signatures.
    ranker, sigma, theta
        As in `score_images`.
    top_k
        K in the score (K − position) / K. By default min(1000, max(2, ⌈N / 10⌉)).

    Returns
    -------
    For each ``sketch``: ``score``, ``mrr``, ``recall`` at 1, 10 and 100, and ``position`` (NaN where the target
    is not retrieved). Two controls: ``wrong_score``, the mean score that the log's other targets get, and
    ``wrong_ahead``, the share of them that outrank the right one. The attribute ``unmatched`` lists the
    targets that are not in the collection, whose sketches are left out with a warning.
    """
    log = sketches if isinstance(sketches, Log) else open_log(sketches, signatures)
    if log.signatures is not signatures:
        raise InputError("This log was opened on other signatures. Open it again on these.")
    top_k = chosen_top_k(top_k, len(signatures))
    ranking = checked_ranking(ranker, sigma, theta)
    frames = {sketch.target: sketch.frames for sketch in log.sketches}
    together, starts = np.concatenate(list(frames.values())), np.cumsum([0, *map(len, frames.values())])[:-1]
    numbers = {target: number for number, target in enumerate(frames)}
    score, mrr, *recall, position, wrong_score, wrong_ahead = np.transpose(
        [
            _outcome(retrieve(signatures, s.circles, *ranking), together, starts, numbers[s.target], top_k)
            for s in log.sketches
        ]
    )
    made = {"ranker": ranking[0].name, "sigma": ranking[1], "theta": ranking[2], "top_k": top_k}
    return xr.Dataset(
        {
            "score": ("sketch", score),
            "mrr": ("sketch", mrr),
            "recall": (("sketch", "at"), np.transpose(recall)),
            "position": ("sketch", position),
            "wrong_score": ("sketch", wrong_score),
            "wrong_ahead": ("sketch", wrong_ahead),
        },
        coords={
            "sketch": [sketch.name for sketch in log.sketches],
            "at": list(RECALL_AT),
            "target": ("sketch", log.targets),
            "group": ("sketch", [sketch.group for sketch in log.sketches]),
            "seconds": ("sketch", [sketch.seconds for sketch in log.sketches]),
            "circles": ("sketch", [len(sketch.circles) for sketch in log.sketches]),
        },
        attrs=provenance("replay", made, signatures.fingerprint)
        | {"top_k": top_k, "chance": chance_score(len(signatures), top_k)}
        | {"unmatched": sorted(set(log.unmatched))},
    )


def _outcome(scores: np.ndarray, frames: np.ndarray, starts: np.ndarray, right: int, top_k: int) -> list:
    """One sketch's measures, position and controls. ``starts`` cuts ``frames`` into the log's targets."""
    best = np.maximum.reduceat(scores[frames], starts)
    own = np.add.reduceat(scores[frames] == np.repeat(best, np.diff(starts, append=len(frames))), starts)
    retrieved, wrong = best > -np.inf, np.arange(len(best)) != right
    rivals = np.sort(scores[scores >= best.min(initial=np.inf, where=retrieved)])
    below, level = rivals.searchsorted(best, "left"), rivals.searchsorted(best, "right")
    better = np.where(retrieved, len(rivals) - level, position_cap(top_k))
    tied = np.where(retrieved, level - below - own + 1, 1)  # a target's frames do not tie with each other
    measures, ahead = measure(better, tied, top_k), (best > best[right]) + (best == best[right]) / 2
    position = better[right] + (tied[right] + 1) / 2 if retrieved[right] else np.nan
    controls = [measures[0, wrong].mean(), ahead[wrong].mean()] if wrong.any() else [np.nan, np.nan]
    return [*measures[:, right], position, *controls]


def by_target(values: xr.DataArray) -> tuple[float, float, float]:
    """(mean, low, high) of a measure in 0..1 over the sketches, with a 95% interval that resamples targets."""
    mean, low, high = mean_interval(values, groups=values.target)
    return float(mean), float(low), float(high)


def difference(first: xr.DataArray, second: xr.DataArray) -> tuple[float, float, float]:
    """(mean, low, high) of ``first − second``, paired by sketch, with a 95% interval that resamples targets."""
    found = estimate(first - second, groups=first.target)
    low, high = found.interval()
    return float(found.mean), float(low), float(high)


def summary(replays: Mapping[str, xr.Dataset], label: str = "ranker") -> pd.DataFrame:
    """A row for each replay: its mean ``score`` and ``top_10`` share, each with ``…_low`` and ``…_high``."""
    rows = [
        (result.sizes["sketch"], *by_target(result.score), *by_target(result.recall.sel(at=10)))
        for result in replays.values()
    ]
    columns = ["sketches", *(name + end for name in ("score", "top_10") for end in ("", "_low", "_high"))]
    return pd.DataFrame(rows, pd.Index(list(replays), name=label), columns)


def group_summary(result: xr.Dataset) -> pd.DataFrame:
    """`summary` for each group of a replay, with its mean ``circles`` and median ``seconds``."""
    frame = result[["circles", "seconds", "group"]].to_dataframe()
    groups = {name: result.isel(sketch=(frame.group == name).values) for name in sorted(set(frame.group))}
    effort = frame.groupby("group").agg({"circles": "mean", "seconds": "median"})
    return summary(groups, "group").join(effort)


def compare_groups(result: xr.Dataset) -> pd.DataFrame:
    """For each pair of a replay's groups: the difference in mean score, its 95% interval and Holm's p-value.

    Targets are resampled, so groups that drew the same targets are compared in pairs. A log does not say who
    drew a sketch: with few people in a group, a difference may be theirs and not the group's.
    """
    scores, groups, targets = result.score.values, result.group.values, result.target.values
    rows = []
    for first, second in combinations(sorted(set(groups.tolist())), 2):
        a, b = groups == first, groups == second
        # Each sketch's influence on the difference of the two means, so that their mean is that difference.
        pull = a * (scores - scores[a].mean()) / a.sum() - b * (scores - scores[b].mean()) / b.sum()
        values = scores[a].mean() - scores[b].mean() + (a | b).sum() * pull
        found = estimate(values[a | b], groups=targets[a | b])
        if min(len(set(targets[a])), len(set(targets[b]))) < 2:  # one target shows no spread
            found = found._replace(error=np.array(np.nan))
        rows.append((first, second, *map(float, (found.mean, *found.interval(), found.p_value()))))
    table = pd.DataFrame(rows, columns=["group", "other", "difference", "low", "high", "p_holm"])
    return table.assign(p_holm=holm(table.p_holm))
