"""What `best` measures on a picture's pixels: its foreground, its oriented edges, its colours and textures.

Pictures are float32 planes of shape (channels, side, side), squeezed to a square.
"""

import numpy as np
from PIL import Image

from ...data.jobs import kernel

SIDE, HALF = 96, 48
MAP, BINS = 24, 8  # an orientation map has MAP × MAP × BINS values
BACKGROUND = 0.3  # what an edge in the background weighs
LIGHTS, HUES = 5, 7  # colour bins along lightness, and along each of the two opponent axes

_GRAIN, _WINDOW = 0.7, 1.0  # σ in pixels, before taking gradients and for averaging their tensor
_STEP = 0.015  # by which a neighbour must be lighter to count in a texture pattern
_f32 = np.float32


def opponent_planes(image: np.ndarray) -> np.ndarray:
    """A uint8 RGB picture as lightness, red − green and yellow − blue."""
    return _opponent(np.array(Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BILINEAR)))


@kernel(fastmath=True)
def _opponent(image: np.ndarray) -> np.ndarray:
    planes = np.empty((3, SIDE, SIDE), _f32)
    for y in range(SIDE):
        for x in range(SIDE):
            red, green, blue = image[y, x, 0] / 255, image[y, x, 1] / 255, image[y, x, 2] / 255
            planes[0, y, x] = 0.3 * red + 0.59 * green + 0.11 * blue
            planes[1, y, x] = red - green
            planes[2, y, x] = (red + green) / 2 - blue
    return planes


