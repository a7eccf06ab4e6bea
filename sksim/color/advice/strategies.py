"""Strategies beyond the paper's: the best that we know, and the nearest to it that a person can follow."""

import numpy as np

from ..rankers import as_ranker
from ..search import nearest_tuples
from ..signatures import Signatures
from ..space import HEIGHT, chroma

_SAMPLE = 4000  # images that stand for the collection
_REACH, _FLOOR = 23.0, 0.01
_SCALE = (0.7, 0.7, 1.0, 1.5, 1.5)  # people err more in place than in hue
_USUAL_LIGHTNESS = (75, 30)  # at the top of a picture, and at its bottom
_OUT_OF_PLACE, _UNLIKE = 0.4, 0.7  # the worth of a difference in L*, and of one in colour, against chroma


def distinctive(
    points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray, signatures: Signatures, target: int
) -> np.ndarray:
    """Each tuple is the one that the fewest of the other images fit, among those that fit the earlier ones."""
    images, sample = signatures.derived("distinctive", lambda: _sample_of(signatures))
    distances = nearest_tuples(sample, points * np.array(_SCALE, np.float32), as_ranker("idf"), np.inf)
    fits = _FLOOR + np.exp(-0.5 * (distances[:, images != target].astype(float) / _REACH) ** 2)
    rivals = np.ones(fits.shape[1])
    order: list[int] = []
    for _ in points:
        crowds = fits @ rivals
        crowds[order] = np.inf
        order.append(int(crowds.argmin()))
        rivals *= fits[order[-1]]
        rivals /= rivals.max(initial=_FLOOR)
    return np.array(order)


def _sample_of(signatures: Signatures) -> tuple[np.ndarray, Signatures]:
    images = np.random.default_rng(0).permutation(len(signatures))[:_SAMPLE]
    return images, signatures.take(images.tolist()).scaled(_SCALE)


def striking(points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """What is vivid, dark above or light below, and unlike the colours drawn so far."""
    usual = np.interp(points[:, 1], (0, HEIGHT), _USUAL_LIGHTNESS)
    appeal = chroma(points) + _OUT_OF_PLACE * abs(points[:, 2] - usual)
    unlike = np.linalg.norm(points[:, None, 2:] - points[:, 2:], axis=2)
    order = [int(appeal.argmax())]
    for _ in points[1:]:
        worth = appeal + _UNLIKE * unlike[order].min(axis=0)
        worth[order] = -np.inf
        order.append(int(worth.argmax()))
    return np.array(order)
