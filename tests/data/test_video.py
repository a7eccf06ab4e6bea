"""Real video files, written here. A frame's grey level tells its number."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

import sksim
from sksim.data.images import UnreadableError
from sksim.data.video import keyframes

RATE = 10


def write(path, frames, codec="libx264", rotation=0, aspect=1, first=0, rate=RATE):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate)
        stream.height, stream.width = frames[0].shape[:2]
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        stream.codec_context.gop_size = 25
        if rotation:
            stream.set_display_rotation(rotation)
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = first + number, Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def counting(n=55):
    return [np.full((48, 64, 3), 15 + 4 * number, np.uint8) for number in range(n)]


def number_of(picture):
    return round((picture.mean() - 15) / 4)


@pytest.mark.parametrize(
    ("name", "codec", "first"),
    [
        ("a.mp4", "libx264", 0),
        ("a.MOV", "libx264", 0),
        ("a.mkv", "libx264", 70),
        ("a.mts", "libx264", 70),
        ("a.webm", "libvpx", 0),
        ("a.avi", "mpeg4", 0),
    ],
)
def test_keyframes_are_the_frames_at_their_times(tmp_path, name, codec, first):
    write(tmp_path / name, counting(), codec, first=first)
    videos = sksim.open_collection(tmp_path)
    assert videos.names == [f"{name}#t={second}" for second in range(6)]
    assert videos.videos == [name] * 6
    assert videos.times.tolist() == list(range(6))
    streamed = [number_of(picture) for _, picture in keyframes(tmp_path / name, every=1)]
    sought = [number_of(videos.read(i)) for i in range(6)]
    assert streamed == sought
    assert streamed == pytest.approx(range(0, 60, RATE), abs=1 if codec == "mpeg4" else 0)


def test_another_interval_is_not_served_from_the_cache(tmp_path):
    write(tmp_path / "a.mp4", counting(25))
    for every, times in [(1, [0, 1, 2]), (0.75, [0, 0.8, 1.5, 2.3]), (60, [0])]:
        assert sksim.extract_signatures(sksim.open_collection(tmp_path, every=every)).times.tolist() == times


@pytest.mark.parametrize(
    ("rotation", "shape", "corner"),
    [(0, (48, 64), (4, 4)), (90, (64, 48), (-4, 4)), (180, (48, 64), (-4, -4)), (-90, (64, 48), (4, -4))],
)
def test_frames_turn_anticlockwise_as_the_file_says(tmp_path, rotation, shape, corner):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :16] = 255
    [(_, shown)] = keyframes(write(tmp_path / "a.mp4", [picture] * 3, rotation=rotation), every=1)
    assert shown.shape[:2] == shape
    assert shown[corner].min() > 200


def test_wide_pixels_are_stretched(tmp_path):
    [(_, shown)] = keyframes(write(tmp_path / "a.mp4", counting(3), aspect=2), every=1)
    assert shown.shape == (48, 128, 3)


def test_damaged_videos_are_listed_and_the_rest_is_searched(tmp_path):
    red, blue = (np.full((48, 64, 3), colour, np.uint8) for colour in [(220, 30, 30), (30, 30, 220)])
    whole = write(tmp_path / "good.mp4", [red] * 20 + [blue] * 10).read_bytes()
    (tmp_path / "cut.mp4").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.mkv").touch()
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile good.mp4\n")
    Image.new("RGB", (64, 48), "green").save(tmp_path / "photo.png")
    collection = sksim.open_collection(tmp_path)
    signatures = sksim.extract_signatures(collection)
    assert set(collection.skipped) == {"cut.mp4", "empty.mkv", "list.mp4"}
    best = sksim.search_color(signatures, [(0.5, 0.5, "blue")]).iloc[0]
    assert (best["name"], best.video, best.time) == ("good.mp4#t=2", "good.mp4", 2)
    photo = sksim.search_color(signatures, [(0.5, 0.5, "green")]).iloc[0]
    assert (photo["name"], photo.video) == ("photo.png", "")


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), layout="mono")
        frame.rate = 8000
        container.mux(stream.encode(frame))
    with pytest.raises(UnreadableError, match="no video track"):
        list(keyframes(tmp_path / "a.mkv", every=1))


def test_folders_of_keyframes_are_videos_in_natural_order(tmp_path):
    for name in ("a/10.png", "a/2.png", "a/1.png", "b/c/1.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 6)).save(tmp_path / name)
    frames = sksim.open_collection(tmp_path, keyframe_folders=True, every=2)
    assert dict(zip(frames.names, zip(frames.videos, frames.times, strict=True), strict=True)) == {
        "a/1.png": ("a", 0),
        "a/2.png": ("a", 2),
        "a/10.png": ("a", 4),
        "b/c/1.png": ("b/c", 0),
    }
