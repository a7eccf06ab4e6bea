"""The spatial index: a grid that says which tuples can lie within θ of a circle.

Images are taken in blocks, and each block's tuples are sorted by grid cell, with x running fastest. A
sphere then covers a few runs of cells, the same in every block. The index only skips tuples that are
certainly out of range, so it changes no score.
"""

import threading
import weakref
from typing import NamedTuple

import numpy as np

from ...data.jobs import kernel
from ..signatures import Signatures

_AXES = (1, 2, 4, 3, 0)  # y, L*, b*, a*, x: from the slowest to the fastest in a cell's number
_STRETCH = 1024


class Index(NamedTuple):
    points: np.ndarray  # (T, 5), sorted by block and then by cell
    owners: np.ndarray  # (T,), each tuple's image, counted from the start of its block
    starts: np.ndarray  # (blocks, cells + 1), each cell's first tuple
    edges: np.ndarray  # (5, most cells on an axis + 1), in the order of _AXES, from −inf to inf
    shape: np.ndarray  # (5,), cells on each axis, in the order of _AXES
    block: int
    images: int
    by_image: np.ndarray  # (T, 5), the same points in the order of the signatures
    offsets: np.ndarray


_built: weakref.WeakKeyDictionary[Signatures, dict[tuple, Index]] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


def index_of(signatures: Signatures, scale: tuple[float, ...], block: int, shape: tuple[int, ...]) -> Index:
    """The index of these signatures with their axes scaled. The last few are kept while the signatures live."""
    with _lock:
        known = _built.setdefault(signatures, {})
        key = (scale, block, shape)
        if key not in known:
            if len(known) > 2:
                del known[next(iter(known))]
            known[key] = _build(signatures, np.array(scale, np.float32), block, np.array(shape))
        return known[key]


def _build(signatures: Signatures, scale: np.ndarray, block: int, shape: np.ndarray) -> Index:
    by_image = signatures.points if (scale == 1).all() else signatures.points * scale
    by_image.flags.writeable = False  # one type for numba to compile
    sample = by_image[:: len(by_image) // 50_000 + 1]
    edges = np.full((5, shape.max() + 1), np.inf, np.float32)
    edges[:, 0] = -np.inf
    for row, (axis, cells) in enumerate(zip(_AXES, shape, strict=True)):
        edges[row, 1:cells] = np.quantile(sample[:, axis], np.arange(1, cells) / cells)
    points, owners = np.empty_like(signatures.points), np.empty(len(signatures.points), np.uint32)
    starts = np.zeros((-(-len(signatures) // block), shape.prod() + 1), np.uint32)
    index = Index(points, owners, starts, edges, shape, block, len(signatures), by_image, signatures.offsets)
    _sort_into(index)
    return index


@kernel
def _sort_into(index: Index) -> None:
    points, offsets = index.by_image, index.offsets
    for b, starts in enumerate(index.starts):
        first, end = b * index.block, min((b + 1) * index.block, index.images)
        base = offsets[first]
        cells = np.zeros(offsets[end] - base, np.int32)
        for t in range(len(cells)):
            for row, axis in enumerate(_AXES):
                cells[t] *= index.shape[row]
                cells[t] += _cell(index.edges, row, index.shape[row], points[base + t, axis])
            starts[cells[t] + 1] += 1
        starts[0] = base
        starts[:] = np.cumsum(starts)
        free = starts.copy()
        for image in range(first, end):
            for t in range(offsets[image], offsets[image + 1]):
                place = free[cells[t - base]]
                free[cells[t - base]] += 1
                index.owners[place] = image - first
                for axis in range(5):
                    index.points[place, axis] = points[t, axis]


@kernel
def _cell(edges: np.ndarray, row: int, cells: int, value: float) -> int:
    cell = 0
    for edge in range(1, cells):
        cell += edges[row, edge] <= value
    return cell


@kernel
def runs_near(
    edges: np.ndarray, shape: np.ndarray, groups: np.ndarray, theta: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cells that hold every tuple within θ of any circle of a group, for (groups, n, 5) circles.

    Group i needs the (first cell, end cell) rows ``runs[bounds[i]:bounds[i + 1]]``.
    """
    across, n = shape[4], groups.shape[1]
    strips = [strip for strip in np.ndindex(shape[0], shape[1], shape[2], shape[3])]
    runs, bounds = np.empty((len(groups) * len(strips), 2), np.uint32), np.zeros(len(groups) + 1, np.int64)
    gaps = np.empty((4, shape[:4].max(), n))  # from each circle to each slab of cells, squared
    for g, circles in enumerate(groups):
        for row, cell, i in np.ndindex(gaps.shape):
            value = circles[i, _AXES[row]]
            gaps[row, cell, i] = max(edges[row, cell] - value, value - edges[row, cell + 1], 0.0) ** 2
        found = bounds[g]
        for strip, (p, q, r, s) in enumerate(strips):
            low, high = np.inf, -np.inf
            for i in range(n):
                # The sphere is a little wide, for float32 rounding.
                room = (theta * 1.0001) ** 2 - gaps[0, p, i] - gaps[1, q, i] - gaps[2, r, i] - gaps[3, s, i]
                if room >= 0:
                    low, high = (
                        min(low, circles[i, 0] - np.sqrt(room)),
                        max(high, circles[i, 0] + np.sqrt(room)),
                    )
            if low <= high:
                runs[found, 0] = strip * across + _cell(edges, 4, across, low)
                runs[found, 1] = strip * across + _cell(edges, 4, across, high) + 1
                found += 1
        bounds[g + 1] = found
    return runs[: bounds[-1]], bounds


@kernel
def nearest_distances(index: Index, block: int, circle: np.ndarray, theta: float, out: np.ndarray) -> None:
    """Write the distance from the circle to each image of a block, or infinity past θ, to its place in ``out``."""
    x, y, lightness, a, b = circle[0], circle[1], circle[2], circle[3], circle[4]
    runs, _ = runs_near(index.edges, index.shape, circle.reshape(1, 1, 5), theta)
    starts, least = index.starts[block], out[block * index.block : (block + 1) * index.block]
    squared = np.empty(_STRETCH, np.float32)
    least[:] = np.inf
    for run in range(len(runs)):
        end = int(starts[runs[run, 1]])
        for first in range(int(starts[runs[run, 0]]), end, _STRETCH):
            n = min(_STRETCH, end - first)
            p, owners = index.points[first : first + n].reshape(-1), index.owners[first : first + n]
            for i in range(n):  # on its own, this loop runs in vectors
                position = (p[5 * i] - x) ** 2 + (p[5 * i + 1] - y) ** 2
                colour = (p[5 * i + 2] - lightness) ** 2 + (p[5 * i + 3] - a) ** 2 + (p[5 * i + 4] - b) ** 2
                squared[i] = position + colour
            for i in range(n):
                least[owners[i]] = min(least[owners[i]], squared[i])
    for i in range(len(least)):
        least[i] = np.sqrt(least[i]) if least[i] <= np.float32(theta * theta) else np.float32(np.inf)


@kernel
def farthest_distances(points: np.ndarray, circles: np.ndarray) -> np.ndarray:
    """The greatest distance from each of the (5, n) circles to any tuple."""
    greatest = np.zeros(circles.shape[1], np.float32)
    for t in range(len(points)):
        for i in range(len(greatest)):
            squared = np.float32(0)
            for axis in range(5):
                squared += (points[t, axis] - circles[axis, i]) ** 2
            greatest[i] = max(greatest[i], squared)
    return np.sqrt(greatest)
