"""Sketches on their way to the browser and back: circles as a list, and lines as a PNG, the page."""

import base64
import io
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor, ImageOps

from ...color.space import Circle, to_points
from ...data.inputs.checks import InputError

PAGE = (480, 360)
_PNG = "data:image/png;base64,"


def as_circles(circles: Iterable[Sequence]) -> list[Circle]:
    """Checked (x, y, "#rrggbb") circles, of which there may be none."""
    if not isinstance(circles, Iterable):
        raise InputError(f"A sketch is a list of (x, y, colour) circles, not {circles!r}.")
    given = list(circles)
    if given:
        to_points(given)
    return [(float(x), float(y), _hex(colour)) for x, y, colour in given]


def to_page(lines: np.ndarray) -> str:
    """A line sketch at the page's size. It keeps its own proportions, to which the page adapts."""
    picture, buffer = Image.fromarray(lines), io.BytesIO()
    scale = min(PAGE[0] / picture.width, PAGE[1] / picture.height)
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    page = picture.resize(size, Image.Resampling.BILINEAR)
    if scale < 1:  # thin strokes fade as they shrink
        page = ImageOps.autocontrast(page, preserve_tone=True)
    page.save(buffer, "PNG")
    return _PNG + base64.b64encode(buffer.getvalue()).decode()


@lru_cache(1)
def from_page(page: str) -> np.ndarray | None:
    """The page as read-only uint8 RGB, or None for "", the empty page."""
    if not page:
        return None
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(page.removeprefix(_PNG)))).convert("RGB"))


def _hex(colour: object) -> str:
    return "#" + bytes(min(level, 255) for level in ImageColor.getrgb(str(colour).strip())[:3]).hex()
