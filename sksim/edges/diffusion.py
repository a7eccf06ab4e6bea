"""Re-ranking by diffusion: a photo rises when photos like it fit the sketch."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..data.cache import Arrays, cached_arrays
from ..data.jobs import run_jobs

NEIGHBOURS = 30
PHOTOS_A_NEIGHBOUR = 50  # a smaller collection gets fewer neighbours, and one below 50 photos none
LEAST_SIMILARITY = 0.3
SPREAD, STEPS = 0.95, 20
TEMPERATURE = 0.22  # in standard deviations of a sketch's scores
PROTECTED = 10

Views = list[np.ndarray]  # unit rows, one a photo: the photos as they are, then any other view of them

_BATCH = 256


def neighbour_graph(views: Callable[[], Views], made_from: object) -> sparse.csr_array:
    """The links between photos that are each among the other's nearest, normalised as D^-½ A D^-½.

    ``views`` is called only if the cache has no graph for the JSON-like ``made_from``.
    """
    found = cached_arrays(
        "neighbours", (made_from, NEIGHBOURS, PHOTOS_A_NEIGHBOUR), lambda: _nearest(views())
    )
    nearest, similarity = found["nearest"], found["similarity"]
    photos, k = nearest.shape
    weights = np.maximum(similarity.astype(float) - LEAST_SIMILARITY, 0) / np.sqrt(np.arange(1, k + 1))
    links = sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(photos + 1) * k), (photos, photos))
    links = links.minimum(links.T)
    scale = sparse.diags_array(np.maximum(links.sum(axis=1), 1e-12) ** -0.5)
    return sparse.csr_array(scale @ links @ scale)


def diffuse(graph: sparse.csr_array, scores: np.ndarray) -> np.ndarray:
    """New (sketches, photos) scores, in the same units.

    With y = exp(score / t), t being `TEMPERATURE` standard deviations of the sketch's scores, the result is
    t ln f for f = Σₙ (αS)ⁿ y, so a photo without links keeps its score. The photo that was r-th before, for r
    up to `PROTECTED`, is then lifted to about the r²-th place if it fell further: a close match is never lost.
    """
    top = scores.max(axis=1, keepdims=True).astype(float)
    unit = TEMPERATURE * scores.std(axis=1, keepdims=True, dtype=float) + 1e-12
    seeds = heat = np.exp(np.maximum((scores - top) / unit, -600)).T.copy()
    for _ in range(STEPS):
        heat = seeds + SPREAD * (graph @ heat)
    spread = top + unit * np.log(heat.T)

    ranks = np.arange(1, min(PROTECTED, scores.shape[1]) + 1)
    closest = np.argsort(-scores, axis=1)[:, : len(ranks)]
    bars = -np.sort(-spread, axis=1)[:, np.minimum(ranks**2, scores.shape[1]) - 1]
    own = np.take_along_axis(spread, closest, axis=1)
    np.put_along_axis(spread, closest, np.where(own < bars, bars + 1e-6, own), axis=1)
    return spread


def _nearest(views: Views) -> Arrays:
    starts = range(0, len(views[0]), _BATCH)
    found = dict(run_jobs(_nearest_to_batch, views, starts, label="Linking similar photos"))
    nearest, similarity = map(np.vstack, zip(*(found[start] for start in starts), strict=True))
    return {"nearest": nearest.astype(np.int32), "similarity": similarity}


def _nearest_to_batch(views: Views, start: int) -> tuple[np.ndarray, np.ndarray]:
    photos = views[0]
    k = min(NEIGHBOURS, len(photos) // PHOTOS_A_NEIGHBOUR)
    similarity = photos[start : start + _BATCH] @ photos.T
    for view in views[1:]:
        np.maximum(similarity, view[start : start + _BATCH] @ photos.T, out=similarity)
    np.fill_diagonal(similarity[:, start:], -np.inf)
    nearest = np.argpartition(similarity, -max(k, 1), axis=1)[:, len(photos) - k :]
    order = np.argsort(-np.take_along_axis(similarity, nearest, axis=1), axis=1)
    nearest = np.take_along_axis(nearest, order, axis=1)
    return nearest, np.take_along_axis(similarity, nearest, axis=1)
