"""The simulation's hot loops: how many images beat or tie the target, for many sketches at once.

A target's sketches are made of the same few circles. Each circle comes in many variations, `LANES` of which
form a *group* and lie side by side in one vector. Arrays are laid out (group, circle, ..., lane).

`survey` goes over the collection once for what a ranker must know of each circle. `count` goes over it again
and scores. Both take one block of images at a time, so that the work stays in the processor's cache.
"""

from typing import Any, NamedTuple

import numpy as np

from ...data.jobs import kernel
from .index import Index
from .lanes import LANES, any_of, call, is_negative_zero, item, load, multiply_add, spread, sqrt, store, where

_STEP = 32  # images scored at a time
inner = kernel(forceinline=True, _nrt=False)


class Query(NamedTuple):
    """Circles to look for. The i-th (group, circle) needs the cells in ``runs[bounds[i]:bounds[i + 1]]``."""

    grid: Index
    circles: np.ndarray  # (group, circle, 5, lane)
    runs: np.ndarray
    bounds: np.ndarray
    theta: float


class Tally(NamedTuple):
    """The state of the counting, each array as (group, ranker, sketch, lane)."""

    bars: np.ndarray  # the target's score; infinite where there is nothing (more) to count
    above: np.ndarray  # images that score more
    level: np.ndarray  # images that score at least as much
    cap: int  # counting stops where this many are above


@kernel
def own_distances(query: Query, target: int) -> np.ndarray:
    """The squared distance from each circle to the target."""
    n_groups, n_circles = query.circles.shape[:2]
    own = np.empty((n_groups, n_circles, LANES), np.float32)
    for at in range(n_groups * n_circles):
        store(own, at, _nearest_in(query.grid, target, _circle(query.circles, at)))
    return own


@kernel
def nearest_to_many(index: Index, block: int, circles: np.ndarray, theta: float, out: np.ndarray) -> None:
    """Write the distances from (n, 5) circles to a block's images, or infinity past θ, to (n, images) ``out``.

    This is for a search whose θ is so wide that the index would skip little. Here a lane is a circle.
    """
    group, found = np.zeros((5, LANES), np.float32), np.empty(LANES, np.float32)
    for first in range(0, len(circles), LANES):
        n = min(LANES, len(circles) - first)
        group[:, :n] = circles[first : first + n].T
        for image in range(block * index.block, min((block + 1) * index.block, index.images)):
            store(found, 0, _within(theta, _nearest_in(index, image, _circle(group, 0))))
            for lane in range(n):
                out[first + lane, image] = found[lane]


