"""`best` with a pretrained model, which links the photos and, if it knows words, reads the sketch too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data.cache import digest
from ..data.collection import Collection
from .best import ShapeMatcher
from .diffusion import diffuse, neighbour_graph, smooth
from .drawings import generated_pages, square_page
from .methods import Scorer
from .pretrained import MODEL, Checkpoint, find_checkpoint, image_embeddings, photo_embeddings, reads_text
from .vectors import checked_rows, unit, whitening

_AXES, _SHRINKAGE = 128, 10.0
_SHAPE_WEIGHT = 0.5  # of a shape's cosine, against the model's
_SMOOTHED = 0.35  # the share of the score; the rest is diffused
_OWN_MEANING = 0.5  # diffusion evens out photos of one thing, so the leaders get this much of it again
_AGAINST_ALIGNMENT = 2 / 3  # the weight of all that, beside a match in parts


def deep(
    photos: Collection,
    *,
    model: str | Path = MODEL,
    size: int | None = None,
    embeddings: ArrayLike | None = None,
    align: bool = True,
    client: Any = None,
) -> Scorer:
    """Add the model's similarity of sketch and photo to `best`'s, and diffuse over the photos' embeddings.

    Parameters
    ----------
    model
        A name on the Hugging Face hub, ``name@revision``, or a folder. It needs the ``deep`` extra. An
        image-text model reads the sketch too, whereas a model of images alone only links the photos.
    size
        The side in pixels at which the model sees each picture, in place of its processor's own.
    embeddings : (photos, length)
        Your own, in the order of ``photos.names``. They link the photos, and no model is used.
    align, client
        As in `best`.
    """
    reader = None
    if embeddings is None:
        rows = photo_embeddings(photos, model=model, size=size, client=client)
        checkpoint = find_checkpoint(model)
        reader = _sketch_reader(rows, checkpoint, size) if reads_text(checkpoint) else None
    else:
        rows = unit(checked_rows("embeddings", embeddings, len(photos)))
    graph = neighbour_graph(
        lambda: [whitening(rows, _AXES, _SHRINKAGE)(rows)], (photos.place, rows.shape[1]), digest(rows)
    )
    matcher = ShapeMatcher(photos, client=client)
    matcher.features.cache_clear()

    def score(sketches: Sequence[np.ndarray]) -> np.ndarray:
        shapes = matcher.scores(sketches)
        meaning = reader(sketches) if reader else np.zeros_like(shapes)
        direct = meaning + _SHAPE_WEIGHT * shapes
        scores = (1 - _SMOOTHED) * diffuse(graph, direct) + _SMOOTHED * smooth(graph, direct)
        if not align:
            return scores
        prior = _AGAINST_ALIGNMENT * (scores + _OWN_MEANING * meaning)
        return matcher.closest_first(scores, sketches, shapes, prior=prior)

    return score


def _sketch_reader(rows: np.ndarray, checkpoint: Checkpoint, size: int | None) -> Scorer:
    """Scores by the cosine of embeddings, once each side has lost what all photos or all drawings share.

    The drawings' mean is that of generated ones, so that no sketch's scores depend on another sketch.
    """
    photos = unit(rows - rows.mean(axis=0))
    mean = image_embeddings(checkpoint, size, generated_pages()).mean(axis=0)
    return lambda sketches: (
        unit(image_embeddings(checkpoint, size, map(square_page, sketches)) - mean) @ photos.T
    )
