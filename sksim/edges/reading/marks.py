"""Which marks on a white page are the drawing, and which are grain, ruling, a frame, specks or a caption.

Ink is a float32 plane, from 0 for bare paper to 1 for black. Sizes are shares of the page's longer side.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

_TILES = 8  # along each side
_COARSEST_GRAIN = 0.2  # darker marks are never taken for an empty page's grain
_PALE = 0.7  # of the drawing's own darkness
_STEEPEST = 0.18  # the slope of ruling in a picture that was taken askew: 10°
_LONG, _FULL = 0.7, 0.93  # the shares of its way across the page that a straight line covers
_FEWEST_RULES = 5
_SHADES = 64
_MARGIN = 0.1
_SPECK, _GAP = 0.03, 0.012  # the largest speck, and the widest gap within a broken stroke
_FEW_SPECKS = 4
_LETTER, _SPACE = 0.09, 0.04  # the tallest line of text, and the widest gap within it
_TOUCHING = np.ones((3, 3), bool)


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
    across, down = _straight_lines(ink, marked), _straight_lines(ink.T, marked.T)
    rules = [rule for lines in (across, down) if (rule := _ruling(lines, darkness))]
    down = _Lines(down.cover.T, down.darkness.T)
    kept = marked & (ink > _all_over(ink, darkness))
    if rules:
        kept = _without_ruling(kept, ink, [across, down], rules[0])
    straight = np.maximum(across.cover, down.cover) > _LONG
    kept = _unless_all(kept, _frames(kept, ink < _PALE * darkness, straight))
    kept = _unless_all(kept, _captions(kept, ink))
    kept = _unless_all(kept, _specks(kept))
    return ndimage.maximum_filter(kept, 3)  # with the strokes' soft edges


def darkness_of(ink: np.ndarray) -> float:
    """The highest level of ink at which some mark is larger than a letter, so that no speck or caption sets it."""
    for level in ink.max() * 0.85 ** np.arange(1, 12):
        pieces, _ = ndimage.label(ndimage.maximum_filter(ink > level, 3))
        for number, box in enumerate(ndimage.find_objects(pieces), 1):
            if min(pieces[box].shape) > _LETTER * max(ink.shape):
                return float(np.quantile(ink[box][pieces[box] == number], 0.9))
    return float(ink.max())


def _unless_all(kept: np.ndarray, clutter: np.ndarray) -> np.ndarray:
    """What looks like clutter is the drawing after all, if there is little else."""
    rest = kept & ~clutter
    return rest if rest.sum() > 0.05 * kept.sum() else kept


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


def _ruling(lines: _Lines, darkness: float) -> _Rule | None:
    """The typical rule, if several level lines are spread over the page, and are pale or cross all of it."""
    height, width = lines.cover.shape
    cover, level = lines.cover[:, width // 2], lines.darkness[:, width // 2]
    ruled = cover > np.where(level < _PALE * darkness, _LONG, _FULL)
    rows = np.flatnonzero(np.diff(ruled.astype(int)) > 0)
    if len(rows) < _FEWEST_RULES or np.ptp(rows) < height / 2:
        return None
    return _Rule(float(np.median(cover[ruled])), float(np.median(level[ruled])))


def _without_ruling(kept: np.ndarray, ink: np.ndarray, directions: list[_Lines], rule: _Rule) -> np.ndarray:
    """The marks that are darker than the lines through them can explain."""
    light = np.ones(ink.shape, np.float32)
    for lines in directions:
        level = np.where(lines.cover > _FULL, lines.darkness, np.minimum(lines.darkness, rule.darkness))
        light *= 1 - level * (lines.cover > max(_LONG, 0.9 * rule.cover))
    unruled = kept & (ink > np.minimum(1.6 * (1 - light), 1 - 0.6 * light))
    bridge = 2 * round(max(ink.shape) / 200) + 5  # strokes go on across a line
    return kept & ndimage.minimum_filter(ndimage.maximum_filter(unruled, bridge), bridge)


def _frames(kept: np.ndarray, pale: np.ndarray, straight: np.ndarray) -> np.ndarray:
    """Straight lines that are pale or in the margin, touch no stroke, and cross the page or go round it."""
    clutter = np.zeros(kept.shape, bool)
    if not straight.any():
        return clutter
    top, left = (int(_MARGIN * side) for side in kept.shape)
    pieces, _ = ndimage.label(kept, _TOUCHING)
    for number in np.unique(pieces[straight & kept]):
        piece = pieces == number
        spans = [piece.any(axis=axis).mean() for axis in (0, 1)]
        aside = not piece[top:-top, left:-left].any() or pale[piece].all()
        if aside and straight[piece].mean() > 0.8 and (max(spans) > _FULL or min(spans) > _LONG):
            clutter |= piece
    return clutter


def _groups(kept: np.ndarray, down: float, across: float) -> np.ndarray:
    """Numbers the marks. Those with gaps of at most these sizes between them share a number."""
    reach = [int(gap * max(kept.shape)) + 1 for gap in (down, across)]
    return ndimage.label(ndimage.maximum_filter(kept, reach), _TOUCHING)[0] * kept


def _around(mask: np.ndarray, gap: float) -> np.ndarray:
    """The mask's bounding box, grown a little."""
    reach = 2 * int(gap * max(mask.shape)) + 1
    spans = [np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0)]
    box = np.zeros(mask.shape, bool)
    if mask.any():
        box[tuple(slice(max(span[0] - reach // 2, 0), span[-1] + reach // 2 + 1) for span in spans)] = True
    return box


def _captions(kept: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Low rows of closely set upright strokes, if the drawing is much taller and lies elsewhere."""
    groups, text = _groups(kept, 0, _SPACE), np.zeros(kept.shape, bool)
    tall = np.zeros(kept.shape, bool)
    candidates = []
    for number, box in enumerate(ndimage.find_objects(groups), 1):
        group = groups[box] == number
        height, width = group.shape
        if height > _LETTER * max(kept.shape):
            tall[box] |= group
        elif height > 3 and width > 1.5 * height:
            core = group & (ink[box] > 0.5 * ink[box][group].max())
            stems = np.quantile((np.diff(core.astype(int), prepend=0) > 0).sum(axis=1), 0.8)
            if stems >= max(4, width / height):
                candidates.append((box, group))
    within = _around(tall, 0)
    for box, group in candidates:
        if tall.any() and within[box].mean() < 0.5:
            text[box] |= group
    return text


def _specks(kept: np.ndarray) -> np.ndarray:
    """Small lone marks beside the drawing; and on a page with several of them, all small marks."""
    groups = _groups(kept, _GAP, _GAP)
    lone = _small(groups)
    beside = lone & ~_around(kept & ~lone, _SPECK)
    return _small(_groups(kept, 0, 0)) if len(np.unique(groups[beside])) > _FEW_SPECKS else beside


def _small(groups: np.ndarray) -> np.ndarray:
    sizes = [max(groups[box].shape) for box in ndimage.find_objects(groups)]
    return (np.array([np.inf, *sizes]) <= _SPECK * max(groups.shape))[groups]
