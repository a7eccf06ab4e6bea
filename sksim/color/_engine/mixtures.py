"""The `bayes` ranker, which weighs all tuples of an image and not the nearest alone."""

import math

import numpy as np

from ...data.jobs import kernel
from .counting import (
    STEP,
    SketchTree,
    Standing,
    Tally,
    add_up,
    find_open,
    list_rivals,
    new_tally,
    standing_of,
)
from .distances import BLOCK, GRID, in_lanes, survey_nearby, with_margin
from .formulas import MISS
from .index import TupleIndex, index_of
from .interface import Tuples
from .lanes import LANES, aligned_rows

_NEGLIGIBLE = -20.0  # the logarithm of a tuple's term over the nearest tuple's
_HALVINGS = 5
_TAYLOR = tuple(1 / math.factorial(power) for power in range(7, -1, -1))


@kernel(fastmath={"contract"})
def log_mixtures(
    points: np.ndarray,
    offsets: np.ndarray,
    images: np.ndarray,
    circles: np.ndarray,
    sigmas: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the logarithm of the mean of exp(−δ² / 2σ²) over each of the images' tuples to (image, n) ``out``.

    The circles are (5, n), each with its σ. Terms are taken relative to the greatest, so that none underflows.
    """
    n, most_tuples = len(sigmas), 0
    for image in images:
        most_tuples = max(most_tuples, offsets[image + 1] - offsets[image])
    exponents, greatest, total, rates = np.empty((most_tuples, n)), np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        rates[i] = -0.5 / sigmas[i] ** 2
    for row, image in enumerate(images):
        first, n_tuples = offsets[image], offsets[image + 1] - offsets[image]
        for i in range(n):
            greatest[i], total[i] = -np.inf, 0.0
        for t in range(n_tuples):
            at = first + t
            point = (points[at, 0], points[at, 1], points[at, 2], points[at, 3], points[at, 4])
            for i in range(n):
                squared = 0.0
                for axis in range(5):
                    squared += (point[axis] - circles[axis, i]) ** 2
                exponents[t, i] = exponent = squared * rates[i]
                greatest[i] = exponent if exponent > greatest[i] else greatest[i]
        for t in range(n_tuples):
            mattering = 0
            for i in range(n):
                mattering += exponents[t, i] - greatest[i] > _NEGLIGIBLE
            for i in range(n if mattering else 0):
                total[i] += _exp(exponents[t, i] - greatest[i])
        for i in range(n):
            out[row, i] = np.log(total[i] / n_tuples) + greatest[i]


@kernel(fastmath={"contract"}, forceinline=True)
def _exp(x: float) -> float:
    """exp(x) for x ≤ 0, to within 1e-11, and 0 where it is negligible. Unlike NumPy's, it runs in vectors."""
    small, value = x / 2**_HALVINGS, 0.0
    for coefficient in _TAYLOR:
        value = value * small + coefficient
    for _ in range(_HALVINGS):
        value *= value
    return value if x > _NEGLIGIBLE else 0.0


def mixture_standings(
    signatures: Tuples,
    scale: tuple[float, ...],
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    tree: SketchTree,
    cap: int,
) -> Standing:
    """The standing as (1, sketch, variation), for the tree's (variation, circle, 5) circles, scaled already."""
    index = index_of(signatures, scale, BLOCK, GRID)
    grouped, sigmas = in_lanes(circles, sigmas)
    precise, sigmas = grouped.astype(float), sigmas.astype(float)
    own, alone = np.empty((*grouped.shape[:2], LANES)), np.array([target])
    for group, c in np.ndindex(grouped.shape[:2]):
        log_mixtures(
            index.by_image, index.offsets, alone, precise[group, c], sigmas[group], own[group, c, None]
        )
    # A mean is at most its greatest term, so a rival's nearest tuple alone reaches the target's mean.
    close = with_margin(-2 * sigmas[:, None] ** 2 * own)
    rivals = survey_nearby(index, grouped, close, np.inf).rivals
    tally = new_tally(own[None], tree, cap)
    _count(index, rivals, precise, sigmas, tree, tally)
    return standing_of(tally, tree, len(circles))


@kernel
def _count(
    index: TupleIndex,
    rivals: np.ndarray,
    circles: np.ndarray,
    sigmas: np.ndarray,
    tree: SketchTree,
    tally: Tally,
) -> None:
    (n_groups, n_circles), chosen = circles.shape[:2], np.empty(index.block, np.int64)
    values = aligned_rows(n_circles * STEP, MISS).reshape(n_circles, STEP, LANES)
    sums = aligned_rows((tree.depth.max() + 2) * STEP, MISS).reshape(-1, STEP, LANES)
    open_nodes, open_circles = np.empty(len(tree.last) + 1, np.bool_), np.empty(n_circles, np.bool_)
    for block in range(rivals.shape[1]):
        for group in range(n_groups):
            n = list_rivals(rivals[group, block], index.images - block * index.block, chosen)
            for i in range(n):
                chosen[i] += block * index.block
            for first in range(0, n, STEP):
                images = chosen[first : min(first + STEP, n)]
                find_open(tally.bars[group], tree, open_nodes, open_circles)
                for c in range(n_circles):
                    if open_circles[c]:
                        log_mixtures(
                            index.by_image, index.offsets, images, circles[group, c], sigmas[group], values[c]
                        )
                add_up(values, len(images), tree, open_nodes, sums, tally, group)
