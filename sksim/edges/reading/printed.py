"""What a machine prints around a drawing: the axes of a plot, and captions."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from .pens import LETTER, TOUCHING, bounding_box, groups_of, pen_of

_SHORTEST_AXIS, _LONGEST_TICK = 0.15, 0.03  # of the page's side
_FEWEST_TICKS, _SLIP = 3, 1.5  # and the pixels by which the gaps between them may differ
_SPACE = 0.04  # the widest gap within a line of text, as a share of the page's longer side
_KERNING = 0.35  # the usual gap between letters at the most, as a share of the line's height
_FEWEST_LETTERS = 3
_MOST = 0.7  # of the letters
_VARIED = 0.15  # the share of the letters' ink in which they differ from each other


class _Axis(NamedTuple):
    inside: int  # the first column past it
    along: slice
    thickness: int


def without_axes(image: np.ndarray) -> np.ndarray:
    """An RGB picture. If it has a left and a bottom axis with ticks and labels, only what is within them stays."""
    ink = 255 - image[..., 1]
    marked = ink > ink.max() / 3
    left, bottom = _left_axis(marked), _left_axis(marked[::-1].T)
    if not (left and bottom):
        return image
    spine = max(left.thickness, bottom.thickness) + 2
    area = np.s_[
        left.along.start + spine : len(ink) - bottom.inside - 2, left.inside + 2 : bottom.along.stop - spine
    ]
    if not marked[area].any():
        return image
    page = np.full_like(image, np.median(image[area], axis=(0, 1)))
    page[area] = image[area]
    return page


def _left_axis(marked: np.ndarray) -> _Axis | None:
    """The first long upright line, if evenly spaced ticks stand on one side of it, and labels apart from it."""
    long = ndimage.minimum_filter1d(marked, int(_SHORTEST_AXIS * len(marked)) | 1, axis=0, mode="constant")
    if not len(lines := _runs(long.any(axis=0))):
        return None
    first, inside = lines[0]
    top, bottom = max(_runs(marked[:, first]), key=np.ptp)
    pieces, _ = ndimage.label(marked, TOUCHING)
    is_own = pieces[:, :first] == pieces[top, first]
    if (
        is_own.any(axis=0).sum() > _LONGEST_TICK * max(marked.shape)
        or not (marked[:, :first] & ~is_own).any()
    ):
        return None
    for column in {first - 2, inside + 1} & set(range(marked.shape[1])):
        ticks = _runs(marked[top:bottom, column])
        ticks = ticks[np.ptp(ticks, axis=1) <= inside - first + 2]
        for own in (ticks, ticks[:-1], ticks[1:-1]):  # the frame's corners look like ticks from within
            gaps = np.diff(own.mean(axis=1))
            if len(own) >= _FEWEST_TICKS and np.ptp(gaps) <= _SLIP and gaps.sum() > (bottom - top) / 2:
                return _Axis(inside, slice(top, bottom), inside - first)
    return None


def _runs(marked: np.ndarray) -> np.ndarray:
    """The (start, stop) of each run of marked pixels in a row."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def captions(kept: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Lines of print beside a drawing that is much taller."""
    groups, text = groups_of(kept, 0, _SPACE), np.zeros(kept.shape, bool)
    boxes = ndimage.find_objects(groups)
    is_tall = np.array([False, *(rows.stop - rows.start > LETTER * max(kept.shape) for rows, _ in boxes)])
    if is_tall[1:].all() or not is_tall.any():
        return text
    within, pen = bounding_box(is_tall[groups], 0), pen_of(ink, is_tall[groups])
    for number, box in enumerate(boxes, 1):
        if not is_tall[number] and within[box].mean() < 0.5:
            group = groups[box] == number
            own = pen_of(ink[box], group)
            is_other_pen = own.is_fainter_than(pen) or not own.is_as_dark_as(pen)
            text[box] |= group & _is_print(ink[box] * group, is_other_pen)
    word_space = int(2 * _SPACE * max(kept.shape))
    near = ndimage.maximum_filter(text, (word_space // 2 | 1, 2 * word_space + 1))
    return (
        text | np.isin(groups, groups[near & kept & ~within]) & ~is_tall[groups]
    )  # with short words and dots


def _is_print(ink: np.ndarray, is_other_pen: bool) -> bool:
    """Whether these are closely set letters of different shapes, on the lines of a typeface or by another pen."""
    height, width = ink.shape
    core = ink > ink.max() / 2
    letters = _runs(core.any(axis=0))
    stems = np.quantile((np.diff(core.astype(int), prepend=0) > 0).sum(axis=1), 0.8)
    if height < 4 or width < 1.5 * height or stems < max(4, width / height):
        return False
    if len(letters) < _FEWEST_LETTERS:  # small print runs together
        return is_other_pen
    shapes = np.add.reduceat(ink, letters[:, 0], axis=1)  # each letter's ink by row
    is_varied = abs(shapes - np.median(shapes, axis=1, keepdims=True)).sum() > _VARIED * shapes.sum()
    is_close = np.median(letters[1:, 0] - letters[:-1, 1]) <= _KERNING * height
    rows = np.logical_or.reduceat(core, letters[:, 0], axis=1)
    tops, bottoms = rows.argmax(axis=0), rows[::-1].argmax(axis=0)
    is_typeset = _on_levels(bottoms, 1) >= _MOST and _on_levels(tops, 2) >= _MOST
    return bool(is_close and is_varied and (is_typeset or is_other_pen))


def _on_levels(rows: np.ndarray, n_levels: int) -> float:
    """The share of the rows that lie on the commonest few levels, each two pixels high."""
    rest = rows
    for _ in range(n_levels):
        level = np.convolve(np.bincount(rest, minlength=1), [1, 1]).argmax()
        rest = rest[(rest != level) & (rest != level - 1)]
    return 1 - len(rest) / len(rows)
