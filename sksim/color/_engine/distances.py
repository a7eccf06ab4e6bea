"""The distances from `LANES` circles at once to an image's nearest tuple.

A target's sketches are made of the same few circles. Each circle comes in many variations, `LANES` of which
form a *group* and lie side by side in one vector. Arrays are laid out (group, circle, ..., lane), and ``at``
numbers the (group, circle) pairs.
"""

from typing import Any, NamedTuple

import numpy as np

from ...data.jobs import kernel
from .formulas import padded
from .index import Runs, TupleIndex, runs_near
from .lanes import (
    LANES,
    aligned_rows,
    any_of,
    inner,
    item,
    like,
    load,
    multiply_add,
    spread,
    sqrt,
    store,
    where,
)

BLOCK, GRID = 256, (12, 3, 1, 1, 48)  # of the index that these loops suit
_SAMPLED_BLOCKS, _MOST = 16, 0.8
_MARGIN_FACTOR, _MARGIN = np.float32(1.002), np.float32(0.02)


class Lookup(NamedTuple):
    """Circles to look for, and for each (group, circle) the cells to look in."""

    grid: TupleIndex
    circles: np.ndarray  # (group, circle, 5, lane)
    runs: Runs
    theta: float


class Survey(NamedTuple):
    """What is known after one pass over the tuples in a lookup's cells."""

    nearest: np.ndarray  # (group, circle, lane): the least squared distance
    matches: np.ndarray  # (group, circle, lane): the number of images within θ
    rivals: np.ndarray  # (group, block, image)


