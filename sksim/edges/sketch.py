"""Line sketches, brought to one form: dark ink on light paper."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..data.benchmark import Benchmark
from ..data.errors import InputError
from ..data.images import read_image

Sketch = str | Path | np.ndarray

_FAINTEST = 16  # of 255: less contrast than this is noise on an empty page


def read_sketch(sketch: Sketch) -> np.ndarray:
    """A sketch as dark ink on light paper, whether it was drawn so, on transparency, or light on dark.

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
    if isinstance(sketch, str | Path):
        if not Path(sketch).expanduser().is_file():
            raise InputError(f"There is no sketch file '{sketch}'.")
        image, name = read_image(sketch), f"The sketch {sketch}"
    else:
        image, name = _from_array(np.asarray(sketch)), "The sketch"
    picture = Image.fromarray(image)
    if all(band.getextrema()[1] - band.getextrema()[0] < _FAINTEST for band in picture.split()):  # type: ignore[operator]
        raise InputError(f"{name} is blank. (Transparency counts as white, so white ink on it is not seen.)")
    grey = np.asarray(picture.convert("L"))
    paper = np.median(grey[::2, ::2] if grey.size > 10_000 else grey)
    return 255 - image if paper - grey.min() < grey.max() - paper else image


def read_queries(bench: Benchmark) -> list[np.ndarray]:
    """Each of a benchmark's sketches, as `read_sketch` gives it."""
    return [read_sketch(query.file.path) for query in bench.queries]


def _from_array(array: np.ndarray) -> np.ndarray:
    shaped = array.size and (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4)))
    if shaped and array.dtype.kind in "bf" and array.min() >= 0 and array.max() <= 1:
        array = np.rint(array * 255.0).astype(np.uint8)
    if not shaped or array.dtype != np.uint8:
        raise InputError(
            "A sketch must be a file, or a grey, RGB or RGBA array of uint8 or of floats in 0..1, "
            f"not {array.dtype} of shape {array.shape}."
        )
    picture = Image.fromarray(array).convert("RGBA")
    return np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))
