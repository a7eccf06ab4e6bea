"""From a picture of a drawing to dark ink on a white page, and nothing else."""

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from ...data.inputs.checks import InputError
from ..sketch import FAINTEST
from .marks import drawing_of
from .sheet import on_border, white_page

_LARGEST = 800  # a larger one is reduced, as no method looks at more

_SMALLEST = 48  # pixels: a smaller picture is a bitmap of a drawing, with no page to clean


def cleaned(picture: Image.Image, name: str) -> np.ndarray:
    """The drawing in an RGB picture. ``name`` is for a message."""
    image = np.asarray(picture.reduce(math.ceil(max(picture.size) / _LARGEST)))
    if _is_light_on_dark(image):
        image = 255 - image
    if min(image.shape[:2]) < _SMALLEST:
        return image
    ink = 1 - white_page(image)
    ink *= drawing_of(ink.max(axis=2))[..., None]
    if ink.max() > FAINTEST / 255:
        return np.rint(255 - ink * (255 / ink.max())).astype(np.uint8)
    if (image == 255).all(axis=2).mean() > 0.25:  # made on a screen: what looked like a desk is the drawing
        return image
    raise InputError(f"{name} is blank: no stroke stands out from the paper.")


def _is_light_on_dark(image: np.ndarray) -> bool:
    """Whether light strokes outnumber dark ones or, with few of either, a flat paper is nearer to black."""
    grey = np.asarray(Image.fromarray(image).convert("L"))
    paper = max(np.median(grey), np.median(on_border(grey)))
    if grey.max() - paper < FAINTEST:
        return False
    window = max(max(grey.shape) // 40, 3)
    sample = np.asarray(Image.fromarray(grey).resize((48, 48), Image.Resampling.NEAREST))
    around = np.asarray(Image.fromarray(ndimage.median_filter(sample, 7)).resize(grey.shape[::-1]), np.int16)
    dark = np.minimum(ndimage.black_tophat(grey, window), around - grey)
    light = np.minimum(ndimage.white_tophat(grey, window), grey - around)
    depth = max(np.quantile(np.maximum(dark, light), 0.998), FAINTEST) / 2
    darks, lights = (dark > depth).sum(), (light > depth).sum()
    if max(darks, lights) > max(1.5 * min(darks, lights), max(grey.shape) / 2):
        return bool(lights > darks)
    is_flat = (abs(grey - paper) < 2).mean() > 0.4
    return bool(is_flat and paper - grey.min() < grey.max() - paper)
