"""Which marks on a white page are the drawing.

Losing a stroke costs more than keeping a stray mark. So a mark goes only on evidence that the drawing's pen did
not make it: it is darker, paler or thinner than that pen, or it is `printed`.

Ink is a float32 plane, from 0 for bare paper to 1 for black. Sizes are shares of the page's longer side.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from .pens import TOUCHING, bounding_box, darkness_of, groups_of, pen_of
from .printed import captions

_TILES = 8  # along each side
_COARSEST_GRAIN = 0.2  # darker marks are never taken for an empty page's grain
_PALE = 0.7  # of the drawing's own darkness
_STEEPEST = 0.18  # the slope of ruling in a picture that was taken askew: 10°
_LONG, _FULL = 0.7, 0.93  # the shares of its way across the page that a straight line covers
_FEWEST_RULES = 5
_BLACK = 0.95  # no ruling is as dark
_SHADES = 64
_EDGE = 0.02  # a scan's or a screenshot's border lies so near to the picture's
_SPECK, _GAP = 0.03, 0.012  # the largest speck, and the widest gap within a broken stroke
_FEW_SPECKS = 4  # with more beside the drawing, those within it are specks too


class _Lines(NamedTuple):
    """For each pixel, the best straight line through it."""

    cover: np.ndarray  # the share of its length that is marked
    darkness: np.ndarray  # its median ink


class _Rule(NamedTuple):
    cover: float
    darkness: float


def drawing_of(ink: np.ndarray) -> np.ndarray:
    """The mask of the pixels that belong to the drawing."""
    darkness = darkness_of(ink)
    low, middle = np.quantile(ink[::2, ::2], [0.25, 0.5])  # of the paper's grain
    if darkness <= min(4 * middle, _COARSEST_GRAIN):
        return np.zeros(ink.shape, bool)
    marked = ink > 3 * low + darkness / 12
    kept = marked & (ink > _all_over(ink, darkness)) & ~_ruling(marked, ink)
    for other_marks in (_border, captions, _specks):
        kept &= ~other_marks(kept, ink)
    return ndimage.maximum_filter(kept, 3)  # with the strokes' soft edges


def _all_over(ink: np.ndarray, darkness: float) -> float:
    """The level of pale marks that are everywhere beside the drawing, as grain, dots and ruling are."""
    rows, columns = (np.arange(_TILES) * side // _TILES for side in ink.shape)
    darkest = np.maximum.reduceat(np.maximum.reduceat(ink, rows, axis=0), columns, axis=1)
    limit = _PALE * darkness
    if (darkest < limit).mean() < 0.2:
        return 0
    low, high = np.quantile(darkest[darkest < limit], [0.25, 0.8])
    return min(2 * low, 1.2 * high, limit)


def _straight_lines(ink: np.ndarray, marked: np.ndarray) -> _Lines:
    """A Hough transform for lines that are nearly level, projected back onto the marked pixels."""
    height, width = ink.shape
    thick = ndimage.maximum_filter1d(ink * marked, 3, axis=0)  # allows a line to waver by a pixel
    lines = _Lines(np.zeros(ink.shape, np.float32), np.zeros(ink.shape, np.float32))
    if thick.any(axis=0).mean() < _LONG:
        return lines
    y, x = np.nonzero(thick)
    shades, cover, darkness = (
        (thick[y, x] * (_SHADES - 1)).round().astype(int),
        np.zeros(len(y)),
        np.zeros(len(y)),
    )
    reach = int(_STEEPEST * width) + 1
    starts = np.arange(-reach, height + reach)
    for drop in np.arange(0.5 - reach, reach - 1, 2):  # from the left side of the page to the right
        line = y - np.rint(x * drop / width).astype(int) + reach
        on_page = ((starts + drop).clip(-1, height) - starts.clip(-1, height)) / drop
        votes = np.bincount(line, minlength=len(starts))
        covers = votes / (width * on_page.clip(0.3))
        if covers.max() > _LONG:
            better = covers[line] > cover
            cover[better] = covers[line[better]]
            counts = np.bincount(line * _SHADES + shades, minlength=len(starts) * _SHADES)
            medians = (counts.reshape(-1, _SHADES).cumsum(axis=1) < votes[:, None] / 2).sum(axis=1)
            darkness[better] = medians[line[better]] / (_SHADES - 1)
    lines.cover[y, x], lines.darkness[y, x] = cover, darkness
    return lines


def _ruling(marked: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Straight lines across the page, if they are fainter than the other marks."""
    if max(marked.any(axis=axis).mean() for axis in (0, 1)) < _LONG:
        return np.zeros(ink.shape, bool)
    across, down = _straight_lines(ink, marked), _straight_lines(ink.T, marked.T)
    rule = _typical_rule(across) or _typical_rule(down)
    directions = [across, _Lines(down.cover.T, down.darkness.T)]
    if not rule or rule.darkness > _BLACK:
        return np.zeros(ink.shape, bool)
    light = np.ones(ink.shape, np.float32)
    for lines in directions:
        level = np.where(lines.cover > _FULL, lines.darkness, np.minimum(lines.darkness, rule.darkness))
        light *= 1 - level * (lines.cover > max(_LONG, 0.9 * rule.cover))
    unruled = marked & (ink > np.minimum(1.6 * (1 - light), 1 - 0.6 * light))  # darker than the lines explain
    bridge = 2 * round(max(ink.shape) / 200) + 5  # strokes go on across a line
    ruled = marked & ~ndimage.minimum_filter(ndimage.maximum_filter(unruled, bridge), bridge)
    return ruled & pen_of(ink, ruled).is_fainter_than(pen_of(ink, marked & ~ruled))


