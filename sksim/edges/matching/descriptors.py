"""Methods that give each picture one vector and rank by cosine: HOG, and a user's own."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from ...data.collection import Collection
from ...data.inputs.checks import InputError
from ...data.media.bars import without_bars
from ..canny import HEIGHT, WIDTH
from ..vectors import Scorer, by_cosine

HOG_SIDE, HOG_CELL = 128, 16
_CELLS, _BINS, _CLIP = HOG_SIDE // HOG_CELL, 9, 0.2
_CELL_OF = np.kron(np.arange(_CELLS**2).reshape(_CELLS, _CELLS), np.ones((HOG_CELL, HOG_CELL), int))
_FIT_PHOTOS = 500


def hog(photos: Collection) -> Scorer:
    """The histogram of oriented gradients: 128×128 grey, 8×8 cells, 9 bins, 2×2 blocks with the L2-Hys norm."""
    rows = photos.describe(partial(map, hog_vector), key=("hog",), at_least=(HOG_SIDE, HOG_SIDE))
    return by_cosine(rows, lambda sketches: list(map(hog_vector, sketches)))


def hog_vector(image: np.ndarray) -> np.ndarray:
    """The descriptor of `hog` for one uint8 RGB picture. It equals scikit-image's, in a fifth of the time."""
    grey = np.asarray(
        Image.fromarray(image).convert("F").resize((HOG_SIDE, HOG_SIDE), Image.Resampling.BILINEAR)
    )
    down, across = np.zeros((2, HOG_SIDE, HOG_SIDE))
    down[1:-1], across[:, 1:-1] = grey[2:] - grey[:-2], grey[:, 2:] - grey[:, :-2]
    bins = np.floor(np.arctan2(down, across) * (_BINS / np.pi)).astype(int) % _BINS
    strength = np.sqrt(down**2 + across**2) / HOG_CELL**2
    cells = np.bincount((_CELL_OF * _BINS + bins).ravel(), strength.ravel(), _CELLS**2 * _BINS)
    blocks = sliding_window_view(cells.reshape(_CELLS, _CELLS, _BINS), (2, 2, _BINS)).reshape(-1, 4 * _BINS)
    return _normalised(np.minimum(_normalised(blocks), _CLIP)).ravel()


def _normalised(blocks: np.ndarray) -> np.ndarray:
    return blocks / np.sqrt((blocks**2).sum(axis=1, keepdims=True) + 1e-10)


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
