"""Canny's edge detector at the paper's settings. It finds scikit-image's edges, in a fraction of the time.

A *plane* is a picture with a frame of one pixel, as one flat row. The frame repeats the picture's border.
"""

import numpy as np

from ..data.jobs import kernel

WIDTH, HEIGHT = 320, 240
SIGMA = 1.4
THRESHOLDS = (0.25, 0.6)  # fractions of the picture's peak gradient, as in MATLAB
ROW = WIDTH + 2  # of a plane

_SIZE = (HEIGHT + 2) * ROW
_WEAK = 1  # a ridge of this kind; a strong one has twice as much
_REACH = 6  # of the Gaussian: four σ
_GAUSSIAN = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / SIGMA) ** 2)
_TAPS = (_GAUSSIAN / _GAUSSIAN.sum()).astype(np.float32)
_FLAT = 1e-3  # a gradient well below this, in grey levels, is rounding error
_INSIDE = np.pad(np.ones((HEIGHT - 2, WIDTH - 2), bool), 2).ravel()  # no edge lies on the border


@kernel
def smoothed(grey: np.ndarray) -> np.ndarray:
    """The plane of a (HEIGHT, WIDTH) picture under the Gaussian."""
    line, across = (
        np.empty(WIDTH + 2 * _REACH, np.float32),
        np.empty((HEIGHT + 2 * _REACH) * WIDTH, np.float32),
    )
    for y in range(HEIGHT + 2 * _REACH):
        row = grey[min(max(y - _REACH, 0), HEIGHT - 1)]
        for x in range(WIDTH):
            line[_REACH + x] = row[x]
        for x in range(_REACH):
            line[x], line[_REACH + WIDTH + x] = row[0], row[WIDTH - 1]
        _convolve(line, 1, across[y * WIDTH :])
    plane = np.empty(_SIZE, np.float32)
    for y in range(HEIGHT + 2):
        framed = plane[y * ROW :]
        _convolve(across[min(max(y - 1, 0), HEIGHT - 1) * WIDTH :], WIDTH, framed[1:])
        framed[0], framed[WIDTH + 1] = framed[1], framed[WIDTH]
    return plane


@kernel(fastmath={"contract"}, inline="always")
def _convolve(source: np.ndarray, step: int, row: np.ndarray) -> None:
    for x in range(WIDTH):
        total = _TAPS[_REACH] * source[x + _REACH * step]
        for k in range(_REACH):
            total += _TAPS[k] * (source[x + k * step] + source[x + (2 * _REACH - k) * step])
        row[x] = total


@kernel(forceinline=True)
def sobel(plane: np.ndarray, at: int) -> tuple:
    """The gradient to the right and downward."""
    falling, rising = plane[at + ROW + 1] - plane[at - ROW - 1], plane[at - ROW + 1] - plane[at + ROW - 1]
    across, down = plane[at + 1] - plane[at - 1], plane[at + ROW] - plane[at - ROW]
    return falling + rising + (across + across), falling - rising + (down + down)


@kernel
def edges_of(plane: np.ndarray) -> np.ndarray:
    """The places of a `smoothed` plane's edge pixels: ridges of the gradient that are joined to a strong one."""
    strength, ridges = np.empty(_SIZE, np.float32), np.zeros(-(-_SIZE // 8) * 8, np.uint8)
    for at in range(ROW + 1, _SIZE - ROW - 1):
        dx, dy = sobel(plane, at)
        strength[at] = np.sqrt(dx * dx + dy * dy)
    bits, most = strength.view(np.int32), np.int32(0)  # these order as the floats do, and run in vectors
    for at in range(_SIZE):
        most = max(most, np.int32(bits[at] * _INSIDE[at]))
    peak = max(float(np.int32(most).view(np.float32)), _FLAT)
    weak, strong = np.float32(THRESHOLDS[0] * peak), np.float32(THRESHOLDS[1] * peak)
    for at in range(ROW + 1, _SIZE - ROW - 1):
        is_ridge = _is_ridge(plane, strength, at) & _INSIDE[at]
        ridges[at] = is_ridge * ((strength[at] >= weak) * _WEAK + (strength[at] >= strong) * _WEAK)
    return _followed(ridges)


@kernel(forceinline=True)
def _is_ridge(plane: np.ndarray, strength: np.ndarray, at: int) -> bool:
    """Whether the strength one pixel along the gradient, interpolated, is no greater on either side."""
    dx, dy = sobel(plane, at)
    share, is_ridge = min(abs(dx), abs(dy)) / max(abs(dx), abs(dy)), True
    falls, is_steep = (dx < 0) == (dy < 0), abs(dy) > abs(dx)
    for side in range(-1, 2, 2):
        diagonal = _either(falls, strength[at + side * (1 + ROW)], strength[at + side * (1 - ROW)])
        vertical = _either(falls, strength[at + side * ROW], strength[at - side * ROW])
        straight = _either(is_steep, vertical, strength[at + side])
        is_ridge &= diagonal * share + straight * (np.float32(1) - share) <= strength[at]
    return is_ridge


@kernel(forceinline=True)
def _either(is_first: bool, first: np.float32, second: np.float32) -> np.float32:
    """A choice by arithmetic. Of an ``if``, the compiler would make slow, scattered loads."""
    return first * np.float32(is_first) + second * np.float32(not is_first)


@kernel
def _followed(ridges: np.ndarray) -> np.ndarray:
    """The places of the strong ridges, and of the weak ones that lead to them."""
    edges, n, followed = np.empty(_SIZE, np.int32), 0, 0
    for word, eight in enumerate(ridges.view(np.int64)):
        for at in range(8 * word, 8 * word + 8 * (eight != 0)):
            edges[n] = at
            n += ridges[at] > _WEAK
    while followed < n:
        for row in range(-ROW, ROW + 1, ROW):
            for at in range(edges[followed] + row - 1, edges[followed] + row + 2):
                if ridges[at] == _WEAK:
                    edges[n], ridges[at], n = at, 0, n + 1
        followed += 1
    return edges[:n]
