"""The best pipeline that needs no labels, training or download."""

from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from ...data.collection import Collection
from ...data.storage.cache import Arrays, cached_arrays
from ..vectors import Scorers
from . import alignment as layout
from . import shape
from .alignment import FOR_FUSION, FOR_LEADERS, closest_first
from .diffusion import diffuse, neighbour_graph
from .photo_features import describe_photos, similarity_views
from .whitening import Projection, crowding, whitening

_SHAPE_WEIGHT = 0.2  # of a shape's cosine, against a match in parts
_AXES, _SHRINKAGE = 112, 20.0
_HANDICAP = 0.3
_WHOLE_WEIGHT = 0.4  # against the prior, in choosing the shortlist
_ELSEWHERE = 0.65  # the worth of a shape that was drawn in another place, against a match in parts
_FEWEST_TO_DIFFUSE = 300  # in a smaller collection, a photo's nearest by looks seldom show the same thing


def best(
    photos: Collection,
    *,
    strength: bool = True,
    crop: bool = True,
    mirror: bool = True,
    windows: bool = True,
    foreground: bool = True,
    whiten: bool = True,
    hubs: bool = True,
    diffusion: bool = True,
    align: bool = True,
    client: Any = None,
) -> Scorers:
    """Match soft orientation histograms, then re-rank by diffusion and alignment. Each option is a step.

    Parameters
    ----------
    strength
        Weigh edges by their gradient and coherence.
    crop
        Crop the sketch to its ink, so that it also matches at another size and place.
    mirror
        Try the sketch's mirror image too.
    windows
        Try boxes around the photo's edges beside its whole frame.
    foreground
        Weigh down edges in regions that are connected to the photo's border.
    whiten
        Take off the collection's mean descriptor, and even out its main axes.
    hubs
        Mark down photos whose shape is close to that of many others: they fit any sketch fairly well.
    diffusion
        Re-rank over the graph of photos that are alike in shape, colour and texture, from 300 photos up.
    align
        Put first the ten photos whose edges align best with the sketch, where it was drawn on its page.
    client
        A Dask client, to describe the photos on its workers.
    """
    matcher = ShapeMatcher(
        photos, strength=strength, foreground=foreground, windows=windows, whiten=whiten, client=client
    )
    graph = None
    if diffusion and len(photos) >= _FEWEST_TO_DIFFUSE:
        place = (photos.place, strength, foreground)
        graph = neighbour_graph(lambda: similarity_views(matcher.features()), place, photos.fingerprint)
    matcher.features.cache_clear()
    shape_scores = partial(matcher.scores, crop=crop, mirror=mirror, hubs=hubs)

    def score(sketches: Sequence[np.ndarray]) -> np.ndarray:
        shapes = shape_scores(sketches)
        scores = shapes if graph is None else diffuse(graph, shapes)
        return closest_first(scores, matcher.closeness(sketches, shapes, FOR_LEADERS)) if align else scores

    def smooth_score(sketches: Sequence[np.ndarray]) -> np.ndarray:
        return matcher.closeness(sketches, shape_scores(sketches), FOR_FUSION)

    return Scorers(score, smooth_score if align else None)


class ShapeMatcher:
    """A collection's shapes and layouts, to compare with sketches. The options are those of `best`."""

    def __init__(
        self,
        photos: Collection,
        *,
        strength: bool = True,
        foreground: bool = True,
        windows: bool = True,
        whiten: bool = True,
        client: Any = None,
    ) -> None:
        self.features = cache(
            partial(describe_photos, photos, strength=strength, foreground=foreground, client=client)
        )
        place = (photos.place, strength, foreground, windows, whiten)

        def build() -> Arrays:
            return _index(self.features(), windows, whiten) | {"fingerprint": np.array(photos.fingerprint)}

        # The list of files names the index, as the fingerprint would cost a new collection a second decoding.
        stored = cached_arrays("shape index", place, photos.files, build)
        if stored["fingerprint"] != photos.fingerprint:  # a file was out of reach then, or is now
            stored = cached_arrays("shape index", (place, "partly read"), photos.fingerprint, build)
        self._strength, self._project = strength, Projection(stored["mean"], stored["matrix"])
        self._windows, self._crowding = stored["windows"].astype(np.float32), stored["crowding"]
        self._layouts = stored["layouts"]

    def scores(
        self, sketches: Sequence[np.ndarray], *, crop: bool = True, mirror: bool = True, hubs: bool = True
    ) -> np.ndarray:
        """(sketches, photos): the cosine of each sketch with the window of each photo that fits it best."""
        drawn = np.stack(
            [shape.describe_sketch(each, crop=crop, strength=self._strength) for each in sketches]
        )
        views = self._project(np.vstack([drawn, drawn[:, shape.MIRROR]]) if mirror else drawn)
        fits = reduce(np.maximum, (views @ window.T for window in self._windows))
        fits = fits.reshape(-1, len(drawn), fits.shape[1]).max(axis=0)
        return fits - _HANDICAP * self._crowding if hubs else fits

    def closeness(self, sketches: Sequence[np.ndarray], shapes: np.ndarray, shortlist: int) -> np.ndarray:
        """(sketches, photos): the match in parts, helped by the ``shapes``' `scores`."""
        prior = _SHAPE_WEIGHT * shapes
        elsewhere = _ELSEWHERE * (shapes - shapes.mean(axis=1, keepdims=True))
        return prior + np.maximum(self.in_parts(sketches, prior, shortlist), elsewhere)

    def in_parts(self, sketches: Sequence[np.ndarray], prior: np.ndarray, shortlist: int) -> np.ndarray:
        """(sketches, photos): the `layout.parts_match`, exact for a shortlist that the ``prior`` helps to choose."""
        rows = []
        for sketch, other in zip(sketches, prior, strict=True):
            drawn = layout.describe_layout(shape.sketch_votes(sketch, crop=False, strength=self._strength))
            whole = layout.whole_match(drawn, self._layouts)
            promise = other + _WHOLE_WEIGHT * whole
            rows.append(layout.refined(whole, promise, shortlist, layout.parts_match, drawn, self._layouts))
        return np.array(rows)


def _index(features: np.ndarray, windows: bool, whiten: bool) -> Arrays:
    shapes = features["shapes"] if windows else features["shapes"][:, :1]
    project = Projection(np.zeros(shape.LENGTH, np.float32), np.eye(shape.LENGTH, dtype=np.float32))
    if whiten:
        project = whitening(shapes, _AXES, _SHRINKAGE, shape.MIRROR)
    projected = [project(window) for window in shapes.swapaxes(0, 1)]
    return project._asdict() | {
        "windows": np.array(projected, np.float16),
        "crowding": crowding(projected[1 if windows else 0]),
        "layouts": np.ascontiguousarray(features["layout"]),
    }
