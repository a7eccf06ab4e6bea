"""Evening out what a collection has in common, so that what sets a photo apart counts more."""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

from ..vectors import unit

_REFERENCES, _CLOSEST = 1500, 0.02

_SAMPLE = 5000  # photos are enough to estimate a covariance


def crowding(rows: np.ndarray) -> np.ndarray:
    """Each row's mean cosine with the closest 2% of a seeded sample of them; for zeros, 1."""
    references = unit(_sample(rows, _REFERENCES))
    k = max(int(len(references) * _CLOSEST), 1)
    means = [
        np.partition(unit(batch) @ references.T, -k, axis=1)[:, -k:].mean(axis=1) for batch in _batches(rows)
    ]
    return np.where(rows.any(axis=1), np.concatenate(means), 1)


class Projection(NamedTuple):
    """Centres rows, turns them onto fewer axes, and scales them to length 1. A row of zeros stays zero."""

    mean: np.ndarray
    matrix: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        batches = (batch.astype(np.float32) for batch in _batches(rows))
        return np.concatenate(
            [unit((each - self.mean) @ self.matrix) * each.any(axis=1, keepdims=True) for each in batches]
        )


def whitening(rows: np.ndarray, axes: int, shrinkage: float, mirror: np.ndarray | None = None) -> Projection:
    """The projection onto the main axes of ``rows`` that evens out the variance along them a little.

    What nearly all photos have, such as a horizon, then counts for less than what sets one apart.

    Parameters
    ----------
    rows : (photos, length) or (photos, windows, length)
    shrinkage
        Added to each axis's variance, in units of the mean variance. The higher, the less is evened out.
    mirror
        The order of the columns in a mirror image. Both views then count alike.
    """
    sample = _sample(rows, _SAMPLE).astype(np.float32).reshape(-1, rows.shape[-1])
    mean = sample.mean(axis=0)
    if mirror is not None:
        mean = (mean + mean[mirror]) / 2
    sample -= mean
    scatter = sample.T @ sample
    if mirror is not None:
        scatter = scatter + scatter[np.ix_(mirror, mirror)]
    with threadpool_limits(1, "blas"):  # on a matrix this small, threads mostly wait for each other
        variance, directions = linalg.eigh(scatter, subset_by_index=(max(len(mean) - axes, 0), len(mean) - 1))
    scale = (np.maximum(variance, 0) + shrinkage * scatter.trace() / len(mean) + 1e-9) ** -0.5
    return Projection(mean, np.ascontiguousarray(directions * scale / scale.max()))


def _sample(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.random.default_rng(0).permutation(len(rows))[:most]]


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, -(-len(rows) // 512))
