"""Every image's score for one sketch, under a formula."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ...data.jobs import cores, kernel
from .distances import nearest_to_many
from .formulas import TILE, Formula, figures_of
from .index import TupleIndex, index_of, nearest_distances, unsorted
from .interface import Tuples

BLOCK, GRID = 2**18, (16, 8, 4, 1, 48)
_FOR_A_THREAD = 50_000  # images


def formula_scores(
    signatures: Tuples,
    scale: tuple[float, ...],
    circles: np.ndarray,
    formula: Formula,
    sigma: float,
    theta: float,
) -> np.ndarray:
    """(N,) scores for (k, 5) circles that are scaled already, with −inf where none of them matches."""
    n = len(signatures)
    threads = 1 if n < _FOR_A_THREAD else min(cores(), n // _FOR_A_THREAD + 1)
    blocks = threads * -(-n // (threads * BLOCK))
    index = index_of(signatures, scale, -(-n // blocks), GRID)
    distances = _distances(index, circles, theta, threads)
    nearest, matches = _nearest_and_matches(distances)
    figures = figures_of(
        [formula], signatures, scale, circles, sigma=sigma, theta=theta, nearest=nearest, matches=matches
    )
    tiles = np.repeat(figures.T[:, :, None], TILE, axis=2)
    adds = (formula.at_tiles(row.reshape(-1, TILE), tile) for row, tile in zip(distances, tiles, strict=True))
    sums = next(adds)
    for values in adds:
        sums += values
    return _mean(sums.reshape(-1)[:n], sums.dtype.type(len(circles)))


def nearest_of_all(
    signatures: Tuples, scale: tuple[float, ...], circles: np.ndarray, theta: float
) -> np.ndarray:
    """(k, N) least distances for many circles at once, in a space that is used only once."""
    index = unsorted(signatures, np.array(scale, np.float32))
    distances = np.empty((len(circles), len(signatures)), np.float32)
    nearest_to_many(index, 0, circles, theta, distances)
    return distances


def _distances(index: TupleIndex, circles: np.ndarray, theta: float, threads: int) -> np.ndarray:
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
def _mean(sums: np.ndarray, n_circles: float) -> np.ndarray:
    """Turn sums into scores, in place."""
    for i in range(len(sums)):
        missed = (sums[i] == 0) & np.signbit(sums[i])
        sums[i] = np.float32(-np.inf) if missed else sums[i] / n_circles
    return sums


@kernel
def tuple_distances(points: np.ndarray, circle: np.ndarray, order: int) -> np.ndarray:
    """Each tuple's L1 or L2 distance to the circle."""
    out = np.empty(len(points), np.float32)
    for t in range(len(points)):
        total = np.float32(0)
        for axis in range(5):
            gap = abs(points[t, axis] - circle[axis])
            total += gap if order == 1 else gap * gap
        out[t] = total if order == 1 else np.sqrt(total)
    return out
