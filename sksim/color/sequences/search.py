"""Searching video with several sketches in order of time."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ...data.inputs.checks import InputError, positive, whole_number
from ...data.moments import by_moment
from ...data.results import result_table
from ..rankers import THETA, RankerLike
from ..search import DEFAULT_RANKER, SIGMA, checked_ranking, retrieve
from ..signatures import Signatures, checked_signatures
from ..space import to_points

WINDOW = 5.0
_ROUNDING = 1e-6  # seconds


class Timeline:
    """Which keyframes can follow which: those of the same video that come later, by at most ``window`` seconds."""

    def __init__(self, signatures: Signatures, window: float) -> None:
        reach = positive("window", window) + _ROUNDING
        self._frames, videos = signatures.keyframes
        if not len(self._frames):
            raise InputError(
                "Sketches in order need video, and this collection has only photos. "
                "For folders of ready keyframes, open it with keyframe_folders=True."
            )
        # For each image, where its followers begin and end among the keyframes.
        self._bounds = np.zeros((len(signatures), 2), int)
        for start, end in pairwise(videos.searchsorted(np.arange(videos[-1] + 2))):
            frames = self._frames[start:end]
            times = signatures.times[frames]
            self._bounds[frames] = start + times.searchsorted(times[:, None] + (0, reach), "right")

    def followers(self, image: int) -> np.ndarray:
        """The keyframes that can follow this one."""
        return self._frames[slice(*self._bounds[image])]

    def chained(self, values: Sequence[np.ndarray]) -> np.ndarray:
        """Each image's first value, plus the best that can follow it. Values are (N,) each, and not negative."""
        total, bounds = values[-1], self._bounds[self._frames]
        for value in values[-2::-1]:
            best = np.maximum.reduceat(np.append(total[self._frames], 0), bounds.ravel())[::2]
            total = value.astype(float)
            total[self._frames] += np.where(bounds[:, 0] < bounds[:, 1], best, 0)
        return total

    def combined(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """`chained` for the scores of sketches, in which −inf means not retrieved.

        A sketch with no retrieved frame in its place adds 0, or its lowest score where that is less. An image is
        retrieved if any sketch is retrieved in a chain that starts there.
        """
        hits = [score > -np.inf for score in scores]
        floors = [float(score.min(initial=0, where=hit)) for score, hit in zip(scores, hits, strict=True)]
        above = [
            np.maximum(score.astype(float) - floor, 0) for score, floor in zip(scores, floors, strict=True)
        ]
        return np.where(self.chained(hits) > 0, self.chained(above) + sum(floors), -np.inf)


def search_sequence(
    signatures: Signatures,
    sketches: Iterable[Iterable[Sequence]],
    *,
    window: float = WINDOW,
    top_k: int = 20,
    ranker: RankerLike = DEFAULT_RANKER,
    sigma: float = SIGMA,
    theta: float = THETA,
) -> pd.DataFrame:
    """The keyframes at which a run of sketches best begins.

    A keyframe scores its own score for the first sketch, plus the best that can follow it for the others. Of a
    stretch that fits, only the best keyframe is listed.

    Parameters
    ----------
    sketches
        In order of time, each a list of circles as in `search_color`.
    window
        Each sketch shows the same video as the one before it, later by at most this many seconds.
    top_k, ranker, sigma, theta
        As in `search_color`.

    Returns
    -------
    A table of ``name``, ``score``, ``video`` and ``time`` by rank.
    """
    window, top_k = positive("window", window), whole_number("top_k", top_k)
    timeline = checked_signatures(signatures).derived(
        ("timeline", window), lambda: Timeline(signatures, window)
    )
    ranking = checked_ranking(ranker, sigma, theta)
    scores = [retrieve(signatures, to_points(sketch), *ranking) for sketch in sketches]
    if not scores:
        raise InputError("Give at least one sketch.")
    return result_table(signatures, by_moment(signatures, timeline.combined(scores)), top_k)
