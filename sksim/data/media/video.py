"""Keyframes of a video file, as a player would show them. Needs the ``video`` extra."""

import functools
import importlib.util
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..storage.cache import Cache, stamp_of
from .gamut import ColorCodes, to_srgb
from .images import MAX_PIXELS, Size, UnreadableError
from .packets import PACKET, demuxed, identity_of, may_be_spliced, read_packets

# FFmpeg's real containers: a playlist under a video's name must not make it open other files or hosts.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegvideo,mpegts,asf,ogg,flv,dv,mxf,rm,nut,wtv,ivf,yuv4mpegpipe"
_OPTIONS = {"format_whitelist": _CONTAINERS}
# Names that cameras, discs and recorders give to those containers, and that FFmpeg does not list with them.
_OTHER_EXTENSIONS = "3gpp divx dvr-ms m1v m2p m2v m4v mod mpe mpv ogm ogv qt rmvb tod trp vob vro"
ROUNDING = 1e-3  # seconds
_HELD = 0.25  # seconds; a frame that is on screen for longer is a still picture, and no part of a motion
_FAR = 100  # packets, beyond which seeking is quicker than reading on
_UNTAGGED = 2

Frame = tuple[float, Any]  # seconds from the first frame, and PyAV's frame


class Keyframe(NamedTuple):
    seconds: float
    picture: np.ndarray  # uint8 RGB


class Video:
    """An open video. It decodes only from the key frame before each moment that is asked for."""

    def __init__(self, path: str | Path, container: Any) -> None:
        films = [
            each
            for each in container.streams.video
            if type(each.disposition).attached_pic not in each.disposition
        ]
        if not films:
            raise UnreadableError(path, "it has no video track")
        self._container, self._track = container, max(films, key=_rank_as_main_track)
        if self._track.codec_context is None:
            raise UnreadableError(path, "its codec is not supported")
        if self._track.width * self._track.height > MAX_PIXELS:
            raise UnreadableError(path, "its frames are over the pixel limit")
        self._packets, self.is_whole = _cached_packets(path, container, self._track)
        self._seconds, self._keys = self._packets["seconds"], np.flatnonzero(self._packets["is_key"])
        self._by_time = np.argsort(self._seconds)[: np.count_nonzero(~np.isnan(self._seconds))]
        if not len(self._by_time):
            raise UnreadableError(path, "it has no frames")
        self._times = self._seconds[self._by_time]
        self._frames: Iterator[Frame] = iter(())
        self._unread: Iterator[tuple[int, Any]] = iter(())
        self._fed, self._last_time = math.inf, math.inf  # the last packet decoded, and the last frame given

    @property
    def seconds(self) -> float:
        """The time of the last frame."""
        return float(self._times[-1])

    def keyframe_times(self, every: float) -> list[float]:
        """The times at which the keyframes appear. No frame counts twice.

        The keyframe for a multiple of ``every`` is the picture on screen then. Amid motion, it is the first
        frame that begins at or after that moment.
        """
        starts = self._times
        last_lasts = max([self._packets["duration"][self._by_time[-1]], *np.diff(starts[-2:])])
        ends = np.append(starts[1:], starts[-1] + last_lasts)
        multiples = np.ceil((starts - ROUNDING) / every) * every  # the first from each frame's start
        is_passing = (multiples > starts + ROUNDING) & (ends - starts <= _HELD)
        chosen = (np.arange(len(starts)) + is_passing)[multiples < ends - ROUNDING]
        return np.unique(starts[chosen[chosen < len(starts)]]).tolist()

    def frame_at(self, seconds: float, at_least: Size | None = None) -> Keyframe | None:
        """The first frame that decodes at or after this time."""
        if (place := self._times.searchsorted(seconds - ROUNDING)) == len(self._times):
            return None
        due = self._times[place]
        key = self._keys.searchsorted(self._by_time[place], "right") - 1
        if key and self._seconds[self._keys[key]] > due:  # it is shown before the key frame that it follows
            key -= 1
        # Some key frames only begin a gradual refresh. Then the one before is needed.
        for start in dict.fromkeys([self._keys[key], self._keys[max(key - 1, 0)]]):
            if not (start <= self._fed and self._last_time < due):
                self._frames = self._decoded(int(start))
            self._last_time, frame = next((each for each in self._frames if each[0] >= due), (math.inf, None))
            if self._last_time == due:
                break
        if frame is None:
            return None
        aspect = float(self._track.sample_aspect_ratio or 1)
        return Keyframe(round(float(self._last_time), 3), _as_shown(frame, aspect, at_least))

    def _decoded(self, start: int) -> Iterator[Frame]:
        """The frames from this packet on. A packet that does not decode is passed over."""
        import av

        decoder = self._track.codec_context
        decoder.flush_buffers()
        for number, packet in chain(self._packets_from(start), [(math.inf, None)]):
            self._fed = number
            if packet is not None:
                packet.pts = packet.dts = number  # each frame then tells which packet it is from
            try:
                frames = decoder.decode(packet)
            except (av.InvalidDataError, av.PermissionError, av.ArgumentError):
                continue
            for frame in frames:
                if frame.pts is not None and not frame.is_corrupt:
                    yield float(self._seconds[frame.pts]), frame

    def _packets_from(self, start: int) -> Iterator[tuple[int, Any]]:
        if not self._fed < start <= self._fed + _FAR:
            self._unread = self._seek(start)
        return dropwhile(lambda numbered: numbered[0] < start, self._unread)

    def _seek(self, start: int) -> Iterator[tuple[int, Any]]:
        """The numbered packets from ``start`` or an earlier one. A seek may land late, so it aims ever earlier."""
        positions = self._packets["position"][: start + 1]
        # Packets may share a position, or have none. The count goes on from the first one at a position.
        anchor = int(positions.argmax())
        position, checksum = self._packets[["position", "checksum"]][anchor]
        for back in (0, _FAR, anchor):
            aim = self._packets[max(anchor - back, 0)]
            if may_be_spliced(self._container) or self._container.format.name == "mpegvideo":
                place = max(int(aim["position"]), 0) if back < anchor else 0
                self._container.seek(place, unsupported_byte_offset=True)
            else:
                self._container.seek(int(aim["stamp"]), stream=self._track)
            packets = dropwhile(
                lambda each: identity_of(each)[0] < position, demuxed(self._container, self._track)
            )
            first = next(packets, None)
            if first is not None and identity_of(first) == (position, checksum):
                return zip(range(anchor, len(self._packets)), chain([first], packets), strict=False)
        return iter(())


