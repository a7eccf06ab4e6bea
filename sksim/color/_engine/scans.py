"""A loop over every tuple, for the distances that the index cannot serve."""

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
