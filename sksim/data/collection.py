"""A collection: the photos and video keyframes under some folders."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from .features import FeatureFunction, Outcome, Recipe, describe_files, remember
from .inputs.checks import InputError, positive, several
from .keyframe_times import stated_times
from .media import copies
from .media.files import File, content_hash, existing_path, find_files
from .media.images import Size, UnreadableError
from .media.video import frame_of
from .pictures import SMALL, Pictures
from .storage.cache import Cache, digest, stamp_of


class _Contents(NamedTuple):
    pictures: list[tuple[File, float | None]]
    names: list[str]
    unreadable: dict[str, str]


class Collection(Pictures):
    """Photos and video keyframes, read from disk when they are needed. See `open_collection`.

    Only a full decode shows that a file is sound. So the first look at `names`, `skipped` or the length
    decodes whatever no earlier extraction has.
    """

    def __init__(
        self,
        files: list[File],
        unsupported: dict[str, str],
        folders: list[Path],
        *,
        every: float = 1.0,
        keyframe_folders: bool = False,
    ) -> None:
        super().__init__()
        self.files, self.folders, self.every = files, folders, every
        self._unsupported, self._keyframe_folders = unsupported, keyframe_folders
        self._known: _Contents | None = None
        if not files:
            raise self._nothing_readable(unsupported)

    @cached_property
    def names(self) -> list[str]:  # type: ignore[override]
        """A relative path for each picture; a keyframe's ends in its time, as in ``clip.mp4#t=12``."""
        return self._contents.names

    @cached_property
    def paths(self) -> list[str]:
        """The absolute path of each picture's file; a keyframe's is that of its video."""
        return list(map(self.path, self.names))

    @property
    def skipped(self) -> dict[str, str]:
        """The reason for each file or folder that was left out, and for each video that was cut short."""
        return dict(sorted((self._unsupported | self._contents.unreadable).items()))

    @cached_property
    def videos(self) -> list[str]:  # type: ignore[override]
        """The video that each picture comes from, or "" for a photo."""
        return [
            file.name if time is not None else str(Path(file.name).parent) if self._keyframe_folders else ""
            for file, time in self._contents.pictures
        ]

    @cached_property
    def times(self) -> np.ndarray:  # type: ignore[override]
        """Each picture's seconds into its video, or NaN for a photo. Ready keyframes without one are spaced evenly."""
        times = self.moments.copy()
        if self._keyframe_folders:
            frames: Counter[str] = Counter()
            for i in sorted(np.flatnonzero(np.isnan(times)), key=lambda i: _natural(self.names[i])):
                times[i] = frames[self.videos[i]] * self.every
                frames[self.videos[i]] += 1
        return times

    @cached_property
    def moments(self) -> np.ndarray:  # type: ignore[override]
        """Those of the `times` that a video or a table states, and NaN for the others."""
        pictures = self._contents.pictures
        times = np.array([time for _, time in pictures], dtype=float)
        if self._keyframe_folders and len(stills := np.flatnonzero(np.isnan(times))):
            times[stills] = stated_times([pictures[i][0] for i in stills], self.folders)
        return times

    @cached_property
    def fingerprint(self) -> str:
        """Changes when a picture is added, removed, renamed or rewritten."""
        return digest(self._contents.pictures)

    @cached_property
    def identity(self) -> str:
        """Says which pictures these are, wherever they lie. Results with the same one can be paired."""
        return digest(self.names, content_hash(list(dict(self._contents.pictures))))

    @property
    def place(self) -> str:
        """Stays the same when its files change, so that a new index replaces the old one in the cache."""
        return digest(list(map(str, self.folders)), self.every)

    def __repr__(self) -> str:
        return f"Collection of {len(self):,} pictures ({len(self.skipped):,} files skipped or cut short)"

    def path(self, name: str) -> str:
        return self._paths.get(name) or self._paths.get(_whole(name), "")

    def preview(self, picture: int | str, at_least: Size = SMALL) -> np.ndarray | None:
        """A picture to display, or None if it has gone. A part such as ``a.jpg#crop=3`` is shown by ``a.jpg``."""
        if isinstance(picture, str) and picture not in self.positions:
            picture = _whole(picture)
        try:
            return self.read(picture, at_least=at_least)
        except InputError:
            return None

    def read(self, picture: int | str, *, at_least: Size | None = None) -> np.ndarray:
        """The picture with this position or name, as `read_image` gives it."""
        file, time = self._contents.pictures[self.position(picture)]
        try:
            file = file._replace(stamp=stamp_of(os.stat(file.path)))  # no working copy outlives its file
            if time is None:
                return copies.photo(file, at_least)
            if found := copies.keyframe(file, time, at_least, partial(frame_of, file.path)):
                return found.picture
        except OSError as error:
            reason = f"{error.strerror}. It was there when the collection was opened, so open that again"
            raise UnreadableError(file.path, reason) from None
        raise UnreadableError(file.path, f"it no longer has a frame at {time:g} s")

    def describe(
        self,
        function: FeatureFunction,
        *,
        key: tuple[Any, ...] | None,
        at_least: Size | None = None,
        dtype: DTypeLike = np.float32,
        keep_bars: bool = False,
        grey: bool = False,
        client: Any = None,
    ) -> list[np.ndarray]:
        """A flat feature array for each of `names`, computed on all cores or on a Dask ``client``.

        Parameters
        ----------
        function
            Takes an iterator of a few uint8 RGB images and gives one array for each, of any length.
        key
            A short name, then every setting that changes the features. None turns the cache off.
        at_least
            The (width, height) that ``function`` needs; see `read_image`.
        keep_bars
            Pass the whole frame to ``function``. By default, black bars around a picture are cut off.
        grey
            ``function`` takes grey images too. Photos are then read as such, which is quicker.
        """
        recipe = Recipe(function, np.dtype(dtype).str, at_least, self.every, keep_bars, grey)
        cache = Cache(*key, recipe.dtype, at_least, keep_bars, grey) if key else None
        label = f"Extracting {key[0] if key else 'features'}"
        outcomes = describe_files(self.files, recipe, cache, label, client)
        contents = self._tally(outcomes)
        if self._known is None:
            self._known = contents
            verdicts = [outcome._replace(features=[]) for outcome in outcomes]
            remember(self.files, verdicts, recipe, Cache("readable"))
        elif contents.names != self.names:
            changed = sorted(set(contents.names) ^ set(self.names))[0]
            raise InputError(f"{changed} has changed since the collection was opened. Open it again.")
        return [feature for outcome in outcomes for feature in outcome.features]

    @property
    def _contents(self) -> _Contents:
        if self._known is None:
            recipe = Recipe(_nothing, "u1", (1, 1), self.every)
            self._known = self._tally(
                describe_files(self.files, recipe, Cache("readable"), "Checking files", None)
            )
        return self._known

    @cached_property
    def _paths(self) -> dict[str, str]:
        return {file.name: file.path for file in self.files}

    def _tally(self, outcomes: list[Outcome]) -> _Contents:
        pairs = list(zip(self.files, outcomes, strict=True))
        pictures = [(file, time) for file, outcome in pairs for time in outcome.times]
        unreadable = {file.name: outcome.problem for file, outcome in pairs if outcome.problem}
        if not pictures:
            raise self._nothing_readable(self._unsupported | unreadable)
        names = [file.name if time is None else f"{file.name}#t={time:.10g}" for file, time in pictures]
        return _Contents(pictures, names, unreadable)

    def _nothing_readable(self, skipped: dict[str, str]) -> InputError:
        examples = "; ".join(f"{name}: {reason}" for name, reason in list(skipped.items())[:3])
        why = f"Skipped {len(skipped)}, such as {examples}." if skipped else "It is empty."
        return InputError(
            f"There is no readable photo or video in {', '.join(map(str, self.folders))}. {why}"
        )


