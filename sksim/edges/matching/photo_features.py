"""All that `best` keeps of a photo: its shapes, its layout, and the looks by which it is linked to others."""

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
FEATURES = np.dtype(
    [
        ("shapes", np.float16, (1 + len(shape.BOXES), shape.LENGTH)),  # the frame, then each box
        ("layout", np.int8, layout.LENGTH),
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
    describe = partial(map, partial(describe_photo, strength=strength, foreground=foreground))
    key = ("shapes", strength, foreground)
    rows = photos.describe(describe, key=key, at_least=(pixels.SIDE,) * 2, dtype=np.uint8, client=client)
    return np.concatenate(rows).view(FEATURES)


def describe_photo(image: np.ndarray, *, strength: bool = True, foreground: bool = True) -> np.ndarray:
    """The bytes of a uint8 RGB photo's record of `FEATURES`."""
    planes = pixels.opponent_planes(image)
    small = pixels.halved(planes)
    near = pixels.foreground_of(small)
    votes = pixels.orientation_map(planes, pixels.edge_weights(near) if foreground else shape.EVEN, strength)
    textures = np.stack([pixels.texture_histograms(each[0], near) for each in (planes, small)], axis=1)
    textures, grid = _roots(textures), _STRIP_MEANS @ small @ _STRIP_MEANS.T

    record = np.empty(1, FEATURES)
    record["shapes"] = shape.describe_windows(votes, shape.windows_of(votes, shape.BOXES))
    record["layout"] = layout.as_bytes(layout.describe_layout(votes))
    record["foreground colour"], record["background colour"] = _roots(pixels.colour_histograms(small, near))
    record["foreground texture"] = textures[0].ravel()
    record["texture above and below"] = textures[1:].ravel()
    record["colour grid"] = (grid + grid[..., ::-1])[..., : _STRIPS // 2].ravel()  # the same in a mirror
    return record.view(np.uint8)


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
