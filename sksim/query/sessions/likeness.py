"""What a simulated person goes by when judging which photo is closest. The search uses none of it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from skimage import color, feature

from ...color.extraction import THUMBNAIL
from ...data.collection import Collection
from ...data.features import FeatureFunction
from ...data.inputs.checks import look_up
from ...data.moments import run_around
from ...edges.vectors import checked_rows, unit


def _thumbnails(images: Iterable[np.ndarray]) -> list[np.ndarray]:
    return [color.rgb2lab(np.asarray(Image.fromarray(image).resize((16, 12), _AVERAGE))) for image in images]


def _edge_histograms(images: Iterable[np.ndarray]) -> list[np.ndarray]:
    greys = (Image.fromarray(image).convert("L").resize(THUMBNAIL, _AVERAGE) for image in images)
    return [feature.hog(np.asarray(grey), pixels_per_cell=(12, 16), cells_per_block=(2, 2)) for grey in greys]


_AVERAGE = Image.Resampling.BOX
_SAME_PICTURE = 10  # the mean ΔE between two thumbnails
LIKENESSES = {
    "pixels_and_edges": (_thumbnails, _edge_histograms),
    "pixels": (_thumbnails,),
    "edges": (_edge_histograms,),
}


def likeness_vectors(photos: Collection, likeness: str | ArrayLike) -> np.ndarray:
    """Centred unit vectors, for a name in `LIKENESSES` or for a user's row for each photo."""
    if not isinstance(likeness, str):
        return _centred(checked_rows("likeness", likeness, photos.names))
    functions = look_up("likeness", likeness, LIKENESSES)
    return unit(np.hstack([_centred(_described(photos, function)) for function in functions]))


def moment_of(photos: Collection, target: int) -> np.ndarray:
    """The pictures in which a person recognises the target: itself, and the unbroken run of keyframes like it."""
    if not len(video := photos.keyframes_beside(target)):
        return np.array([target])
    thumbnails = photos.derived("thumbnails", lambda: _described(photos, _thumbnails))
    differences = thumbnails[video].astype(np.float32) - thumbnails[target]
    is_alike = np.linalg.norm(differences.reshape(len(video), -1, 3), axis=2).mean(axis=1) <= _SAME_PICTURE
    return video[run_around(video.tolist().index(target), is_alike)]


def _described(photos: Collection, function: FeatureFunction) -> np.ndarray:
    key = ("likeness", function.__name__)
    return np.stack(photos.describe(function, key=key, at_least=THUMBNAIL, dtype=np.float16))


def _centred(rows: np.ndarray) -> np.ndarray:
    return unit(rows - rows.mean(axis=0, dtype=np.float32))
