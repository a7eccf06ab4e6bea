"""From scores to rankings, and from rankings to trec_eval's measures.

``hits`` are booleans of shape (queries, photos): whether the photo at each rank is relevant.
"""

import numpy as np

from ..data.errors import whole_number


def tie_breakers(shape: tuple[int, ...], seed: int) -> np.ndarray:
    """A seeded permutation for each query, so that equal scores never fall back on the files' order."""
    rng = np.random.default_rng(whole_number("seed", seed, least=0))
    return rng.permuted(np.broadcast_to(np.arange(shape[1], dtype=np.uint32), shape), axis=1)


def ranking(scores: np.ndarray, ties: np.ndarray) -> np.ndarray:
    """For each query, the photos by falling float32 score, and by rising ``ties`` where that is equal."""
    bits = (0 - scores.astype(np.float32)).view(np.int32)  # 0 − x has no −0
    ordered = bits ^ (bits >> 31 & 0x7FFFFFFF)  # integers in the floats' order: one quick sort does both keys
    return np.argsort(ordered.astype(np.int64) << 32 | ties, axis=1)


def average_precision(hits: np.ndarray) -> np.ndarray:
    """AP = (1/R) Σᵢ i / rᵢ, for the R relevant photos at the ranks r₁ < r₂ < …

    Examples
    --------
    >>> average_precision(np.array([[True, False, False, True]])).tolist()
    [0.75]
    """
    return np.array([_precisions(row).mean() for row in hits])


def precision_at(hits: np.ndarray, k: int) -> np.ndarray:
    """P@k: the relevant photos among the first k, divided by k."""
    return hits[:, :k].sum(axis=1) / k


def precision_curve(hits: np.ndarray, recalls: np.ndarray) -> np.ndarray:
    """Interpolated precision, (queries, recalls): the highest at each recall or beyond."""
    curves = []
    for row in hits:
        ceiling = np.maximum.accumulate(_precisions(row)[::-1])[::-1]
        curves.append(ceiling[np.maximum(np.ceil(recalls * len(ceiling) - 1e-9).astype(int), 1) - 1])
    return np.array(curves)


def chance_ap(relevant: np.ndarray) -> np.ndarray:
    """The expected AP of a random order: s + (1 − s) H(N) / N, with s = (R − 1) / (N − 1) and H harmonic."""
    photos = relevant.shape[1]
    share = (relevant.sum(axis=1) - 1) / max(photos - 1, 1)
    return share + (1 - share) * np.mean(1 / np.arange(1, photos + 1))


def _precisions(row: np.ndarray) -> np.ndarray:
    ranks = np.flatnonzero(row) + 1
    return np.arange(1, len(ranks) + 1) / ranks
