"""The simulation's hot loops: how many images beat or tie the target, for many sketches at once.

A target's sketches are made of the same few circles. Each circle comes in many variations, sixteen of which
form a *group* and lie side by side in vector lanes. Arrays are laid out (group, circle, ..., lane).

`survey` goes over the collection once for what a ranker must know of each circle. `count` goes over it again
and scores. Both take one block of images at a time, so that the work stays in the processor's cache.
"""

from typing import Any

import numpy as np

from ..data.jobs import kernel
from . import lanes
from .index import Index
from .lanes import LANES, any_of, call, is_negative_zero, load, multiply_add, spread, sqrt, store, where

inline = kernel(uses=lanes, forceinline=True, _nrt=False)


@kernel(uses=lanes)
def _rows(n: int) -> np.ndarray:
    """(n, LANES) infinities that start on a cache line."""
    buffer = np.full((n + 1) * LANES, np.inf, np.float32)
    skip = -(np.int64(buffer.ctypes.data) // 4) % LANES
    return buffer[skip : skip + n * LANES].reshape(n, LANES)


@inline
def _circle(circles: np.ndarray, at: int) -> tuple:
    row = 5 * at
    return (
        load(circles, row),
        load(circles, row + 1),
        load(circles, row + 2),
        load(circles, row + 3),
        load(circles, row + 4),
    )


@inline
def _squared_distance(points: np.ndarray, t: Any, circle: tuple) -> Any:
    difference = circle[0] - spread(points[t, 0])
    total = difference * difference
    for axis in range(1, 5):
        difference = circle[axis] - spread(points[t, axis])
        total = multiply_add(difference, difference, total)
    return total


@inline
def _lower_by_runs(least: np.ndarray, index: Index, block: int, runs: np.ndarray, circle: tuple) -> None:
    """Lower each image's row of ``least`` to its squared distance, by the block's tuples in these runs."""
    points, owners, starts = index.points, index.owners, index.starts
    for run in range(len(runs)):
        for t in range(np.uint64(starts[block, runs[run, 0]]), np.uint64(starts[block, runs[run, 1]])):
            store(least, owners[t], min(_squared_distance(points, t, circle), load(least, owners[t])))


@kernel(uses=lanes)
def own_distances(points: np.ndarray, circles: np.ndarray) -> np.ndarray:
    """The squared distance from each circle to the nearest of the target's points."""
    own = np.full((len(circles), circles.shape[1], LANES), np.inf, np.float32)
    for at in range(len(circles) * circles.shape[1]):
        for t in range(len(points)):
            store(own, at, min(_squared_distance(points, t, _circle(circles, at)), load(own, at)))
    return own


@kernel(uses=lanes)
def survey(
    index: Index, circles: np.ndarray, runs: np.ndarray, bounds: np.ndarray, theta: float, close: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each circle's least distance and number of matches, and each group's rivals.

    ``runs[bounds[i]:bounds[i + 1]]`` are the cells to visit for the i-th (group, circle). A *rival* is an
    image whose squared distance is at most ``close`` for some circle in some lane of the group.
    """
    n_groups, n_circles = circles.shape[:2]
    nearest, matches = np.full(close.shape, np.inf, np.float32), np.zeros(close.shape, np.int32)
    rivals = np.zeros((n_groups, len(index.starts), index.block), np.bool_)
    least = _rows(index.block)
    for block in range(len(index.starts)):
        for at in range(n_groups * n_circles):
            _lower_by_runs(least, index, block, runs[bounds[at] : bounds[at + 1]], _circle(circles, at))
            lowest, found, bar = load(nearest, at), load(matches, at), load(close, at)
            is_rival = rivals[at // n_circles, block]
            for image in range(min(index.block, index.images - block * index.block)):
                squared = load(least, image)
                store(least, image, spread(np.inf))
                lowest = min(squared, lowest)
                found = where(squared <= spread(theta * theta), found + spread(1), found)
                is_rival[image] |= any_of(squared <= bar)
            store(nearest, at, lowest)
            store(matches, at, found)
    return np.sqrt(nearest), matches, rivals


@kernel(uses=lanes)
def count(
    index: Index,
    circles: np.ndarray,
    runs: np.ndarray,
    bounds: np.ndarray,
    theta: float,
    rivals: np.ndarray,
    formulas: np.ndarray,
    figures: np.ndarray,
    tree: np.ndarray,
    bars: np.ndarray,
    cap: int,
) -> tuple[np.ndarray, np.ndarray]:
    """How many rivals score above ``bars``, and how many at least as much, as (group, ranker, sketch, lane).

    ``formulas`` are the rankers' addresses and ``figures`` their tiles for each (group, circle). ``tree`` has
    a row (depth, circle, parent) for each sketch, depth first: a sketch is its parent and one more circle.
    Counting stops, and the bar becomes infinite, where ``cap`` images are above it.
    """
    n_groups, n_circles = circles.shape[:2]
    size, per_tile = index.block, figures.shape[-1] // LANES
    above, level = np.zeros(bars.shape, np.int32), np.zeros(bars.shape, np.int32)
    least, chosen = _rows(size), np.empty(size + 1, np.int64)
    distances = _rows(size)
    values = _rows(len(formulas) * n_circles * size).reshape(len(formulas), n_circles, size, LANES)
    sums = _rows((tree[:, 0].max() + 2) * size).reshape(-1, size, LANES)
    sums[0] = -0.0
    needed, used = (
        np.empty((len(formulas), len(tree) + 1), np.bool_),
        np.empty((len(formulas), n_circles), np.bool_),
    )
    for block in range(len(index.starts)):
        for group in range(n_groups):
            n = 0
            for image in range(min(size, index.images - block * size)):
                chosen[n] = image
                n += rivals[group, block, image]
            if n == 0:
                continue
            _still_open(bars[group], tree, needed, used)
            for c in range(n_circles):
                if not used[:, c].any():
                    continue
                at = group * n_circles + c
                _lower_by_runs(least, index, block, runs[bounds[at] : bounds[at + 1]], _circle(circles, at))
                for i in range(n):
                    squared = load(least, chosen[i])
                    store(
                        distances, i, where(squared <= spread(theta * theta), sqrt(squared), spread(np.inf))
                    )
                for image in range(size):
                    store(least, image, spread(np.inf))
                for r in range(len(formulas)):
                    if used[r, c]:
                        call(formulas[r], distances, figures[group, c], values[r, c], -(-n // per_tile))
            for r in range(len(formulas)):
                for s in range(len(tree)):
                    if needed[r, s]:
                        depth, at = tree[s, 0], (group * len(formulas) + r) * len(tree) + s
                        _tally(
                            sums[depth],
                            values[r, tree[s, 1]],
                            sums[depth + 1],
                            n,
                            bars,
                            above,
                            level,
                            at,
                            cap,
                        )
    return above, level


@inline
def _still_open(bars: np.ndarray, tree: np.ndarray, needed: np.ndarray, used: np.ndarray) -> None:
    """Mark the sketches that are still counted or lead to one that is, and their circles."""
    needed[:] = False
    used[:] = False
    for r in range(len(bars)):
        for s in range(len(tree) - 1, -1, -1):
            if needed[r, s] or any_of(load(bars, r * len(tree) + s) < spread(np.inf)):
                needed[r, s] = needed[r, tree[s, 2]] = used[r, tree[s, 1]] = True


@inline
def _tally(
    before: np.ndarray,
    values: np.ndarray,
    after: np.ndarray,
    n: int,
    bars: np.ndarray,
    above: np.ndarray,
    level: np.ndarray,
    at: int,
    cap: int,
) -> None:
    """Add one circle's values to the sums of ``n`` images, and count those against row ``at`` of the bars."""
    bar, higher, as_high = load(bars, at), load(above, at), load(level, at)
    for i in range(n):
        total = load(before, i) + load(values, i)
        store(after, i, total)
        score = where(is_negative_zero(total), spread(-np.inf), total)
        higher = where(bar < score, higher + spread(1), higher)
        as_high = where(bar <= score, as_high + spread(1), as_high)
    store(above, at, higher)
    store(level, at, as_high)
    store(bars, at, where(higher < spread(cap), bar, spread(np.inf)))
