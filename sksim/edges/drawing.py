"""Cell histograms and rankings as pictures, for `sksim.views.pictures`."""

import numpy as np
import xarray as xr
from PIL import Image, ImageDraw

from ..data.benchmark import Benchmark
from .eoh import HEIGHT, WIDTH
from .sketch import read_sketch

_ZOOM = 4  # drawn large and then shrunk, which smooths the lines
_THUMBNAIL = (160, 120)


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


def ranking_pictures(bench: Benchmark, row: xr.Dataset, count: int = 6) -> list[tuple[np.ndarray, str]]:
    """A sketch and its first photos with captions, for one query's ``row`` of what `sksim.evaluate` gives.

    Each photo's position in the list is its rank.
    """
    file = next(query.file for query in bench.queries if query.file.name == row["query"].item())
    names = row.top.values[:count].tolist()
    photos = [
        (bench.photos.read(name, at_least=_THUMBNAIL), f"{i}. {name}") for i, name in enumerate(names, 1)
    ]
    return [(read_sketch(file.path), file.name), *photos]
