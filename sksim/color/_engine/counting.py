"""The simulation's hot loop: how many images beat or tie the target, for many sketches at once.

It takes one block of images at a time, so that the work stays in the processor's cache.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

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
    item,
    like,
    load,
    spread,
    store,
    where,
)

STEP = 32  # images scored at a time
IN_A_TILE = TILE // LANES  # images


class Chains(NamedTuple):
    """Sketches as chains of nodes. Each node is the one before it and one more circle.

    A sketch that is the beginning of a longer one has a node in that one's chain.
    """

    circles: np.ndarray  # the numbers of the circles that the sketches use
    last: np.ndarray  # each node's last circle, as a position in `circles`
    starts: np.ndarray  # each chain's first node, and then the number of nodes
    sketches: np.ndarray  # each sketch's node


def chains_of(sketches: Sequence[tuple[int, ...]]) -> Chains:
    """The chains for sketches that list their circles' numbers."""
    circles = sorted({circle for sketch in sketches for circle in sketch})
    nodes: list[tuple[int, ...]] = []
    for sketch in sorted(sketches, key=len, reverse=True):
        if sketch not in nodes:
            nodes += [sketch[: k + 1] for k in range(len(sketch))]
    return Chains(
        circles=np.array(circles),
        last=np.array([circles.index(node[-1]) for node in nodes]),
        starts=np.array([number for number, node in enumerate(nodes) if len(node) == 1] + [len(nodes)]),
        sketches=np.array([nodes.index(sketch) for sketch in sketches]),
    )


class Tally(NamedTuple):
    """The state of the counting, each array as (group, ranker, node, lane)."""

    bars: np.ndarray  # the target's sum; infinite where there is nothing (more) to count
    above: np.ndarray  # images whose sum is more
    level: np.ndarray  # images whose sum is at least as much
    cap: int  # counting stops where this many are above


def new_tally(own: np.ndarray, chains: Chains, cap: int) -> Tally:
    """Nothing counted yet, for a target to which circles add the (ranker, group, circle, lane) values.

    They are added in the order in which `add_up` adds, so that a duplicate ties exactly.
    """
    added = np.moveaxis(own, 2, 0)[chains.last]
    sums = np.concatenate([chain.cumsum(axis=0) for chain in np.split(added, chains.starts[1:-1])])
    bars, asked = np.full_like(sums, np.inf), sums[chains.sketches]
    bars[chains.sketches] = np.where((asked == 0) & np.signbit(asked), np.inf, asked)
    bars = np.ascontiguousarray(bars.transpose(2, 1, 0, 3))
    return Tally(bars, np.zeros(bars.shape, np.int32), np.zeros(bars.shape, np.int32), cap)


def standing_of(tally: Tally, chains: Chains, n_variations: int) -> Standing:
    """The result of the counting, as (ranker, sketch, variation)."""

    def by_variation(counts: np.ndarray) -> np.ndarray:
        lanes = np.moveaxis(counts[:, :, chains.sketches], 0, 2)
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
    chains: Chains,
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
    ends, open_circles = np.empty(len(chains.starts) - 1, np.int64), np.empty(n_circles, np.bool_)
    for block in range(rivals.shape[1]):
        for group in range(n_groups):
            n = list_rivals(rivals[group, block], lookup.grid.images - block * size, chosen)
            if n == 0:
                continue
            find_open(tally.bars[group], chains, ends, open_circles)
            for c in range(n_circles):
                if open_circles[c]:
                    chosen_distances(lookup, block, group * n_circles + c, chosen[:n], least, distances[c])
                    for rest_of_tile in range(n, min(n + IN_A_TILE - 1, size)):
                        store(distances[c], rest_of_tile, spread(np.inf))
            for r, formula in enumerate(formulas):
                for first in range(0, n, STEP):
                    some = min(STEP, n - first)
                    tiles = -(-some // IN_A_TILE)
                    for c in range(n_circles):
                        if open_circles[c] and call(
                            formula, distances[c, first:], figures[group, c], values[c], tiles
                        ):
                            return r
                    add_up(values, some, chains, ends, tally, group * len(formulas) + r)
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
def find_open(bars: np.ndarray, chains: Chains, ends: np.ndarray, circles: np.ndarray) -> None:
    """Write where each chain ends, after the last node that some ranker still counts, and mark the circles so far."""
    circles[:] = False
    for chain in range(len(ends)):
        ends[chain] = chains.starts[chain]
        for node in range(chains.starts[chain], chains.starts[chain + 1]):
            for r in range(len(bars)):
                bar = load(bars, r * len(chains.last) + node)
                if any_of(bar < like(bar, np.inf)):
                    ends[chain] = node + 1
        for node in range(chains.starts[chain], ends[chain]):
            circles[chains.last[node]] = True


@inner
def add_up(values: np.ndarray, n: int, chains: Chains, ends: np.ndarray, tally: Tally, row: int) -> None:
    """Add up the (circle, image, lane) values of n images, and count them into one (group, ranker) of the tally.

    The sums of four images, a tile, stay in registers along a chain. `MISS` must fill the last tile.
    """
    for chain in range(len(ends)):
        for image in range(0, n, IN_A_TILE):
            a = b = c = d = like(load(values, 0), MISS)
            for node in range(item(chains.starts, chain), item(ends, chain)):
                at, added = row * len(chains.last) + node, item(chains.last, node) * STEP + image
                a, b = a + load(values, added), b + load(values, added + 1)
                c, d = c + load(values, added + 2), d + load(values, added + 3)
                bar = load(tally.bars, at)
                if any_of(bar <= max(max(a, b), max(c, d))):
                    counts = load(tally.above, at), load(tally.level, at)
                    above, level = _with(a, bar, _with(b, bar, _with(c, bar, _with(d, bar, counts))))
                    store(tally.above, at, above)
                    store(tally.level, at, level)
                    store(tally.bars, at, where(above < spread(tally.cap), bar, like(bar, np.inf)))


@inner
def _with(total: Any, bar: Any, counts: tuple) -> tuple:
    """The counts of images above the bar and at least level with it, after one more image."""
    score, (above, level) = where(is_negative_zero(total), like(total, -np.inf), total), counts
    return where(bar < score, above + spread(1), above), where(bar <= score, level + spread(1), level)
