"""The `bayes` ranker, which weighs all tuples of an image and not the nearest alone."""

import math
from typing import Any

import numpy as np

from ...data.jobs import kernel
from .counting import STEP, Chains, Standing, Tally, add_up, find_open, list_rivals, new_tally, standing_of
from .distances import BLOCK, GRID, circle_at, in_lanes, squared_distance, survey, with_margin
from .formulas import MISS
from .index import TupleIndex, index_of
from .interface import Tuples
from .lanes import LANES, aligned_rows, any_of, inner, like, load, multiply_add, sqrt, store, where

_NEGLIGIBLE = -20.0  # the logarithm of a tuple's term over the nearest tuple's
_HALVINGS = 5
_EXP = tuple(1 / math.factorial(power) for power in range(7, -1, -1))  # its series, from the highest power
_ARTANH = tuple(1 / power for power in range(25, 0, -2))


def log_mixtures(signatures: Tuples, circles: np.ndarray, sigma: float) -> np.ndarray:
    """The (image, circle) logarithms of the mean of exp(−δ² / 2σ²) over an image's tuples, for (n, 5) circles."""
    grouped, sigmas = in_lanes(np.asarray(circles, float)[:, None], np.full(len(circles), float(sigma)))
    out, images = np.empty((len(grouped), len(signatures), LANES)), np.arange(len(signatures))
    for group, rows in enumerate(out):
        _log_mixtures(signatures.points, signatures.offsets, images, grouped[group, 0], sigmas[group], rows)
    return np.hstack(list(out[..., : len(circles)]))[:, : len(circles)]


@kernel
def _log_mixtures(
    points: np.ndarray,
    offsets: np.ndarray,
    images: np.ndarray,
    circles: np.ndarray,
    sigmas: np.ndarray,
    out: np.ndarray,
) -> None:
    """For (5, lane) circles, each with its σ. Terms are taken relative to the greatest, so that none underflows."""
    sigma, circle, most_tuples = load(sigmas, 0), circle_at(circles, 0), 0
    for image in images:
        most_tuples = max(most_tuples, offsets[image + 1] - offsets[image])
    rate, exponents = like(sigma, -0.5) / (sigma * sigma), aligned_rows(most_tuples, 0.0)
    for row, image in enumerate(images):
        first, n_tuples = offsets[image], offsets[image + 1] - offsets[image]
        greatest, total = like(sigma, -np.inf), like(sigma, 0)
        for t in range(n_tuples):
            exponent = squared_distance(points, first + t, circle) * rate
            store(exponents, t, exponent)
            greatest = max(exponent, greatest)
        for t in range(n_tuples):
            relative = load(exponents, t) - greatest
            matters = like(sigma, _NEGLIGIBLE) < relative
            if any_of(matters):
                total = where(matters, total + _exp(relative), total)
        store(out, row, _log(total / like(sigma, n_tuples)) + greatest)


@inner
def _exp(x: Any) -> Any:
    """exp(x) for −20 < x ≤ 0, to within 1e-11."""
    value = _polynomial(_EXP, x * like(x, 0.5**_HALVINGS))
    for _ in range(_HALVINGS):
        value = value * value
    return value


@inner
def _log(x: Any) -> Any:
    """ln(x) for 0.001 < x ≤ 1, to within 1e-10, by way of its eighth root."""
    root, one = sqrt(sqrt(sqrt(x))), like(x, 1)
    z = (root - one) / (root + one)
    return like(x, 16) * z * _polynomial(_ARTANH, z * z)


@inner
def _polynomial(coefficients: tuple, x: Any) -> Any:
    value = like(x, coefficients[0])
    for power in range(1, len(coefficients)):
        value = multiply_add(value, x, like(x, coefficients[power]))
    return value


def mixture_standings(
    signatures: Tuples,
    scale: tuple[float, ...],
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    chains: Chains,
    cap: int,
) -> Standing:
    """The standing as (1, sketch, variation), for the chains' (variation, circle, 5) circles, scaled already."""
    index = index_of(signatures, scale, BLOCK, GRID)
    grouped, sigmas = in_lanes(circles, sigmas)
    precise, sigmas = grouped.astype(float), sigmas.astype(float)
    own, alone = np.empty((*grouped.shape[:2], LANES)), np.array([target])
    for group, c in np.ndindex(grouped.shape[:2]):
        _log_mixtures(
            index.by_image, index.offsets, alone, precise[group, c], sigmas[group], own[group, c, None]
        )
    # A mean is at most its greatest term, so a rival's nearest tuple alone reaches the target's mean.
    close = with_margin(-2 * sigmas[:, None] ** 2 * own)
    rivals = survey(index, grouped, close, np.inf, counted=False).rivals
    tally = new_tally(own[None], chains, cap)
    _count(index, rivals, precise, sigmas, chains, tally)
    return standing_of(tally, chains, len(circles))


@kernel
def _count(
    index: TupleIndex,
    rivals: np.ndarray,
    circles: np.ndarray,
    sigmas: np.ndarray,
    chains: Chains,
    tally: Tally,
) -> None:
    (n_groups, n_circles), chosen = circles.shape[:2], np.empty(index.block, np.int64)
    values = aligned_rows(n_circles * STEP, MISS).reshape(n_circles, STEP, LANES)
    ends, open_circles = np.empty(len(chains.starts) - 1, np.int64), np.empty(n_circles, np.bool_)
    for block in range(rivals.shape[1]):
        for group in range(n_groups):
            n = list_rivals(rivals[group, block], index.images - block * index.block, chosen)
            for i in range(n):
                chosen[i] += block * index.block
            for first in range(0, n, STEP):
                images = chosen[first : min(first + STEP, n)]
                find_open(tally.bars[group], chains, ends, open_circles)
                for c in range(n_circles):
                    if open_circles[c]:
                        _log_mixtures(
                            index.by_image, index.offsets, images, circles[group, c], sigmas[group], values[c]
                        )
                        for rest_of_tile in range(len(images), STEP):
                            store(values[c], rest_of_tile, like(load(values, 0), MISS))
                add_up(values, len(images), chains, ends, tally, group)
