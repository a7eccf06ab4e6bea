"""A stretch of any video as a small file that browsers play."""

import base64
import io
from fractions import Fraction

from ...data.media.video import open_video

CLIP_SECONDS = 10
_RATE, _SIZE = 12, (320, 240)  # the most frames a second, and the least pixels
_TICK = Fraction(1, 1000)


def clip_uri(path: str, start: float) -> str:
    """A data URI of the `CLIP_SECONDS` from ``start``, as WebM without sound."""
    import av

    buffer, due = io.BytesIO(), start
    with open_video(path) as video, av.open(buffer, "w", "webm") as clip:
        track = clip.add_stream("libvpx", rate=_RATE, options={"deadline": "realtime", "cpu-used": "8"})
        track.bit_rate, track.codec_context.time_base = 600_000, _TICK
        while (found := video.frame_at(due, _SIZE)) and found.seconds <= start + CLIP_SECONDS:
            frame = av.VideoFrame.from_ndarray(found.picture, "rgb24")
            frame.pts, frame.time_base = round((found.seconds - start) / _TICK), _TICK
            if due == start:
                track.width, track.height = frame.width, frame.height
            clip.mux(track.encode(frame))
            due = found.seconds + 1 / _RATE
        clip.mux(track.encode())
    return "data:video/webm;base64," + base64.b64encode(buffer.getvalue()).decode()
