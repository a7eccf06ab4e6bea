"""From a target's standing in a ranking to the measures of a known-item search."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from ..data.inputs.checks import whole_number
from ._engine.interface import Standing

RECALL_AT = (1, 10, 100)
N_MEASURES = 2 + len(RECALL_AT)  # score, reciprocal rank and each recall
NOT_RETRIEVED = 2**30  # as many images as no collection has


def standing(scores: np.ndarray, frames: ArrayLike) -> Standing:
    """Where a target stands among all images' scores, of which −inf means not retrieved.

    ``frames`` is the target's index, or the indices of a video's keyframes, of which the best counts.

    Examples
    --------
    >>> standing(np.array([9, 5, 5, 5, 1]), [1, 2, 4])
    Standing(better=1, tied=2)
    """
    own = np.atleast_1d(scores[np.asarray(frames)])
    best = own.max()
    if best == -np.inf:
        return Standing(NOT_RETRIEVED, 1)
    others_level = np.count_nonzero(scores == best) - np.count_nonzero(own == best)
    return Standing(int(np.count_nonzero(scores > best)), int(others_level) + 1)


def default_top_k(n_images: int) -> int:
    """The paper's 1000, or a tenth of a collection so small that 1000 would flatter every search."""
    return min(1000, max(2, math.ceil(n_images / 10)))


def papers_top_k(n_images: int) -> int:
    """The paper's share of the collection, 1,000 of 335,944, but at least 3."""
    return max(3, round(n_images * 1000 / 335_944))


def chosen_top_k(top_k: int | None, n_images: int) -> int:
    """The caller's K, checked, or else `default_top_k`."""
    return default_top_k(n_images) if top_k is None else whole_number("top_k", top_k, least=2)


def position_cap(top_k: int) -> int:
    """Positions are counted this far."""
    return max(top_k, *RECALL_AT)


def measure(better: np.ndarray, tied: np.ndarray, top_k: int) -> np.ndarray:
    """Score, reciprocal rank and recall at each of `RECALL_AT`, on a new first axis.

    At position p the score is max(K − p, 0) / K. Each measure is averaged over the positions that the target
    could take, ``better + 1`` to ``better + tied``, and is 0 past `position_cap`.
    """
    cap, sums = position_cap(top_k), _running_sums(top_k)
    return (sums[:, np.minimum(better + tied, cap)] - sums[:, np.minimum(better, cap)]) / tied


def chance_score(n_images: int, top_k: int) -> float:
    """The expected score of a random ranking."""
    return float(measure(np.array(0), np.array(n_images), top_k)[0])


@functools.lru_cache(maxsize=4)
def _running_sums(top_k: int) -> np.ndarray:
    p = np.arange(1, position_cap(top_k) + 1)
    values = [np.maximum(top_k - p, 0) / top_k, 1 / p, *(p <= at for at in RECALL_AT)]
    return np.pad(np.cumsum(values, axis=1), ((0, 0), (1, 0)))
