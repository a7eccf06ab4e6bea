"""Ranking a collection for one colour sketch."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import iadd

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.errors import InputError, positive, whole_number
from ..data.results import result_table
from .counting import nearest_to_many
from .formulas import TILE, address_of, apply_tiled, figures_of, none_matched
from .grid import THETA
from .index import Index, index_of, nearest_distances
from .rankers import Ranker, RankerLike, as_ranker
from .signatures import Signatures
from .space import to_points

BLOCK, GRID = 2**17, (16, 8, 6, 3, 32)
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
    index, address = index_of(signatures, ranker.scale, BLOCK, GRID), address_of(ranker)
    theta = ranker.theta or theta
    rows = zip(circles, _distances(index, circles, theta), strict=True)
    total = reduce(iadd, (_added_by(index, circle, row, address, sigma, theta) for circle, row in rows))
    return np.where(none_matched(total), -np.inf, total / len(circles))[: len(signatures)]


def _distances(index: Index, circles: np.ndarray, theta: float) -> Iterator[np.ndarray]:
    """For each circle, every image's least distance, or infinity where that is over θ, in whole tiles."""
    length, sample = -(-index.images // TILE) * TILE, index.by_image[:: len(index.by_image) // 200 + 1]
    in_range = np.count_nonzero(((circles[:, None] - sample) ** 2).sum(axis=2) <= theta**2)
    if in_range > len(sample) / 2:  # the index would skip so little that one pass for all circles is quicker
        table = np.empty((len(circles), length), np.float32)
        table[:, index.images :] = np.inf
        nearest_to_many(index, circles, theta, table)
        yield from table
    else:
        for circle in circles:
            nearest_distances(index, circle, theta, row := np.empty(length, np.float32))
            yield row


def _added_by(
    index: Index, circle: np.ndarray, distances: np.ndarray, address: int, sigma: float, theta: float
) -> np.ndarray:
    matches = np.count_nonzero(distances < np.inf)
    figures = figures_of(index, circle, sigma, theta, np.array(distances.min()), np.array(matches))
    return apply_tiled(
        address, distances.reshape(-1, TILE), np.repeat(figures[:, None], TILE, axis=1)
    ).ravel()


def _checked(
    circles: ArrayLike, ranker: RankerLike, sigma: float, theta: float
) -> tuple[np.ndarray, Ranker, float, float]:
    points = np.asarray(circles, np.float32)
    if points.ndim != 2 or points.shape[1] != 5 or not len(points) or not np.isfinite(points).all():
        raise InputError(f"circles must be finite points of the shape (k, 5) with k ≥ 1, not {points.shape}.")
    return points, as_ranker(ranker), positive("sigma", sigma), positive("theta", theta, infinite=True)