def open_collection(
    folders: str | Path | Iterable[str | Path], *, every: float = 1.0, keyframe_folders: bool = False
) -> Collection:
    """Find the photos and videos under a folder or several, recursively. Nothing is written there.

    Thumbnail folders, recycle bins, photo managers' previews and the clips of Live Photos are passed over,
    and listed in `Collection.skipped`.

    Parameters
    ----------
    folders
        A folder, a single photo or video, or a list of these.
    every
        Seconds between the keyframes taken from a video.
    keyframe_folders
        Treat the images of each folder as one video's keyframes. Their times come from a ``times.csv`` with the
        columns name and time, or from TRECVID's ``msb/<video>.tsv``. Without a table they count as ``every``
        seconds apart, in the natural order of their names (2.jpg before 10.jpg), and results show no time.

    Examples
    --------
    >>> import sksim
    >>> len(open_collection(sksim.demo_folder() / "photos"))
    2400
    """
    given = several(folders)
    if not given:
        raise InputError("Give at least one folder, photo or video.")
    roots = list(dict.fromkeys(existing_path(path) for path in given))
    return Collection(
        *find_files(roots), roots, every=positive("every", every), keyframe_folders=keyframe_folders
    )


def _whole(name: str) -> str:
    """The name of the file that a keyframe or a crop is from."""
    return name.rpartition("#")[0]


def _nothing(images: Iterator[np.ndarray]) -> list[np.ndarray]:
    return [np.empty(0) for _ in images]


def _natural(name: str) -> list:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name))]
