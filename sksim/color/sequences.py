"""Searching video with several sketches in order of time."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..data.errors import InputError, positive, whole_number
from ..data.results import result_table
from .grid import THETA
from .rankers import RankerLike
from .search import DEFAULT_RANKER, SIGMA, checked_ranking, retrieve
from .signatures import Signatures
from .space import to_points

WINDOW = 5.0


class Timeline:
    """Which keyframes can follow which: those of the same video that come later, by at most ``window`` seconds."""

    def __init__(self, signatures: Signatures, window: float) -> None:
        window, frames = positive("window", window), np.flatnonzero(~np.isnan(signatures.times))
        if not len(frames):
            raise InputError(
                "Sketches in order need video, and this collection has only photos. "
                "For folders of ready keyframes, open it with keyframe_folders=True."
            )
        numbers: dict[str, int] = {}
        videos = np.array([numbers.setdefault(signatures.videos[i], len(numbers)) for i in frames])
        moments = videos + 1j * signatures.times[frames]  # complex numbers sort by video, then by time
        order = np.argsort(moments, kind="stable")
        self._frames, moments = frames[order], moments[order]
        self._bounds = np.zeros((len(signatures), 2), int)
        self._bounds[self._frames] = moments.searchsorted(
            moments[:, None] + [0, (window + 1e-6) * 1j], "right"
        )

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

    A keyframe scores its own score for the first sketch, plus the best that can follow it for the others.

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
    timeline, top_k = Timeline(signatures, window), whole_number("top_k", top_k)
    ranking = checked_ranking(ranker, sigma, theta)
    scores = [retrieve(signatures, to_points(sketch), *ranking) for sketch in sketches]
    if not scores:
        raise InputError("Give at least one sketch.")
    return result_table(signatures, timeline.combined(scores), top_k)


def as_slide_shows(signatures: Signatures, frames: int = 10) -> Signatures:
    """The images in a fixed random order, cut into made-up videos of ``frames`` keyframes a second apart."""
    video, time = np.divmod(np.random.default_rng(0).permutation(len(signatures)), frames)
    return Signatures(
        *(signatures.points, signatures.weights, signatures.offsets, signatures.names),
        videos=[f"slide show {number + 1}" for number in video],
        times=time,
        parameters=signatures.parameters,
    )
