"""Ranking the collection for people's sketches, and comparing groups of people."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...data.inputs.checks import InputError
from ...data.storage.declarations import PLACE, SHARE, with_ceiling
from ...data.storage.store import provenance
from ...stats import compare, join
from ..measures import NOT_RETRIEVED, RECALL_AT, chance_score, chosen_top_k, measure, standing
from ..rankers import THETA, RankerLike, rankers_by_name
from ..search import SIGMA, checked_ranking, retrieve
from ..signatures import Signatures
from ..sketching import Stream, generator
from .log import Log, log_on

MAX_CONTROLS = 100  # wrong targets for each sketch, so that the time is linear in the log


def replay(
    sketches: str | Path | Log,
    signatures: Signatures,
    *,
    ranker: RankerLike | None = None,
    rankers: Iterable[RankerLike] | Mapping[str, RankerLike] | None = None,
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
    rankers
        Several in its place, as in `simulate`. The result then has the dimension ``ranker``.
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
    log = log_on(signatures, sketches)
    if rankers is not None:
        if ranker is not None:
            raise InputError("Give ranker or rankers, not both.")
        runs = {
            label: replay(log, signatures, ranker=each, top_k=top_k, sigma=sigma, theta=theta).drop_vars(
                "ranker"
            )
            for label, each in rankers_by_name(rankers).items()
        }
        return join(runs, "ranker")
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
    result = xr.Dataset(
        {
            name: (
                ("sketch", "at") if name == "recall" else "sketch",
                [each[name] for each in outcomes],
                PLACE if name == "position" else SHARE,
            )
            for name in outcomes[0]
        },
        coords=log.sketch_coords() | {"at": list(RECALL_AT), "ranker": chosen.name},
        attrs=provenance("replay", made, signatures.fingerprint)
        | {"top_k": top_k, "chance": chance_score(len(signatures), top_k)}
        | {"unmatched": sorted(set(log.unmatched))},
    )
    for name in ("score", "wrong_score"):
        result = with_ceiling(result, name, (top_k - 1) / top_k)
    return result


def compare_groups(result: xr.Dataset) -> pd.DataFrame:
    """Test the difference in mean score between each pair of a replay's groups, by `compare`.

    Sketches of one target belong together, and so do those of one player where the log names players. A group
    with only one player gives a difference with no interval.

    Parameters
    ----------
    result
        From `replay`.

    Returns
    -------
    A row for each ``group`` and ``other`` group: the ``difference`` with its 95% interval ``low`` to ``high``,
    Holm's ``p_holm``, the ``ranker`` that gave the scores, and the ``unit``: "player" if players count as
    well as targets, and else "target".
    """
    table = (
        compare(result.score, along="group")
        .reset_index()
        .rename(columns={"baseline": "other", "p": "p_holm"})
    )
    if "ranker" not in table:
        table["ranker"] = result.ranker.item()
    table["unit"] = "player" if "player" in result.coords else "target"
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