@kernel(fastmath=True)
def halved(planes: np.ndarray) -> np.ndarray:
    """The means of 2×2 pixels."""
    small = np.zeros((len(planes), HALF, HALF), _f32)
    for c in range(len(planes)):
        for y in range(SIDE):
            for x in range(HALF):
                small[c, y // 2, x] += (planes[c, y, 2 * x] + planes[c, y, 2 * x + 1]) * _f32(0.25)
    return small


@kernel(fastmath=True)
def _blurred(planes: np.ndarray, sigma: float) -> np.ndarray:
    side, reach = planes.shape[1], int(3 * sigma + 0.5)
    taps = np.empty(2 * reach + 1, _f32)
    for i in range(len(taps)):
        taps[i] = np.exp(-0.5 * ((i - reach) / sigma) ** 2)
    taps /= taps.sum()
    out, line = np.zeros(planes.shape, _f32), np.empty(side + 2 * reach, _f32)
    for c in range(len(planes)):
        for y in range(side):
            line[:] = 0
            middle, target = line[reach:], out[c, y]
            for i, tap in enumerate(taps):
                row = planes[c, min(max(y + i - reach, 0), side - 1)]
                for x in range(side):
                    middle[x] += tap * row[x]
            line[:reach], line[reach + side :] = middle[0], middle[side - 1]
            for i, tap in enumerate(taps):
                shifted = line[i:]
                for x in range(side):
                    target[x] += tap * shifted[x]
    return out


@kernel(fastmath=True)
def foreground_of(small: np.ndarray) -> np.ndarray:
    """How cut off from the border each pixel of `halved` planes is, in 0..1.

    This is the minimum barrier distance, by three raster scans (Zhang et al., ICCV 2015): the least range of
    values along any path to the border.
    """
    total = np.zeros((HALF, HALF), _f32)
    for c in range(len(small)):
        plane = small[c]
        high, low, barrier = plane.copy(), plane.copy(), np.zeros((HALF, HALF), _f32)
        barrier[1:-1, 1:-1] = 1e9
        for step in (1, -1, 1):
            start = 1 if step > 0 else HALF - 2
            for i in range(HALF - 2):
                for j in range(HALF - 2):
                    y, x = start + i * step, start + j * step
                    for v, u in ((y - step, x), (y, x - step)):
                        top, bottom = max(high[v, u], plane[y, x]), min(low[v, u], plane[y, x])
                        if top - bottom < barrier[y, x]:
                            barrier[y, x], high[y, x], low[y, x] = top - bottom, top, bottom
        total += barrier
    total /= total.max() + _f32(1e-6)
    return total


@kernel(fastmath=True)
def edge_weights(foreground: np.ndarray) -> np.ndarray:
    """From `BACKGROUND` up to 1 on the foreground, which is grown a little to take in its own outline."""
    grown = np.zeros((1, HALF, HALF), _f32)
    for y in range(1, HALF - 1):
        for v in range(y - 1, y + 2):
            row, target = foreground[v], grown[0, y, 1:]
            for x in range(HALF - 2):
                target[x] = max(target[x], row[x], row[x + 1], row[x + 2])
    return _f32(BACKGROUND) + _f32(1 - BACKGROUND) * _blurred(grown, 1.0)[0]


@kernel(fastmath=True, inline="always")
def _turns(y: np.float32, x: np.float32) -> np.float32:
    """arctan2(y, x) / 2π within 0.0002, by a polynomial, which is several times quicker."""
    t = min(abs(x), abs(y)) / max(abs(x), abs(y), _f32(1e-30))
    turns = t * (_f32(0.158416) + t * t * (_f32(-0.045946) + t * t * _f32(0.012627)))
    turns = _f32(0.25) - turns if abs(y) > abs(x) else turns
    turns = _f32(0.5) - turns if x < 0 else turns
    return -turns if y < 0 else turns


@kernel(fastmath=True)
def orientation_map(planes: np.ndarray, weights: np.ndarray, strength: bool) -> np.ndarray:
    """(MAP, MAP, BINS): how much edge of each orientation lies where, by the colour structure tensor.

    A pixel votes for its two nearest bins with its entry in the (HALF, HALF) ``weights``. With ``strength``
    that is multiplied by its gradient and its squared coherence, so that texture counts less than outline.
    Without, all pixels above the mean gradient count alike, and the others not at all.
    """
    smooth, tensor = _blurred(planes, _GRAIN), np.zeros((3, SIDE, SIDE), _f32)
    for c in range(len(planes)):
        for y in range(1, SIDE - 1):
            for x in range(SIDE - 2):
                dx, dy = (
                    smooth[c, y, x + 2] - smooth[c, y, x],
                    smooth[c, y + 1, x + 1] - smooth[c, y - 1, x + 1],
                )
                tensor[0, y, x + 1] += dx * dx - dy * dy
                tensor[1, y, x + 1] += 2 * dx * dy
                tensor[2, y, x + 1] += dx * dx + dy * dy
    tensor = _blurred(tensor, _WINDOW)
    floor = _f32(1e-9) if strength else max(np.sqrt(tensor[2]).mean() ** 2, _f32(1e-9))
    votes, cell = np.zeros((MAP, MAP, BINS), _f32), SIDE // MAP
    amounts, places = np.empty(SIDE, _f32), np.empty(SIDE, _f32)
    for y in range(SIDE):
        for x in range(SIDE):  # apart from the voting, this loop runs in vector lanes
            cos, sin, energy = tensor[0, y, x], tensor[1, y, x], max(tensor[2, y, x], floor)
            directed = np.sqrt(cos * cos + sin * sin)
            amount = np.sqrt(directed) * (directed / energy) ** 2 if strength else _f32(1)
            amounts[x] = amount if energy > floor else _f32(0)
            places[x] = (_turns(sin, cos) + _f32(1)) * _f32(BINS)
        for x in range(SIDE):
            vote, below = amounts[x] * weights[y // 2, x // 2], np.int32(places[x])
            upper = vote * (places[x] - _f32(below))
            votes[y // cell, x // cell, below % BINS] += vote - upper
            votes[y // cell, x // cell, (below + 1) % BINS] += upper
    return votes


@kernel(fastmath=True)
def colour_histograms(small: np.ndarray, foreground: np.ndarray) -> np.ndarray:
    """(2, LIGHTS × HUES²): the colours of the foreground and of the background, in soft bins."""
    counts = np.zeros((2, LIGHTS, HUES, HUES), _f32)
    for y in range(HALF):
        for x in range(HALF):
            near, red, yellow = foreground[y, x], small[1, y, x], small[2, y, x]
            light = min(small[0, y, x], 0.999) * (LIGHTS - 1)
            a = HUES // 2 * (1 + 1.19 * red / (abs(red) + 0.2))  # finer near grey, where most colours are
            b = HUES // 2 * (1 + 1.19 * yellow / (abs(yellow) + 0.2))
            for corner in range(8):
                i, j, k = int(light) + corner // 4, int(a) + corner // 2 % 2, int(b) + corner % 2
                share = (1 - abs(light - i)) * (1 - abs(a - j)) * (1 - abs(b - k))
                counts[0, i, j, k] += share * near
                counts[1, i, j, k] += share * (1 - near) ** 2
    return counts.reshape(2, -1)


@kernel(fastmath=True)
def texture_histograms(light: np.ndarray, foreground: np.ndarray) -> np.ndarray:
    """(3, 256): the local binary patterns of the foreground, the upper half and the lower half."""
    side = len(light)
    counts, patterns, shrink = np.zeros((3, 256), _f32), np.empty(side - 2, np.int32), side // HALF - 1
    for y in range(1, side - 1):
        patterns[:] = 0
        centre = light[y, 1:]
        for bit, (v, u) in enumerate(((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))):
            neighbour = light[y + v - 1, u:]
            for x in range(side - 2):
                patterns[x] |= (neighbour[x] > centre[x] + _f32(_STEP)) << bit
        for x, pattern in enumerate(patterns):
            counts[0, pattern] += foreground[y >> shrink, (x + 1) >> shrink]
            counts[1 + 2 * y // side, pattern] += 1
    return counts
