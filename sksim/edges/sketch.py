"""Line sketches, brought to one form: dark ink on a white page, and nothing else."""

import io
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from ..data.benchmark import Benchmark
from ..data.cache import Cache
from ..data.errors import InputError
from ..data.images import ImageLike, read_picture
from .marks import drawing_of
from .page import on_border, white_page

_FAINTEST = 16  # of 255: less contrast than this is noise on an empty page
_SMALLEST = 48  # pixels: a smaller picture is a bitmap of a drawing, with no page to clean
_LARGEST = 800  # a larger one is reduced, as no method looks at more


def read_sketch(sketch: ImageLike) -> np.ndarray:
    """A sketch as dark ink on white, whether it was drawn so, on transparency, light on dark, or on paper.

    Shading, shadows, the paper's colour, ruling, specks and a small caption are removed. The drawing keeps its
    place on the page, and the page is cut out from whatever lies behind it.

    Parameters
    ----------
    sketch
        An image file, or a grey, RGB or RGBA array of uint8, of booleans, or of floats in 0..1.

    Returns
    -------
    uint8 array of shape (height, width, 3)

    Examples
    --------
    >>> read_sketch(np.eye(3, dtype=bool))[0, :, 0].tolist()
    [0, 255, 255]
    """
    name = f"The sketch {sketch}" if isinstance(sketch, str | Path) else "The sketch"
    picture = Image.fromarray(read_picture(sketch, "sketch"))
    if all(band.getextrema()[1] - band.getextrema()[0] < _FAINTEST for band in picture.split()):  # type: ignore[operator]
        raise InputError(f"{name} is blank. (Transparency counts as white, so white ink on it is not seen.)")
    image = np.asarray(picture.reduce(math.ceil(max(picture.size) / _LARGEST)))
    if _is_light_on_dark(image):
        image = 255 - image
    if min(image.shape[:2]) < _SMALLEST:
        return image
    ink = 1 - white_page(image)
    ink *= drawing_of(ink.max(axis=2))[..., None]
    if ink.max() > _FAINTEST / 255:
        return np.rint(255 - ink * (255 / ink.max())).astype(np.uint8)
    if (image == 255).all(axis=2).mean() > 0.25:  # made on a screen: what looked like a desk is the drawing
        return image
    raise InputError(f"{name} is blank: no stroke stands out from the paper.")


def _is_light_on_dark(image: np.ndarray) -> bool:
    """Whether light strokes outnumber dark ones or, with few of either, a flat paper is nearer to black."""
    grey = np.asarray(Image.fromarray(image).convert("L"))
    paper = max(np.median(grey), np.median(on_border(grey)))
    if grey.max() - paper < _FAINTEST:
        return False
    window = max(max(grey.shape) // 40, 3)
    sample = np.asarray(Image.fromarray(grey).resize((48, 48), Image.Resampling.NEAREST))
    around = np.asarray(Image.fromarray(ndimage.median_filter(sample, 7)).resize(grey.shape[::-1]), np.int16)
    dark = np.minimum(ndimage.black_tophat(grey, window), around - grey)
    light = np.minimum(ndimage.white_tophat(grey, window), grey - around)
    depth = max(np.quantile(np.maximum(dark, light), 0.998), _FAINTEST) / 2
    darks, lights = (dark > depth).sum(), (light > depth).sum()
    if max(darks, lights) > max(1.5 * min(darks, lights), max(grey.shape) / 2):
        return bool(lights > darks)
    is_flat = (abs(grey - paper) < 2).mean() > 0.4
    return bool(is_flat and paper - grey.min() < grey.max() - paper)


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
