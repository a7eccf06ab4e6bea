"""Line sketches, brought to one form: dark ink on a white page, and nothing else."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from PIL import Image

from ..data.benchmark import Benchmark
from ..data.media.images import ImageLike, read_picture
from ..data.media.strokes import is_vector, read_vector
from ..data.storage.cache import Cache

_CLEANING = "sksim.edges.reading.cleaning:cleaned"


def read_sketch(sketch: ImageLike) -> np.ndarray:
    """A sketch as dark ink on white, whether it was drawn in any colour, on transparency, or on paper.

    Shading and the paper's colour are removed, and so are ruling, specks, printed captions and a plot's axes.
    Marks that the drawing's own pen could have made stay. The drawing keeps its place on the page,
    and the page is cut out from whatever lies behind it.

    Parameters
    ----------
    sketch
        An image file, an SVG file, a Quick, Draw! file (``cat.ndjson#3`` is its third line), or a grey, RGB or RGBA
        array of uint8, of booleans, or of floats in 0..1.

    Returns
    -------
    uint8 array of shape (height, width, 3)

    Examples
    --------
    >>> read_sketch(np.eye(3, dtype=bool))[0, :, 0].tolist()
    [0, 255, 255]
    """
    name = f"The sketch {sketch}" if isinstance(sketch, str | Path) else "The sketch"
    picture = read_picture(read_vector(sketch) if is_vector(sketch) else sketch, "sketch")  # type: ignore[arg-type]
    return resolve_name(_CLEANING)(picture, name)


def read_queries(bench: Benchmark) -> Iterator[np.ndarray]:
    """Each of a benchmark's sketches, as `read_sketch` gives it. Each is cleaned once, and then cached."""
    kept = Cache("sketches")
    for file in (query.file for query in bench.queries):
        png = kept.value(ascii(file.path), file.stamp, partial(_cleaned_png, file.path))
        yield np.asarray(Image.open(io.BytesIO(png)))


def _cleaned_png(path: str) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(read_sketch(path)).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
