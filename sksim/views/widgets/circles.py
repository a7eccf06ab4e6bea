"""A colour sketch on its way to the browser and back."""

from collections.abc import Iterable, Sequence

from PIL import ImageColor

from ...color.space import Circle, to_points
from ...data.errors import InputError


def as_circles(circles: Iterable[Sequence]) -> list[Circle]:
    """Checked (x, y, "#rrggbb") circles, of which there may be none."""
    if not isinstance(circles, Iterable):
        raise InputError(f"A sketch is a list of (x, y, colour) circles, not {circles!r}.")
    given = list(circles)
    if given:
        to_points(given)
    return [(float(x), float(y), _hex(colour)) for x, y, colour in given]


def _hex(colour: object) -> str:
    return "#" + bytes(min(level, 255) for level in ImageColor.getrgb(str(colour).strip())[:3]).hex()
