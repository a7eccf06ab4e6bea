"""Searching with a colour painting or an example photo, and telling one from a line drawing."""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage
from skimage import color
from skimage.morphology import convex_hull_image

from ..color.extraction import DEFAULTS, cluster_images
from ..color.people.calibrated import CALIBRATION
from ..color.rankers import Ranker
from ..color.search import SIGMA, retrieve
from ..color.signatures import Signatures
from ..color.space import chroma
from ..data.inputs.checks import InputError

_WHITE_LIGHTNESS, _WHITE_CHROMA = 96, 4

_SIDE, _STROKE = 96, 7  # pixels: the side at which a picture is judged, and the filter that wipes out strokes
_FAINTEST_STROKE, _DARKEST_PAPER = 3, 40  # L*
_MOST_TINTED_PAPER = 25  # chroma
_OTHER_COLOUR = 15  # the distance from the paper in a* and b*
_STEEP = 1  # L* a pixel; the light on a sheet of paper changes more slowly
# Shares of a line drawing's area:
_LEAST_STROKES, _MOST_COLOURED, _MOST_STEEP = 0.003, 0.02, 0.35


def painting_scores(signatures: Signatures, painting: np.ndarray) -> np.ndarray:
    """Minus the mean distance from the painting's tuples to each image's nearest. White counts as unpainted."""
    settings = {name: signatures.parameters.get(name, default) for name, default in DEFAULTS.items()}
    points = cluster_images([painting], **settings)[0][:, :5]
    painted = points[(points[:, 2] < _WHITE_LIGHTNESS) | (chroma(points) > _WHITE_CHROMA)]
    if not len(painted):
        raise InputError("The painting is blank: white and transparent areas count as unpainted.")
    return retrieve(signatures, painted, _NEAREST, SIGMA, np.inf)


def _nearness(distance: float, circle: object) -> float:
    return -distance


_NEAREST = Ranker(_nearness, scale=CALIBRATION.ranker().scale)


def is_painting(picture: np.ndarray) -> bool:
    """Whether a uint8 RGB picture has areas of colour or a photo's shading, and so is more than lines on paper."""
    small = Image.fromarray(picture).resize((_SIDE, _SIDE), Image.Resampling.BOX)
    areas = color.rgb2lab(np.asarray(small.filter(ImageFilter.MedianFilter(_STROKE))))
    lightness, hues = areas[..., 0], areas[..., 1:]
    middle = slice(_SIDE // 4, -_SIDE // 4)
    coloured = np.linalg.norm(hues - np.median(hues[middle, middle], axis=(0, 1)), axis=2) > _OTHER_COLOUR
    if not coloured.all():
        sheet = ndimage.binary_erosion(convex_hull_image(~coloured), iterations=_STROKE // 2)
        strokes = lightness - color.rgb2lab(np.asarray(small))[..., 0] > _FAINTEST_STROKE
        if np.mean(strokes & sheet) > _LEAST_STROKES and _is_paper(areas[sheet]):
            coloured &= sheet  # what lies around a drawn sheet is the desk
    steep = np.hypot(*np.gradient(lightness)) > _STEEP
    return bool(coloured.mean() > _MOST_COLOURED or steep.mean() > _MOST_STEEP)


def _is_paper(colours: np.ndarray) -> bool:
    lightness, a, b = np.median(colours, axis=0)
    return lightness > _DARKEST_PAPER and np.hypot(a, b) < _MOST_TINTED_PAPER
