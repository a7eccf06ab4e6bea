"""Other readings of the paper's IDF, and the variants of it that the paper leaves to future work."""

from collections.abc import Callable

import numpy as np

from ..rankers import TINY, ZERO, Matches, built_in, idf, tuple_distances
from ..signatures import Signatures


@built_in("sigma", "idf")
def idf_printed(distance: float, circle: Matches) -> float:
    """−δ² / σ² + ln(N / n), as the paper prints it. That is mostly below the 0 that a miss adds."""
    return circle.idf - distance**2 / circle.sigma**2


@built_in("sigma", "theta")
def idf_charged(distance: float, circle: Matches) -> float:
    """The printed formula with a miss charged as δ = θ. ln(N / n) is then the same for all, and drops out."""
    shift = circle.theta**2 if circle.theta < np.inf else ZERO
    return (shift - distance**2) / circle.sigma**2  # type: ignore


def _l1_distances(circles: np.ndarray, signatures: Signatures, sigma: float) -> list[np.ndarray]:
    return [row / 5**0.5 for row in tuple_distances(circles, signatures, sigma, order=1)]


def _weighted_distances(circles: np.ndarray, signatures: Signatures, sigma: float) -> list[np.ndarray]:
    def log_ratios() -> np.ndarray:
        weights, offsets = signatures.weights + TINY, signatures.offsets
        return np.log(np.repeat(np.maximum.reduceat(weights, offsets[:-1]), np.diff(offsets)) / weights)

    extra = np.float32(sigma**2) * signatures.derived("weight ratios", log_ratios)
    rows = tuple_distances(circles, signatures, sigma)
    for row in rows:  # in place, as each has a value for every tuple
        np.sqrt(np.add(np.square(row, out=row), extra, out=row), out=row)
    return rows


@built_in("sigma", "theta", distances=_l1_distances)
def idf_l1(circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
    """`idf` on the L1 distance, divided by √5 so that an equal error on every axis counts as it does in L2."""
    return _idf_on(_l1_distances, circles, signatures, sigma, theta)


@built_in("sigma", "theta", distances=_weighted_distances)
def idf_weighted(circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
    """`idf` in which a light tuple lies farther off: δ² + σ² ln(the image's greatest weight / the tuple's)."""
    return _idf_on(_weighted_distances, circles, signatures, sigma, theta)


def _idf_on(
    measure: Callable, circles: np.ndarray, signatures: Signatures, sigma: float, theta: float
) -> np.ndarray:
    to_tuples = measure(circles, signatures, sigma)
    distances = np.array([np.minimum.reduceat(row, signatures.offsets[:-1]) for row in to_tuples], float)
    matched = distances <= theta
    n, images = np.maximum(matched.sum(axis=1, keepdims=True), 1), len(signatures)
    circle = Matches(sigma, theta, limit=theta, nearest=0, matches=n, images=images, idf=np.log(images / n))
    adds = np.asarray(idf(distances, circle))  # type: ignore[arg-type]
    return np.where(matched.any(axis=0), (adds * matched).mean(axis=0), -np.inf)
