"""The simulation's hot loop: how many images beat or tie the target, for many sketches at once.

It takes one block of images at a time, so that the work stays in the processor's cache.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.jobs import kernel
from .distances import Lookup, chosen_distances
from .formulas import MISS, TILE
from .interface import Standing
from .lanes import (
    LANES,
    aligned_rows,
    any_of,
    call,
    inner,
    is_negative_zero,
    like,
    load,
    spread,
    store,
    where,
)

STEP = 32  # images scored at a time
_IN_A_TILE = TILE // LANES  # images


class SketchTree(NamedTuple):
    """Sketches and their beginnings, depth first. Each node is its parent and one more circle."""

    circles: np.ndarray  # the numbers of the circles that the sketches use
    last: np.ndarray  # each node's last circle, as a position in `circles`
    parent: np.ndarray  # −1 for none
    depth: np.ndarray
    sketches: np.ndarray  # each sketch's node


def tree_of(sketches: Sequence[tuple[int, ...]]) -> SketchTree:
    """The tree for sketches that list their circles' numbers."""
    circles = sorted({circle for sketch in sketches for circle in sketch})
    nodes = sorted({sketch[: k + 1] for sketch in sketches for k in range(len(sketch))})
    numbers = {node: number for number, node in enumerate(nodes)}
    return SketchTree(
        circles=np.array(circles),
        last=np.array([circles.index(node[-1]) for node in nodes]),
        parent=np.array([numbers.get(node[:-1], -1) for node in nodes]),
        depth=np.array([len(node) - 1 for node in nodes]),
        sketches=np.array([numbers[sketch] for sketch in sketches]),
    )


class Tally(NamedTuple):
    """The state of the counting, each array as (group, ranker, node, lane)."""

    bars: np.ndarray  # the target's sum; infinite where there is nothing (more) to count
    above: np.ndarray  # images whose sum is more
    level: np.ndarray  # images whose sum is at least as much
    cap: int  # counting stops where this many are above


def new_tally(own: np.ndarray, tree: SketchTree, cap: int) -> Tally:
    """Nothing counted yet, for a target to which circles add the (ranker, group, circle, lane) values.

    They are added in the order in which `add_up` adds, so that a duplicate ties exactly.
    """
    sums = np.full((len(tree.last) + 1, *own[:, :, 0].shape), MISS, own.dtype)
    for node, (circle, parent) in enumerate(zip(tree.last, tree.parent, strict=True)):
        sums[node] = sums[parent] + own[:, :, circle]
    bars, asked = np.full_like(sums[:-1], np.inf), sums[tree.sketches]
    bars[tree.sketches] = np.where((asked == 0) & np.signbit(asked), np.inf, asked)
    bars = np.ascontiguousarray(bars.transpose(2, 1, 0, 3))
    return Tally(bars, np.zeros(bars.shape, np.int32), np.zeros(bars.shape, np.int32), cap)


def standing_of(tally: Tally, tree: SketchTree, n_variations: int) -> Standing:
    """The result of the counting, as (ranker, sketch, variation)."""

    def by_variation(counts: np.ndarray) -> np.ndarray:
        lanes = np.moveaxis(counts[:, :, tree.sketches], 0, 2)
        return lanes.reshape(*lanes.shape[:2], -1)[..., :n_variations]

    counted = tally.bars < np.inf
    better, tied = np.where(counted, tally.above, tally.cap), np.where(counted, tally.level - tally.above, 1)
    return Standing(by_variation(better), by_variation(tied))


@kernel
def count(
    lookup: Lookup,
    rivals: np.ndarray,
    formulas: np.ndarray,
    figures: np.ndarray,
    tree: SketchTree,
    tally: Tally,
) -> int:
    """Score the rivals and count them into ``tally``. Give the first formula with a value that is not finite, or −1.

    ``formulas`` are the rankers' addresses, and ``figures`` their tiles for each (group, circle).
    """
    n_groups, n_circles = lookup.circles.shape[:2]
    size, miss = lookup.grid.block, figures.dtype.type(MISS)
    least, chosen = aligned_rows(size, np.float32(np.inf)), np.empty(size, np.int64)
    distances = aligned_rows(n_circles * size, np.float32(np.inf)).reshape(n_circles, size, LANES)
    values = aligned_rows(n_circles * STEP, miss).reshape(n_circles, STEP, LANES)
    sums = aligned_rows((tree.depth.max() + 2) * STEP, miss).reshape(-1, STEP, LANES)
    open_nodes, open_circles = np.empty(len(tree.last) + 1, np.bool_), np.empty(n_circles, np.bool_)
    for block in range(rivals.shape[1]):
        for group in range(n_groups):
            n = list_rivals(rivals[group, block], lookup.grid.images - block * size, chosen)
            if n == 0:
                continue
            find_open(tally.bars[group], tree, open_nodes, open_circles)
            for c in range(n_circles):
                if open_circles[c]:
                    chosen_distances(lookup, block, group * n_circles + c, chosen[:n], least, distances[c])
                    for rest_of_tile in range(n, min(n + _IN_A_TILE - 1, size)):
                        store(distances[c], rest_of_tile, spread(np.inf))
            for r, formula in enumerate(formulas):
                for first in range(0, n, STEP):
                    some = min(STEP, n - first)
                    tiles = -(-some // _IN_A_TILE)
                    for c in range(n_circles):
                        if open_circles[c] and call(
                            formula, distances[c, first:], figures[group, c], values[c], tiles
                        ):
                            return r
                    add_up(values, some, tree, open_nodes, sums, tally, group * len(formulas) + r)
    return -1


@inner
def list_rivals(is_rival: np.ndarray, images_left: int, out: np.ndarray) -> int:
    """Write the positions of a block's rivals to ``out``, and give their number."""
    n = 0
    for image in range(min(len(is_rival), images_left)):
        out[n] = image
        n += is_rival[image]
    return n


@inner
def find_open(bars: np.ndarray, tree: SketchTree, nodes: np.ndarray, circles: np.ndarray) -> None:
    """Mark the nodes that some ranker still counts, those that lead to them, and their circles."""
    nodes[:] = False
    circles[:] = False
    for node in range(len(tree.last) - 1, -1, -1):
        for r in range(len(bars)):
            bar = load(bars, r * len(tree.last) + node)
            if nodes[node] or any_of(bar < like(bar, np.inf)):
                nodes[node] = nodes[tree.parent[node]] = circles[tree.last[node]] = True


@inner
def add_up(
    values: np.ndarray,
    n: int,
    tree: SketchTree,
    open_nodes: np.ndarray,
    sums: np.ndarray,
    tally: Tally,
    row: int,
) -> None:
    """Add up the (circle, image, lane) values of n images, and count them into one (group, ranker) of the tally.

    ``sums`` has the sums so far for each depth, and begins with a row of `MISS`.
    """
    for node in range(len(tree.last)):
        if not open_nodes[node]:
            continue
        at, depth = row * len(tree.last) + node, tree.depth[node]
        before, added, after = sums[depth], values[tree.last[node]], sums[depth + 1]
        bar, above, level = load(tally.bars, at), load(tally.above, at), load(tally.level, at)
        for i in range(n):
            total = load(before, i) + load(added, i)
            store(after, i, total)
            if any_of(bar <= total):
                score = where(is_negative_zero(total), like(total, -np.inf), total)
                above = where(bar < score, above + spread(1), above)
                level = where(bar <= score, level + spread(1), level)
        store(tally.above, at, above)
        store(tally.level, at, level)
        store(tally.bars, at, where(above < spread(tally.cap), bar, like(bar, np.inf)))
