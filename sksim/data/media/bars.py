"""The black bars around a letterboxed or pillarboxed picture."""

import numpy as np
from PIL import Image

_BLACK = 32  # the lightest grey level of a bar; video that is decoded with the wrong range has 16
_FLAT, _FLAT_SHARE = 2, 0.75  # this share of a bar is within so many levels of its median
_LIT, _LIT_SHARE = 12, 0.4  # the picture starts where this share of a line is so many levels lighter
_FILLED = 0.8  # the share of the bars' length along which the picture differs from them
_LETTERING = 0.03  # the share of a bar that a subtitle or a logo may take
_BLUR = 2  # lines over which resizing and compression spread a bar's edge
_WIDEST = 0.4  # of the side; an upright phone video in a 16:9 frame has 0.34


def without_bars(picture: np.ndarray) -> np.ndarray:
    """A uint8 RGB or grey picture less its bars, or the picture itself if it has none.

    Bars come in pairs on opposite sides, are flat and black, and end in a straight edge. The dark parts of a
    night photo do not, and a white margin is not black.
    """
    if min(picture[0, 0].max(), picture[-1, -1].max()) > 2 * _BLACK:
        return picture
    grey = picture if picture.ndim == 2 else np.asarray(Image.fromarray(picture).convert("L"))
    rows, columns = _between_bars(grey), _between_bars(grey.T)
    if rows == columns == slice(None):
        return picture
    inside = grey[rows, columns]
    if not _fills(inside, np.median(grey[0])):
        rows = slice(None)
    if not _fills(inside.T, np.median(grey[:, 0])):
        columns = slice(None)
    return np.ascontiguousarray(picture[rows, columns])


def _between_bars(grey: np.ndarray) -> slice:
    """The rows between a bar at the top and a bar at the bottom."""
    if 2 * min(np.count_nonzero(grey[0] <= _BLACK), np.count_nonzero(grey[-1] <= _BLACK)) < grey.shape[1]:
        return slice(None)
    top, bottom = _edge(grey), _edge(grey[::-1])
    # Where the picture is too dark to show one edge, that bar is taken to be as wide as the other.
    for first, last in [(top, bottom), (top, top), (bottom, bottom)]:
        if first and last and _is_bar(grey[:first]) and _is_bar(grey[::-1][:last]):
            return slice(first, len(grey) - last)
    return slice(None)


def _edge(grey: np.ndarray) -> int:
    """The first row that is wholly below a sudden, straight rise in lightness, or 0."""
    level = np.median(grey[0])
    if level > _BLACK:
        return 0
    lit = (grey[: int(_WIDEST * len(grey)) + _BLUR] > level + _LIT).mean(axis=1)
    row = int(np.argmax(lit > _LIT_SHARE))
    before, after = grey[max(row - _BLUR, 0)], grey[row : row + _BLUR].max(axis=0)
    return row + 1 if row and (after > before + float(_LIT)).mean() > _LIT_SHARE else 0


def _is_bar(strip: np.ndarray) -> bool:
    core = strip[: max(len(strip) - _BLUR, 1)]
    level = np.median(core)
    flat, lettering = (abs(core - level) <= _FLAT).mean(), (core > level + 2 * _LIT).mean()
    return bool(level <= _BLACK and flat >= _FLAT_SHARE and lettering < _LETTERING)


def _fills(grey: np.ndarray, level: float) -> bool:
    """Whether a picture meets its bars nearly from end to end, as a lit building at night does not."""
    return bool((np.maximum(grey[0], grey[-1]) > level + _LIT // 2).mean() >= _FILLED)
