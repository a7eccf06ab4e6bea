"""A circle's greatest distance to any tuple, which stands in for an infinite θ."""

from typing import NamedTuple

import numpy as np

from ...data.jobs import kernel
from .interface import Tuples
from .lanes import LANES

_ROUNDING = 1.0001


class _Shells(NamedTuple):
    """The tuples from the outside in."""

    middle: np.ndarray
    points: np.ndarray
    radii: np.ndarray  # each one's distance from the middle


def farthest_distances(signatures: Tuples, scale: tuple[float, ...], circles: np.ndarray) -> np.ndarray:
    """The distance for each of the (n, 5) circles, which are scaled already."""
    shells = signatures.derived(
        ("shells", scale), lambda: _shells(signatures.points * np.array(scale, np.float32))
    )
    batches = np.split(circles, range(LANES, len(circles), LANES))
    return np.concatenate([_farthest(shells, np.ascontiguousarray(batch.T)) for batch in batches])


def _shells(points: np.ndarray) -> _Shells:
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    radii = np.linalg.norm(points - middle, axis=1)
    order = np.argsort(-radii)
    return _Shells(middle, points[order], radii[order])


@kernel
def _farthest(shells: _Shells, circles: np.ndarray) -> np.ndarray:
    """For (5, n) circles. By the triangle inequality, no tuple within ``inside`` of the middle can be farther."""
    greatest, inside = np.zeros(circles.shape[1], np.float32), 0.0
    from_middle = np.sqrt(((circles - shells.middle.reshape(5, 1)) ** 2).sum(axis=0))
    for t in range(len(shells.points)):
        if shells.radii[t] < inside:
            break
        n_moved = 0
        for i in range(len(greatest)):
            squared = np.float32(0)
            for axis in range(5):
                squared += (shells.points[t, axis] - circles[axis, i]) ** 2
            n_moved += squared > greatest[i]
            greatest[i] = max(greatest[i], squared)
        if n_moved:
            inside = (np.sqrt(greatest) / _ROUNDING - from_middle).min()
    return np.sqrt(greatest)
