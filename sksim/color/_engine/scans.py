"""Loops over every tuple, for the rankers that the index cannot serve."""

import numpy as np

from ...data.jobs import kernel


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


@kernel
def log_mixtures(points: np.ndarray, offsets: np.ndarray, circle: np.ndarray, sigma: float) -> np.ndarray:
    """For each image, the logarithm of the mean of exp(−δ² / 2σ²) over its tuples, without underflow."""
    out, squares, rate = np.empty(len(offsets) - 1), np.empty(np.diff(offsets).max()), 0.5 / sigma**2
    for image in range(len(out)):
        first, n = offsets[image], offsets[image + 1] - offsets[image]
        least = np.inf
        for i in range(n):
            squared = 0.0
            for axis in range(5):
                squared += (np.float64(points[np.uint64(first + i), axis]) - circle[axis]) ** 2
            squares[i] = squared
            least = min(least, squared)
        total = 0.0
        for i in range(n):
            exponent = (least - squares[i]) * rate
            if exponent > -20:
                total += np.exp(exponent)
        out[image] = np.log(total / n) - least * rate
    return out
