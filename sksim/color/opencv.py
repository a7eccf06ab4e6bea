"""Signatures from OpenCV's ``PCTSignatures``, the public extractor that is nearest to the colour paper's."""

from collections.abc import Iterable

import numpy as np

from ..data.collection import Collection
from .extraction import as_signatures
from .signatures import Signatures
from .space import HEIGHT, WIDTH

SAMPLES, SEEDS = 2000, 400
_UNITS = np.array([WIDTH, HEIGHT, 100, 127, 127], np.float32)  # OpenCV scales each axis by these


def pct_signatures(photos: Collection) -> Signatures:
    """Position-colour signatures, with no weight on contrast or entropy. It needs the ``bench`` extra."""
    import cv2

    settings = {"extractor": "PCTSignatures", "opencv": cv2.__version__, "samples": SAMPLES, "seeds": SEEDS}
    features = photos.describe(
        _describe, key=("PCTSignatures", settings), at_least=(WIDTH, HEIGHT), keep_bars=True
    )
    return as_signatures(features, photos, settings)


def _describe(images: Iterable[np.ndarray]) -> list[np.ndarray]:
    import cv2

    # OpenCV would seed its sample points from the clock.
    points = np.random.default_rng(0).random((SAMPLES, 2), np.float32).tolist()
    extractor = cv2.xfeatures2d.PCTSignatures_create(points, list(range(SEEDS)))  # type: ignore[attr-defined]
    extractor.setWeightContrast(0)
    extractor.setWeightEntropy(0)
    found = [extractor.computeSignature(np.ascontiguousarray(image[..., ::-1])) for image in images]
    return [np.column_stack([rows[:, 1:6] * _UNITS, rows[:, 0] / rows[:, 0].sum()]) for rows in found]
