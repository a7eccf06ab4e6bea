"""Edges, cell histograms and rankings as pictures."""

import numpy as np
import xarray as xr
from PIL import Image, ImageDraw

from ..data.benchmark import Benchmark
from ..edges.eoh import HEIGHT, WIDTH, cell_histograms, find_edges
from ..edges.methods import build_index
from ..edges.sketch import read_sketch
from .grids import Picture, pictures

_ZOOM = 4  # drawn large and then shrunk, which smooths the lines
_FOUND = 6


def draw_cells(histograms: np.ndarray) -> Image.Image:
    """`cell_histograms` of angles as a line for each bin, which runs along its edges."""
    blocks, _, bins = histograms.shape
    page = Image.new("RGB", (WIDTH * _ZOOM, HEIGHT * _ZOOM), "white")
    pen, width, height = ImageDraw.Draw(page), page.width / blocks, page.height / blocks
    for i in range(1, blocks):
        pen.line([(i * width, 0), (i * width, page.height)], "#ddd", _ZOOM)
        pen.line([(0, i * height), (page.width, i * height)], "#ddd", _ZOOM)
    for row, column, k in np.argwhere(histograms):
        centre = complex((column + 0.5) * width, (row + 0.5) * height)
        reach = (
            1j
            * np.exp(1j * np.pi * k / bins)
            * height
            / 2
            * np.sqrt(histograms[row, column, k] / histograms.max())
        )
        pen.line([(end.real, end.imag) for end in (centre - reach, centre + reach)], "#0072b2", 2 * _ZOOM)
    return page.reduce(_ZOOM)


def pipeline(bench: Benchmark, query: int = 0, *, blocks: int = 8, bins: int = 8) -> None:
    """A sketch and the closest photo of its class, each with its edges and its cell histograms."""
    file, label, _ = bench.queries[query]
    sketch, members = read_sketch(file.path), bench.members[label]
    scores = build_index(bench.photos, "eoh", blocks=blocks, bins=bins).score([sketch])[0]
    photo = bench.photos.names[members[scores[members].argmax()]]
    sources = {
        f"The sketch {file.name}": sketch,
        f"The closest photo of its class, {photo}": bench.photos.read(photo, at_least=(WIDTH, HEIGHT)),
    }
    for caption, image in sources.items():
        edges, cells = find_edges(image), draw_cells(cell_histograms(image, blocks=blocks, bins=bins))
        steps: list[tuple[Picture, str]] = [
            (image, caption),
            (~edges, f"Its {edges.sum():,} edge pixels"),
            (cells, f"Their orientations in {blocks} × {blocks} cells of {bins} bins"),
        ]
        pictures(steps, width=280)


def best_and_worst(bench: Benchmark, result: xr.Dataset, *, count: int = 3) -> None:
    """The first photos found for the sketches with the highest and the lowest AP, one sketch a class."""
    ranked = result.ap.to_dataframe().reset_index().sort_values("ap", ascending=False)
    for title, among in (("The best queries", ranked), ("The worst queries", ranked[::-1])):
        for place, row in enumerate(among.drop_duplicates("label").head(count).itertuples()):
            one = result.isel(query=row.Index, rank=slice(_FOUND))
            sketch = (read_sketch(bench.queries[row.Index].file.path), f"AP {row.ap:.3f} for {row.query}")
            found = [
                (bench.photos.read(name, at_least=(160, 120)), f"{rank}. {name}")
                for rank, name in enumerate(one.top.values.tolist(), 1)
            ]
            heading = "" if place else f"{title}, one a class. Relevant photos are framed."
            pictures([sketch, *found], title=heading, width=116, marked=np.flatnonzero(one.hit.values) + 1)
