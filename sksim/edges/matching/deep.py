"""`best` with a pretrained model, which links the photos and, if it knows words, reads the sketch too."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageOps

from ...data.collection import Collection
from ...data.inputs.names import public_name
from ...data.moments import standardised
from ...data.storage.cache import digest
from ..vectors import Scorers, checked_rows, unit
from .alignment import FOR_FUSION, FOR_LEADERS, closest_first
from .best import ShapeMatcher
from .diffusion import diffuse, neighbour_graph, smooth
from .patches import PatchMatcher
from .pretrained import MODEL, Checkpoint, Outputs, find_checkpoint, image_outputs, photo_outputs, reads_text
from .shape import ink_box, ink_of
from .whitening import crowding, whitening

_AXES, _SHRINKAGE = 128, 10.0
_SHAPE_WEIGHT = 0.5  # of a shape's cosine, against the model's
_SMOOTHED = 0.35  # the share of the score; the rest is diffused
# The weights of a photo's closeness, against the match in parts. The last two are for a standard deviation.
_MEANING, _PATCHES, _CROWDED, _CROWDED_PATCHES = 0.77, 1.73, 0.015, 0.032
_OF_ITS_KIND = 0.3  # the weight of the diffused score, in choosing the leaders


def deep(
    photos: Collection,
    *,
    model: str | Path = MODEL,
    size: int | None = None,
    embeddings: ArrayLike | None = None,
    align: bool = True,
    client: Any = None,
) -> Scorers:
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
    if embeddings is None:
        outputs, checkpoint = (
            photo_outputs(photos, model=model, size=size, client=client),
            find_checkpoint(model),
        )
        rows, reader = outputs.pooled, _Reader(outputs, checkpoint, size) if reads_text(checkpoint) else None
    else:
        rows, reader = unit(checked_rows("embeddings", embeddings, photos.names)), None
    graph = neighbour_graph(
        lambda: [whitening(rows, _AXES, _SHRINKAGE)(rows)], (photos.place, rows.shape[1]), digest(rows)
    )
    matcher = ShapeMatcher(photos, client=client)
    matcher.features.cache_clear()

    def closeness(
        sketches: Sequence[np.ndarray], shapes: np.ndarray, seen: _Seen, shortlist: int
    ) -> np.ndarray:
        """In units of the match in parts."""
        if not reader:
            return matcher.closeness(sketches, shapes, shortlist)
        prior = _MEANING * seen.meaning - reader.handicap
        if reader.patches:
            prior += _PATCHES * reader.patches.scores(seen.signs, prior / _PATCHES, shortlist)
        return prior + matcher.in_parts(sketches, prior / 2, shortlist)

    def look(sketches: Sequence[np.ndarray]) -> tuple[np.ndarray, _Seen]:
        shapes = matcher.scores(sketches)
        return shapes, reader.read(sketches) if reader else _Seen(np.zeros_like(shapes), np.empty(0))

    def score(sketches: Sequence[np.ndarray]) -> np.ndarray:
        shapes, seen = look(sketches)
        direct = seen.meaning + _SHAPE_WEIGHT * shapes
        scores = (1 - _SMOOTHED) * diffuse(graph, direct) + _SMOOTHED * smooth(graph, direct)
        if not align:
            return scores
        return closest_first(scores, closeness(sketches, shapes, seen, FOR_LEADERS) + _OF_ITS_KIND * scores)

    def smooth_score(sketches: Sequence[np.ndarray]) -> np.ndarray:
        return closeness(sketches, *look(sketches), FOR_FUSION)

    return Scorers(score, smooth_score if align else None)


def provenance(options: dict[str, Any]) -> dict[str, str]:
    """The model's state, which a result records beside the options."""
    if options["embeddings"] is not None:
        return {}
    name, revision, precision = find_checkpoint(options["model"])
    return {"model": public_name(name), "revision": revision, "precision": precision}


class _Seen(NamedTuple):
    """What the model makes of some sketches."""

    meaning: np.ndarray  # (sketches, photos) cosines of the pooled outputs
    signs: np.ndarray


