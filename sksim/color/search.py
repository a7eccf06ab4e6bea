"""Ranking a collection for one colour sketch."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.inputs.checks import InputError, positive, whole_number
from ..data.results import result_table
from ._engine.scores import formula_scores, nearest_of_all
from .rankers import THETA, Ranker, RankerLike, as_ranker, check_theta
from .signatures import Signatures, checked_signatures
from .space import to_points

DEFAULT_RANKER = "calibrated"
SIGMA = 16.0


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
    scores = retrieve(signatures, *checked_query(to_points(circles), ranker, sigma, theta))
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
    scores = retrieve(signatures, *checked_query(circles, ranker, sigma, theta))
    return np.where(scores == -np.inf, 0, scores)


def retrieve(
    signatures: Signatures, circles: np.ndarray, ranker: Ranker, sigma: float, theta: float
) -> np.ndarray:
    """(N,) scores, with −inf for the images that are not retrieved."""
    checked_signatures(signatures)
    circles, theta = ranker.prepared(circles), check_theta(theta)
    if ranker.is_formula:
        formula = ranker.compiled(ranker.precision(sigma, theta))
        return formula_scores(signatures, ranker.scale, circles, formula, sigma, theta)
    scores = np.asarray(ranker.score(circles, signatures, sigma, theta), dtype=float)
    if scores.shape != (len(signatures),) or np.isnan(scores).any():
        raise InputError(f"Ranker {ranker.name!r} must give {len(signatures)} scores, none of them NaN.")
    return scores


def nearest_tuples(signatures: Signatures, circles: np.ndarray, ranker: Ranker, theta: float) -> np.ndarray:
    """(k, N): each circle's distance to each image in the ranker's space, or infinity where that is over θ."""
    return nearest_of_all(signatures, ranker.scale, ranker.prepared(circles), theta)


def checked_ranking(ranker: RankerLike, sigma: float, theta: float) -> tuple[Ranker, float, float]:
    """The last three arguments of `retrieve`, from what a user gave."""
    return as_ranker(ranker), positive("sigma", sigma), check_theta(theta)


def checked_query(
    circles: ArrayLike, ranker: RankerLike, sigma: float, theta: float
) -> tuple[np.ndarray, Ranker, float, float]:
    try:
        points = np.asarray(circles, np.float32)
    except ValueError:
        raise InputError(
            "circles must be points (x, y, L*, a*, b*). For (x, y, colour), use search_color."
        ) from None
    if points.ndim != 2 or points.shape[1] != 5 or not len(points) or not np.isfinite(points).all():
        raise InputError(f"circles must be finite points of the shape (k, 5) with k ≥ 1, not {points.shape}.")
    return points, *checked_ranking(ranker, sigma, theta)
