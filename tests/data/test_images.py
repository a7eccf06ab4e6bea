import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

import sksim

RED, GREEN, BLUE, GREY = (200, 30, 30), (30, 160, 60), (40, 60, 200), (128, 128, 128)
SCENE = np.array([[RED, GREEN], [BLUE, GREY]], np.uint8).repeat(32, 0).repeat(48, 1)


def corners(image):
    height, width = image.shape[:2]
    return image[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


def read_back(path, image, **options):
    pillow_heif.register_heif_opener()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)
    found = sksim.read_image(path)
    assert found.dtype == np.uint8
    return found


def png(width, height, depth, kind, rows=b"", **chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body))
        + name.encode()
        + body
        + struct.pack(">I", zlib.crc32(name.encode() + body))
        for name, body in parts.items()
    )


def display_p3():
    """An sRGB profile with Display P3's primaries (the two share their white and their curve)."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        [start] = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


@pytest.mark.parametrize("suffix", ["JPG", "jpeg", "png", "WebP", "tif", "bmp", "gif", "avif", "HEIC"])
def test_every_format_is_found_and_read(tmp_path, suffix):
    np.testing.assert_allclose(corners(read_back(tmp_path / f"a.{suffix}", SCENE)), corners(SCENE), atol=5)
    assert sksim.open_collection(tmp_path).names == [f"a.{suffix}"]


STORED = {
    1: SCENE,
    2: SCENE[:, ::-1],
    3: SCENE[::-1, ::-1],
    4: SCENE[::-1],
    5: SCENE.swapaxes(0, 1),
    6: np.rot90(SCENE),
    7: SCENE[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(SCENE, -1),
}


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif", "heic"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation_is_applied_once(tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"a.{suffix}"
    exif[274] = orientation
    full = read_back(path, STORED[orientation], exif=exif.tobytes())
    assert full.shape == SCENE.shape
    small = sksim.read_image(path, at_least=(24, 16))
    assert small.shape == (16, 24, 3)
    np.testing.assert_allclose([corners(full), corners(small)], [corners(SCENE)] * 2, atol=6)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif", "heic"])
def test_display_p3_becomes_srgb(tmp_path, suffix):
    linear = ((np.array([200, 90, 60]) / 255 + 0.055) / 1.055) ** 2.4
    to_srgb = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
    expected = 255 * (1.055 * (to_srgb @ linear) ** (1 / 2.4) - 0.055)
    found = read_back(
        tmp_path / f"a.{suffix}", Image.new("RGB", (64, 64), (200, 90, 60)), icc_profile=display_p3()
    )
    assert expected[0] > 212
    np.testing.assert_allclose(found[9, 9], expected, atol=3)


def test_a_damaged_profile_is_ignored_as_viewers_do(tmp_path):
    np.testing.assert_array_equal(read_back(tmp_path / "a.png", SCENE, icc_profile=b"nonsense"), SCENE)


@pytest.mark.parametrize(
    ("name", "image", "options", "expected"),
    [
        ("a.jpg", Image.new("CMYK", (9, 9), (0, 255, 255, 0)), {}, (255, 0, 0)),
        ("a.tif", Image.new("CMYK", (9, 9), (255, 0, 0, 0)), {}, (0, 255, 255)),
        ("a.png", np.full((9, 9), 0x4040, np.uint16), {}, (64, 64, 64)),
        ("a.tif", np.full((9, 9), 0x4040, ">u2"), {}, (64, 64, 64)),
        ("a.png", np.full((9, 9), 0x4040, np.uint16), {"transparency": 0x4040}, (255, 255, 255)),
        ("a.png", Image.new("1", (9, 9), 1), {}, (255, 255, 255)),
        ("a.png", Image.new("L", (9, 9), 70), {}, (70, 70, 70)),
        ("a.png", Image.new("LA", (9, 9), (0, 0)), {}, (255, 255, 255)),
        ("a.png", Image.new("RGBA", (9, 9), (0, 0, 255, 128)), {}, (127, 127, 255)),
        ("a.png", Image.new("RGB", (9, 9), RED), {"transparency": RED}, (255, 255, 255)),
        ("a.png", Image.new("P", (9, 9), RED), {}, RED),
        ("a.gif", Image.new("P", (9, 9), RED), {"transparency": 0}, (255, 255, 255)),
        ("a.tif", Image.new("LAB", (9, 9), (255, 128, 128)), {}, (255, 255, 255)),
    ],
)
def test_pixel_modes(tmp_path, name, image, options, expected):
    np.testing.assert_allclose(read_back(tmp_path / name, image, **options)[4, 4], expected, atol=2)
    np.testing.assert_allclose(sksim.read_image(tmp_path / name, at_least=(2, 2))[0, 0], expected, atol=2)


def test_sixteen_bit_colour(tmp_path):
    (tmp_path / "a.png").write_bytes(png(1, 1, 16, 2, b"\0" + struct.pack(">3H", 0x2020, 0x8080, 0xFFFF)))
    assert sksim.read_image(tmp_path / "a.png").tolist() == [[[32, 128, 255]]]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "bmp", "gif", "avif", "heic"])
def test_a_truncated_file_is_refused_by_name(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    read_back(path, np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    for at_least in (None, (1, 1)):
        with pytest.raises(sksim.InputError, match=f"Cannot read .*cut.{suffix}"):
            sksim.read_image(path, at_least=at_least)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [16_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    (tmp_path / "a.png").write_bytes(png(side, side, 8, 2))
    with pytest.raises(sksim.InputError, match="250 megapixels"):
        sksim.read_image(tmp_path / "a.png")


def test_a_phones_200_megapixels_are_within_the_limit(tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "a.jpg")
    assert sksim.read_image(tmp_path / "a.jpg", at_least=(64, 48)).mean() == 90
