"""A video track's packets on one clock, read without decoding. It tells what to decode for any moment."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

PACKET = np.dtype(
    [
        ("seconds", float),  # from the first frame; NaN for a packet that no player shows
        ("duration", float),  # in seconds, as the file states it
        ("is_key", bool),  # decoding can start here
        ("stamp", np.int64),  # the file's own time, to seek by
        ("position", np.int64),  # in bytes, or −1
        ("checksum", np.int64),  # of its beginning
    ]
)

# Seconds. In a stream that may be spliced, a longer gap is a jump of its clock, unless such gaps are its usual ones.
_LONGEST_PAUSE, _LONGEST_AT_A_SPLICE = 600.0, 10.0
_SLACK = 0.5  # seconds by which a whole file may end before its header says
_TAIL = 2**17  # bytes, which hold the last Ogg page or MPEG packet
_TRANSPORT_PACKETS = (188, 192, 204)  # bytes


def read_packets(container: Any, track: Any, path: str | Path) -> tuple[np.ndarray, bool]:
    """A `PACKET` for each of the track's packets, in the order of the file, and whether the file is whole."""
    rows, clock, shown, broken, ends = [], [], [], [], {track.index: 0.0}
    tick, stamp, duration = float(track.time_base), 0, 0
    for packet in demuxed(container):
        if packet.pts is not None:
            end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            ends[packet.stream_index] = max(end, ends.get(packet.stream_index, 0))
        if packet.stream_index == track.index:
            stamp = next(each for each in (packet.pts, packet.dts, stamp + duration) if each is not None)
            decoded_at, duration = np.nan if packet.dts is None else packet.dts, packet.duration or 1
            rows.append((np.nan, duration * tick, packet.is_keyframe, stamp, *identity_of(packet)))
            clock.append(decoded_at)
            shown.append(not packet.is_discard)
            broken.append(packet.is_corrupt)  # by a splice or, in the last one, by a cut
    packets, ends_midway = np.array(rows, PACKET), any(broken[-1:])
    is_cut = _ends_early(container, track, ends) or _ends_within_a_packet(container, path)
    if shown and (ends_midway or (is_cut and may_be_spliced(container))):
        shown[-1] = False
    packets["seconds"] = np.where(shown, packets["stamp"] * tick, np.nan)
    steps = np.diff(clock) * tick
    jumps = _jumps(steps, any(broken)) if may_be_spliced(container) else steps < -_SLACK
    _join(np.split(packets, np.flatnonzero(jumps) + 1), duration * tick)
    return packets, not (is_cut or ends_midway)


def demuxed(container: Any, *tracks: Any) -> Iterator[Any]:
    """The packets that hold data, as far as the file can be read."""
    import av

    with suppress(av.InvalidDataError, av.EOFError, IndexError):  # the last: a track that starts midway
        yield from (packet for packet in container.demux(*tracks) if packet.size)


def identity_of(packet: Any) -> tuple[int, int]:
    """The position and checksum, by which a packet is known again after a seek."""
    return -1 if packet.pos is None else packet.pos, zlib.crc32(memoryview(packet)[:256])


def may_be_spliced(container: Any) -> bool:
    """Whether the format's clock may restart or wrap, as in MPEG streams. A time is then no place to seek to."""
    import av

    return bool(container.format.flags & av.format.Flags.ts_discont.value)


def _jumps(steps: np.ndarray, has_splice: bool) -> np.ndarray:
    """Which steps of a stream's clock lead into another recording. The others are time that passes."""
    forward = steps[steps > 0]
    usual = np.median(forward) if len(forward) else 0
    return (steps < 0) | (steps > max(_LONGEST_AT_A_SPLICE if has_splice else _LONGEST_PAUSE, 10 * usual))


def _join(recordings: list[np.ndarray], frame_seconds: float) -> None:
    """Let each recording's clock go on from the one before. It begins at its first key frame."""
    start = 0.0
    for recording in (each for each in recordings if len(each)):
        seconds, first_key = recording["seconds"], recording["is_key"].argmax()
        recording["is_key"][first_key] = True
        seconds[:first_key] = np.nan
        seconds[seconds < seconds[first_key]] = np.nan  # these refer to frames that the file lacks
        if not np.isnan(seconds).all():
            seconds += start - np.nanmin(seconds)
            start = np.nanmax(seconds) + frame_seconds


def _ends_early(container: Any, track: Any, ends: dict[int, float]) -> bool:
    kind = container.format.name.partition(",")[0]
    if kind == "mpegts":
        return all(container.size % size for size in _TRANSPORT_PACKETS)
    if kind == "avi":  # FFmpeg shortens its duration to fit the file, but not its number of frames
        return max(ends.values()) < track.frames * track.time_base - _SLACK
    if kind == "mov":
        return any(entry.pos + entry.size > container.size for entry in track.index_entries[-1:])
    return (
        kind in ("matroska", "asf", "flv", "mxf")
        and max(ends.values()) < (container.duration or 0) / 1e6 - _SLACK
    )


def _ends_within_a_packet(container: Any, path: str | Path) -> bool:
    """Ogg marks its last page, and the packets of an MPEG program stream state their lengths."""
    if container.format.name not in ("ogg", "mpeg"):
        return False
    with open(path, "rb") as file:
        file.seek(max(container.size - _TAIL, 0))
        tail = file.read()
    if container.format.name == "ogg":
        page = tail[tail.rfind(b"OggS\0") :].ljust(27, b"\xff")
        is_last, segments = page[5] & 4, page[26]
        return not is_last or len(page) < 27 + segments + sum(page[27 : 27 + segments])
    content = tail.rstrip(b"\0").removesuffix(b"\0\0\1\xb9")  # without padding and the optional end code
    headers = re.finditer(rb"\0\0\x01[\xbb-\xef](..)", tail, re.DOTALL)
    return not any(len(content) <= each.end() + int.from_bytes(each[1]) <= len(tail) for each in headers)
