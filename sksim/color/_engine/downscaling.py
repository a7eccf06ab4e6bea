"""An image as the points that are clustered: the pixels of a small thumbnail, in Lab."""

import functools

import numpy as np
from skimage import color

from ...data.jobs import kernel

_STEP = 5  # sRGB levels between the nodes of the colour table


def lab_points(image: np.ndarray, size: tuple[int, int], frame: tuple[int, int]) -> np.ndarray:
    """(5, pixels) points of a uint8 RGB image averaged down to ``size``, with x and y in a ``frame``."""
    columns, rows = size
    return _points(_averaged(np.ascontiguousarray(image), columns, rows), _lab_table(), *frame)


@functools.cache
def _lab_table() -> np.ndarray:
    """scikit-image's conversion on a grid. Interpolating in it is several times quicker, and within ΔE 0.25."""
    levels = np.minimum(np.arange(0, 256 + _STEP, _STEP), 255) / np.float32(255)
    return color.rgb2lab(np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1)).astype(
        np.float32
    )


@kernel
def _averaged(image: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """Each new pixel is the mean of the area that it covers."""
    height, width, _ = image.shape
    lines, out = image.reshape(height, width * 3), np.zeros((rows, columns, 3), np.float32)
    line = np.empty(width * 3, np.float32)
    for row in range(rows):
        line[:] = 0
        for y in range(row * height // rows, -(-(row + 1) * height // rows)):
            share = _share(y, row, height, rows)
            for i in range(len(line)):
                line[i] += share * lines[y, i]
        for column in range(columns):
            for x in range(column * width // columns, -(-(column + 1) * width // columns)):
                share = _share(x, column, width, columns)
                for channel in range(3):
                    out[row, column, channel] += share * line[3 * x + channel]
    return out


@kernel
def _share(old: int, new: int, n_old: int, n_new: int) -> np.float32:
    """How much of a new pixel an old one covers, along one axis."""
    overlap = min((old + 1) * n_new, (new + 1) * n_old) - max(old * n_new, new * n_old)
    return np.float32(overlap) / np.float32(n_old)


@kernel
def _points(rgb: np.ndarray, table: np.ndarray, width: int, height: int) -> np.ndarray:
    rows, columns, _ = rgb.shape
    points, one, step = np.empty((5, rows * columns), np.float32), np.uint32(1), np.float32(_STEP)
    for row in range(rows):
        for column in range(columns):
            pixel = row * columns + column
            points[0, pixel], points[1, pixel] = (
                (column + 0.5) * (width / columns),
                (row + 0.5) * (height / rows),
            )
            red, green, blue = (
                rgb[row, column, 0] / step,
                rgb[row, column, 1] / step,
                rgb[row, column, 2] / step,
            )
            r, g, b = np.uint32(red), np.uint32(green), np.uint32(blue)
            red, green, blue = red - np.float32(r), green - np.float32(g), blue - np.float32(b)
            for axis in range(3):
                low = _between(table[r, g, b, axis], table[r, g, b + one, axis], blue)
                high = _between(table[r, g + one, b, axis], table[r, g + one, b + one, axis], blue)
                near = _between(low, high, green)
                low = _between(table[r + one, g, b, axis], table[r + one, g, b + one, axis], blue)
                high = _between(
                    table[r + one, g + one, b, axis], table[r + one, g + one, b + one, axis], blue
                )
                points[2 + axis, pixel] = _between(near, _between(low, high, green), red)
    return points


@kernel
def _between(first: float, second: float, share: float) -> float:
    return first + (second - first) * share