class _Reader:
    """Compares sketches with photos, once each side has lost what all photos or all drawings share.

    The drawings' mean is that of generated ones, so that no sketch's scores depend on another sketch.
    """

    def __init__(self, photos: Outputs, checkpoint: Checkpoint, size: int | None) -> None:
        self._outputs = partial(image_outputs, checkpoint, size)
        drawings = self._outputs(generated_pages())
        self._photos, self._mean = (
            unit(photos.pooled - photos.pooled.mean(axis=0)),
            drawings.pooled.mean(axis=0),
        )
        self.patches = PatchMatcher(photos.signs, drawings.signs) if photos.signs.size else None
        # A photo that is like many others fits any sketch fairly well.
        self.handicap = _CROWDED * standardised(crowding(self._photos))
        if self.patches:
            self.handicap += _CROWDED_PATCHES * standardised(self.patches.crowding)

    def read(self, sketches: Sequence[np.ndarray]) -> _Seen:
        pooled, signs = self._outputs(map(square_page, sketches))
        return _Seen(unit(pooled - self._mean) @ self._photos.T, signs)


SIDE = 224
_GENERATED = 64
_PAGE, _PEN = 256, 2
_POINTS, _WAVES = np.linspace(0, 1, 80), np.arange(1, 7)


def square_page(sketch: np.ndarray) -> np.ndarray:
    """A sketch in black on a white (SIDE, SIDE, 3) page. A drawing under half its page's size is enlarged."""
    ink = ink_of(sketch)
    left, top, right, bottom = ink_box(ink)
    margin, (height, width) = max(right - left, bottom - top) // 2 + 8, ink.shape
    kept = (
        max(left - margin, 0),
        max(top - margin, 0),
        min(right + margin, width),
        min(bottom + margin, height),
    )
    page = ImageOps.pad(Image.fromarray(ink).crop(kept).convert("F"), (SIDE, SIDE), Image.Resampling.BILINEAR)
    strokes = np.asarray(page)
    black = np.quantile(strokes[strokes >= 0.1 * strokes.max()], 0.9)  # shrinking makes thin strokes pale
    return np.dstack([np.rint(255 - 255 * np.minimum(strokes / black, 1)).astype(np.uint8)] * 3)


def generated_pages() -> list[np.ndarray]:
    """Seeded drawings of nothing in particular: a large outline with up to seven small ones or loose strokes."""
    rng, pages = np.random.default_rng(0), []
    for number in range(_GENERATED):
        body = _outline(rng) * rng.uniform(60, 95)
        lines = [body]
        for _ in range(number % 8):
            loose = rng.random() < 0.4
            line = _outline(rng)[:30] * rng.uniform(20, 70) if loose else _outline(rng) * rng.uniform(5, 35)
            lines.append(line + rng.choice(body) * rng.choice([0.5, 1.1]))
        page = Image.new("RGB", (_PAGE, _PAGE), "white")
        for line in lines:
            points = [(_PAGE / 2 + point.real, _PAGE / 2 + point.imag) for point in line]
            ImageDraw.Draw(page).line(points, "black", _PEN)
        pages.append(square_page(np.asarray(page)))
    return pages


def _outline(rng: np.random.Generator) -> np.ndarray:
    """A polygon or an oval of about unit radius, by a shaky pen, as points x + iy."""
    count = rng.choice([4, 6, 8, 40, 40])
    radii = rng.uniform(0.45, 1, count) if count < 10 else 1
    corners = radii * np.exp(2j * np.pi * (rng.random() + np.arange(count) / count))
    points = np.interp(_POINTS, np.arange(count) / count, corners, period=1)
    shake = (rng.normal(size=len(_WAVES)) + 1j * rng.normal(size=len(_WAVES))) * 0.05 / _WAVES
    points += np.sin(2 * np.pi * (np.outer(_POINTS, _WAVES) + rng.random(len(_WAVES)))) @ shake
    return points.real * rng.uniform(0.5, 1.2) + 1j * points.imag * rng.uniform(0.5, 1.2)
