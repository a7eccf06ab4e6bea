"""`best`, with the photos' graph from a pretrained image model or from embeddings that the user brings."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..data.cache import digest
from ..data.collection import Collection
from ..data.errors import InputError
from .best import best
from .diffusion import diffuse, neighbour_graph
from .methods import Scorer
from .pretrained import photo_embeddings
from .vectors import unit, whitening

MODEL, SIZE = "facebook/dinov2-small", 112
_AXES, _SHRINKAGE = 128, 10.0


def deep(
    photos: Collection, *, model: str | Path = MODEL, size: int = SIZE, embeddings: ArrayLike | None = None
) -> Scorer:
    """Match sketches as `best` does, then diffuse over the graph of the photos' embeddings.

    Parameters
    ----------
    model
        The name on the Hugging Face hub, or the folder, of an image model. It needs the ``deep`` extra.
    size
        The side in pixels at which the model sees each photo.
    embeddings : (photos, length)
        Your own, in the order of ``photos.names``. No model is then used.
    """
    rows = (
        photo_embeddings(photos, model=model, size=size)
        if embeddings is None
        else np.asarray(embeddings, np.float32)
    )
    if rows.ndim != 2 or len(rows) != len(photos) or not rows.size or not np.isfinite(rows).all():
        raise InputError(
            f"embeddings must be finite numbers, one row for each of the {len(photos):,} photos in the order "
            f"of photos.names, not an array of shape {rows.shape}."
        )
    match = best(photos, diffusion=False)
    graph = neighbour_graph(lambda: [whitening(unit(rows), _AXES, _SHRINKAGE)(unit(rows))], digest(rows))
    return lambda sketches: diffuse(graph, match(sketches))
