"""Streaming files through a feature function, in parallel, with one cache entry a file."""

import json
import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from .inputs.checks import InputError
from .jobs import run_jobs
from .media import copies
from .media.bars import without_bars
from .media.files import File
from .media.images import Size, UnreadableError
from .media.video import ROUNDING, open_video
from .storage import housekeeping
from .storage.cache import Cache

FeatureFunction = Callable[[Iterator[np.ndarray]], Iterable[np.ndarray]]

_JOB_PICTURES = 32
_SAVE_EVERY = 0.5  # seconds; writing after every job would keep interrupting the threads
_LATE = 0.25  # seconds; a frame that comes so much after the one that was due stands in for lost ones
_LIVE_SECONDS = 6  # the longest clip that a camera stores with a photo


class Recipe(NamedTuple):
    function: FeatureFunction
    dtype: str
    at_least: Size | None
    every: float
    keep_bars: bool = True
    grey: bool = False


class Outcome(NamedTuple):
    """What one file gave: a feature for each of its pictures, and the reason for any that it lacks."""

    times: list[float | None]
    features: list[np.ndarray]
    problem: str = ""
    lasting: bool = True  # False for a problem of the moment, such as a permission or memory

    def to_bytes(self) -> bytes:
        header = json.dumps([self.times, [feature.size for feature in self.features], self.problem])
        return b"".join([header.encode(), b"\n", *(feature.tobytes() for feature in self.features)])

    @classmethod
    def from_bytes(cls, stored: bytes, dtype: str) -> "Outcome":
        header, _, body = stored.partition(b"\n")
        times, sizes, problem = json.loads(header.decode())
        values = np.frombuffer(body, dtype)
        return cls(times, [values] if len(sizes) == 1 else np.split(values, np.cumsum(sizes))[:-1], problem)


class _Piece(NamedTuple):
    """A photo, or at most `_JOB_PICTURES` keyframes of a video."""

    file: File
    first: int = 0


def describe_files(
    files: list[File], recipe: Recipe, cache: Cache | None, label: str, client: Any
) -> list[Outcome]:
    """The outcome for each file. Only files that the cache does not know in this state are decoded."""
    stored = cache.get({_key(file): _stamp(file, recipe) for file in files}) if cache else {}
    outcomes = {
        file: Outcome.from_bytes(stored.pop(key), recipe.dtype)
        for file in files
        if (key := _key(file)) in stored
    }
    jobs = _jobs([file for file in files if file not in outcomes], recipe.every, client)
    n_pieces = Counter(piece.file for job in jobs for piece in job)
    done: dict[File, dict[int, Outcome]] = defaultdict(dict)
    unsaved: list[File] = []
    saved = monotonic()
    for job, results in run_jobs(_describe, recipe, jobs, label=label, client=client):
        for (file, number), outcome in zip(job, results, strict=True):
            if client and not outcome.lasting and os.access(file.path, os.R_OK):
                raise InputError(
                    f"A worker cannot read {file.path} ({outcome.problem}). "
                    "Every worker must see the collection under the same path as this machine."
                )
            done[file][number] = outcome
        finished = [file for file, _ in job if len(done[file]) == n_pieces[file]]
        outcomes |= {file: _joined(done.pop(file)) for file in finished}
        unsaved += finished
        if cache and (monotonic() - saved > _SAVE_EVERY or len(outcomes) == len(files)):
            remember(unsaved, [outcomes[file] for file in unsaved], recipe, cache)
            unsaved, saved = [], monotonic()
    if jobs:
        housekeeping.trim()
    return [outcomes[file] for file in files]


def _jobs(files: list[File], every: float, client: Any) -> list[list[_Piece]]:
    """A long video is several jobs, so that it uses all cores and shows progress."""
    videos = [file for file in files if file.is_video]
    counts = run_jobs(_count_keyframes, every, videos, label="Opening videos", client=client)
    jobs = [
        [_Piece(file, first)] for file, count in sorted(counts) for first in range(0, count, _JOB_PICTURES)
    ]
    photos = [_Piece(file) for file in files if not file.is_video]
    return jobs + [photos[start : start + _JOB_PICTURES] for start in range(0, len(photos), _JOB_PICTURES)]


def _count_keyframes(every: float, file: File) -> int:
    try:
        with open_video(file.path) as video:
            return len(video.keyframe_times(every))
    except (UnreadableError, OSError, MemoryError):
        return 1  # its one job will tell why


def _joined(by_number: dict[int, Outcome]) -> Outcome:
    pieces = [by_number[number] for number in sorted(by_number)]
    return Outcome(
        times=[time for piece in pieces for time in piece.times],
        features=[feature for piece in pieces for feature in piece.features],
        problem=max(piece.problem for piece in pieces),
        lasting=all(piece.lasting for piece in pieces),
    )


def remember(files: list[File], outcomes: list[Outcome], recipe: Recipe, cache: Cache) -> None:
    """Put the outcomes that will last into the cache."""
    pairs = zip(files, outcomes, strict=True)
    cache.put(
        (_key(file), _stamp(file, recipe), outcome.to_bytes()) for file, outcome in pairs if outcome.lasting
    )


def _key(file: File) -> str:
    return ascii(file.path)


def _stamp(file: File, recipe: Recipe) -> str:
    return f"{file.stamp} {file.has_still} {recipe.every}" if file.is_video else file.stamp


def _describe(recipe: Recipe, pieces: list[_Piece]) -> list[Outcome]:
    outcomes = [Outcome([], []) for _ in pieces]

    def pictures() -> Iterator[np.ndarray]:
        for i, piece in enumerate(pieces):
            try:
                for time, picture in _pictures(piece, recipe):
                    outcomes[i].times.append(time)
                    yield picture if recipe.keep_bars else without_bars(picture)
            except UnreadableError as error:
                outcomes[i] = outcomes[i]._replace(problem=error.reason)
            except (OSError, MemoryError) as error:
                reason = getattr(error, "strerror", None) or "out of memory"
                outcomes[i] = outcomes[i]._replace(problem=reason, lasting=False)

    features = iter([np.asarray(feature, recipe.dtype).ravel() for feature in recipe.function(pictures())])
    return [outcome._replace(features=[next(features) for _ in outcome.times]) for outcome in outcomes]


def _pictures(piece: _Piece, recipe: Recipe) -> Iterator[tuple[float | None, np.ndarray]]:
    """A photo, or a video's keyframes. A video's damage is raised last."""
    file = piece.file
    if not file.is_video:
        yield None, copies.photo(file, recipe.at_least, recipe.grey)
        return
    with open_video(file.path) as video:
        if file.has_still and video.seconds <= _LIVE_SECONDS:
            raise UnreadableError(file.path, "passed over as the clip of a Live Photo")
        times, is_whole = [*video.keyframe_times(recipe.every), math.inf], video.is_whole
        for due, next_due in pairwise(times[piece.first : piece.first + _JOB_PICTURES + 1]):
            found = copies.keyframe(file, due, recipe.at_least, video.frame_at)
            is_whole &= (found.seconds if found else video.seconds) <= due + _LATE
            if found and found.seconds < next_due - ROUNDING:  # else it stands in for a later keyframe
                yield found
        if not is_whole:
            raise UnreadableError(file.path, "cut short or damaged; the keyframes that decode are kept")
