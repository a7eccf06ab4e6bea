"""Working copies: each large photo and each keyframe is decoded once, and kept as a small JPEG.

Every extractor reads the copy, even the one that caused it to be made. No result therefore depends on the cache.
"""

import functools
import io
import struct
import zlib

import numpy as np
from PIL import Image

from .cache import Cache, code_version
from .files import File
from .images import Size, read_image
from .video import Keyframe, Video

SIDE = 448  # the shorter side of a copy; whoever needs more reads the file itself
_LARGE = 2**18  # bytes; a smaller photo is read about as quickly as its copy
_QUALITY = 92
_SHARDS = 64  # files in the cache, so that it can drop some and keep others
_TIME = struct.Struct("d")


def photo(file: File, at_least: Size | None) -> np.ndarray:
    """`read_image`, through the copy where that pays."""
    if file.size < _LARGE or not _fits(at_least):
        return read_image(file.path, at_least=at_least)
    stored = _stored(file, 0) or _store(file, 0, Keyframe(0, read_image(file.path, at_least=(SIDE, SIDE))))
    return _opened(stored, at_least).picture


def keyframe(file: File, video: Video, seconds: float, at_least: Size | None) -> Keyframe | None:
    """`Video.frame_at`, through the copy."""
    if not _fits(at_least):
        return video.frame_at(seconds, at_least)
    stored = _stored(file, due := video.due_from(seconds))
    if not stored and (decoded := video.frame_at(due, (SIDE, SIDE))):
        stored = _store(file, due, decoded)
    return _opened(stored, at_least) if stored else None


def _fits(at_least: Size | None) -> bool:
    return at_least is not None and max(at_least) <= SIDE


def _place(file: File, seconds: float) -> tuple[Cache, str]:
    path = ascii(file.path)
    return Cache("copies", _version(), zlib.crc32(path.encode()) % _SHARDS), f"{path} {seconds:.3f}"


def _stored(file: File, seconds: float) -> bytes | None:
    kept, key = _place(file, seconds)
    return kept.get({key: file.stamp}).get(key)


def _store(file: File, seconds: float, decoded: Keyframe) -> bytes:
    (kept, key), stored = _place(file, seconds), _TIME.pack(decoded.seconds) + _as_jpeg(decoded.picture)
    kept.put([(key, file.stamp, stored)])
    return stored


def _opened(stored: bytes, at_least: Size | None) -> Keyframe:
    image = Image.open(io.BytesIO(stored[_TIME.size :]))
    image.draft(None, at_least)
    return Keyframe(_TIME.unpack_from(stored)[0], np.asarray(image))


def _as_jpeg(picture: np.ndarray) -> bytes:
    image, buffer = Image.fromarray(picture), io.BytesIO()
    if (factor := min(image.size) / SIDE) > 1:
        image = image.resize(
            (round(image.width / factor), round(image.height / factor)), Image.Resampling.BILINEAR
        )
    image.save(buffer, "JPEG", quality=_QUALITY, subsampling=0)
    return buffer.getvalue()


@functools.cache
def _version() -> str:
    return code_version(read_image)
