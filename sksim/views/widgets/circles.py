"""A colour sketch on its way to the browser and back."""

from collections.abc import Iterable, Sequence

from PIL import ImageColor

from ...color.space import Circle, to_points


def as_circles(circles: Iterable[Sequence]) -> list[Circle]:
    """Checked (x, y, "#rrggbb") circles, of which there may be none."""
    given = list(circles)
    if given:
        to_points(given)
    return [(float(x), float(y), _hex(colour)) for x, y, colour in given]


def _hex(colour: object) -> str:
    return "#" + bytes(min(level, 255) for level in ImageColor.getrgb(str(colour).strip())[:3]).hex()
