"""From one sketch's scores to its ranking, and from that to its measures.

``ranks`` are the 1-based ranks r₁ < r₂ < … of the sketch's R relevant photos.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

# What AP@k divides by: all R relevant photos, min(k, R), or those found among the first k.
CONVENTIONS = ("trec_eval", "min_k", "found")


def rankings(scores: Iterable[np.ndarray], seed: int) -> Iterator[np.ndarray]:
    """For each row of scores, the photos' positions by falling score.

    A seeded permutation orders equal scores, so that they never fall back on the order of the files.
    """
    rng = np.random.default_rng(seed)
    for row in scores:
        yield np.argsort(_falling(row) << 32 | rng.permutation(len(row)))


def _falling(scores: np.ndarray) -> np.ndarray:
    """Integers of 32 bits that rise as the scores fall. With them, one quick sort does for both keys."""
    if scores.dtype != np.float32:
        return -np.unique(scores, return_inverse=True)[1].astype(np.int64)
    bits = (0 - scores).view(np.int32)  # 0 − x has no −0
    return (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64)


def ranks_of(relevant: np.ndarray, ranking: np.ndarray) -> np.ndarray:
    """Where the relevant photos, given as a boolean for each photo, stand in a ranking."""
    return np.flatnonzero(relevant[ranking]) + 1


def average_precision(ranks: np.ndarray) -> float:
    """AP = (1/R) Σᵢ i / rᵢ.

    Examples
    --------
    >>> average_precision(np.array([1, 4]))
    0.75
    """
    return float(_precisions(ranks).mean())


def precision_at(ranks: np.ndarray, k: ArrayLike) -> np.ndarray:
    """P@k: the relevant photos among the first k, divided by k."""
    return np.searchsorted(ranks, k, side="right") / np.asarray(k)


def average_precision_at(ranks: np.ndarray, k: int) -> list[float]:
    """AP@k in each of the `CONVENTIONS`: Σᵢ i / rᵢ over the ranks up to k, with that convention's divisor."""
    found = ranks[ranks <= k]
    divisors = {"trec_eval": len(ranks), "min_k": min(k, len(ranks)), "found": max(len(found), 1)}
    total = _precisions(found).sum()
    return [total / divisors[convention] for convention in CONVENTIONS]


def precision_curve(ranks: np.ndarray, recalls: np.ndarray) -> np.ndarray:
    """Interpolated precision: the highest at each recall or beyond."""
    ceiling = np.maximum.accumulate(_precisions(ranks)[::-1])[::-1]
    n_found = np.maximum(np.ceil(recalls * len(ranks) - 1e-9).astype(int), 1)
    return ceiling[n_found - 1]


def chance_ap(n_relevant: ArrayLike, n_photos: int) -> np.ndarray:
    """The expected AP of a random order: s + (1 − s) H(N) / N, with s = (R − 1) / (N − 1) and H harmonic."""
    share = (np.asarray(n_relevant) - 1) / max(n_photos - 1, 1)
    return share + (1 - share) * np.mean(1 / np.arange(1, n_photos + 1))


def _precisions(ranks: np.ndarray) -> np.ndarray:
    return np.arange(1, len(ranks) + 1) / ranks
