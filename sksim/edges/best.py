"""The best pipeline that needs no labels, training or download."""

from collections.abc import Sequence
from functools import cache, partial, reduce

import numpy as np

from ..data.cache import Arrays, cached_arrays
from ..data.collection import Collection
from . import pixels, shape
from .diffusion import Views, diffuse, neighbour_graph
from .methods import Scorer
from .vectors import Projection, crowding, unit, whitening

# The options of `best`, in the order in which they build on each other.
STEPS = {
    "strength": "An edge counts by its gradient and coherence, so that texture counts less than outline.",
    "crop": "The sketch is cropped to its ink, so that it also matches at another size and place.",
    "mirror": "The sketch's mirror image is tried too.",
    "windows": "Boxes around the photo's edges are tried beside its whole frame.",
    "foreground": "Edges count less in regions that are connected to the photo's border.",
    "whiten": "Descriptors are centred and PCA-whitened on the collection.",
    "hubs": "A photo whose shape is close to that of many others is marked down.",
    "diffusion": "Scores spread over a graph of photos that are alike in shape, colour and texture.",
}

_AXES, _SHRINKAGE = 112, 20.0
_HANDICAP = 0.3
_FEWEST_TO_DIFFUSE = 300  # in a smaller collection, a photo's nearest by looks seldom show the same thing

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
_LAYOUT = (
    np.repeat(np.eye(6, dtype=np.float32), pixels.HALF // 6, axis=1) * 6 / pixels.HALF
)  # means of 6 strips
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
    hubs: bool = True,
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
    hubs
        Mark down photos whose shape is close to that of many others: they fit any sketch fairly well.
    diffusion
        Re-rank over the graph of photos that are alike in shape, colour and texture, from 300 photos up.
    """
    key = ("shapes", strength, foreground)

    @cache
    def rows() -> np.ndarray:
        describe = partial(map, partial(describe_photo, strength=strength, foreground=foreground))
        return np.stack(photos.describe(describe, key=key, at_least=(pixels.SIDE,) * 2, dtype=np.float16))

    def build() -> Arrays:
        shapes = _shapes(rows())[:, : _WINDOWS if windows else 1]
        return _index(shapes, whiten) | {"fingerprint": np.array(photos.fingerprint)}

    # The list of files names the index, as the fingerprint would cost a new collection a second decoding.
    stored = cached_arrays("shape index", (key, windows, whiten, photos.files, photos.every), build)
    if stored["fingerprint"] != photos.fingerprint:  # a file was out of reach then, or is now
        stored = cached_arrays("shape index", (key, windows, whiten, photos.fingerprint), build)
    project, index = Projection(stored["mean"], stored["matrix"]), stored["windows"].astype(np.float32)
    handicap = _HANDICAP * stored["crowding"] if hubs else 0
    graph = None
    if diffusion and len(photos) >= _FEWEST_TO_DIFFUSE:
        graph = neighbour_graph(lambda: _views(rows()), (key, photos.fingerprint))
    rows.cache_clear()

    def score(sketches: Sequence[np.ndarray]) -> np.ndarray:
        drawn = np.stack([shape.describe_sketch(each, crop=crop, strength=strength) for each in sketches])
        views = project(np.vstack([drawn, drawn[:, shape.MIRROR]]) if mirror else drawn)
        fits = reduce(np.maximum, (views @ window.T for window in index))
        scores = fits.reshape(-1, len(drawn), fits.shape[1]).max(axis=0) - handicap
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
    layout = _LAYOUT @ small @ _LAYOUT.T
    layout = (layout + layout[..., ::-1])[..., :3]  # the same for a mirror image
    return np.concatenate(
        [shape.describe_windows(votes, shape.windows_of(votes, shape.BOXES)), colours, textures, layout],
        axis=None,
    )


def _roots(counts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(counts, 0) / (counts.sum(axis=-1, keepdims=True) + 1e-6))


def _shapes(rows: np.ndarray) -> np.ndarray:
    return rows[:, : _WINDOWS * shape.LENGTH].reshape(len(rows), _WINDOWS, shape.LENGTH)


def _index(shapes: np.ndarray, whiten: bool) -> Arrays:
    project = Projection(np.zeros(shape.LENGTH, np.float32), np.eye(shape.LENGTH, dtype=np.float32))
    if whiten:
        project = whitening(shapes, _AXES, _SHRINKAGE, shape.MIRROR)
    windows = [project(window) for window in shapes.swapaxes(0, 1)]
    main = windows[min(1, len(windows) - 1)]
    return project._asdict() | {"windows": np.array(windows, np.float16), "crowding": crowding(main)}


def _views(rows: np.ndarray) -> Views:
    """The photos and their mirror images, as rows whose cosine is the weighted mean of the parts' cosines."""
    lengths, weights = zip(*_LOOKS.values(), strict=True)
    parts = np.split(rows[:, -sum(lengths) :], np.cumsum(lengths)[:-1], axis=1)
    looks = [
        whitening(part, _LOOK_AXES, _LOOK_SHRINKAGE)(part) * weight**0.5
        for part, weight in zip(parts, weights, strict=True)
    ]
    shapes = _shapes(rows)[:, : len(_SHAPE_WEIGHTS)]
    project = whitening(shapes[:, -1], 2 * _LOOK_AXES, _LOOK_SHRINKAGE, shape.MIRROR)
    return [
        unit(
            np.hstack(
                [*looks, *(project(view[:, i]) * weight**0.5 for i, weight in enumerate(_SHAPE_WEIGHTS))]
            )
        )
        for view in (shapes, shapes[..., shape.MIRROR])
    ]
