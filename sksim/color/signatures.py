"""Position-colour signatures of a collection."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..data.collection import Collection
from ..data.inputs.checks import InputError, made_by
from ..data.pictures import SMALL, Pictures
from ..data.storage import store
from ..data.storage.cache import digest
from ..data.storage.declarations import unit_coords
from .space import mosaic

_OF_EACH_IMAGE = ("names", "sources", "videos", "times", "moments")


class Signature(NamedTuple):
    """One image's tuples: points (n, 5) and weights (n,)."""

    points: np.ndarray
    weights: np.ndarray


class Signatures(Pictures):
    """The signatures of N images, with T tuples in all. Read-only.

    Parameters
    ----------
    points : (T, 5)
        x in 0..320, y in 0..240, and CIE L* (0..100), a* and b*. Circles are matched in this space.
    weights : (T,)
        Each tuple's share of its image.
    offsets : (N + 1,)
        Image i has the tuples ``offsets[i]:offsets[i + 1]``.
    names : (N,), optional
        By default the images' positions, as text.
    sources : (N,), optional
        A label shared by images that are not independent, such as crops of one photo. Intervals and tests
        count them as one, as they do the keyframes of one video.
    videos, times : (N,), optional
        For a keyframe its video and the seconds into it; for a photo "" and NaN.
    moments : (N,), optional
        The times that results show, with NaN for those that are only assumed. By default ``times``.
    parameters : dict, optional
        How the signatures were made. It is stored with every result.
    collection : str, optional
        The ``identity`` of the collection that these are of. Results on two extractions from one collection are
        then paired by target. By default only results on the same tuples are.

    Examples
    --------
    >>> Signatures([[160, 120, 50, 0, 0], [80, 60, 90, 0, 0]], [1, 1], [0, 1, 2])
    Signatures of 2 images, 1.0 tuples each
    """

    photos: Collection | None = None  # that results are shown with; see `link`

    def __init__(
        self,
        points: ArrayLike,
        weights: ArrayLike,
        offsets: ArrayLike,
        names: Sequence[str] | None = None,
        *,
        sources: ArrayLike | None = None,
        videos: Sequence[str] | None = None,
        times: ArrayLike | None = None,
        moments: ArrayLike | None = None,
        parameters: dict[str, Any] | None = None,
        collection: str = "",
    ) -> None:
        super().__init__()
        self.points = _frozen(points, np.float32)
        self.weights = _frozen(weights, np.float32)
        self.offsets = _frozen(offsets, np.int64)
        self._check_tuples()
        n = len(self.offsets) - 1
        self.names = [str(name) for name in (range(n) if names is None else names)]
        self.sources = np.arange(n) if sources is None else np.unique(sources, return_inverse=True)[1]
        self.videos = [""] * n if videos is None else [str(video) for video in videos]
        self.times = _frozen(np.full(n, np.nan) if times is None else times, np.float64)
        self.moments = self.times if moments is None else _frozen(moments, np.float64)
        self.parameters, self.collection = parameters or {}, collection
        for name in _OF_EACH_IMAGE:
            if len(getattr(self, name)) != n:
                raise InputError(f"{name} has {len(getattr(self, name))} entries for {n} images.")

    def _check_tuples(self) -> None:
        points, weights, offsets = self.points, self.weights, self.offsets
        if points.ndim != 2 or points.shape[1] != 5:
            raise InputError(f"points must have the shape (T, 5), not {points.shape}.")
        if weights.shape != points.shape[:1]:
            raise InputError(f"weights must have the shape ({len(points)},), not {weights.shape}.")
        if offsets.ndim != 1 or len(offsets) < 2 or offsets[0] != 0 or offsets[-1] != len(points):
            raise InputError(f"offsets must run from 0 to the number of tuples, {len(points)}.")
        if (np.diff(offsets) < 1).any():
            raise InputError("offsets must rise: every image needs at least one tuple.")
        if not (np.isfinite([points.min(), points.max(), weights.max()]).all() and weights.min() >= 0):
            raise InputError("points and weights must be finite, and weights not negative.")

    @classmethod
    def stacked(cls, each: Sequence[np.ndarray], names: Sequence[str], **labels: Any) -> "Signatures":
        """The signatures for each image's rows of (x, y, L*, a*, b*, weight), which may be flattened."""
        rows, offsets = np.concatenate(each).reshape(-1, 6), np.cumsum([0, *(one.size // 6 for one in each)])
        return cls(rows[:, :5], rows[:, 5], offsets, names, **labels)

    def __getstate__(self) -> dict[str, Any]:
        """Signatures travel to workers without their photos."""
        return super().__getstate__() | {"photos": None}

    def __getitem__(self, image: int | str) -> Signature:
        """The signature of the image with this position or name."""
        i = self.position(image)
        tuples = slice(self.offsets[i], self.offsets[i + 1])
        return Signature(self.points[tuples], self.weights[tuples])

    def __repr__(self) -> str:
        return f"Signatures of {len(self):,} images, {len(self.points) / len(self):.1f} tuples each"

    def link(self, photos: Collection) -> None:
        """Show the results of searching these signatures with the pictures of this collection."""
        if not any(map(made_by("open_collection", "photos", photos, Collection).path, self.names)):
            raise InputError(f"These signatures are of other photos: {self.names[0]!r} is not among them.")
        self.photos = photos

    def path(self, name: str) -> str:
        return "" if self.photos is None else self.photos.path(name)

    def preview(self, picture: int | str, at_least: tuple[int, int] = SMALL) -> np.ndarray:
        """The image's photo to display, or without one a mosaic of its signature's colours."""
        name = self.names[self.position(picture)]
        photo = None if self.photos is None else self.photos.preview(name, at_least)
        return mosaic(self[picture].points, at_least) if photo is None else photo

    def replace(self, **changes: Any) -> "Signatures":
        """A copy with other values for some of the parameters above."""
        kept = ("points", "weights", "offsets", *_OF_EACH_IMAGE, "parameters", "collection")
        own_moments: dict[str, Any] = {"moments": None} if "times" in changes else {}
        return Signatures(**{name: getattr(self, name) for name in kept} | own_moments | changes)

    def scaled(self, scale: tuple[float, ...]) -> "Signatures":
        """The signatures with their five axes multiplied by these factors."""
        if set(scale) == {1}:
            return self
        return self.derived(scale, lambda: self.replace(points=self.points * np.array(scale, np.float32)))

    def take(self, images: Sequence[int]) -> "Signatures":
        """The signatures of the images at these positions."""
        return self.stacked(
            [np.column_stack(self[i]) for i in images],
            [self.names[i] for i in images],
            sources=self.sources[list(images)],
            videos=[self.videos[i] for i in images],
            times=self.times[list(images)],
            moments=self.moments[list(images)],
            parameters=self.parameters,
        )

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each image, shared by those that have a source or a video in common."""
        if not any(self.videos):
            return self.sources
        from scipy.sparse import coo_array, csgraph

        frames = np.flatnonzero([bool(video) for video in self.videos])
        n_sources = self.sources.max() + 1
        videos = n_sources + np.unique(np.array(self.videos)[frames], return_inverse=True)[1]
        links = coo_array(
            (np.ones(len(frames)), (self.sources[frames], videos)), shape=(videos.max() + 1,) * 2
        )
        return csgraph.connected_components(links, directed=False)[1][self.sources]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the tuples, the same wherever the photos lie."""
        return digest(self.points, self.weights, self.offsets)

    def target_coords(self, targets: np.ndarray, photos: Collection | None = None) -> dict[str, Any]:
        """The coordinates of a record whose units are these images, which are known to be the ``photos``' if given."""
        collection = digest(
            self.collection or self.fingerprint if photos is None else photos.identity, len(self)
        )
        names = np.array([self.names[target] for target in targets], dtype=object)
        groups = {"target_source": self.groups[targets]}
        return unit_coords("target", targets, collection, groups) | {"target_name": ("target", names)}

    @cached_property
    def duplicates(self) -> int:
        """How many images repeat an earlier one's tuples. No sketch can tell such images apart."""
        return len(self) - len({hash(self[i].points.tobytes()) for i in range(len(self))})

    def save(self, path: str | Path) -> None:
        """Write the signatures as netCDF."""
        import xarray as xr

        arrays = {
            "points": (("tuple", "axis"), self.points),
            "weights": ("tuple", self.weights),
            "offsets": ("boundary", self.offsets),
            "names": ("image", np.array(self.names, dtype=object)),
            "sources": ("image", self.sources),
            "videos": ("image", np.array(self.videos, dtype=object)),
            "times": ("image", self.times),
            "moments": ("image", self.moments),
        }
        about = store.provenance("signatures", self.parameters, self.fingerprint)
        store.save(xr.Dataset(arrays, attrs=about | {"collection": self.collection}), path)

    @classmethod
    def load(cls, path: str | Path) -> "Signatures":
        """Read what `save` wrote."""
        saved = store.load(path)
        if saved.attrs.get("kind") != "signatures":
            raise InputError(f"{path} does not hold signatures.")
        arrays: dict[str, Any] = {str(name): array.values for name, array in saved.items()}
        return cls(
            **arrays, parameters=store.parameters_of(saved), collection=saved.attrs.get("collection", "")
        )


def checked_signatures(signatures: object) -> Signatures:
    return made_by("extract_signatures", "signatures", signatures, Signatures)


def _frozen(values: ArrayLike, dtype: type) -> np.ndarray:
    """A read-only copy, so that an index built on it cannot go stale."""
    array: np.ndarray = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array
