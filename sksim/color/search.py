"""Ranking a collection for one colour sketch."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import iadd

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.errors import InputError, positive, whole_number
from ..data.jobs import CORES, kernel
from ..data.results import result_table
from ._engine.counting import nearest_to_many
from ._engine.formulas import NO_MATCH, TILE, address_of, apply_tiled, figures_of
from ._engine.index import Index, index_of, nearest_distances
from .grid import THETA
from .rankers import Ranker, RankerLike, as_ranker
from .signatures import Signatures
from .space import to_points

BLOCK, GRID = 2**18, (16, 8, 4, 1, 48)
_FOR_A_THREAD = 50_000  # images
DEFAULT_RANKER, SIGMA = "calibrated", 16.0


def search_color(
    signatures: Signatures,
    circles: Iterable[Sequence],
    *,
    top_k: int = 20,
    ranker: RankerLike = DEFAULT_RANKER,
    sigma: float = SIGMA,
    theta: float = THETA,
) -> pd.DataFrame:
    """The images that best fit a sketch of coloured circles.

    Parameters
    ----------
    circles
        (x, y, colour) for each: fractions 0..1 from the top left, and a CSS name or ``#rrggbb``.
    top_k
        The most results to give. Images that no circle matches are never among them.
    ranker, sigma, theta
        As in `score_images`. The default ranker is the one fitted to real people; it has no use for σ.

    Returns
    -------
    A table of ``name`` and ``score`` by rank, with ``video`` and ``time`` if there are keyframes.

    Examples
    --------
    >>> two = Signatures([[160, 48, 32, 79, -108], [160, 48, 53, 80, 67]], [1, 1], [0, 1, 2], ["sky", "fire"])
    >>> list(search_color(two, [(0.5, 0.2, "red")]).name)
    ['fire']
    """
    top_k = whole_number("top_k", top_k)
    scores = retrieve(signatures, *_checked(to_points(circles), ranker, sigma, theta))
    return result_table(signatures, scores, top_k)


def score_images(
    signatures: Signatures,
    circles: ArrayLike,
    *,
    ranker: RankerLike = "idf",
    sigma: float = SIGMA,
    theta: float = THETA,
) -> np.ndarray:
    """Each image's score for a sketch: the mean of what its circles add, a miss adding 0.

    Parameters
    ----------
    circles : (k, 5)
        Points (x, y, L*, a*, b*).
    ranker
        A name or a function; see `sksim.color.rankers`.
    sigma
        The error that the ranker expects on each axis.
    theta
        A circle matches an image whose nearest tuple is at most this far. It may be infinite.

    Returns
    -------
    (N,) scores. An image that is not retrieved has 0, which need not be the lowest score.
    """
    scores = retrieve(signatures, *_checked(circles, ranker, sigma, theta))
    return np.where(scores == -np.inf, 0, scores)


def explain_match(
    signatures: Signatures,
    circles: ArrayLike,
    image: int | str,
    *,
    ranker: RankerLike = DEFAULT_RANKER,
    sigma: float = SIGMA,
    theta: float = THETA,
) -> pd.DataFrame:
    """For each of the (k, 5) circles: the image's nearest ``tuple``, its ``distance`` in the ranker's space,
    whether it ``matched``, and what it ``adds`` to the image's score."""
    points, chosen, sigma, theta = _checked(circles, ranker, sigma, theta)
    i = signatures.names.index(image) if isinstance(image, str) else image
    distances = np.linalg.norm(chosen.prepared(points)[:, None] - signatures[i].points * chosen.scale, axis=2)
    alone = np.array([retrieve(signatures, point[None], chosen, sigma, theta)[i] for point in points])
    share = np.where(alone > -np.inf, alone, 0)
    if share.sum():  # a scorer may add its circles up or average them
        share *= retrieve(signatures, points, chosen, sigma, theta)[i] / share.sum()
    nearest = {"tuple": distances.argmin(axis=1), "distance": distances.min(axis=1)}
    return pd.DataFrame(nearest | {"matched": alone > -np.inf, "adds": share}).rename_axis("circle")


