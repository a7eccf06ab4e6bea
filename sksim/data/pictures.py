"""What a collection and its signatures have in common: named photos and keyframes, which a search ranks."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .inputs.checks import InputError
from .media.images import Size

SMALL = (160, 120)

T = TypeVar("T")
_KEPT = 6  # derived values; an index can be twice as large as what it indexes


def as_html(thing: object) -> str | None:
    """What Jupyter shows for a collection or a result. The views are imported only then."""
    return resolve_name("sksim.views.displays:html_of")(thing)


class Keyframes(NamedTuple):
    """All keyframes, in order of video and time."""

    positions: np.ndarray
    videos: np.ndarray  # numbered from 0


class Caption(NamedTuple):
    file: str
    time: str  # as a player shows it: 0:07, 12:03.5 or 1:02:03; empty for a photo


class Pictures(ABC):
    """A subclass gives each picture's name, video and time, and can show it."""

    names: list[str]
    videos: list[str]
    times: np.ndarray  # which order a video's keyframes; NaN for a photo
    moments: np.ndarray  # the same, but NaN too where the time is only assumed
    _repr_html_ = as_html

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._derived: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a worker builds its own derived values."""
        return {name: value for name, value in vars(self).items() if name not in ("_lock", "_derived")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Pictures.__init__(self)
        vars(self).update(state)

    def __len__(self) -> int:
        return len(self.names)

    @abstractmethod
    def preview(self, picture: int | str, at_least: Size = SMALL) -> np.ndarray | None:
        """A uint8 RGB picture to display, or None if there is none."""

    @abstractmethod
    def path(self, name: str) -> str:
        """The file that holds a picture, or "" if that is not known."""

    def position(self, picture: int | str) -> int:
        """The position of the picture with this name or position."""
        if not isinstance(picture, str):
            return range(len(self))[picture]
        if picture not in self.positions:
            raise InputError(f"There is no picture named {picture!r} here.")
        return self.positions[picture]

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each name's first position."""
        return {self.names[i]: i for i in reversed(range(len(self)))}

    @cached_property
    def keyframes(self) -> Keyframes:
        positions = np.flatnonzero(~np.isnan(self.times))
        _, videos = np.unique([self.videos[i] for i in positions], return_inverse=True)
        order = np.lexsort((self.times[positions], videos))
        return Keyframes(positions[order], videos[order])

    def keyframes_beside(self, picture: int) -> np.ndarray:
        """The positions of all keyframes of this picture's video, in order of time. A photo has none."""
        positions, videos = self.keyframes
        return positions[np.isin(videos, videos[positions == picture])]

    def caption(self, name: str) -> Caption:
        """``clip.mp4#t=72`` is ``clip.mp4`` at 1:12."""
        if np.isnan(time := self.moments[self.position(name)]):
            return Caption(name, "")
        minutes, seconds = divmod(round(time, 2), 60)
        hours, minutes = divmod(int(minutes), 60)
        within_minute = f"{seconds:05.2f}".rstrip("0").rstrip(".")
        clock = f"{hours}:{minutes:02}:{within_minute}" if hours else f"{minutes}:{within_minute}"
        return Caption(re.sub(r"#t=[^#]*$", "", name), clock)

    def derived(self, key: Hashable, build: Callable[[], T]) -> T:
        """``build()``, such as an index, unless it is among the last few that were used."""
        with self._lock:
            self._derived[key] = self._derived.pop(key) if key in self._derived else build()
            if len(self._derived) > _KEPT:
                del self._derived[next(iter(self._derived))]
            return self._derived[key]
