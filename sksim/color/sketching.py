"""A simulated person: which tuples of a target they draw, and how far off.

An error model is a function ``(points, sigma, rng) -> circles``. It gets all of the target's tuples once for
each variation, in the shape (variations, n, 5), and gives where each would be drawn. The generator depends on
the seed and the target only, so every strategy, size, σ and ranker meets the same draws.
"""

from collections.abc import Callable

import numpy as np

from ..data.errors import InputError
from .signatures import Signatures
from .strategies import Strategy, named_strategy

ErrorModel = Callable[[np.ndarray, float, np.random.Generator], np.ndarray]


def gaussian(points: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
    """The paper's error: independent N(0, σ²) on all five coordinates, not clipped."""
    return points + sigma * rng.standard_normal(points.shape)


def choose_targets(n_images: int, n_targets: int, seed: int) -> np.ndarray:
    """A random sample of the images, in rising order. A larger sample holds every smaller one."""
    return np.sort(np.random.default_rng([seed, 0]).permutation(n_images)[:n_targets])


def drawing_order(signatures: Signatures, target: int, strategy: Strategy, seed: int) -> tuple[int, ...]:
    """The target's tuples that the strategy has on offer, in its order."""
    points, weights = signatures[target]
    shuffled = np.random.default_rng([seed, 1, target]).permutation(len(points))
    order = np.asarray(strategy(points, weights, shuffled))
    numbers = tuple(order.ravel().tolist())
    if numbers and (
        order.dtype.kind not in "iu" or len(set(numbers) & set(range(len(points)))) != len(numbers)
    ):
        raise InputError(f"A strategy must give distinct tuple numbers below {len(points)}, not {order}.")
    return numbers


def drawn_tuples(
    signatures: Signatures, target: int, error: ErrorModel, sigma: float, n_variations: int, seed: int
) -> np.ndarray:
    """(variations, n, 5): where each of the target's tuples is drawn."""
    points = np.tile(signatures[target].points.astype(float), (n_variations, 1, 1))
    drawn = np.asarray(error(points, sigma, np.random.default_rng([seed, 2, target])), np.float32)
    if drawn.shape != points.shape or not np.isfinite(drawn).all():
        raise InputError(f"An error model must give finite points in the shape that it gets, {points.shape}.")
    return drawn


def simulated_sketches(
    signatures: Signatures,
    target: int,
    *,
    strategy: str | Strategy = "Random",
    sigma: float = 8,
    n_circles: int = 2,
    n_variations: int = 1,
    error: ErrorModel = gaussian,
    seed: int = 0,
) -> np.ndarray:
    """The very sketches that `simulate` ranks for this target, in the shape (variations, circles, 5)."""
    order = drawing_order(signatures, target, named_strategy(strategy)[1], seed)
    return drawn_tuples(signatures, target, error, sigma, n_variations, seed)[:, list(order[:n_circles])]
