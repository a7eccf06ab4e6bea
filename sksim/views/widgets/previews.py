"""The pictures that a widget shows for a name, made quickly enough to follow a drag."""

import re
from functools import lru_cache

import numpy as np

from ...color.signatures import Signatures
from ...color.space import HEIGHT, WIDTH
from ...data.collection import Collection
from ...data.errors import InputError
from ...data.images import Size
from ...data.pictures import SMALL, thumbnail
from ...data.results import link_photos


class Previews:
    """Pictures by name, for a collection or for signatures."""

    def __init__(self, source: Collection | Signatures) -> None:
        self._source, self.names = source, source.names
        self.positions = {name: i for i, name in enumerate(source.names)}
        self.small = lru_cache(maxsize=4096)(self._small)

    def position(self, name: str) -> int:
        """Where the name is among the source's."""
        if name not in self.positions:
            raise InputError(f"There is no picture named {name!r} here.")
        return self.positions[name]

    def large(self, name: str, at_least: Size = (WIDTH, HEIGHT)) -> np.ndarray | None:
        """A uint8 RGB picture, or None if the file has gone and there is no signature either."""
        return self._source.preview(self.position(name), at_least)

    def caption(self, name: str) -> dict[str, str]:
        """The name's ``folder`` and ``file``, and for a keyframe its ``time``."""
        seconds = self._source.times[self.position(name)]
        if np.isnan(seconds):
            path, time = name, ""
        else:
            path, time = re.sub(r"#t=[^#]*$", "", name), _clock(seconds)
        folder, _, file = path.rpartition("/")
        return {"folder": folder, "file": file, "time": time}

    def _small(self, name: str) -> str:
        """A thumbnail as a data URI."""
        return thumbnail(self.large(name, SMALL))


def color_previews(signatures: Signatures, photos: Collection | None) -> Previews:
    """The previews for what a user gave a widget."""
    if not isinstance(signatures, Signatures):
        raise InputError(
            f"signatures must be what extract_signatures gives, not a {type(signatures).__name__}."
        )
    if photos is not None:
        if not isinstance(photos, Collection):
            raise InputError(f"photos must be what open_collection gives, not a {type(photos).__name__}.")
        if set(photos.names).isdisjoint([*signatures.names, *map(_whole, signatures.names)]):
            raise InputError(
                f"These signatures are of other photos: {signatures.names[0]!r} is not among them."
            )
        link_photos(signatures, photos)
    return Previews(signatures)


def _clock(seconds: float) -> str:
    """A time as a player shows it: 0:07, 12:03.5 or 1:02:03."""
    minutes, seconds = divmod(round(seconds, 2), 60)
    hours, minutes = divmod(int(minutes), 60)
    within_minute = f"{seconds:05.2f}".rstrip("0").rstrip(".")
    return f"{hours}:{minutes:02}:{within_minute}" if hours else f"{minutes}:{within_minute}"


def _whole(name: str) -> str:
    """``a.jpg`` for ``a.jpg#crop=3``."""
    return name.rpartition("#")[0]
