"""Adaptive k-means: the number of clusters follows from the image."""

import numpy as np

from ...data.jobs import kernel
from .lanes import LANES, load, spread, store, where


@kernel
def adaptive_kmeans(
    pixels: np.ndarray, seeds: np.ndarray, rounds: int, merge_distance: float, min_weight: float
) -> np.ndarray:
    """Cluster (5, n) pixels, starting from those at ``seeds``, into rows of five coordinates and a weight.

    Each round moves the centres, merges close ones and drops light ones. The bar for "light" rises to
    ``min_weight`` over the rounds, as the early clusters are small just because they are many.
    """
    clusters = np.empty((len(seeds), 6), np.float32)
    for c, seed in enumerate(seeds):
        for axis in range(5):
            clusters[c, axis] = pixels[axis, seed]
    for done in range(1, rounds + 1):
        clusters = _moved(pixels, clusters)
        _merge(clusters, merge_distance)
        clusters = _without_light(clusters, min_weight * done / rounds)
    return _moved(pixels, clusters)


# These loops are written out, since numba takes seconds to compile the indexing of whole arrays.
@kernel
def _moved(pixels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The mean and the share of the pixels nearest to each centre, less the centres that get none."""
    n = pixels.shape[1]
    nearest = _nearest_centres(pixels, clusters)
    sums = np.zeros((len(clusters), 6))
    for i in range(n):
        owner = np.uint32(nearest[i])
        for axis in range(5):
            sums[owner, axis] += pixels[axis, i]
        sums[owner, 5] += 1
    for c in range(len(sums)):
        for axis in range(5):
            clusters[c, axis] = sums[c, axis] / sums[c, 5]
        clusters[c, 5] = sums[c, 5] / n
    return _without_light(clusters, 0.5 / n)


@kernel
def _without_light(clusters: np.ndarray, bar: float) -> np.ndarray:
    """Move up the clusters that weigh at least as much as the bar, or as the heaviest, and give those."""
    heaviest, kept = 0.0, 0
    for c in range(len(clusters)):
        heaviest = max(heaviest, clusters[c, 5])
    for c in range(len(clusters)):
        for column in range(6):
            clusters[kept, column] = clusters[c, column]
        kept += clusters[c, 5] >= min(bar, heaviest)
    return clusters[:kept]


@kernel
def _nearest_centres(pixels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Each pixel's nearest centre. The number of pixels is a multiple of `LANES`."""
    rows, nearest = pixels.shape[1] // LANES, np.empty(pixels.shape[1], np.int32)
    for row in range(rows):
        least, owner = spread(np.inf), spread(0)
        for c in range(len(clusters)):
            squared = spread(0.0)
            for axis in range(5):
                gap = load(pixels, axis * rows + row) - spread(clusters[c, axis])
                squared = squared + gap * gap
            owner, least = where(squared < least, spread(c), owner), min(squared, least)
        store(nearest, row, owner)
    return nearest


@kernel
def _merge(clusters: np.ndarray, merge_distance: float) -> None:
    """Move each close pair's weight to the first of the two, at their weighted mean."""
    for i in range(len(clusters)):
        for j in range(i + 1, len(clusters)):
            squared = 0.0
            for axis in range(5):
                squared += (clusters[i, axis] - clusters[j, axis]) ** 2
            if squared < merge_distance**2 and clusters[i, 5] > 0 and clusters[j, 5] > 0:
                total = clusters[i, 5] + clusters[j, 5]
                for axis in range(5):
                    clusters[i, axis] += (clusters[j, axis] - clusters[i, axis]) * clusters[j, 5] / total
                clusters[i, 5], clusters[j, 5] = total, 0
