"""The shape descriptor: soft orientation histograms over a window of a photo, or over a sketch's ink."""

import numpy as np
from PIL import Image, ImageChops, ImageStat

from ...data.jobs import kernel
from .pixels import BINS, HALF, MAP, SIDE, orientation_map

GRID = 8
LENGTH = GRID * GRID * BINS
MIRROR = np.arange(LENGTH).reshape(GRID, GRID, BINS)[:, ::-1, -np.arange(BINS)].ravel()
EVEN = np.ones((HALF, HALF), np.float32)

# Besides the whole frame, a photo's windows are boxes around its edges: with the edges raised to this power,
# this share of them is cut off at each side, and the box then grows by this share of its size at each side.
BOXES = np.array([(2, 0.05, 0.1), (2, 0.02, 0.05), (2, 0.15, 0.2), (4, 0.05, 0.1)])
_SKETCH_BOX = np.array([(1, 0.03, 0.07)])
_SMALLEST = 0.2  # of the frame
_CLUTTER = 0.25  # the share of a cell's mean that is taken off: edges in all directions say little of shape
_ASPECT = 0.25  # a sketch is stretched toward a square, keeping this power of its aspect ratio
_MARGIN = 0.04
_INK = 0.25  # of the darkest stroke; what is fainter does not move the crop


@kernel(fastmath=True)
def windows_of(votes: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The frame, then each of the boxes: its (top, bottom) and (left, right) as fractions of the frame."""
    windows = np.zeros((1 + len(boxes), 2, 2))
    windows[0, :, 1] = 1
    for number in range(len(boxes)):
        power, cut, growth = boxes[number]
        profiles = np.full((2, MAP), 1e-12)
        for y in range(MAP):
            for x in range(MAP):
                mass = votes[y, x].sum() ** int(power)
                profiles[0, y] += mass
                profiles[1, x] += mass
        for axis in range(2):
            start, end = _quantile(profiles[axis], cut), _quantile(profiles[axis], 1 - cut)
            reach = max(end - start, _SMALLEST) * (0.5 + growth)
            windows[1 + number, axis, 0] = (start + end) / 2 - reach
            windows[1 + number, axis, 1] = (start + end) / 2 + reach
    return windows


@kernel(fastmath=True)
def _quantile(profile: np.ndarray, share: float) -> float:
    left = share * profile.sum()
    for i, mass in enumerate(profile):
        if left <= mass:
            return (i + left / mass) / MAP
        left -= mass
    return 1.0


@kernel(fastmath=True)
def describe_windows(votes: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """(windows, LENGTH) unit rows: the cube roots of the votes in each cell, which overlap as Gaussians."""
    rows, flat = np.zeros((len(windows), GRID, GRID, BINS), np.float32), votes.reshape(MAP, -1)
    for number in range(len(windows)):
        down, across, cells = _cells(windows[number, 0]), _cells(windows[number, 1]), rows[number]
        for i in range(GRID):
            strip = np.zeros(MAP * BINS, np.float32)
            for y in range(MAP):
                for k in range(MAP * BINS):
                    strip[k] += down[i, y] * flat[y, k]
            for j in range(GRID):
                cell = cells[i, j]
                for x in range(MAP):
                    for k in range(BINS):
                        cell[k] += across[j, x] * strip[x * BINS + k]
                for k in range(BINS):
                    cell[k] = np.cbrt(cell[k])
                cell -= _CLUTTER * cell.sum() / BINS
        cells /= np.sqrt((cells * cells).sum()) + 1e-20
    return rows.reshape(len(windows), LENGTH)


@kernel(fastmath=True)
def _cells(span: np.ndarray) -> np.ndarray:
    weights, size = np.zeros((GRID, MAP), np.float32), (span[1] - span[0]) / GRID
    for i in range(GRID):
        for x in range(MAP):
            away = ((x + 0.5) / MAP - span[0]) / size - (i + 0.5)
            if abs(away) < 2.5:
                weights[i, x] = np.exp(-2 * away**2)
    return weights


def describe_sketch(sketch: np.ndarray, *, crop: bool = True, strength: bool = True) -> np.ndarray:
    """The (LENGTH,) descriptor of a sketch as `read_sketch` gives it."""
    votes = sketch_votes(sketch, crop=crop, strength=strength)
    frame, box = describe_windows(votes, windows_of(votes, _SKETCH_BOX))
    return box if crop else frame


def sketch_votes(sketch: np.ndarray, *, crop: bool = True, strength: bool = True) -> np.ndarray:
    """The `orientation_map` of a sketch's ink."""
    return orientation_map(ink_plane(sketch, crop=crop)[None], EVEN, strength)


def ink_plane(sketch: np.ndarray, *, crop: bool = True) -> np.ndarray:
    """A sketch's ink in 0..1 on a (SIDE, SIDE) page, which it fills if it is cropped."""
    ink = ink_of(sketch)
    picture, width, height = Image.fromarray(ink), SIDE, SIDE
    if crop:
        picture = picture.crop(ink_box(ink))
        full = SIDE * (1 - 2 * _MARGIN)
        width, height = (2 * round(full / 2 * (side / max(picture.size)) ** _ASPECT) for side in picture.size)
        if min(picture.size) * 12 < max(picture.size):  # one straight stroke: stretching it would make a slab
            width, height = (2 * max(round(full / 2 * side / max(picture.size)), 1) for side in picture.size)
    page = Image.new("F", (SIDE, SIDE))
    page.paste(
        picture.convert("F").resize((width, height), Image.Resampling.BILINEAR),
        ((SIDE - width) // 2, (SIDE - height) // 2),
    )
    return np.asarray(page) / np.float32(255)


def ink_of(sketch: np.ndarray) -> np.ndarray:
    """How far each pixel is from the paper's colour, as uint8."""
    drawn = Image.fromarray(sketch)
    paper = Image.new("RGB", drawn.size, tuple(ImageStat.Stat(drawn).median))
    return np.maximum.reduce([np.asarray(band) for band in ImageChops.difference(drawn, paper).split()])


def ink_box(ink: np.ndarray) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the strokes."""
    return Image.fromarray(ink > _INK * ink.max()).getbbox() or (0, 0, ink.shape[1], ink.shape[0])
