"""Real video files, written here. A frame's grey level tells its number."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import sksim
from sksim.data.media import video
from sksim.data.storage import cache

RATE = 10
QUARTERS = np.array([[(200, 40, 40), (40, 180, 60)], [(40, 60, 200), (128, 128, 128)]], np.uint8)


def keyframes(path, every):
    """(seconds, picture) as an extractor that asks for whole frames gets them."""
    videos, pictures = sksim.open_collection(path, every=every), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKSIM_THREADS", "1")
        videos.describe(
            lambda images: [pictures.append(each) or [] for each in images], key=None, keep_bars=True
        )
    return list(zip(videos.times.tolist(), pictures, strict=True))


def write(path, frames, codec="libx264", rotation=(0,), aspect=1, first=0, options=None, muxer=None, **tags):
    with av.open(str(path), "w", options=muxer) as container:
        stream = container.add_stream(codec, rate=RATE, options=options)
        stream.height, stream.width = frames[0].shape[:2]
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        for name, value in ({"gop_size": 25} | tags).items():
            setattr(stream.codec_context, name, value)
        if any(rotation):
            stream.set_display_rotation(rotation[0], hflip=any(rotation[1:]))
        for number, picture in enumerate(frames):
            is_yuv = "pix_fmt" in tags
            planes = np.ascontiguousarray(picture.transpose(2, 0, 1)) if is_yuv else picture
            frame = av.VideoFrame.from_ndarray(planes, format=tags.get("pix_fmt", "rgb24"))
            frame.pts, frame.time_base = first + number, Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def textured(n=55):
    """Like `counting`, but each frame takes up some of the file."""
    noise = np.random.default_rng(0).integers(-10, 11, (n, 12, 16, 1)).repeat(4, 1).repeat(4, 2)
    return list(
        (np.array(counting(n)) + noise - noise.mean(axis=(1, 2), keepdims=True)).round().astype(np.uint8)
    )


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
        ("a.ts", "mpeg2video", 0),
        ("a.mpg", "mpeg2video", 0),
        ("a.wmv", "wmv2", 0),
        ("a.webm", "libvpx", 0),
        ("a.avi", "mpeg4", 0),
        ("a.flv", "libx264", 0),
        ("a.vob", "mpeg2video", 0),
        ("a.nut", "libx264", 0),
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
    assert streamed == pytest.approx(range(0, 60, RATE), abs=0 if codec.startswith("lib") else 1)


def test_another_interval_is_not_served_from_the_cache(tmp_path):
    write(tmp_path / "a.mp4", counting(25))
    for every, times in [(1, [0, 1, 2]), (0.75, [0, 0.8, 1.5, 2.3]), (60, [0])]:
        assert sksim.extract_signatures(sksim.open_collection(tmp_path, every=every)).times.tolist() == times


STRUCTURES = [
    "keyint=7",
    "keyint=10:open-gop=1:b-adapt=0:scenecut=0",
    "keyint=12:intra-refresh=1",
    "keyint=1",
]


@pytest.mark.parametrize(
    ("suffix", "codec", "options"),
    [
        *(
            (suffix, "libx264", {"x264-params": each})
            for suffix in ("mp4", "mkv", "ts")
            for each in STRUCTURES
        ),
        ("mp4", "libx265", {"x265-params": "keyint=10:log-level=none"}),
        ("mpg", "mpeg2video", {"bf": "2", "g": "9"}),
        ("webm", "libvpx-vp9", {"g": "9"}),
        ("avi", "mpeg4", {"g": "9"}),
        ("wmv", "wmv2", {"g": "9"}),
    ],
)
def test_sparse_decoding_gives_the_pixels_of_a_full_decode(tmp_path, monkeypatch, suffix, codec, options):
    monkeypatch.setattr(video, "_FAR", 8)
    path = write(tmp_path / f"a.{suffix}", textured(), codec, options=options)
    with av.open(str(path)) as container:
        full = [frame.to_ndarray(format="rgb24", interpolation="AREA") for frame in container.decode(video=0)]
    for step in (1, 3, 19):
        assert np.array_equal([picture for _, picture in keyframes(path, step / RATE)], full[::step])
    with video.open_video(path) as opened:
        for number in np.random.default_rng(0).permutation(55):
            assert np.array_equal(opened.frame_at(number / RATE)[1], full[number])
        assert opened.is_whole


def test_only_what_the_due_frames_need_is_decoded(tmp_path, monkeypatch):
    path, fed = write(tmp_path / "a.mp4", textured(), gop_size=5), []
    packets_from = video.Video._packets_from
    monkeypatch.setattr(
        video.Video, "_packets_from", lambda *given: (fed.append(1) or each for each in packets_from(*given))
    )
    assert [time for time, _ in keyframes(path, 5)] == [0, 5]
    assert len(fed) <= 10


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_frames_are_turned_and_mirrored_as_the_file_says(tmp_path, turns, mirrored):
    picture = QUARTERS.repeat(24, 0).repeat(32, 1)
    [(_, shown)] = keyframes(
        write(tmp_path / "a.mp4", [picture] * 3, rotation=(90 * turns, mirrored)), every=1
    )
    expected = np.rot90(picture, turns)[:, :: -1 if mirrored else 1]
    assert shown.shape == expected.shape
    np.testing.assert_allclose(shown[8::32, 8::32], expected[8::32, 8::32], atol=6)


@pytest.mark.parametrize(
    "second_clock", [0, 36_000, 2**33 * RATE // 90_000 - 40], ids=["restart", "jump", "wrap"]
)
def test_recordings_in_one_stream_follow_each_other(tmp_path, second_clock):
    parts = [
        write(tmp_path / "1.mts", counting()[:20]),
        write(tmp_path / "2.mts", counting()[20:], first=second_clock),
    ]
    (tmp_path / "joined.mts").write_bytes(b"".join(part.read_bytes() for part in parts))
    joined = sksim.open_collection(tmp_path / "joined.mts")
    assert (joined.times.tolist(), joined.skipped) == (list(range(6)), {})
    assert [number_of(joined.read(i)) for i in range(6)] == list(range(0, 60, RATE))


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_cover_art_is_not_the_video(tmp_path, suffix):
    with av.open(str(tmp_path / f"a.{suffix}"), "w") as container:
        cover, film = container.add_stream("mjpeg", rate=RATE), container.add_stream("libx264", rate=RATE)
        cover.pix_fmt = "yuvj420p"
        cover.height, cover.width = film.height, film.width = 48, 64
        for stream, pictures in [(cover, counting()[-1:]), (film, counting(25))]:
            for picture in pictures:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
            container.mux(stream.encode())
    assert [number_of(picture) for _, picture in keyframes(tmp_path / f"a.{suffix}", 1)] == [0, 10, 20]


def in_bt2020(srgb):
    """Linear light on BT.2020's primaries, by the matrix in ITU-R BT.2087."""
    matrix = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    return ((srgb / 255 + 0.055) / 1.055) ** 2.4 @ np.transpose(matrix)


