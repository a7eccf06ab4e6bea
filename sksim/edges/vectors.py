"""Descriptors as rows of a matrix."""

import numpy as np

_SAMPLE = 12_000  # rows are enough to estimate a covariance


def unit(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1, so that dot products are cosines. A row of zeros stays so."""
    rows = np.asarray(rows, np.float32)
    return rows / np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows)), np.float32(1e-20))[..., None]


class Whitening:
    """Centres rows, keeps their main axes, and evens out the variance along those a little.

    What nearly all photos have, such as a horizon, then counts for less than what sets one apart.

    Parameters
    ----------
    rows
        The collection's descriptors.
    shrinkage
        Added to each axis's variance, in units of the mean variance. The higher, the less is evened out.
    mirror
        The order of the columns in a mirror image. Both views then count alike.
    """

    def __init__(
        self, rows: np.ndarray, axes: int, shrinkage: float, mirror: np.ndarray | None = None
    ) -> None:
        chosen = np.random.default_rng(0).permutation(len(rows))[:_SAMPLE]
        sample = rows[chosen].astype(np.float32)
        self.mean = sample.mean(axis=0)
        if mirror is not None:
            self.mean = (self.mean + self.mean[mirror]) / 2
        sample -= self.mean
        scatter = sample.T @ sample
        if mirror is not None:
            scatter = scatter + scatter[np.ix_(mirror, mirror)]
        variance, directions = np.linalg.eigh(scatter.astype(float))
        scale = (np.maximum(variance, 0) + shrinkage * variance.mean() + 1e-9) ** -0.5
        self.matrix = np.ascontiguousarray((directions * scale / scale.max())[:, -axes:], np.float32)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Unit rows on the kept axes. A row of zeros, which describes nothing, stays zero."""
        rows = np.asarray(rows, np.float32)
        return unit((rows - self.mean) @ self.matrix) * rows.any(axis=-1, keepdims=True)
