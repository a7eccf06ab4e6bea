"""Keyframes of a video file, as a player would show them. Needs the ``video`` extra."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from .images import MAX_PIXELS, Size, UnreadableError

_EXTENSIONS = "mp4 m4v mov mkv webm avi mpg mpeg wmv 3gp mts m2ts ogv"
SUFFIXES = frozenset(f".{extension}" for extension in _EXTENSIONS.split())
# Real containers only: a playlist under a video's name must not make FFmpeg open other files or hosts.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpeg,mpegvideo,mpegts,asf,ogg"}


def keyframes(
    path: str | Path, *, every: float, start: float = 0.0, at_least: Size | None = None
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield (seconds, uint8 RGB image): the first frame at or after each multiple of ``every`` from ``start``."""
    import av

    with open(path, "rb") as file:
        try:
            with av.open(file, "r", options=_OPTIONS, metadata_errors="ignore") as container:
                if not container.streams.video:
                    raise UnreadableError(path, "it has no video track")
                stream = container.streams.video[0]
                if stream.width * stream.height > MAX_PIXELS:
                    raise UnreadableError(path, "its frames are over the pixel limit")
                due = start
                for seconds, frame in _frames(container, stream, start):
                    if seconds >= due - 1e-3:
                        yield (
                            round(seconds, 3),
                            _as_shown(frame, float(stream.sample_aspect_ratio or 1), at_least),
                        )
                        due = (math.floor((seconds + 1e-3) / every) + 1) * every
                if due == start:
                    raise UnreadableError(path, "it has no frames")
        except av.FFmpegError as error:
            raise UnreadableError(path, f"damaged or unsupported video ({error.strerror})") from error


def _frames(container: Any, stream: Any, start: float) -> Iterator[tuple[float, Any]]:
    """(seconds since the first frame, frame), beginning at or before ``start``."""
    origin = stream.start_time or 0
    for early in (0, 4, 32, math.inf):  # a container without an index may land late, so aim ever earlier
        if start:
            container.seek(
                origin + int((start - early) / stream.time_base) if early < start else 0, stream=stream
            )
        stamped = (
            (frame.dts if frame.pts is None else frame.pts, frame) for frame in container.decode(stream)
        )
        frames = ((float((at - origin) * stream.time_base), frame) for at, frame in stamped if at is not None)
        first = list(islice(frames, 1))
        if early >= start or (first and first[0][0] <= start + 1e-3):
            break
    return chain(first, frames)


def _as_shown(frame: Any, pixel_aspect: float, at_least: Size | None) -> np.ndarray:
    turns = round(frame.rotation / 90)
    width, height = frame.width * pixel_aspect, frame.height
    scale = 1.0
    if at_least:
        least_width, least_height = at_least[::-1] if turns % 2 else at_least
        scale = min(1.0, 2 * max(least_width / width, least_height / height))
    size = {"width": math.ceil(width * scale), "height": math.ceil(height * scale)}
    return np.ascontiguousarray(
        np.rot90(frame.to_ndarray(format="rgb24", interpolation="AREA", **size), turns)
    )