def pq(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(light):
    scene = (light * 203 / 1000) ** (1 / 1.2)
    return np.where(scene < 1 / 12, np.sqrt(3 * scene), 0.1788 * np.log(abs(12 * scene - 0.2847)) + 0.5599)


def as_video(signal, weights, size=(48, 64)):
    """2 × 2 R'G'B' colours as one frame of limited-range Y'CbCr, for the luma weights of red and blue."""
    red, blue = weights
    luma = signal @ (red, 1 - red - blue, blue)
    chroma = [112 * (signal[..., 2] - luma) / (1 - blue), 112 * (signal[..., 0] - luma) / (1 - red)]
    planes = np.dstack([16 + 219 * luma, *(128 + each for each in chroma)]).round().astype(np.uint8)
    return [planes.repeat(size[0] // 2, 0).repeat(size[1] // 2, 1)]


BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
WIDE = {"colorspace": 9, "color_primaries": 9}


@pytest.mark.parametrize(
    ("frames", "tags"),
    [
        (as_video(QUARTERS / 255, BT601), {}),
        (as_video(QUARTERS / 255, BT709, (720, 1280)), {}),
        (as_video(QUARTERS / 255, BT709, (1280, 720)), {}),
        (as_video(QUARTERS / 255, BT601, (720, 1280)), {"colorspace": 6}),
        (as_video(QUARTERS / 255, BT709), {"colorspace": 1}),
        (as_video(1.055 * in_bt2020(QUARTERS) ** (1 / 2.4) - 0.055, BT2020), WIDE | {"color_trc": 14}),
        (as_video(pq(in_bt2020(QUARTERS)), BT2020), WIDE | {"color_trc": 16}),
        (as_video(hlg(in_bt2020(QUARTERS)), BT2020), WIDE | {"color_trc": 18}),
    ],
    ids=["SD", "HD", "upright HD", "HD as 601", "SD as 709", "BT.2020", "PQ", "HLG"],
)
def test_colours_become_srgb(tmp_path, frames, tags):
    path = write(tmp_path / "a.mp4", frames, options={"qp": "0"}, pix_fmt="yuv444p", **tags)
    for at_least in (None, (8, 8)):
        shown = sksim.open_collection(path).read(0, at_least=at_least)
        height, width = shown.shape[:2]
        np.testing.assert_allclose(
            shown[height // 4 :: height // 2, width // 4 :: width // 2], QUARTERS, atol=10
        )


def test_highlights_stay_apart_and_keep_their_hue(tmp_path):
    light = in_bt2020(np.array([255, 200, 120])) * np.array([[[1], [1.5]], [[2], [8]]])
    path = write(tmp_path / "a.mp4", as_video(pq(light), BT2020), pix_fmt="yuv444p", color_trc=16, **WIDE)
    shown = keyframes(path, 1)[0][1][12::24, 16::32].reshape(4, 3).astype(int)
    assert (np.diff(shown[:, 0]) > 0).all()
    np.testing.assert_allclose(shown / shown[:, :1], [[1, 200 / 255, 120 / 255]] * 4, atol=0.03)


@pytest.mark.parametrize("kept", [0.5, 0.75])
@pytest.mark.parametrize(
    ("name", "codec", "muxer"),
    [
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.mkv", "libx264", None),
        ("a.avi", "mpeg4", None),
        ("a.ts", "libx264", None),
        ("a.mpg", "mpeg2video", None),
        ("a.flv", "libx264", None),
        ("a.ogv", "libvpx", {"page_duration": "100000"}),
    ],
)
def test_a_cut_video_gives_the_frames_that_decode_and_says_so(tmp_path, name, codec, muxer, kept):
    large = [np.tile(picture, (4, 4, 1)) for picture in textured()]
    whole = write(tmp_path / name, large, codec, muxer=muxer).read_bytes()
    (tmp_path / f"cut {name}").write_bytes(whole[: int(kept * len(whole)) | 1])
    videos = sksim.open_collection(tmp_path)
    assert list(videos.skipped) == [f"cut {name}"]
    assert "cut short" in videos.skipped[f"cut {name}"]
    assert 6 + 2 <= len(sksim.extract_signatures(videos)) < 6 + 6
    for i in range(6, len(videos)):
        assert np.array_equal(videos.read(i), videos.read(i - 6))


def test_damage_in_the_middle_costs_only_its_own_frames(tmp_path):
    path = write(tmp_path / "a.mp4", textured(), options={"x264-params": "keyint=10:scenecut=0"})
    with av.open(str(path)) as container:
        lost = list(container.demux())[20:30]
    content, start, end = bytearray(path.read_bytes()), lost[0].pos, lost[-1].pos + lost[-1].size
    content[start:end] = bytes(end - start)
    path.write_bytes(content)
    damaged = sksim.open_collection(path)
    assert damaged.times.tolist() == [0, 1, 3, 4, 5]
    assert "damaged" in damaged.skipped["a.mp4"]


def test_a_live_photo_counts_once_but_a_film_beside_its_poster_stays(tmp_path):
    for stem, frames in {"IMG_1": 30, "film": 100}.items():
        Image.new("RGB", (64, 48), "green").save(tmp_path / f"{stem}.JPG")
        write(tmp_path / f"{stem}.MOV", counting(1) * frames)
    library = sksim.open_collection(tmp_path, every=60)
    assert library.names == ["IMG_1.JPG", "film.JPG", "film.MOV#t=0"]
    assert "Live Photo" in library.skipped["IMG_1.MOV"]


def test_a_video_is_decoded_once_whatever_is_extracted(tmp_path, empty_cache, monkeypatch):
    path = write(tmp_path / "a.mp4", textured())
    first = sksim.extract_signatures(sksim.open_collection(path, every=0.1))
    assert first.times.tolist() == pytest.approx(np.arange(55) / RATE)
    monkeypatch.setattr(video.Video, "frame_at", None)
    sparser = sksim.open_collection(path, every=0.5)
    assert np.array_equal(sksim.extract_signatures(sparser).points, first.take(range(0, 55, 5)).points)
    assert len(sksim.search_edges(sparser, np.eye(30), method="hog")) == 11


def with_frames_at(path, seconds):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=RATE, width=64, height=48, options={"bf": "0"})
        for second, picture in zip(seconds, counting(), strict=False):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts = round(second * RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "ts"])
@pytest.mark.parametrize(
    ("seconds", "on_screen"),
    [
        ([0, 1, 100, 101], [0, 1, 2, 3]),
        ([0, 2.2, 2.3, 2.6, 29.2, 29.4, 32], [0, 3, 5, 6]),  # a screen recording
        ([0, 0.1, 0.2, 0.3, 14.1, 14.2, 14.3, 16], [0, 3, 6, 7]),
        ([12.3 * number for number in range(8)], range(8)),  # a time-lapse
    ],
)
def test_each_picture_on_screen_at_a_multiple_is_a_keyframe_once(tmp_path, suffix, seconds, on_screen):
    held = sksim.open_collection(with_frames_at(tmp_path / f"a.{suffix}", seconds))
    assert [number_of(held.read(i)) for i in range(len(held))] == list(on_screen)
    assert (held.times.tolist(), held.skipped) == (pytest.approx([seconds[i] for i in on_screen]), {})


@pytest.mark.parametrize(("written", "name"), [("a.mpg", "a.MOD"), ("a.ts", "a.TOD"), ("a.mp4", "a.m4v")])
def test_a_cameras_own_name_for_a_container_is_read(tmp_path, written, name):
    write(tmp_path / written, counting(), "mpeg2video").rename(tmp_path / name)
    assert len(sksim.open_collection(tmp_path)) == 6


def test_wide_pixels_are_stretched(tmp_path):
    [(_, shown)] = keyframes(write(tmp_path / "a.mp4", counting(3), aspect=2), every=1)
    assert shown.shape == (48, 128, 3)


def test_a_title_that_is_not_utf8_costs_no_frame(tmp_path):
    path = write(tmp_path / "a.avi", counting(3), codec="mpeg4")
    whole = path.read_bytes()
    assert b"Lavf" in whole  # the muxer's name, among the file's tags
    path.write_bytes(whole.replace(b"Lavf", "Café".encode("latin-1")))
    assert len(keyframes(path, every=1)) == 1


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
    with pytest.raises(sksim.InputError, match="no video track"):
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


@pytest.mark.parametrize("seed", range(3))
def test_a_warm_cache_gives_what_a_cold_one_does_after_any_change_of_files(tmp_path, empty_cache, seed):
    rng, names = np.random.default_rng(seed), ["a.jpg", "a.mov", "b.png", "b.mp4"]

    def make(path):
        if path.suffix in (".mov", ".mp4"):
            write(path, counting()[rng.integers(20) :])
        else:  # large enough to get a working copy
            Image.fromarray(rng.integers(256, size=(500, 600, 3), dtype=np.uint8)).save(path, quality=95)

    def seen(path):
        try:
            photos = sksim.open_collection(path, every=2)
            return photos.names, photos.skipped, sksim.extract_signatures(photos).fingerprint
        except sksim.InputError as error:
            return str(error)

    changes = [make, make, Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:900])]
    for name in names:
        make(tmp_path / name)
    for name in [*names, *rng.choice(names, 4)]:
        for path in rng.permutation([tmp_path, tmp_path / "a.mov"]):
            with cache.empty_cache():
                cold = seen(path)
            assert seen(path) == cold
        (rng.choice(changes) if (tmp_path / name).exists() else make)(tmp_path / name)


