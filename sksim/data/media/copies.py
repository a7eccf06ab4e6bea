"""Working copies: each large photo and each keyframe is decoded once, and kept as a small JPEG.

Every extractor reads the copy, even the one that caused it to be made. No result therefore depends on the cache.
"""

import functools
import io
import struct
import zlib
from collections.abc import Callable

import numpy as np
from PIL import Image

from ..storage.cache import Cache, code_version
from .files import File
from .images import Size, read_image
from .video import Keyframe

SIDE = 448  # the shorter side of a copy; whoever needs more reads the file itself
_LARGE = 2**18  # bytes; a smaller photo is read about as quickly as its copy
_QUALITY = 92
_SHARDS = 64  # files in the cache, so that it can drop some and keep others
_TIME = struct.Struct("d")
_version = functools.cache(code_version)  # which takes longer than reading a copy

FrameAt = Callable[[float, Size | None], Keyframe | None]  # as `Video.frame_at`


def photo(file: File, at_least: Size | None, grey: bool = False) -> np.ndarray:
    """`read_image`, through the copy where that pays."""
    if file.size < _LARGE or not _fits(at_least):
        return read_image(file.path, at_least=at_least, grey=grey)
    stored = _copy(file, 0, lambda: Keyframe(0, read_image(file.path, at_least=(SIDE, SIDE))))
    return _unpacked(stored, at_least, grey).picture


def keyframe(file: File, seconds: float, at_least: Size | None, frame_at: FrameAt) -> Keyframe | None:
    """``frame_at(seconds, at_least)``, through the copy."""
    if not _fits(at_least):
        return frame_at(seconds, at_least)
    stored = _copy(file, seconds, lambda: frame_at(seconds, (SIDE, SIDE)))
    return _unpacked(stored, at_least) if stored else None


def _fits(at_least: Size | None) -> bool:
    return at_least is not None and max(at_least) <= SIDE


def _copy(file: File, seconds: float, decode: Callable[[], Keyframe | None]) -> bytes:
    """The stored copy, which is empty where no frame decodes."""
    path = ascii(file.path)
    kept = Cache("copies", zlib.crc32(path.encode()) % _SHARDS, version=_version())
    return kept.value(
        f"{path} {seconds:.3f}", file.stamp, lambda: _packed(found) if (found := decode()) else b""
    )


def _packed(decoded: Keyframe) -> bytes:
    image, buffer = Image.fromarray(decoded.picture), io.BytesIO()
    if (factor := min(image.size) / SIDE) > 1:
        size = round(image.width / factor), round(image.height / factor)
        image = image.resize(size, Image.Resampling.BILINEAR)
    image.save(buffer, "JPEG", quality=_QUALITY, subsampling=0)
    return _TIME.pack(decoded.seconds) + buffer.getvalue()


def _unpacked(stored: bytes, at_least: Size | None, grey: bool = False) -> Keyframe:
    image = Image.open(io.BytesIO(stored[_TIME.size :]))
    image.draft("L" if grey else None, at_least)
    return Keyframe(_TIME.unpack_from(stored)[0], np.asarray(image))