@kernel
def survey(query: Query, close: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each circle's least distance and number of matches, and each group's rivals as (group, block, image).

    A *rival* is an image whose squared distance is at most ``close`` for some circle in some lane.
    """
    index, (n_groups, n_circles) = query.grid, query.circles.shape[:2]
    nearest, matches = np.full(close.shape, np.inf, np.float32), np.zeros(close.shape, np.int32)
    rivals = np.zeros((n_groups, len(index.starts), index.block), np.bool_)
    least, in_range = _rows(index.block), spread(query.theta**2)
    for block in range(len(index.starts)):
        for at in range(n_groups * n_circles):
            _lower_by_runs(query, block, at, least)
            lowest, found, bar = load(nearest, at), load(matches, at), load(close, at)
            is_rival = rivals[at // n_circles, block]
            for image in range(min(index.block, index.images - block * index.block)):
                squared = load(least, image)
                store(least, image, spread(np.inf))
                lowest = min(squared, lowest)
                found = where(squared <= in_range, found + spread(1), found)
                is_rival[image] |= any_of(squared <= bar)
            store(nearest, at, lowest)
            store(matches, at, found)
    return np.sqrt(nearest), matches, rivals


@kernel
def count(
    query: Query,
    rivals: np.ndarray,
    formulas: np.ndarray,
    figures: np.ndarray,
    tree: np.ndarray,
    tally: Tally,
) -> None:
    """Score the rivals, and count them into ``tally``.

    ``formulas`` are the rankers' addresses, and ``figures`` their tiles for each (group, circle). ``tree`` has
    a row (depth, circle, parent) for each sketch, depth first: a sketch is its parent and one more circle.
    """
    n_groups, n_circles = query.circles.shape[:2]
    size = query.grid.block
    least, chosen = _rows(size), np.empty(size, np.int64)
    distances = _rows(n_circles * size).reshape(n_circles, size, LANES)
    values = _rows(n_circles * _STEP).reshape(n_circles, _STEP, LANES)
    sums = _rows((tree[:, 0].max() + 2) * _STEP).reshape(-1, _STEP, LANES)
    sums[0] = -0.0  # no circle has matched yet
    open_sketches, open_circles = np.empty(len(tree) + 1, np.bool_), np.empty(n_circles, np.bool_)
    for block in range(rivals.shape[1]):
        for group in range(n_groups):
            n = 0
            for image in range(min(size, query.grid.images - block * size)):
                chosen[n] = image
                n += rivals[group, block, image]
            if n == 0:
                continue
            _find_open(tally.bars[group], tree, open_sketches, open_circles)
            for c in range(n_circles):
                if open_circles[c]:
                    _distances(query, block, group * n_circles + c, chosen[:n], least, distances[c])
            for r in range(len(formulas)):
                for first in range(0, n, _STEP):
                    some = min(_STEP, n - first)
                    tiles = -(-some * LANES // figures.shape[-1])
                    for c in range(n_circles):
                        if open_circles[c]:
                            call(formulas[r], distances[c, first:], figures[group, c], values[c], tiles)
                    for s in range(len(tree)):
                        if open_sketches[s]:
                            depth, at = tree[s, 0], (group * len(formulas) + r) * len(tree) + s
                            _add_circle(sums[depth], values[tree[s, 1]], sums[depth + 1], some, tally, at)


@inner
def _find_open(bars: np.ndarray, tree: np.ndarray, sketches: np.ndarray, circles: np.ndarray) -> None:
    """Mark the sketches that some ranker still counts, those that lead to them, and their circles."""
    sketches[:] = False
    circles[:] = False
    for s in range(len(tree) - 1, -1, -1):
        for r in range(len(bars)):
            if sketches[s] or any_of(load(bars, r * len(tree) + s) < spread(np.inf)):
                sketches[s] = sketches[tree[s, 2]] = circles[tree[s, 1]] = True


@inner
def _distances(
    query: Query, block: int, at: int, chosen: np.ndarray, least: np.ndarray, out: np.ndarray
) -> None:
    """One circle's distances to the chosen images of a block, infinite past θ."""
    index = query.grid
    if len(chosen) * 6 < index.block:  # so few images have fewer tuples than the runs do
        circle = _circle(query.circles, at)
        for i in range(len(chosen)):
            store(least, chosen[i], _nearest_in(index, block * index.block + chosen[i], circle))
    else:
        for i in range(len(chosen)):
            store(least, chosen[i], spread(np.inf))
        _lower_by_runs(query, block, at, least)
    for i in range(len(chosen)):
        store(out, i, _within(query.theta, load(least, chosen[i])))


@inner
def _within(theta: float, squared: Any) -> Any:
    return where(squared <= spread(theta**2), sqrt(squared), spread(np.inf))


@inner
def _add_circle(
    before: np.ndarray, values: np.ndarray, after: np.ndarray, n: int, tally: Tally, at: int
) -> None:
    """Add one circle's values to the sums of ``n`` images, and count those into row ``at`` of the tally."""
    bar, above, level = load(tally.bars, at), load(tally.above, at), load(tally.level, at)
    for i in range(n):
        total = load(before, i) + load(values, i)
        store(after, i, total)
        if any_of(bar <= total):
            score = where(is_negative_zero(total), spread(-np.inf), total)
            above = where(bar < score, above + spread(1), above)
            level = where(bar <= score, level + spread(1), level)
    store(tally.above, at, above)
    store(tally.level, at, level)
    store(tally.bars, at, where(above < spread(tally.cap), bar, spread(np.inf)))


@inner
def _lower_by_runs(query: Query, block: int, at: int, least: np.ndarray) -> None:
    """Lower each image's row of ``least`` to its squared distance, by the block's tuples near one circle."""
    index, runs, circle = query.grid, query.runs, _circle(query.circles, at)
    for run in range(query.bounds[at], query.bounds[at + 1]):
        first, end = index.starts[block, runs[run, 0]], index.starts[block, runs[run, 1]]
        for t in range(np.int64(first), np.int64(end)):
            image = item(index.owners, t)
            store(least, image, min(_squared_distance(index.points, t, circle), load(least, image)))


@inner
def _nearest_in(index: Index, image: int, circle: tuple) -> Any:
    least = spread(np.inf)
    for t in range(index.offsets[image], index.offsets[image + 1]):
        least = min(_squared_distance(index.by_image, t, circle), least)
    return least


@inner
def _squared_distance(points: np.ndarray, t: int, circle: tuple) -> Any:
    difference = circle[0] - spread(item(points, 5 * t))
    total = difference * difference
    for axis in range(1, 5):
        difference = circle[axis] - spread(item(points, 5 * t + axis))
        total = multiply_add(difference, difference, total)
    return total


@inner
def _circle(axes: np.ndarray, at: int) -> tuple:
    x = 5 * at
    return load(axes, x), load(axes, x + 1), load(axes, x + 2), load(axes, x + 3), load(axes, x + 4)


@kernel
def _rows(n: int) -> np.ndarray:
    """(n, LANES) infinities that start on a cache line."""
    buffer = np.full((n + 1) * LANES, np.inf, np.float32)
    skip = -(np.int64(buffer.ctypes.data) // 4) % LANES
    return buffer[skip : skip + n * LANES].reshape(n, LANES)
