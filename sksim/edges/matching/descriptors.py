"""Methods that give each picture one vector and rank by cosine: HOG, and a user's own."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import skimage
from PIL import Image

from ...data.collection import Collection
from ...data.inputs.checks import InputError
from ...data.media.bars import without_bars
from ..canny import HEIGHT, WIDTH
from ..vectors import Scorer, by_cosine

HOG_SIDE, HOG_CELL = 128, 16
_FIT_PHOTOS = 500


def hog(photos: Collection) -> Scorer:
    """scikit-image's histogram of oriented gradients: 128×128 grey, 8×8 cells, 9 bins, 2×2 blocks."""
    rows = photos.describe(partial(map, hog_vector), key=("hog",), at_least=(HOG_SIDE, HOG_SIDE))
    return by_cosine(rows, lambda sketches: list(map(hog_vector, sketches)))


def hog_vector(image: np.ndarray) -> np.ndarray:
    """The descriptor of `hog` for one uint8 RGB picture."""
    grey = Image.fromarray(image).convert("F").resize((HOG_SIDE, HOG_SIDE), Image.Resampling.BILINEAR)
    return skimage.feature.hog(np.asarray(grey), pixels_per_cell=(HOG_CELL, HOG_CELL), cells_per_block=(2, 2))


def own_descriptor(photos: Collection, descriptor: Any) -> Scorer:
    """Rank by a function of one picture, or by a scikit-learn transformer of many.

    A copy of the transformer is fitted, without labels, on a seeded sample of up to 500 photos. Wrap one that
    is fitted already in ``sklearn.frozen.FrozenEstimator``.
    """
    if hasattr(descriptor, "fit") and hasattr(descriptor, "transform") and not isinstance(descriptor, type):
        from sklearn.base import clone

        sample = np.random.default_rng(0).permutation(len(photos))[:_FIT_PHOTOS]
        fitted = clone(descriptor, safe=False)
        fitted.fit(
            np.stack([_resized(without_bars(photos.read(i, at_least=(WIDTH, HEIGHT)))) for i in sample])
        )
        describe = partial(_describe, fitted.transform)
    elif callable(descriptor) and not isinstance(descriptor, type):
        describe = partial(_describe, partial(map, descriptor))
    else:
        raise InputError(f"A method is a name, a function or a scikit-learn transformer, not {descriptor!r}.")
    rows = photos.describe(describe, key=None, at_least=(WIDTH, HEIGHT))
    return by_cosine(rows, describe)


def _describe(transform: Callable, images: Iterable[np.ndarray]) -> list[np.ndarray]:
    if not (batch := list(map(_resized, images))):
        return []
    found = transform(np.stack(batch))
    found = found.toarray() if hasattr(found, "toarray") else getattr(found, "values", found)
    rows = [np.asarray(row, np.float32).ravel() for row in found]
    if len(rows) != len(batch) or not all(row.size and np.isfinite(row).all() for row in rows):
        raise InputError("A descriptor must give one vector of finite numbers for each picture.")
    return rows


def _resized(image: np.ndarray) -> np.ndarray:
    return np.asarray(Image.fromarray(image).resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR))