def in_lanes(circles: np.ndarray, sigmas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(variation, circle, 5) circles as (group, circle, 5, lane), and their variations' σ as (group, lane)."""
    variations = padded(len(circles), LANES)
    return np.ascontiguousarray(circles[variations].transpose(0, 2, 3, 1)), sigmas[variations]


def lookup_within(index: TupleIndex, circles: np.ndarray, squared_radii: np.ndarray, theta: float) -> Lookup:
    """A lookup that meets every tuple within (group, circle, lane) radii of the circles."""
    by_lane = np.ascontiguousarray(circles.swapaxes(2, 3)).reshape(-1, LANES, 5)
    return Lookup(index, circles, runs_near(index, by_lane, squared_radii.reshape(-1, LANES)), theta)


def with_margin(squared: np.ndarray) -> np.ndarray:
    """Squared distances, raised by more than any rounding."""
    return squared.astype(np.float32) * _MARGIN_FACTOR + _MARGIN


def survey(index: TupleIndex, circles: np.ndarray, close: np.ndarray, theta: float, counted: Any) -> Survey:
    """The first pass. A *rival* is an image whose squared distance is at most ``close`` in some lane of a group.

    Only the ``counted`` groups look as far as θ, and know their matches. For the others, the nearest tuple is no
    farther than ``close``, nor than the nearest in a sample. In a group where most of the sample are rivals,
    finding the others costs more than it saves, so all images count as rivals.
    """

    def within(radii: np.ndarray, stride: int) -> Survey:
        rivals = np.zeros((len(close), len(index.starts), index.block), bool)
        found = Survey(np.full_like(close, np.inf), np.zeros(close.shape, np.int32), rivals)
        _survey(lookup_within(index, circles, radii, theta), close, stride, found)
        return found

    stride = max(len(index.starts) // _SAMPLED_BLOCKS, _SAMPLED_BLOCKS)
    sample = within(close, stride)
    is_crowded = (sample.rivals[:, ::stride].mean(axis=(1, 2)) > _MOST) & np.logical_not(counted)
    radii = np.where(is_crowded[:, None, None], np.minimum(with_margin(sample.nearest), close), close)
    radii[counted] = theta**2
    found = within(radii, stride=1)
    found.rivals[is_crowded] = True
    return found


@kernel
def own_distances(index: TupleIndex, circles: np.ndarray, target: int) -> np.ndarray:
    """The squared distance from each of the (group, circle, 5, lane) circles to the target."""
    n_groups, n_circles = circles.shape[:2]
    own = np.empty((n_groups, n_circles, LANES), np.float32)
    for at in range(n_groups * n_circles):
        store(own, at, _nearest_in(index, target, circle_at(circles, at)))
    return own


@kernel
def nearest_to_many(
    index: TupleIndex, block: int, circles: np.ndarray, theta: float, out: np.ndarray
) -> None:
    """Write the distances from (n, 5) circles to a block's images, or infinity past θ, to (n, images) ``out``.

    This is for a search whose θ is so wide that the index would skip little. Here a lane is a circle.
    """
    group, found = np.zeros((5, LANES), np.float32), np.empty(LANES, np.float32)
    for first in range(0, len(circles), LANES):
        n = min(LANES, len(circles) - first)
        for lane in range(n):
            for axis in range(5):
                group[axis, lane] = circles[first + lane, axis]
        for image in range(block * index.block, min((block + 1) * index.block, index.images)):
            store(found, 0, _within(theta, _nearest_in(index, image, circle_at(group, 0))))
            for lane in range(n):
                out[first + lane, image] = found[lane]


@kernel
def _survey(lookup: Lookup, close: np.ndarray, stride: int, found: Survey) -> None:
    index, (n_groups, n_circles) = lookup.grid, lookup.circles.shape[:2]
    least, in_range = aligned_rows(index.block, np.float32(np.inf)), spread(lookup.theta**2)
    for block in range(0, len(index.starts), stride):
        for at in range(n_groups * n_circles):
            _lower_by_runs(lookup, block, at, least)
            nearest, matches, bar = load(found.nearest, at), load(found.matches, at), load(close, at)
            is_rival = found.rivals[at // n_circles, block]
            for image in range(min(index.block, index.images - block * index.block)):
                squared = load(least, image)
                store(least, image, spread(np.inf))
                nearest = min(squared, nearest)
                matches = where(squared <= in_range, matches + spread(1), matches)
                is_rival[image] |= any_of(squared <= bar)
            store(found.nearest, at, nearest)
            store(found.matches, at, matches)


@inner
def chosen_distances(
    lookup: Lookup, block: int, at: int, chosen: np.ndarray, least: np.ndarray, out: np.ndarray
) -> None:
    """One circle's distances to the chosen images of a block, infinite past θ. ``least`` is room to work in."""
    index = lookup.grid
    if len(chosen) < lookup.runs.share[at] * index.block:  # so few images have fewer tuples than the runs do
        circle = circle_at(lookup.circles, at)
        for i in range(len(chosen)):
            store(least, chosen[i], _nearest_in(index, block * index.block + chosen[i], circle))
    else:
        for i in range(len(chosen)):
            store(least, chosen[i], spread(np.inf))
        _lower_by_runs(lookup, block, at, least)
    for i in range(len(chosen)):
        store(out, i, _within(lookup.theta, load(least, chosen[i])))


@inner
def _within(theta: float, squared: Any) -> Any:
    return where(squared <= spread(theta**2), sqrt(squared), spread(np.inf))


@inner
def _lower_by_runs(lookup: Lookup, block: int, at: int, least: np.ndarray) -> None:
    """Lower each image's row of ``least`` to its squared distance, by the block's tuples near one circle."""
    index, runs, circle = lookup.grid, lookup.runs, circle_at(lookup.circles, at)
    for run in range(runs.bounds[at], runs.bounds[at + 1]):
        first, end = index.starts[block, runs.first[run]], index.starts[block, runs.end[run]]
        for t in range(np.int64(first), np.int64(end)):
            image = item(index.owners, t)
            store(least, image, min(squared_distance(index.points, t, circle), load(least, image)))


@inner
def _nearest_in(index: TupleIndex, image: int, circle: tuple) -> Any:
    least = spread(np.inf)
    for t in range(index.offsets[image], index.offsets[image + 1]):
        least = min(squared_distance(index.by_image, t, circle), least)
    return least


@inner
def squared_distance(points: np.ndarray, t: int, circle: tuple) -> Any:
    difference = circle[0] - like(circle[0], item(points, 5 * t))
    total = difference * difference
    for axis in range(1, 5):
        difference = circle[axis] - like(circle[0], item(points, 5 * t + axis))
        total = multiply_add(difference, difference, total)
    return total


@inner
def circle_at(axes: np.ndarray, at: int) -> tuple:
    x = 5 * at
    return load(axes, x), load(axes, x + 1), load(axes, x + 2), load(axes, x + 3), load(axes, x + 4)