def retrieve(
    signatures: Signatures, circles: np.ndarray, ranker: Ranker, sigma: float, theta: float
) -> np.ndarray:
    """(N,) scores, with −inf for the images that are not retrieved."""
    circles = ranker.prepared(circles)
    if not ranker.is_formula:
        scores = np.asarray(ranker.score(circles, signatures, sigma, theta), dtype=float)
        if scores.shape != (len(signatures),) or np.isnan(scores).any():
            raise InputError(f"Ranker {ranker.name!r} must give {len(signatures)} scores, none of them NaN.")
        return scores
    threads = min(CORES, len(signatures) // _FOR_A_THREAD + 1)
    blocks = threads * -(-len(signatures) // (threads * BLOCK))
    index = index_of(signatures, ranker.scale, -(-len(signatures) // blocks), GRID)
    address = address_of(ranker)
    distances = _distances(index, circles, theta, threads)
    figures = figures_of(index, circles, sigma, theta, *_nearest_and_matches(distances))
    tiles = np.repeat(figures.T[:, :, None], TILE, axis=2)
    adds = (
        apply_tiled(address, row.reshape(-1, TILE), tile) for row, tile in zip(distances, tiles, strict=True)
    )
    return _mean(reduce(iadd, adds).reshape(-1)[: len(signatures)], len(circles))


def _distances(index: Index, circles: np.ndarray, theta: float, threads: int) -> np.ndarray:
    """For each circle, every image's least distance, or infinity where that is over θ, in whole tiles."""
    table = np.empty((len(circles), -(-index.images // TILE) * TILE), np.float32)
    table[:, index.images :] = np.inf
    sample = index.by_image[:: len(index.by_image) // 100 + 1]
    visits = np.count_nonzero(((circles[:, None] - sample) ** 2).sum(axis=2) <= theta**2) / len(sample)

    def work(thread: int) -> None:
        for block in range(thread, len(index.starts), threads):
            if visits > 1:  # the index would skip so little that one pass for all circles is quicker
                nearest_to_many(index, block, circles, theta, table)
            else:
                for circle, row in zip(circles, table, strict=True):
                    nearest_distances(index, block, circle, theta, row)

    with ThreadPoolExecutor(threads) as pool:
        others = pool.map(work, range(1, threads))
        work(0)
        list(others)
    return table


@kernel
def _nearest_and_matches(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bits = distances.view(np.int32)  # these order as the distances do, and their minimum runs in vectors
    nearest, matches = np.empty(len(bits), np.int32), np.zeros(len(bits), np.int64)
    for c in range(len(bits)):
        least, n = bits[c, 0], np.int32(0)
        for i in range(bits.shape[1]):
            least, n = min(least, bits[c, i]), np.int32(n + (distances[c, i] < np.inf))
        nearest[c], matches[c] = least, n
    return nearest.view(np.float32), matches


@kernel
def _mean(sums: np.ndarray, n: int) -> np.ndarray:
    """Turn sums over n circles into scores, in place."""
    bits = sums.view(np.int32)
    for i in range(len(sums)):
        sums[i] = np.float32(-np.inf) if bits[i] == NO_MATCH else sums[i] / np.float32(n)
    return sums


def checked_ranking(ranker: RankerLike, sigma: float, theta: float) -> tuple[Ranker, float, float]:
    """The last three arguments of `retrieve`, from what a user gave."""
    return as_ranker(ranker), positive("sigma", sigma), positive("theta", theta, infinite=True)


def _checked(
    circles: ArrayLike, ranker: RankerLike, sigma: float, theta: float
) -> tuple[np.ndarray, Ranker, float, float]:
    points = np.asarray(circles, np.float32)
    if points.ndim != 2 or points.shape[1] != 5 or not len(points) or not np.isfinite(points).all():
        raise InputError(f"circles must be finite points of the shape (k, 5) with k ≥ 1, not {points.shape}.")
    return points, *checked_ranking(ranker, sigma, theta)
