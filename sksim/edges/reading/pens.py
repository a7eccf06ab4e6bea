"""Measuring marks: how dark and how wide the pen was that made them, and which of them lie together.

Ink is a float32 plane, from 0 for bare paper to 1 for black. Sizes are shares of the page's longer side.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

LETTER = 0.09  # the tallest line of text
TOUCHING = np.ones((3, 3), bool)

_FAINTER = 0.65  # the share of another pen's ink for a length of line
_AS_DARK = 0.87  # the least ratio of two darknesses that one pen gives
_HAIRLINE = 1.1  # pixels


class Pen(NamedTuple):
    darkness: float
    width: float  # in pixels

    @property
    def is_hairline(self) -> bool:
        return self.width < _HAIRLINE

    def is_fainter_than(self, other: "Pen") -> bool:
        return self.darkness * self.width < _FAINTER * other.darkness * other.width

    def is_as_dark_as(self, other: "Pen") -> bool:
        return min(self.darkness, other.darkness) >= _AS_DARK * max(self.darkness, other.darkness)


def pen_of(ink: np.ndarray, marks: np.ndarray) -> Pen:
    """The pen of some marks. A line's width is twice its area over the length of its outline."""
    own = np.pad(ink * marks, 1)
    if not own.any():
        return Pen(0, 0)
    darkness = np.quantile(own[own > 0], 0.8, weights=own[own > 0], method="inverted_cdf")
    outline = np.hypot(np.diff(own, axis=0)[:, 1:], np.diff(own, axis=1)[1:]).sum()
    return Pen(float(darkness), float(2 * own.sum() / outline))


def darkness_of(ink: np.ndarray) -> float:
    """The highest level of ink at which some mark is larger than a letter, so that no speck or caption sets it."""
    for level in ink.max() * 0.85 ** np.arange(1, 12):
        pieces, _ = ndimage.label(ndimage.maximum_filter(ink > level, 3))
        for number, box in enumerate(ndimage.find_objects(pieces), 1):
            if min(pieces[box].shape) > LETTER * max(ink.shape):
                return float(np.quantile(ink[box][pieces[box] == number], 0.9))
    return float(ink.max())


def groups_of(marks: np.ndarray, down: float, across: float) -> np.ndarray:
    """Numbers the marks. Those with gaps of at most these sizes between them share a number."""
    reach = [int(gap * max(marks.shape)) + 1 for gap in (down, across)]
    return ndimage.label(ndimage.maximum_filter(marks, reach), TOUCHING)[0] * marks


def bounding_box(marks: np.ndarray, margin: float) -> np.ndarray:
    """The mask of the box around the marks, grown a little."""
    reach, box = int(margin * max(marks.shape)), np.zeros(marks.shape, bool)
    for spans in ndimage.find_objects(marks.astype(np.uint8)):
        box[tuple(slice(max(span.start - reach, 0), span.stop + reach) for span in spans)] = True
    return box
