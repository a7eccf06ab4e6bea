"""Ranking the collection for people's sketches, and comparing groups of people."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...data.errors import InputError
from ...data.store import parameters_of, provenance
from ...stats import compare
from ..grid import THETA
from ..measures import NOT_RETRIEVED, RECALL_AT, chance_score, chosen_top_k, measure, standing
from ..rankers import RankerLike
from ..search import SIGMA, checked_ranking, retrieve
from ..signatures import Signatures
from ..sketching import Stream, generator
from .log import Log, open_log

MAX_CONTROLS = 100  # wrong targets for each sketch, so that the time is linear in the log


def replay(
    sketches: str | Path | Log,
    signatures: Signatures,
    *,
    ranker: RankerLike | None = None,
    top_k: int | None = None,
    sigma: float = SIGMA,
    theta: float = THETA,
) -> xr.Dataset:
    """Rank the collection for each sketch in a log, and score where its target comes.

    A target that is a video counts by its best frame.

    Parameters
    ----------
    sketches
        A CSV as in `open_log`, or a log that was opened on these signatures.
    ranker
        By default the one that the log records, or else ``idf``. Of several, the most frequent ranks all sketches.
    sigma, theta
        As in `score_images`.
    top_k
        K in the score (K − position) / K. By default min(1000, max(2, ⌈N / 10⌉)).

    Returns
    -------
    For each ``sketch``: ``score``, ``mrr``, ``recall`` at 1, 10 and 100, and ``position`` (NaN where the target
    is not retrieved). Two controls: ``wrong_score``, the mean score that the log's other targets get, and
    ``wrong_ahead``, the share of them that outrank the right one. The coordinate ``ranker`` names the ranker.
    The coordinate ``target`` says which sketches belong together: for a keyframe it is the video, and
    ``target_name`` is the keyframe. The attribute ``unmatched`` lists the targets that are not in the
    collection, whose sketches are left out with a warning.
    """
    log = sketches if isinstance(sketches, Log) else open_log(sketches, signatures)
    if log.signatures is not signatures:
        raise InputError("This log was opened on other signatures. Open it again on these.")
    top_k = chosen_top_k(top_k, len(signatures))
    chosen, sigma, theta = checked_ranking(log.ranker if ranker is None else ranker, sigma, theta)

    targets, rng = list(log.frames_by_target.values()), generator(0, Stream.TARGETS)
    groups = signatures.groups[[frames[0] for frames in targets]]
    outcomes = []
    for sketch in log.sketches:
        scores = retrieve(signatures, sketch.circles, chosen, sigma, theta)
        others = np.flatnonzero(groups != signatures.groups[sketch.frames[0]])
        wrong = [targets[other] for other in np.sort(rng.permutation(others)[:MAX_CONTROLS])]
        outcomes.append(
            _measures(scores, sketch.frames, top_k) | _controls(scores, sketch.frames, wrong, top_k)
        )

    made = {"ranker": chosen.name, "sigma": sigma, "theta": theta, "top_k": top_k}
    return xr.Dataset(
        {
            name: (("sketch", "at") if name == "recall" else "sketch", [each[name] for each in outcomes])
            for name in outcomes[0]
        },
        coords=_labels(log) | {"at": list(RECALL_AT), "ranker": chosen.name},
        attrs=provenance("replay", made, signatures.fingerprint)
        | {"top_k": top_k, "chance": chance_score(len(signatures), top_k)}
        | {"unmatched": sorted(set(log.unmatched))},
    )


def compare_groups(result: xr.Dataset) -> pd.DataFrame:
    """Test the difference in mean score between each pair of a replay's groups.

    The independent unit is the player where the log names players, and otherwise the target. A group with
    only one of them gives a difference with no interval.

    Parameters
    ----------
    result
        From `replay`.

    Returns
    -------
    A row for each ``group`` and ``other`` group: the ``difference`` with its 95% interval ``low`` to ``high``,
    Holm's ``p_holm``, the ``ranker`` that gave the scores, and the ``unit``, "player" or "target".
    """
    unit = "player" if "player" in result.coords else "target"
    table = compare(result.score, along="group", groups=unit).reset_index()
    if "ranker" not in table:
        table["ranker"] = (
            result.ranker.item() if "ranker" in result.coords else parameters_of(result)["ranker"]
        )
    table = table.rename(columns={"baseline": "other", "p": "p_holm"}).assign(unit=unit)
    return table[["group", "other", "difference", "low", "high", "p_holm", "ranker", "unit"]]


def _measures(scores: np.ndarray, frames: np.ndarray, top_k: int) -> dict:
    better, tied = standing(scores, frames)
    score, mrr, *recall = measure(better, tied, top_k)
    position = np.nan if better == NOT_RETRIEVED else better + (tied + 1) / 2
    return {"score": score, "mrr": mrr, "recall": recall, "position": position}


def _controls(scores: np.ndarray, right: np.ndarray, wrong: list[np.ndarray], top_k: int) -> dict:
    """How the ``wrong`` targets, each given by its frames, fare beside the ``right`` one. A tie counts half."""
    if not wrong:
        return {"wrong_score": np.nan, "wrong_ahead": np.nan}
    better, tied = np.transpose([standing(scores, frames) for frames in wrong])
    wrong_scores, *_ = measure(better, tied, top_k)
    ahead = np.heaviside(standing(scores, right).better - better, 0.5)
    return {"wrong_score": wrong_scores.mean(), "wrong_ahead": ahead.mean()}


def _labels(log: Log) -> dict:
    """The coordinates of the sketches."""
    groups = [sketch.group or "no group" for sketch in log.sketches]
    labels: dict[str, list] = {
        "sketch": [sketch.name for sketch in log.sketches],
        "target": log.targets,
        "target_name": [sketch.target for sketch in log.sketches],
        "group": groups,
        "seconds": [sketch.seconds for sketch in log.sketches],
        "circles": [len(sketch.circles) for sketch in log.sketches],
    }
    if any(sketch.player for sketch in log.sketches):
        # For all that the log says, a group's unsigned sketches are the work of one person.
        labels["player"] = [
            sketch.player or f"unnamed in {group}" for sketch, group in zip(log.sketches, groups, strict=True)
        ]
    return {name: ("sketch", values) for name, values in labels.items()}
