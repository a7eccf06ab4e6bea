"""The best pipeline that needs no labels, training or download."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..data.collection import Collection
from . import pixels, shape
from .diffusion import Views, diffuse, neighbour_graph
from .methods import Scorer
from .vectors import Whitening, unit

_REVISION = 1  # part of the cache's keys: raise it with any change to what is measured on a photo
_AXES, _SHRINKAGE = 112, 12.0

# The looks of a photo, by which it is linked to others: each part's length and its weight in the similarity.
_COLOURS = pixels.LIGHTS * pixels.HUES**2
_LOOKS = {
    "foreground colour": (_COLOURS, 0.5),
    "background colour": (_COLOURS, 0.3),
    "foreground texture": (2 * 256, 1.0),
    "texture above and below": (4 * 256, 0.5),
    "colour layout": (3 * 6 * 3, 0.5),
}
_SHAPE_WEIGHTS = (0.5, 2.0)  # of the whole frame and of the first box
_LOOK_AXES, _LOOK_SHRINKAGE = 48, 3.0
_WINDOWS = 1 + len(shape.BOXES)


def best(
    photos: Collection,
    *,
    strength: bool = True,
    crop: bool = True,
    mirror: bool = True,
    windows: bool = True,
    foreground: bool = True,
    whiten: bool = True,
    diffusion: bool = True,
) -> Scorer:
    """Match soft orientation histograms, then re-rank by diffusion. Each option is a step to leave out.

    Parameters
    ----------
    strength
        Weigh edges by their gradient and coherence.
    crop
        Crop the sketch to its ink, so that its size and place on the page do not matter.
    mirror
        Try the sketch's mirror image too.
    windows
        Try boxes around the photo's edges beside its whole frame.
    foreground
        Weigh down edges in regions that are connected to the photo's border.
    whiten
        Take off the collection's mean descriptor, and even out its main axes.
    diffusion
        Re-rank over the graph of photos that are alike in shape, colour and texture.
    """
    key = ("shapes", _REVISION, bool(strength), bool(foreground))
    describe = partial(map, partial(describe_photo, strength=bool(strength), foreground=bool(foreground)))
    rows = np.stack(photos.describe(describe, key=key, at_least=(pixels.SIDE, pixels.SIDE), dtype=np.float16))
    tried = _shapes(rows)[:, : _WINDOWS if windows else 1].reshape(-1, shape.LENGTH)
    project = Whitening(tried, _AXES, _SHRINKAGE, shape.MIRROR) if whiten else unit
    index = project(tried).reshape(len(rows), -1, _AXES if whiten else shape.LENGTH).transpose(1, 0, 2).copy()
    graph = neighbour_graph(lambda: _views(rows), (key, photos.fingerprint)) if diffusion else None

    def score(sketches: Sequence[np.ndarray]) -> np.ndarray:
        drawn = np.stack(
            [shape.describe_sketch(each, crop=crop, strength=bool(strength)) for each in sketches]
        )
        scores = np.full((len(drawn), index.shape[1]), -np.inf, np.float32)
        for view in map(project, [drawn, drawn[:, shape.MIRROR]] if mirror else [drawn]):
            for window in index:
                np.maximum(scores, view @ window.T, out=scores)
        return scores if graph is None else diffuse(graph, scores)

    return score


def describe_photo(image: np.ndarray, *, strength: bool = True, foreground: bool = True) -> np.ndarray:
    """One row for a uint8 RGB photo: the shape in each of its windows, then its looks."""
    planes = pixels.opponent_planes(image)
    small = pixels.halved(planes)
    near = pixels.foreground_of(small)
    votes = pixels.orientation_map(planes, pixels.edge_weights(near) if foreground else shape.EVEN, strength)
    colours = _roots(pixels.colour_histograms(small, near))
    textures = _roots(
        np.stack([pixels.texture_histograms(each[0], near) for each in (planes, small)], axis=1)
    )
    layout = small.reshape(3, 6, pixels.HALF // 6, 6, -1).mean(axis=(2, 4))
    layout = (layout + layout[..., ::-1])[..., :3]  # the same for a mirror image
    return np.concatenate(
        [shape.describe_windows(votes, shape.windows_of(votes)), colours, textures, layout], axis=None
    )


def _roots(counts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(counts, 0) / (counts.sum(axis=-1, keepdims=True) + 1e-6))


def _shapes(rows: np.ndarray) -> np.ndarray:
    return rows[:, : _WINDOWS * shape.LENGTH].reshape(len(rows), _WINDOWS, shape.LENGTH)


def _views(rows: np.ndarray) -> Views:
    """The photos and their mirror images, as rows whose cosine is the weighted mean of the parts' cosines."""
    lengths, weights = zip(*_LOOKS.values(), strict=True)
    parts = np.split(rows[:, -sum(lengths) :], np.cumsum(lengths)[:-1], axis=1)
    looks = [
        Whitening(part, _LOOK_AXES, _LOOK_SHRINKAGE)(part) * weight**0.5
        for part, weight in zip(parts, weights, strict=True)
    ]
    shapes = _shapes(rows)[:, : len(_SHAPE_WEIGHTS)]
    project = Whitening(shapes[:, -1], 2 * _LOOK_AXES, _LOOK_SHRINKAGE, shape.MIRROR)
    return [
        unit(
            np.hstack(
                [*looks, *(project(view[:, i]) * weight**0.5 for i, weight in enumerate(_SHAPE_WEIGHTS))]
            )
        )
        for view in (shapes, shapes[..., shape.MIRROR])
    ]
