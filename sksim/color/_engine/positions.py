"""Where a target stands in the ranking for each of its simulated sketches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..rankers import Ranker
from ..search import retrieve
from ..signatures import Signatures
from . import counting
from .formulas import NO_MATCH, TILE, address_of, apply, figures_of
from .index import index_of, runs_near
from .lanes import LANES

BLOCK, GRID = 256, (8, 4, 2, 1, 32)
_AT_ONCE = 8 * LANES  # variations in one pass over the collection

Sketch = tuple[int, ...]


class Standing(NamedTuple):
    """How many images score above the target, and how many the same, the target included.

    Where ``better`` reaches the cap, or the target is not retrieved, it is the cap and ``tied`` is 1.
    """

    better: np.ndarray
    tied: np.ndarray


def standing_in(scores: np.ndarray, target: int, cap: int) -> tuple[int, int]:
    """(better, tied) from all images' scores, of which −inf means not retrieved."""
    better = int(np.count_nonzero(scores > scores[target]))
    if better >= cap or scores[target] == -np.inf:
        return cap, 1
    return better, int(np.count_nonzero(scores == scores[target]))


def standings(
    signatures: Signatures,
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    sketches: Sequence[Sketch],
    rankers: Sequence[Ranker],
    *,
    theta: float,
    cap: int,
) -> Standing:
    """The target's standing, in the shape (ranker, sketch, variation).

    Parameters
    ----------
    circles : (variations, n, 5)
        Each variation of each circle. Counting is quickest where neighbouring variations are alike.
    sigmas : (variations,)
    sketches
        Each lists some of the n circles.
    """
    counts = np.empty((2, len(rankers), len(sketches), len(circles)), np.int32)
    by_space: dict[tuple, list[int]] = {}
    for r, ranker in enumerate(rankers):
        if ranker.is_formula:
            by_space.setdefault((ranker.scale, ranker.correct), []).append(r)
            continue
        for s, v in np.ndindex(counts.shape[2:]):
            scores = retrieve(signatures, circles[v, list(sketches[s])], ranker, sigmas[v], theta)
            counts[:, r, s, v] = standing_in(scores, target, cap)
    for together in by_space.values():
        for start in range(0, len(circles), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            formulas = [rankers[r] for r in together]
            counts[:, together, :, some] = _count(
                signatures, target, circles[some], sigmas[some], sketches, formulas, theta, cap
            )
    return Standing(*counts)


def _count(
    signatures: Signatures,
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    sketches: Sequence[Sketch],
    rankers: list[Ranker],
    theta: float,
    cap: int,
) -> np.ndarray:
    """`standings` for formulas that share one space, stacked."""
    space, theta = rankers[0], float(theta)
    index = index_of(signatures, space.scale, BLOCK, GRID)
    used, nodes = sorted({c for sketch in sketches for c in sketch}), _prefixes(sketches)
    tree = np.array([(len(node) - 1, used.index(node[-1]), nodes.get(node[:-1], -1)) for node in nodes])
    asked = [nodes[sketch] for sketch in sketches]

    # The last group is filled up with copies of the last variation.
    variations = np.minimum(np.arange(-(-len(circles) // LANES) * LANES), len(circles) - 1).reshape(-1, LANES)
    grouped = np.ascontiguousarray(space.prepared(circles[:, used])[variations].swapaxes(1, 2))
    runs, bounds = runs_near(index.edges, index.shape, grouped.reshape(-1, LANES, 5), theta)
    query = counting.Query(index, np.ascontiguousarray(grouped.swapaxes(2, 3)), runs, bounds, theta)

    own_squared, in_range = counting.own_distances(query, target), np.float32(theta**2)
    matched = own_squared <= in_range
    close = np.minimum(own_squared * np.float32(1.002) + np.float32(0.02), in_range)
    nearest, matches, rivals = counting.survey(query, close)

    figures = figures_of(index, grouped, sigmas[variations][:, None], theta, nearest, matches)
    formulas = np.array([address_of(ranker) for ranker in rankers])
    probes = np.sqrt([np.where(matched, own_squared, np.inf), close])
    own, farther = np.stack([apply(formula, probes, figures) for formula in formulas], axis=1)
    # An image that is farther than the target from every circle loses to it, provided that the formula has
    # fallen by then and that a miss is worse too. In a group where that is in doubt, every image is a rival.
    safe = ((farther < own) | (close == in_range)) & ((own > 0) | (theta == np.inf))
    rivals[(matched & ~safe).any(axis=(0, 2, 3))] = True

    bars = _bars(own, tree, asked)
    tally = counting.Tally(bars, np.zeros(bars.shape, np.int32), np.zeros(bars.shape, np.int32), cap)
    tiles = np.ascontiguousarray(np.tile(figures.transpose(1, 2, 0, 3), TILE // LANES))
    counting.count(query, rivals, formulas, tiles, tree, tally)
    counted = bars < np.inf
    counts = np.stack([np.where(counted, tally.above, cap), np.where(counted, tally.level - tally.above, 1)])
    by_variation = np.moveaxis(counts[:, :, :, asked], 1, 3).reshape(2, len(rankers), len(asked), -1)
    return by_variation[..., : len(circles)]


def _bars(own: np.ndarray, tree: np.ndarray, asked: list[int]) -> np.ndarray:
    """The target's sums as (group, ranker, sketch, lane), from its values as (ranker, group, circle, lane).

    They are added in the order in which `counting.count` adds, so that a duplicate ties exactly.
    """
    sums = np.full((len(tree) + 1, *own[:, :, 0].shape), -0.0, np.float32)
    for s, (_, circle, parent) in enumerate(tree):
        sums[s] = sums[parent] + own[:, :, circle]
    bars = np.full_like(sums[:-1], np.inf)
    bars[asked] = np.where(sums.view(np.int32) == NO_MATCH, np.inf, sums)[asked]
    return np.ascontiguousarray(bars.transpose(2, 1, 0, 3))


def _prefixes(sketches: Sequence[Sketch]) -> dict[Sketch, int]:
    """Every beginning of a sketch, numbered depth first."""
    beginnings = {sketch[: k + 1] for sketch in sketches for k in range(len(sketch))}
    return {node: number for number, node in enumerate(sorted(beginnings))}
