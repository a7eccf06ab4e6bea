"""The spatial index: a grid that says which tuples can lie within θ of a circle.

Images are taken in blocks, and each block's tuples are sorted by grid cell, with x running fastest. A
sphere then covers a few runs of cells, the same in every block. The index only skips tuples that are
certainly out of range, so it changes no score.
"""

from typing import NamedTuple

import numpy as np

from ...data.jobs import kernel
from .interface import Tuples

_AXES = (1, 2, 4, 3, 0)  # y, L*, b*, a*, x: from the slowest to the fastest in a cell's number
_STRETCH = 1024  # tuples measured at a time
_WIDER = 1.0002  # a sphere's squared radius is taken this much larger, for float32 rounding


class TupleIndex(NamedTuple):
    points: np.ndarray  # (T, 5), sorted by block and then by cell
    owners: np.ndarray  # (T,), each tuple's image, counted from the start of its block
    starts: np.ndarray  # (blocks, cells + 1), each cell's first tuple
    edges: np.ndarray  # (5, most cells on an axis + 1), in the order of _AXES, from −inf to inf
    shape: np.ndarray  # (5,), cells on each axis, in the order of _AXES
    block: int
    images: int
    by_image: np.ndarray  # (T, 5), the same points in the order of the signatures
    offsets: np.ndarray


class Runs(NamedTuple):
    """Runs of cells. Group i of some circles needs those from ``bounds[i]`` to ``bounds[i + 1]``."""

    first: np.ndarray  # each run's first cell
    end: np.ndarray  # the cell after its last
    bounds: np.ndarray
    share: np.ndarray  # for each group, the share of the first block's tuples that lie in its runs


def index_of(signatures: Tuples, scale: tuple[float, ...], block: int, shape: tuple[int, ...]) -> TupleIndex:
    """The index of these signatures with their axes scaled."""
    return signatures.derived(
        (scale, block, shape),
        lambda: new_index(signatures, np.array(scale, np.float32), block, np.array(shape)),
    )


def unsorted(signatures: Tuples, scale: np.ndarray) -> TupleIndex:
    """The scaled tuples by image, as one block with no cells."""
    by_image = signatures.points if (scale == 1).all() else signatures.points * scale
    by_image.flags.writeable = False  # one type for numba to compile
    none, starts, n = np.empty((0, 5), np.float32), np.empty((1, 0), np.uint32), len(signatures)
    return TupleIndex(none, starts[0], starts, none, np.zeros(5, int), n, n, by_image, signatures.offsets)


def new_index(signatures: Tuples, scale: np.ndarray, block: int, shape: np.ndarray) -> TupleIndex:
    by_image = unsorted(signatures, scale).by_image
    sample = by_image[:: len(by_image) // 50_000 + 1]
    edges = np.full((5, shape.max() + 1), np.inf, np.float32)
    edges[:, 0] = -np.inf
    for row, (axis, cells) in enumerate(zip(_AXES, shape, strict=True)):
        edges[row, 1:cells] = np.quantile(sample[:, axis], np.arange(1, cells) / cells)
    points, owners = np.empty_like(signatures.points), np.empty(len(signatures.points), np.uint32)
    starts = np.zeros((-(-len(signatures) // block), shape.prod() + 1), np.uint32)
    index = TupleIndex(
        points, owners, starts, edges, shape, block, len(signatures), by_image, signatures.offsets
    )
    _sort_into(index)
    return index


@kernel
def _sort_into(index: TupleIndex) -> None:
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
        for cell in range(1, len(starts)):
            starts[cell] += starts[cell - 1]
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
def runs_near(index: TupleIndex, groups: np.ndarray, squared_radii: np.ndarray) -> Runs:
    """The cells that hold every tuple within its radius of any circle of a group, for (groups, n, 5) circles."""
    edges, shape, starts = index.edges, index.shape, index.starts[0]
    across, n = shape[4], groups.shape[1]
    most_runs = len(groups) * shape[0] * shape[1] * shape[2] * shape[3]
    first, end = np.empty(most_runs, np.uint32), np.empty(most_runs, np.uint32)
    bounds, share, found = np.zeros(len(groups) + 1, np.int64), np.zeros(len(groups)), 0
    gaps = np.empty((4, edges.shape[1], n))  # from each circle to each slab of cells, squared
    for g, circles in enumerate(groups):
        for row in range(4):
            for cell, i in np.ndindex(shape[row], n):
                value = circles[i, _AXES[row]]
                gaps[row, cell, i] = max(edges[row, cell] - value, value - edges[row, cell + 1], 0.0) ** 2
        for strip, (p, q, r, s) in enumerate(np.ndindex(shape[0], shape[1], shape[2], shape[3])):
            low, high = np.inf, -np.inf
            for i in range(n):
                room = (
                    squared_radii[g, i] * _WIDER
                    - gaps[0, p, i]
                    - gaps[1, q, i]
                    - gaps[2, r, i]
                    - gaps[3, s, i]
                )
                if room >= 0:
                    low = min(low, circles[i, 0] - np.sqrt(room))
                    high = max(high, circles[i, 0] + np.sqrt(room))
            if low <= high:
                first[found] = strip * across + _cell(edges, 4, across, low)
                end[found] = strip * across + _cell(edges, 4, across, high) + 1
                share[g] += (starts[end[found]] - starts[first[found]]) / starts[-1]
                found += 1
        bounds[g + 1] = found
    return Runs(first[:found], end[:found], bounds, share)


@kernel
def nearest_distances(
    index: TupleIndex, block: int, circle: np.ndarray, theta: float, out: np.ndarray
) -> None:
    """Write the distance from the circle to each image of a block, or infinity past θ, to its place in ``out``."""
    x, y, lightness, a, b = circle[0], circle[1], circle[2], circle[3], circle[4]
    runs = runs_near(index, circle.reshape(1, 1, 5), np.full((1, 1), np.float32(theta**2)))
    starts, least = index.starts[block], out[block * index.block : (block + 1) * index.block]
    squared = np.empty(_STRETCH, np.float32)
    least[:] = np.inf
    for run in range(len(runs.first)):
        end = int(starts[runs.end[run]])
        for first in range(int(starts[runs.first[run]]), end, _STRETCH):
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
