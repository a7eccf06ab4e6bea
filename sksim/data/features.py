"""Streaming files through a feature function, in parallel, with one cache entry a file."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .bars import without_bars
from .cache import Cache
from .errors import InputError
from .files import File
from .images import Size, UnreadableError, read_image
from .jobs import run_jobs
from .video import open_video

FeatureFunction = Callable[[Iterator[np.ndarray]], Iterable[np.ndarray]]

_JOB_FILES = 32
_LIVE_SECONDS = 6  # the longest clip that a camera stores with a photo


class Recipe(NamedTuple):
    function: FeatureFunction
    dtype: str
    at_least: Size | None
    every: float
    keep_bars: bool = True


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
    photos = [file for file in files if file not in outcomes and not file.is_video]
    jobs = [[file] for file in files if file not in outcomes and file.is_video]
    jobs += [photos[start : start + _JOB_FILES] for start in range(0, len(photos), _JOB_FILES)]
    for job, results in run_jobs(_describe, recipe, jobs, label=label, client=client):
        for file, outcome in zip(job, results, strict=True):
            if client and not outcome.lasting and os.access(file.path, os.R_OK):
                raise InputError(
                    f"A worker cannot read {file.path} ({outcome.problem}). "
                    "Every worker must see the collection under the same path as this machine."
                )
            outcomes[file] = outcome
        if cache:
            remember(job, results, recipe, cache)
    return [outcomes[file] for file in files]


def remember(files: list[File], outcomes: list[Outcome], recipe: Recipe, cache: Cache) -> None:
    """Put the outcomes that will last into the cache."""
    pairs = zip(files, outcomes, strict=True)
    cache.put(
        (_key(file), _stamp(file, recipe), outcome.to_bytes()) for file, outcome in pairs if outcome.lasting
    )


def _key(file: File) -> str:
    return ascii(file.path)


def _stamp(file: File, recipe: Recipe) -> str:
    return f"{file.stamp} {recipe.every}" if file.is_video else file.stamp


def _describe(recipe: Recipe, files: list[File]) -> list[Outcome]:
    times: list[list[float | None]] = [[] for _ in files]
    failed: dict[int, Outcome] = {}
    remarks = [""] * len(files)

    def pictures() -> Iterator[np.ndarray]:
        for i, file in enumerate(files):
            try:
                for time, picture in _pictures(file, recipe):
                    times[i].append(time)
                    yield picture if recipe.keep_bars else without_bars(picture)
            except _CutShort:
                remarks[i] = f"cut short or damaged; keyframes that decode and are kept: {len(times[i])}"
            except UnreadableError as error:
                failed[i] = Outcome([], [], error.reason)
            except (OSError, MemoryError) as error:
                failed[i] = Outcome(
                    [], [], getattr(error, "strerror", None) or "out of memory", lasting=False
                )

    features = iter([np.asarray(feature, recipe.dtype).ravel() for feature in recipe.function(pictures())])
    outcomes = [
        Outcome(moments, [next(features) for _ in moments], remark)
        for moments, remark in zip(times, remarks, strict=True)
    ]
    return [failed.get(i, outcome) for i, outcome in enumerate(outcomes)]


class _CutShort(Exception):
    """Raised after the last keyframe of a video that has lost some."""


def _pictures(file: File, recipe: Recipe) -> Iterator[tuple[float | None, np.ndarray]]:
    if not file.is_video:
        yield None, read_image(file.path, at_least=recipe.at_least)
        return
    with open_video(file.path) as video:
        if file.has_still and video.seconds <= _LIVE_SECONDS:
            raise UnreadableError(file.path, "passed over as the clip of a Live Photo")
        yield from video.keyframes(recipe.every, recipe.at_least)
        if not video.is_whole:
            raise _CutShort
