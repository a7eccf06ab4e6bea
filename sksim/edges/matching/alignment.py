"""Matching a sketch where it was drawn: a fine map of edge orientations, compared whole or in movable parts."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...data.jobs import kernel
from ..vectors import unit
from .pixels import BINS, MAP

GRID = 16
LENGTH = GRID * GRID * BINS
PARTS = 4  # along each side
REACH = 2  # the cells by which a part may move along each axis
LEADERS = 10  # photos that are put first
# Photos that are matched in parts: to choose the leaders, and to add the score to that of other parts of a query.
FOR_LEADERS, FOR_FUSION = 100, 400

_LEAD = 1e-3  # of the last leader over the other photos
_SAMPLE = 64  # photos from beyond a shortlist, by which the others' fine scores are estimated
_CONTRAST_FLOOR = 0.2  # of the mean energy, which keeps the noise of flat regions from being raised
_CLUTTER = 0.5  # the share taken off of a cell's mean over the orientations, and then of its surroundings
_STIFFNESS = 0.05  # a part that moves d cells keeps exp(−this × d²) of its match
_ENERGY_FLOOR = 0.3  # of a part's share of the photo's energy


def gaussians(count: int, length: int, sigma: float) -> np.ndarray:
    """(count, length) weights of evenly spaced means along an axis, with ``sigma`` in units of the spacing."""
    away = (np.arange(length) + 0.5) * count / length - (np.arange(count)[:, None] + 0.5)
    weights = np.exp(-0.5 * (away / sigma) ** 2, dtype=np.float32)
    return weights / weights.sum(axis=1, keepdims=True)


_CELLS = gaussians(GRID, MAP, 0.4)
_NEAR, _AROUND = gaussians(GRID, GRID, 0.8), gaussians(GRID, GRID, 2.0)

_STRIPS = gaussians(PARTS, GRID, 0.5)
_STRIPS /= _STRIPS.sum(axis=0)
_SHARES = np.einsum("iy,jx->ijyx", _STRIPS, _STRIPS).reshape(PARTS**2, GRID, GRID, 1)  # of each cell, by part
_STEPS = np.arange(-REACH, REACH + 1, dtype=np.float32)
_KEPT = np.exp(-_STIFFNESS * np.add.outer(_STEPS**2, _STEPS**2)).ravel()


def closest_first(scores: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """(sketches, photos) ``scores``, with each sketch's `LEADERS` closest photos raised above all the others."""
    raised = scores.copy()
    for row, close in zip(raised, closeness, strict=True):
        leaders = _highest(close, LEADERS)
        row[leaders] = row.max() + _LEAD + (close[leaders] - close[leaders].min())
    return raised


def refined(
    rough: np.ndarray,
    promise: np.ndarray,
    count: int,
    match: Callable,
    sketch: np.ndarray,
    photos: np.ndarray,
) -> np.ndarray:
    """``match(sketch, photos)`` for the ``count`` most promising photos, and for the rest its estimate.

    The estimate is the ``rough`` score on the same scale, by a straight line through these and a sample of the rest.
    """
    order = np.argsort(-promise, kind="stable")
    rest = order[count:]
    chosen = np.append(order[:count], rest[:: len(rest) // _SAMPLE + 1])
    fine = match(sketch, photos[chosen])
    line, *_ = np.linalg.lstsq(np.vander(rough[chosen], 2), fine)
    scores = np.polyval(line, rough).astype(np.float32)
    scores[chosen] = fine
    return scores


def describe_layout(votes: np.ndarray) -> np.ndarray:
    """The (LENGTH,) unit vector of an `orientation_map`, with local contrast normalisation."""
    cells = np.cbrt(_smoothed(votes, _CELLS))
    energy = (cells**2).sum(axis=2, keepdims=True)
    cells /= np.sqrt(_smoothed(energy, _NEAR) + _CONTRAST_FLOOR * energy.mean() + 1e-12)
    cells -= _CLUTTER * cells.mean(axis=2, keepdims=True)
    cells -= _CLUTTER * _smoothed(cells, _AROUND)
    return unit(cells.ravel())


def as_bytes(layouts: np.ndarray) -> np.ndarray:
    """Layouts as int8, each scaled to fill that range, which is how an index holds them."""
    peaks = np.abs(layouts).max(axis=-1, keepdims=True).astype(np.float32)
    return np.rint(layouts * (127 / np.maximum(peaks, 1e-6))).astype(np.int8)


@kernel(fastmath=True)
def whole_match(sketch: np.ndarray, photos: np.ndarray) -> np.ndarray:
    """The cosine of a sketch's layout with each photo's, which may be `as_bytes`."""
    cosines = np.empty(len(photos), np.float32)
    for number, photo in enumerate(photos):
        product, energy = np.float32(0), np.float32(1e-12)
        for i in range(len(sketch)):
            value = np.float32(photo[i])
            product += sketch[i] * value
            energy += value * value
        cosines[number] = product / np.sqrt(energy)
    return cosines


def parts_match(sketch: np.ndarray, photos: np.ndarray) -> np.ndarray:
    """Like `whole_match`, but each of the sketch's overlapping parts moves to where it fits the photo best.

    A part's product with the photo is divided by the photo's norm under it, so clutter earns nothing.
    """
    photos = unit(photos)
    products = photos @ _at_each_shift(_SHARES * sketch.reshape(GRID, GRID, BINS)).T
    energy = (photos**2).reshape(-1, GRID * GRID, BINS).sum(axis=2) @ _SHIFTED_SHARES.T
    fits = products / np.sqrt((PARTS**2 * energy + _ENERGY_FLOOR) / (1 + _ENERGY_FLOOR))
    return (fits.reshape(len(photos), PARTS**2, -1) * _KEPT).max(axis=2).sum(axis=1)


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-values, kind="stable")[:count]


def _smoothed(cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(y, x, channels) cells, averaged along both axes."""
    down = weights @ cells.reshape(len(cells), -1)
    return weights @ down.reshape(len(weights), *cells.shape[1:])


def _at_each_shift(parts: np.ndarray) -> np.ndarray:
    """One flat row for each of the (parts, y, x, channels) maps at each shift."""
    padded = np.pad(parts, [(0, 0), (REACH, REACH), (REACH, REACH), (0, 0)])
    return sliding_window_view(padded, parts.shape[1:], axis=(1, 2, 3)).reshape(-1, parts[0].size)


_SHIFTED_SHARES = _at_each_shift(_SHARES)
