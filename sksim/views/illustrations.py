"""Signatures, colour sketches and cell histograms as pictures."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from ..color.space import HEIGHT, WIDTH, to_circles

_ZOOM = 3  # drawn large and then shrunk, which smooths the edges
_PAGE = (WIDTH * _ZOOM, HEIGHT * _ZOOM)
_WHOLE_RADIUS = 95 * _ZOOM  # of a tuple that has all the weight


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


def _on_page(points: ArrayLike) -> tuple[list[tuple[float, float]], list[str]]:
    """The points' places in pixels, and their colours."""
    circles = to_circles(points)
    return [(x * _PAGE[0], y * _PAGE[1]) for x, y, _ in circles], [colour for *_, colour in circles]


def draw_cells(histograms: np.ndarray) -> Image.Image:
    """`cell_histograms` of angles as a line for each bin, which runs along its edges."""
    blocks, _, bins = histograms.shape
    page = Image.new("RGB", (WIDTH * _ZOOM, HEIGHT * _ZOOM), "white")
    pen, width, height = ImageDraw.Draw(page), page.width / blocks, page.height / blocks
    for i in range(1, blocks):
        pen.line([(i * width, 0), (i * width, page.height)], "#ddd", _ZOOM)
        pen.line([(0, i * height), (page.width, i * height)], "#ddd", _ZOOM)
    lengths = height / 2 * np.sqrt(histograms / max(histograms.max(), 1))
    for row, column, k in np.argwhere(histograms):
        x, y, gradient = (column + 0.5) * width, (row + 0.5) * height, np.pi * k / bins
        dx, dy = lengths[row, column, k] * np.array([-np.sin(gradient), np.cos(gradient)])
        pen.line([(x - dx, y - dy), (x + dx, y + dy)], "#0072b2", 2 * _ZOOM)
    return page.reduce(_ZOOM)
