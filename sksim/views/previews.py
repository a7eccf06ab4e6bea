"""The picture to show for a name: its photo, or else its signature as a mosaic."""

from functools import cached_property, lru_cache

import numpy as np
from PIL import Image, ImageColor

from ..color.signatures import Signature, Signatures
from ..color.space import HEIGHT, WIDTH, to_circles
from ..data.collection import Collection
from ..data.errors import InputError
from ..data.images import Size, UnreadableError
from ..data.results import link_photos, photos_of
from .grids import thumbnail

SMALL = (160, 120)
_HEAVY = 100_000  # bytes: a dozen files of this size take too long to decode between two frames
_MOST_KEPT = 50_000  # thumbnails in memory, at under 10 kB each


class Previews:
    """Pictures by name, for a collection or for signatures. A name like ``a.jpg#crop=3`` shows ``a.jpg``."""

    def __init__(self, source: Collection | Signatures) -> None:
        self._source = source
        self._photos = source if isinstance(source, Collection) else photos_of(source)
        self._ready: dict[str, np.ndarray] = {}
        self.small = lru_cache(maxsize=4096)(self._small)

    def prepared(self) -> "Previews":
        """Make all thumbnails now, through the cache, if the photos are too large to read while searching."""
        photos = self._photos
        if photos is not None and len(photos) <= _MOST_KEPT and _is_heavy(photos):
            made = photos.describe(
                lambda images: (
                    np.frombuffer(thumbnail(image, SMALL[0]).encode(), np.uint8) for image in images
                ),
                key=("thumbnails",),
                at_least=SMALL,
                dtype=np.uint8,
            )
            self._ready = dict(zip(photos.names, made, strict=True))
        return self

    def position(self, name: str) -> int:
        """Where the name is among the source's."""
        if name not in self._positions:
            raise InputError(f"There is no picture named {name!r} here.")
        return self._positions[name]

    def large(self, name: str, at_least: Size = (WIDTH, HEIGHT)) -> np.ndarray:
        """A uint8 RGB picture. It is plain grey if the file has gone and there is no signature either."""
        if self._photos is not None and (photo := self._photo_name(name)):
            try:
                return self._photos.read(photo, at_least=at_least)
            except (OSError, UnreadableError):
                pass
        if isinstance(self._source, Signatures):
            return mosaic(self._source[self.position(name)], at_least)
        return np.full((*at_least[::-1], 3), 200, np.uint8)

    def _small(self, name: str) -> str:
        """A thumbnail as a data URI."""
        if self._ready and (photo := self._photo_name(name)):
            return self._ready[photo].tobytes().decode()
        return thumbnail(self.large(name, SMALL), SMALL[0])

    def _photo_name(self, name: str) -> str | None:
        return next((each for each in _with_whole(name) if each in self._photo_names), None)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self._source.names)}

    @cached_property
    def _photo_names(self) -> set[str]:
        return set(self._photos.names if self._photos is not None else ())


def color_previews(signatures: Signatures, photos: Collection | None) -> Previews:
    """The previews for what a user gave a widget."""
    if not isinstance(signatures, Signatures):
        raise InputError(
            f"signatures must be what extract_signatures gives, not a {type(signatures).__name__}."
        )
    if photos is not None:
        if not isinstance(photos, Collection):
            raise InputError(f"photos must be what open_collection gives, not a {type(photos).__name__}.")
        if set(photos.names).isdisjoint(n for name in signatures.names for n in _with_whole(name)):
            raise InputError(
                f"These signatures are of other photos: {signatures.names[0]!r} is not among them."
            )
        link_photos(signatures, photos)
    previews = Previews(signatures)
    previews.position(signatures.names[0])
    return previews


def mosaic(signature: Signature, size: Size) -> np.ndarray:
    """A picture in which each pixel has the colour of the tuple that lies nearest."""
    y, x = np.mgrid[0.5:60, 0.5:80, 0:1][:2].astype(np.float32) * (WIDTH / 80)
    nearest = ((x - signature.points[:, 0]) ** 2 + (y - signature.points[:, 1]) ** 2).argmin(axis=-1)
    colours = np.array([ImageColor.getrgb(colour) for *_, colour in to_circles(signature.points)], np.uint8)
    return np.asarray(Image.fromarray(colours[nearest]).resize(size, Image.Resampling.BILINEAR))


def _is_heavy(photos: Collection) -> bool:
    sizes = [int(file.stamp.split()[0]) for file in photos.files]
    return bool(np.mean(sizes) > _HEAVY)


def _with_whole(name: str) -> tuple[str, str]:
    """The name, and that of the photo which it would be a part of."""
    return name, name.rpartition("#")[0]
