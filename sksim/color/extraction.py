"""From photos to position-colour signatures, by adaptive k-means on a thumbnail."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from ..data.collection import Collection
from ..data.inputs.checks import made_by, positive, whole_number
from ._engine.downscaling import lab_points
from ._engine.kmeans import adaptive_kmeans
from .signatures import Signatures
from .space import HEIGHT, WIDTH

THUMBNAIL = (64, 48)


def extract_signatures(
    photos: Collection,
    *,
    seeds: int = 80,
    rounds: int = 6,
    position_weight: float = 0.3,
    merge_distance: float = 18.0,
    min_weight: float = 0.013,
    client: Any = None,
) -> Signatures:
    """Summarise each photo as some two dozen weighted (x, y, L*, a*, b*) tuples.

    Extraction is deterministic, runs on all cores and is cached for each file, so an interrupted run resumes.

    Parameters
    ----------
    photos
        From `open_collection`.
    seeds
        About how many centres k-means starts with, on a regular grid.
    rounds
        How often centres move, and then merge or are dropped.
    position_weight
        What a pixel of the 320×240 frame counts against a unit of Lab, while clustering only.
    merge_distance
        Centres closer than this merge. A larger value gives smaller signatures.
    min_weight
        A cluster with less than this share of the image is dropped.
    client
        A Dask client, to extract on its workers.

    Examples
    --------
    >>> import sksim
    >>> extract_signatures(sksim.open_collection(sksim.demo_folder() / "photos")).points.shape[1]
    5
    """
    made_by("open_collection", "photos", photos, Collection)
    settings: dict[str, Any] = {
        "seeds": whole_number("seeds", seeds),
        "rounds": whole_number("rounds", rounds),
        "position_weight": positive("position_weight", position_weight),
        "merge_distance": positive("merge_distance", merge_distance),
        "min_weight": positive("min_weight", min_weight),
    }
    features = photos.describe(
        partial(cluster_images, **settings),
        key=("signatures", settings),
        at_least=THUMBNAIL,
        keep_bars=True,
        client=client,
    )
    return as_signatures(features, photos, settings)


DEFAULTS = {
    name: value for name, value in (extract_signatures.__kwdefaults__ or {}).items() if name != "client"
}


def as_signatures(features: list[np.ndarray], photos: Collection, settings: dict[str, Any]) -> Signatures:
    """The signatures for each photo's flat row of (x, y, L*, a*, b*, weight) tuples."""
    labels = {name: getattr(photos, name) for name in ("videos", "times", "moments")}
    signatures = Signatures.stacked(
        features, photos.names, parameters=settings, collection=photos.identity, **labels
    )
    signatures.link(photos)
    return signatures


def cluster_images(
    images: Iterable[np.ndarray],
    *,
    seeds: int,
    rounds: int,
    position_weight: float,
    merge_distance: float,
    min_weight: float,
) -> list[np.ndarray]:
    """For each image a (tuples, 6) array of points and weights."""
    scale = np.array([position_weight, position_weight, 1, 1, 1, 1], np.float32)
    start, signatures = _seed_pixels(seeds), []
    for image in images:
        pixels = thumbnail_points(image)
        pixels[:2] *= position_weight
        signatures.append(adaptive_kmeans(pixels, start, rounds, merge_distance, min_weight) / scale)
    return signatures


def thumbnail_points(image: np.ndarray) -> np.ndarray:
    """The (5, pixels) points of a uint8 RGB image that is averaged down to `THUMBNAIL`."""
    return lab_points(image, THUMBNAIL, (WIDTH, HEIGHT))


def _seed_pixels(seeds: int) -> np.ndarray:
    columns, rows = THUMBNAIL
    across = min(round(math.sqrt(seeds * columns / rows)), columns)
    down = min(max(round(seeds / across), 1), rows)
    x = ((np.arange(across) + 0.5) * columns / across).astype(np.int64)
    y = ((np.arange(down) + 0.5) * rows / down).astype(np.int64)
    return (y[:, None] * columns + x).ravel()
