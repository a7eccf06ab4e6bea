"""Ten minutes of 1080p video with a key frame each second, against decoding all of it."""

import tempfile
import time
from pathlib import Path

import av
import numpy as np
from PIL import Image
from timing import data

import sksim
from sksim.data.storage.cache import empty_cache

RATE, CLIP, REPEATS = 30, 5, 120  # five seconds are encoded, and then repeated


def write_video(path):
    """A pan over a photo, in H.264 at 8 Mbit/s."""
    scene = np.asarray(Image.open(min(data("photos1k").glob("*.jpg"))).resize((2400, 1800)))
    with av.open(path, "w") as container:
        options = {"preset": "veryfast", "x264-params": f"keyint={RATE}:scenecut=0", "b": "8M"}
        stream, packets = container.add_stream("libx264", RATE, options, width=1920, height=1080), []
        for step in range(RATE * CLIP):
            window = scene[4 * step : 4 * step + 1080, 3 * step : 3 * step + 1920]
            packets += stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(window)))
        packets += stream.encode()
        for repeat in range(REPEATS):
            for packet in packets:
                copy, shift = av.Packet(bytes(packet)), repeat * RATE * CLIP
                copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
                copy.pts, copy.dts = packet.pts + shift, packet.dts + shift
                container.mux(copy)


def report(name, work, full=None):
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    wall, cpu = np.array([time.perf_counter(), time.process_time()]) - start
    print(f"{name}: {wall:.1f} s, {cpu:.1f} CPU s, {cpu / (full or cpu):.3f} of a full decode", flush=True)
    return cpu


if __name__ == "__main__":
    sksim.search_edges(photos := sksim.open_collection(data("photos1k")), np.eye(30))  # compiles
    sksim.extract_signatures(photos)
    with tempfile.TemporaryDirectory() as folder:
        write_video(path := Path(folder, "long.mp4"))
        with av.open(path) as container:
            full = report("every frame, with PyAV", lambda: sum(1 for _ in container.decode(video=0)))
        for every in (10, 1):
            with empty_cache():
                video = sksim.open_collection(path, every=every)
                report(f"signatures, {every=}", lambda video=video: sksim.extract_signatures(video), full)
                report(
                    "  then a line search", lambda video=video: sksim.search_edges(video, np.eye(30)), full
                )