def _typical_rule(lines: _Lines) -> _Rule | None:
    """The typical line, if several level ones are spread over the page."""
    height, width = lines.cover.shape
    cover, level = lines.cover[:, width // 2], lines.darkness[:, width // 2]
    ruled = cover > _LONG
    rows = np.flatnonzero(np.diff(ruled.astype(int)) > 0)
    if len(rows) < _FEWEST_RULES or np.ptp(rows) < height / 2:
        return None
    return _Rule(float(np.median(cover[ruled])), float(np.median(level[ruled])))


def _border(kept: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """A line along the picture's very edge that touches no stroke, and is fainter than they are or a hairline."""
    reach = int(_EDGE * max(kept.shape)) + 1
    inner = np.zeros(kept.shape, bool)
    inner[reach:-reach, reach:-reach] = True
    if not (kept & ~inner).any():
        return np.zeros(kept.shape, bool)
    strokes = ndimage.binary_propagation(kept & inner, TOUCHING, kept)
    border = kept & ~strokes
    if not strokes.any() or max(border.any(axis=axis).mean() for axis in (0, 1)) < _FULL:
        return np.zeros(kept.shape, bool)
    pen = pen_of(ink, border)
    return border & (pen.is_hairline or pen.is_fainter_than(pen_of(ink, strokes)))


def _specks(kept: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Small lone marks beside the drawing, if they are darker or paler than its strokes."""
    groups = groups_of(kept, _GAP, _GAP)
    lone = _small(groups)
    strokes = kept & ~lone
    beside = lone & ~bounding_box(strokes, _SPECK)
    if not (strokes.any() and beside.any()) or pen_of(ink, beside).is_as_dark_as(pen_of(ink, strokes)):
        return np.zeros(kept.shape, bool)
    return _small(groups_of(kept, 0, 0)) if len(np.unique(groups[beside])) > _FEW_SPECKS else beside


def _small(groups: np.ndarray) -> np.ndarray:
    sizes = [max(groups[box].shape) for box in ndimage.find_objects(groups)]
    return (np.array([np.inf, *sizes]) <= _SPECK * max(groups.shape))[groups]
