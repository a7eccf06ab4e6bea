"""The paper's edge orientation histogram (EOH): Canny edges, counted by grid cell and orientation."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import skimage
from PIL import Image
from scipy import ndimage

from ..data.collection import Collection
from ..data.inputs.checks import InputError, unknown, whole_number
from ..data.jobs import kernel
from .vectors import Scorer, by_cosine

WIDTH, HEIGHT = 320, 240
SIGMA = 1.4
THRESHOLDS = (0.25, 0.6)  # fractions of the picture's peak gradient, as in MATLAB
MASKS = {
    "horizontal": [[1, 2, 1], [0, 0, 0], [-1, -2, -1]],
    "vertical": [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]],
    "45°": [[2, 2, -1], [2, -1, -1], [-1, -1, -1]],
    "135°": [[-1, 2, 2], [-1, -1, 2], [-1, -1, -1]],
    "non-directional": [[-1, 0, 1], [0, 0, 0], [1, 0, -1]],
}
MAX_BLOCKS, MAX_BINS = 60, 36

# An edge pixel is one uint32: its position (17 bits), its strongest mask (3) and its gradient's angle (12).
_ANGLES = 2880  # steps in 180°: the borders of 4, 5, 6, 8, 9, 12, 16, 18 and 36 bins fall exactly on a step
_FLAT = 1e-3  # a peak gradient below this, in grey levels, is rounding error


def find_edges(image: np.ndarray) -> np.ndarray:
    """The paper's Canny edges of a uint8 RGB picture.

    Returns
    -------
    bool array of shape (240, 320)
    """
    return _canny(_smoothed(image))


def cell_histograms(
    image: np.ndarray, *, blocks: int = 8, bins: int = 8, orientation: str = "angle"
) -> np.ndarray:
    """The EOH of a uint8 RGB picture: its edge pixels, counted by cell and orientation.

    Parameters
    ----------
    blocks
        The grid has ``blocks`` × ``blocks`` cells.
    bins
        Bin k is centred on a gradient k × 180° / ``bins`` clockwise from the x axis. Edges run across their
        gradient, so bin 0 holds vertical edges.
    orientation
        "angle", or "masks" for the paper's five edge types, in the order of `MASKS`; ``bins`` is then unused.

    Returns
    -------
    float32 array of shape (blocks, blocks, bins), the top row first

    Examples
    --------
    >>> picture = np.zeros((240, 320, 3), np.uint8)
    >>> picture[:, 100:] = 255
    >>> cell_histograms(picture, blocks=1, bins=4).nonzero()[2].tolist()
    [0]
    """
    return histograms([edge_pixels(image)], blocks, bins, orientation).reshape(blocks, blocks, -1)


def edge_pixels(image: np.ndarray) -> np.ndarray:
    """All that any grid or binning needs of a picture: its edge pixels, packed."""
    smooth = _smoothed(image)
    position = np.flatnonzero(_canny(smooth))
    around = (np.arange(-1, 2)[:, None] * WIDTH + np.arange(-1, 2)).ravel()  # no edge lies on the border
    response = np.reshape(list(MASKS.values()), (-1, 9)) @ smooth.ravel()[around[:, None] + position]
    angle = np.floor(np.arctan2(-response[0], response[1]) / np.pi * _ANGLES).astype(int) % _ANGLES
    return (position << 15 | np.abs(response).argmax(axis=0) << 12 | angle).astype(np.uint32)


def photo_edges(photos: Collection, client: Any = None) -> list[np.ndarray]:
    """`edge_pixels` of each photo, cached."""
    return photos.describe(
        lambda images: map(edge_pixels, images),
        key=("edges",),
        at_least=(WIDTH, HEIGHT),
        dtype=np.uint32,
        client=client,
    )


def check_setting(blocks: int, bins: int, orientation: str = "angle") -> None:
    """Refuse a grid, a number of bins or a reading that `histograms` cannot make."""
    if orientation not in ("angle", "masks"):
        raise unknown("orientation", orientation, ["angle", "masks"])
    for name, value, most in (("blocks", blocks, MAX_BLOCKS), ("bins", bins, MAX_BINS)):
        if whole_number(name, value) > most:
            raise InputError(f"{name} must be at most {most}, not {value}.")


def histograms(edges: Sequence[np.ndarray], blocks: int, bins: int, orientation: str) -> np.ndarray:
    """One row of concatenated cell histograms for each picture's `edge_pixels`."""
    check_setting(blocks, bins, orientation)
    mask, angle = np.divmod(np.arange(len(MASKS) << 12), 1 << 12)
    bins, bin_of = (
        (len(MASKS), mask)
        if orientation == "masks"
        else (bins, (angle * bins + _ANGLES // 2) // _ANGLES % bins)
    )
    cell_of = np.add.outer(np.arange(HEIGHT) * blocks // HEIGHT * blocks, np.arange(WIDTH) * blocks // WIDTH)
    counts = np.zeros((len(edges), blocks * blocks * bins), np.float32)
    ends = np.cumsum([len(pixels) for pixels in edges])
    _count(
        np.concatenate(edges),
        ends,
        (cell_of.ravel() * bins).astype(np.uint32),
        bin_of.astype(np.uint8),
        counts,
    )
    return counts


@kernel
def _count(
    pixels: np.ndarray, ends: np.ndarray, cell_of: np.ndarray, bin_of: np.ndarray, counts: np.ndarray
) -> None:
    start = 0
    for picture, end in enumerate(ends):
        for pixel in pixels[start:end]:
            counts[picture, cell_of[pixel >> 15] + bin_of[pixel & 0x7FFF]] += 1
        start = end


def _smoothed(image: np.ndarray) -> np.ndarray:
    grey = Image.fromarray(image).convert("F").resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR)
    return ndimage.gaussian_filter(np.asarray(grey), SIGMA, mode="nearest")


def _canny(smooth: np.ndarray) -> np.ndarray:
    across, down = smooth[:, 2:] - smooth[:, :-2], smooth[2:] - smooth[:-2]
    sobel_x = across[:-2] + 2 * across[1:-1] + across[2:]
    sobel_y = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    peak = float(np.sqrt((sobel_x**2 + sobel_y**2).max()))
    if peak < _FLAT:
        return np.zeros(smooth.shape, bool)
    return skimage.feature.canny(smooth, 0, THRESHOLDS[0] * peak, THRESHOLDS[1] * peak, mode="nearest")


def eoh(photos: Collection, *, blocks: int = 8, bins: int = 8, orientation: str = "angle") -> Scorer:
    """The paper's method. The options are those of `cell_histograms`."""
    check_setting(blocks, bins, orientation)
    describe = partial(histograms, blocks=blocks, bins=bins, orientation=orientation)
    return by_cosine(
        describe(photo_edges(photos)), lambda sketches: describe(list(map(edge_pixels, sketches)))
    )
