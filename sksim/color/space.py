"""The space of points (x, y, L*, a*, b*), and the way there from what people type or draw."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor
from skimage import color

from ..data.inputs.checks import InputError

_MOSAIC_STEP = 4  # units of the signatures' space for each pixel

WIDTH, HEIGHT = 320, 240
AXES = ("x", "y", "L*", "a*", "b*")

Circle = tuple[float, float, str]


def to_points(circles: Iterable[Sequence]) -> np.ndarray:
    """(x, y, colour) circles as a (k, 5) array of points.

    x and y are fractions 0..1 from the top left. A colour is a CSS name or ``#rrggbb``.
    """
    rows = [_checked(circle) for circle in circles]
    if not rows:
        raise InputError("The sketch is empty: give at least one circle.")
    table = np.array(rows)
    return np.column_stack([table[:, :2] * (WIDTH, HEIGHT), color.rgb2lab(table[:, 2:] / 255)]).astype(
        np.float32
    )


def to_circles(points: ArrayLike) -> list[Circle]:
    """(k, 5) points as (x, y, "#rrggbb"), moved onto the canvas and into sRGB where they lie outside."""
    table = np.asarray(points, dtype=float).reshape(-1, 5)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about the clipping
        rgb = np.rint(color.lab2rgb(table[:, 2:]) * 255).astype(np.uint8)
    positions = np.clip(table[:, :2] / (WIDTH, HEIGHT), 0, 1).tolist()
    return [(x, y, "#" + colour.tobytes().hex()) for (x, y), colour in zip(positions, rgb, strict=True)]


def chroma(points: np.ndarray) -> np.ndarray:
    """Saturation: the distance from grey in the a*b* plane."""
    return np.hypot(points[..., 3], points[..., 4])


def _checked(circle: Sequence) -> tuple[float, ...]:
    try:
        x, y, colour = circle
        x, y = float(x), float(y)
    except (TypeError, ValueError):
        raise InputError(f"A circle is (x, y, colour), such as (0.5, 0.2, 'blue'), not {circle!r}.") from None
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise InputError(f"x and y are fractions from 0 to 1, not ({x:g}, {y:g}).")
    try:
        rgb = ImageColor.getrgb(str(colour).strip())[:3]
    except ValueError:
        raise InputError(
            f"Unknown colour {colour!r}. Use a CSS name such as 'green', or '#rrggbb'."
        ) from None
    return (x, y, *rgb)


def mosaic(points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A picture of this (width, height), in which each pixel has the colour of the tuple that lies nearest."""
    x = np.arange(_MOSAIC_STEP / 2, WIDTH, _MOSAIC_STEP, dtype=np.float32)[None, :, None]
    y = np.arange(_MOSAIC_STEP / 2, HEIGHT, _MOSAIC_STEP, dtype=np.float32)[:, None, None]
    nearest = ((x - points[:, 0]) ** 2 + (y - points[:, 1]) ** 2).argmin(axis=-1)
    colours = np.array([ImageColor.getrgb(colour) for *_, colour in to_circles(points)], np.uint8)
    return np.asarray(Image.fromarray(colours[nearest]).resize(size, Image.Resampling.BILINEAR))
