"""Re-ranking by diffusion: a photo rises when photos like it fit the sketch."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ...data.storage.cache import cached_arrays
from .neighbours import Views, nearest_photos

ONE_WAY = 0.02  # what a link weighs if only one of the two photos has the other among its nearest
LEAST_SIMILARITY = 0.1
STEPS = 14
TEMPERATURE = 0.17  # in standard deviations of a sketch's scores
GAIN = 0.15  # for each standard deviation

_SMOOTHING_STEPS, _FROM_NEIGHBOURS = 10, 0.9
_FURTHEST = 80  # standard deviations: beyond this, the heat could overflow


def neighbour_graph(views: Callable[[], Views], place: object, made_from: object) -> sparse.csr_array:
    """The links A between each photo and its nearest, normalised by their sums D as S = D^-½ A D^-½.

    ``views`` is called only if the cache has no graph; see `cached_arrays`.
    """
    found = cached_arrays("neighbours", place, made_from, lambda: nearest_photos(views()))
    nearest, similarity = found["nearest"], found["similarity"]
    photos, k = nearest.shape
    weights = np.maximum(similarity.astype(float) - LEAST_SIMILARITY, 0) / np.sqrt(np.arange(1, k + 1))
    links = sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(photos + 1) * k), (photos, photos))
    links = links.minimum(links.T) + ONE_WAY * links.maximum(links.T)
    scale = sparse.diags_array(np.maximum(links.sum(axis=1), 1e-12) ** -0.5)
    return sparse.csr_array(scale @ links @ scale)


def diffuse(graph: sparse.csr_array, scores: np.ndarray) -> np.ndarray:
    """New (sketches, photos) scores, in the same units.

    With z a sketch's standardised scores, each photo is a source of heat y = exp(z / `TEMPERATURE`), and
    f ← y + exp(`GAIN` z) S f is repeated `STEPS` times, so heat fades in photos that fit worse than the
    average. The new score is `TEMPERATURE` ln f, scaled back. A photo without links keeps its own.
    """
    mean = scores.mean(axis=1, keepdims=True, dtype=float)
    deviation = scores.std(axis=1, keepdims=True, dtype=float) + 1e-12
    z = np.clip((scores - mean) / deviation, -_FURTHEST, _FURTHEST).T.copy()
    sources = heat = np.exp(z / TEMPERATURE)
    gain = np.exp(GAIN * z)
    for _ in range(STEPS):
        heat = sources + gain * (graph @ heat)
    return mean + deviation * TEMPERATURE * np.log(heat.T)


def smooth(graph: sparse.csr_array, scores: np.ndarray) -> np.ndarray:
    """Each photo's mean of the (sketches, photos) scores over a random walk that restarts at it.

    Diffusion follows a few excellent matches. This favours a large group of photos that all fit fairly well.
    """
    degrees = graph.sum(axis=1)[:, None]
    own = means = scores.T
    for _ in range(_SMOOTHING_STEPS):
        around = np.where(degrees > 0, graph @ means / np.maximum(degrees, 1e-12), own)
        means = own + _FROM_NEIGHBOURS * (around - own)
    return means.T