@functools.cache
def suffixes() -> frozenset[str]:
    """The endings of the files that may hold a video. Without PyAV there are none."""
    if not importlib.util.find_spec("av"):
        return frozenset()
    import av

    listed = [each for name in _CONTAINERS.split(",") for each in av.ContainerFormat(name).extensions]
    return frozenset(f".{extension}" for extension in [*listed, *_OTHER_EXTENSIONS.split()])


@contextmanager
def open_video(path: str | Path) -> Iterator[Video]:
    """The file's main video track."""
    import av

    with open(path, "rb") as file:
        if not os.fstat(file.fileno()).st_size:
            raise UnreadableError(path, "the file is empty")
        try:
            with av.open(file, "r", options=_OPTIONS, metadata_errors="ignore") as container:
                yield Video(path, container)
        except av.FFmpegError as error:
            raise UnreadableError(path, f"damaged or unsupported video ({error.strerror})") from error


def frame_of(path: str | Path, seconds: float, at_least: Size | None) -> Keyframe | None:
    """`Video.frame_at`, for a single frame of a file."""
    with open_video(path) as video:
        return video.frame_at(seconds, at_least)


def _rank_as_main_track(track: Any) -> tuple:
    """Cover art is a track too, and is not always marked as such."""
    kinds = type(track.disposition)
    is_picture_codec = track.codec_context is None or track.codec_context.name in ("mjpeg", "png", "bmp")
    return track.frames != 1, not is_picture_codec, kinds.default in track.disposition


def _cached_packets(path: str | Path, container: Any, track: Any) -> tuple[np.ndarray, bool]:
    """`read_packets`, which reads the whole file, once for each state of that file."""

    def packed() -> bytes:
        packets, is_whole = read_packets(container, track, path)
        return bytes([is_whole]) + packets.tobytes()

    stored = Cache("packets").value(ascii(os.path.abspath(path)), stamp_of(os.stat(path)), packed)
    return np.frombuffer(stored[1:], PACKET), bool(stored[0])


def _as_shown(frame: Any, pixel_aspect: float, at_least: Size | None) -> np.ndarray:
    stored = frame.side_data.get("DISPLAYMATRIX")
    # A pixel at (x, y) is shown at (x, y) @ matrix.
    matrix = np.eye(2) if stored is None else np.frombuffer(stored, np.int32).reshape(3, 3)[:2, :2]
    is_turned = abs(matrix[0, 1]) > abs(matrix[0, 0])
    width, height, scale = frame.width * pixel_aspect, frame.height, 1.0
    if at_least:
        least_width, least_height = at_least[::-1] if is_turned else at_least
        scale = min(1.0, max(least_width / width, least_height / height))
    picture = _in_srgb(frame, math.ceil(width * scale - 1e-6), math.ceil(height * scale - 1e-6))
    if is_turned:
        picture, matrix = picture.swapaxes(0, 1), matrix[::-1]
    across, down = (-1 if factor < 0 else 1 for factor in matrix.diagonal())
    return np.ascontiguousarray(picture[::down, ::across])


def _in_srgb(frame: Any, width: int, height: int) -> np.ndarray:
    options: dict[str, Any] = {"width": width, "height": height, "interpolation": "AREA", "threads": 1}
    is_hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    if frame.colorspace == _UNTAGGED and is_hd:
        options["src_colorspace"] = "ITU709"
    codes = ColorCodes(frame.color_primaries, frame.color_trc)
    if codes.is_srgb:
        return frame.to_ndarray(format="rgb24", **options)
    return to_srgb(frame.to_ndarray(format="gbrp16le", **options), codes)
