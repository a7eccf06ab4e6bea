"""The paper's edge orientation histogram (EOH): Canny edges, counted by grid cell and orientation."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from ..data.collection import Collection
from ..data.inputs.checks import InputError, unknown, whole_number
from ..data.jobs import kernel
from .canny import HEIGHT, ROW, WIDTH, edges_of, smoothed, sobel
from .vectors import Scorer, by_cosine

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
_SLOPES = 2**14
_ARCTAN = (np.arctan(np.arange(_SLOPES + 1) / _SLOPES) / np.pi * _ANGLES).astype(np.float32)  # in those steps
_MASKS = np.array(list(MASKS.values()), np.float32)


def find_edges(image: np.ndarray) -> np.ndarray:
    """The paper's Canny edges of a uint8 RGB picture.

    Returns
    -------
    bool array of shape (240, 320)
    """
    return np.isin(np.arange(HEIGHT * WIDTH), edge_pixels(image) >> 15).reshape(HEIGHT, WIDTH)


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
    """All that any grid or binning needs of a uint8 RGB or grey picture: its edge pixels, packed."""
    if image.shape != (HEIGHT, WIDTH):
        image = np.asarray(
            Image.fromarray(image).convert("F").resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR)
        )
    return _edge_pixels(image)


@kernel
def _edge_pixels(grey: np.ndarray) -> np.ndarray:
    plane = smoothed(grey)
    edges = edges_of(plane)
    pixels = np.empty(len(edges), np.uint32)
    for i, at in enumerate(edges):
        strongest, most = 0, np.float32(0)
        for mask in range(len(_MASKS)):
            response = np.float32(0)
            for y in range(3):
                for x in range(3):
                    response += _MASKS[mask, y, x] * (
                        plane[np.uint64(at + (y - 1) * ROW + x - 1)] - plane[at]
                    )
            strongest, most = mask if abs(response) > most else strongest, max(abs(response), most)
        dx, dy = sobel(plane, at)
        angle = _ARCTAN[int(min(abs(dx), abs(dy)) / max(abs(dx), abs(dy)) * _SLOPES + 0.5)]
        angle = _ANGLES // 2 - angle if abs(dy) > abs(dx) else angle
        angle = _ANGLES - angle if (dx < 0) != (dy < 0) else angle
        pixels[i] = ((at // ROW - 1) * WIDTH + at % ROW - 1) << 15 | strongest << 12 | int(angle) % _ANGLES
    return pixels


def photo_edges(photos: Collection, client: Any = None) -> list[np.ndarray]:
    """`edge_pixels` of each photo, cached."""
    return photos.describe(
        lambda images: map(edge_pixels, images),
        key=("edges",),
        at_least=(WIDTH, HEIGHT),
        grey=True,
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


def eoh(photos: Collection, *, blocks: int = 8, bins: int = 8, orientation: str = "angle") -> Scorer:
    """The paper's method. The options are those of `cell_histograms`."""
    check_setting(blocks, bins, orientation)
    describe = partial(histograms, blocks=blocks, bins=bins, orientation=orientation)
    return by_cosine(
        describe(photo_edges(photos)), lambda sketches: describe(list(map(edge_pixels, sketches)))
    )
