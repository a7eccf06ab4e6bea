"""From a picture of a drawing to dark ink on a white page, and nothing else."""

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from ...data.inputs.checks import InputError
from ...data.media.images import over_white
from .marks import drawing_of
from .printed import without_axes
from .sheet import STROKE, is_grey, on_border, strongest, white_page

FAINTEST = 16  # of 255: less contrast than this is noise on an empty page
_SEEN = 0.25  # the share of the strokes on transparency that must show on white
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_LARGEST = 800  # pixels: a larger picture is reduced, as no method looks at more
_SMALLEST = 48  # pixels: a smaller picture is a bitmap of a drawing, with no page to clean


def cleaned(picture: Image.Image, name: str) -> np.ndarray:
    """The drawing in an RGB or RGBA picture. ``name`` is for a message."""
    picture = _on_white(picture.reduce(math.ceil(max(picture.size) / _LARGEST)))
    if all(high - low < FAINTEST for low, high in picture.getextrema()):  # type: ignore[misc]
        raise InputError(f"{name} is blank.")
    image = np.asarray(picture)
    if _is_light_on_dark(image):
        image = 255 - image
    if min(image.shape[:2]) >= _SMALLEST:
        ink = 1 - white_page(without_axes(image))
        ink *= drawing_of(strongest(ink))[..., None]
        if ink.max() > FAINTEST / 255:
            return _in_black(ink)
        if (image == 255).all(axis=2).mean() < 0.25:  # else it was made on a screen, and has no desk
            raise InputError(f"{name} is blank: no stroke stands out from the paper.")
    return _in_black(1 - image / np.float32(255))


def _on_white(picture: Image.Image) -> Image.Image:
    """Transparency over white. Where the strokes would not show on that, their opacity is the ink."""
    shown = over_white(picture)
    if picture.mode == "RGB":
        return shown
    opacity = np.asarray(picture.getchannel("A"))
    seen, strokes = strongest(255 - np.asarray(shown)).sum(), _thin(opacity).sum()
    return shown if seen > _SEEN * strokes else Image.fromarray(255 - opacity).convert("RGB")


def _in_black(ink: np.ndarray) -> np.ndarray:
    """Strokes of any colour become black, and filled areas their grey."""
    grey = ink[..., 1] if is_grey(ink) else np.maximum(ink @ _LUMA, strongest(_thin(ink)))
    return np.rint(255 - grey * (255 / grey.max())).astype(np.uint8)[..., None].repeat(3, axis=2)


def _thin(ink: np.ndarray) -> np.ndarray:
    """What stands out from its surroundings, and is as narrow as a stroke."""
    return ndimage.white_tophat(ink, max(int(STROKE * max(ink.shape)), 4) | 1, axes=(0, 1))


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
