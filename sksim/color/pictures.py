"""Signatures and colour sketches as pictures."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw

from .space import HEIGHT, WIDTH, to_circles

_ZOOM = 3  # drawn large and then shrunk, which smooths the edges
_PAGE = (WIDTH * _ZOOM, HEIGHT * _ZOOM)
_WHOLE_RADIUS = 95 * _ZOOM  # of a tuple that has all the weight
_MOSAIC_STEP = 4  # units of the signatures' space for each pixel


def draw(
    signature: tuple[np.ndarray, np.ndarray] | None = None,
    circles: ArrayLike = (),
    links: Mapping[int, int] | None = None,
    *,
    photo: np.ndarray | None = None,
) -> Image.Image:
    """A signature's tuples as discs with areas by weight, and a sketch's circles on top with a double ring.

    Parameters
    ----------
    signature
        One image's points and weights, as ``signatures[name]`` gives them.
    circles : (k, 5)
        Points (x, y, L*, a*, b*).
    links
        For a circle, the tuple that it matched. Those tuples are ringed and joined to their circles.
    photo
        A uint8 RGB picture to draw on, which is stretched to the signatures' frame.
    """
    page = Image.new("RGB", _PAGE, "#f2f2f2") if photo is None else Image.fromarray(photo).resize(_PAGE)
    pen, links = ImageDraw.Draw(page), links or {}
    centres, colours = _on_page(circles)
    if signature is not None:
        points, weights = signature
        tuple_centres, tuple_colours = _on_page(points)
        radii = np.sqrt(weights / weights.sum()) * _WHOLE_RADIUS
        for i in np.argsort(-radii):
            outline, width = ("black", 2 * _ZOOM) if i in links.values() else ("#aaa", 2)
            pen.circle(tuple_centres[i], radii[i], tuple_colours[i], outline, width)
        for circle, i in links.items():
            pen.line([centres[circle], tuple_centres[i]], "white", 5 * _ZOOM)
            pen.line([centres[circle], tuple_centres[i]], "black", 2 * _ZOOM)
    radius = (16 if signature is None else 8) * _ZOOM
    for centre, colour in zip(centres, colours, strict=True):
        pen.circle(centre, radius + _ZOOM, "black")
        pen.circle(centre, radius, colour, "white", 2 * _ZOOM)
    return page.reduce(2)


def mosaic(points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A picture of this (width, height), in which each pixel has the colour of the tuple that lies nearest."""
    x = np.arange(_MOSAIC_STEP / 2, WIDTH, _MOSAIC_STEP, dtype=np.float32)[None, :, None]
    y = np.arange(_MOSAIC_STEP / 2, HEIGHT, _MOSAIC_STEP, dtype=np.float32)[:, None, None]
    nearest = ((x - points[:, 0]) ** 2 + (y - points[:, 1]) ** 2).argmin(axis=-1)
    colours = np.array([ImageColor.getrgb(colour) for *_, colour in to_circles(points)], np.uint8)
    return np.asarray(Image.fromarray(colours[nearest]).resize(size, Image.Resampling.BILINEAR))


def _on_page(points: ArrayLike) -> tuple[list[tuple[float, float]], list[str]]:
    """The points' places in pixels, and their colours."""
    circles = to_circles(points)
    return [(x * _PAGE[0], y * _PAGE[1]) for x, y, _ in circles], [colour for *_, colour in circles]