@pytest.fixture
def shots(tmp_path):
    for name in ("7/shot7_1_RKF.png", "7/shot7_2_RKF.png", "8/shot8_1_RKF.png"):
        (tmp_path / "keyframes" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 6), "red").save(tmp_path / "keyframes" / name)
    return tmp_path / "keyframes"


def shown_times(folder):
    """The time of each result, after its signatures were stored."""
    sksim.extract_signatures(sksim.open_collection(folder, keyframe_folders=True)).save(
        folder.parent / "s.nc"
    )
    signatures = sksim.Signatures.load(folder.parent / "s.nc")
    found = sksim.search_color(signatures, [(0.5, 0.5, "red")]).sort_values("name")
    assert [bool(signatures.caption(name).time) for name in found.name] == found.time.notna().tolist()
    return found.time.tolist()


def test_ready_keyframes_show_only_times_that_a_table_gives(shots):
    assert np.isnan(shown_times(shots)).all()
    (shots.parent / "msb").mkdir()
    (shots.parent / "msb/7.tsv").write_text(
        "startframe\tstarttime\tendframe\tendtime\n0\t0\t99\t4\n100\t4\t2000\t80\n"
    )
    np.testing.assert_equal(shown_times(shots), [2, 42, np.nan])
    (shots / "times.csv").write_text(
        "Name;Time\nshot7_2_RKF;1:12,5\n7/shot7_1_RKF.png;3\nshot8_1_RKF;9\ngone;1\n"
    )
    assert shown_times(shots) == [3, 72.5, 9]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("shot7_1_RKF,3", "no time for 7/shot7_2"), ("shot8_1_RKF,soon", "not a time"), ("other,1", "No row")],
)
def test_a_table_of_times_that_does_not_fit_is_refused(shots, rows, message):
    (shots / "times.csv").write_text(f"name,time\n{rows}\n")
    with pytest.raises(sksim.InputError, match=message):
        shown_times(shots)
