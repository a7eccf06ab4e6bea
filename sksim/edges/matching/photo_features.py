"""All that `best` keeps of a photo: its shapes, its layout, and the looks by which it is linked to others."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...data.collection import Collection
from ..vectors import unit
from . import alignment as layout
from . import pixels, shape
from .neighbours import Views
from .whitening import whitening

_COLOURS, _PATTERNS, _STRIPS = pixels.LIGHTS * pixels.HUES**2, 256, 6
_EDGES = [
    ("shapes", np.float16, (1 + len(shape.BOXES), shape.LENGTH)),  # the frame, then each box
    ("layout", np.int8, layout.LENGTH),
]
_ABLATIONS = [
    (False, False),
    (False, True),
    (True, False),
]  # of (strength, foreground), which change the edges alone
FEATURES = np.dtype(
    [
        *_EDGES,
        ("foreground colour", np.float16, _COLOURS),
        ("background colour", np.float16, _COLOURS),
        ("foreground texture", np.float16, 2 * _PATTERNS),
        ("texture above and below", np.float16, 4 * _PATTERNS),
        ("colour grid", np.float16, 3 * _STRIPS * _STRIPS // 2),
    ]
)

# The weights of the parts in the similarity of two photos.
_LOOK_WEIGHTS = {
    "foreground colour": 0.5,
    "background colour": 0.3,
    "foreground texture": 1.0,
    "texture above and below": 0.5,
    "colour grid": 0.5,
}
_SHAPE_WEIGHTS = (0.5, 2.0)  # of the whole frame and of the first box
_AXES, _SHRINKAGE = 48, 3.0
_STRIP_WIDTH = pixels.HALF // _STRIPS
_STRIP_MEANS = np.repeat(np.eye(_STRIPS, dtype=np.float32), _STRIP_WIDTH, axis=1) / _STRIP_WIDTH


def describe_photos(
    photos: Collection, *, strength: bool, foreground: bool, client: Any = None
) -> np.ndarray:
    """A record of `FEATURES` for each photo, cached."""

    def records(describe: Callable, name: str, dtype: Any) -> np.ndarray:
        size = (pixels.SIDE, pixels.SIDE)
        rows = photos.describe(
            partial(map, describe), key=(name,), at_least=size, dtype=np.uint8, client=client
        )
        return np.concatenate(rows).view(dtype)

    features = records(describe_photo, "shapes", FEATURES)
    if (strength, foreground) in _ABLATIONS:
        ablated = records(_ablated_edges, "ablations", _EDGES).reshape(len(features), -1)
        features[["shapes", "layout"]] = ablated[:, _ABLATIONS.index((strength, foreground))]
    return features


def describe_photo(image: np.ndarray) -> np.ndarray:
    """The bytes of a uint8 RGB photo's record of `FEATURES`."""
    planes = pixels.opponent_planes(image)
    small = pixels.halved(planes)
    near = pixels.foreground_of(small)
    textures = np.stack([pixels.texture_histograms(each[0], near) for each in (planes, small)], axis=1)
    textures, grid = _roots(textures), _STRIP_MEANS @ small @ _STRIP_MEANS.T

    record = np.empty(1, FEATURES)
    record["shapes"], record["layout"] = _edges(planes, pixels.edge_weights(near), strength=True)
    record["foreground colour"], record["background colour"] = _roots(pixels.colour_histograms(small, near))
    record["foreground texture"] = textures[0].ravel()
    record["texture above and below"] = textures[1:].ravel()
    record["colour grid"] = (grid + grid[..., ::-1])[..., : _STRIPS // 2].ravel()  # the same in a mirror
    return record.view(np.uint8)


def _ablated_edges(image: np.ndarray) -> np.ndarray:
    """The bytes of a photo's `_EDGES` for all `_ABLATIONS`, so that these share one decoding."""
    planes = pixels.opponent_planes(image)
    near = pixels.edge_weights(pixels.foreground_of(pixels.halved(planes)))
    found = [
        _edges(planes, near if foreground else shape.EVEN, strength) for strength, foreground in _ABLATIONS
    ]
    return np.array(found, _EDGES).view(np.uint8)


def _edges(planes: np.ndarray, weights: np.ndarray, strength: bool) -> tuple[np.ndarray, np.ndarray]:
    votes = pixels.orientation_map(planes, weights, strength)
    shapes = shape.describe_windows(votes, shape.windows_of(votes, shape.BOXES))
    return shapes, layout.as_bytes(layout.describe_layout(votes))


def similarity_views(features: np.ndarray) -> Views:
    """The photos and their mirror images, as rows whose cosine is the weighted mean of the parts' cosines."""
    looks = [
        whitening(features[name], _AXES, _SHRINKAGE)(features[name]) * weight**0.5
        for name, weight in _LOOK_WEIGHTS.items()
    ]
    shapes = features["shapes"][:, : len(_SHAPE_WEIGHTS)]
    project = whitening(shapes[:, -1], 2 * _AXES, _SHRINKAGE, shape.MIRROR)
    views = []
    for view in (shapes, shapes[..., shape.MIRROR]):
        outlines = [project(view[:, window]) * weight**0.5 for window, weight in enumerate(_SHAPE_WEIGHTS)]
        views.append(unit(np.hstack(looks + outlines)))
    return views


def _roots(counts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(counts, 0) / (counts.sum(axis=-1, keepdims=True) + 1e-6))
