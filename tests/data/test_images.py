import struct
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin

import sksim
from sksim.data.media import gamut, images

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


@pytest.mark.parametrize("suffix", ["png", "heic", "avif"])
def test_primaries_given_as_codes_do_what_their_profile_does(tmp_path, suffix):
    image, path = Image.new("RGB", (64, 64), (200, 90, 60)), tmp_path / f"a.{suffix}"
    expected = read_back(tmp_path / "profile.png", image, icc_profile=display_p3())
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([12, 13, 0, 1]))
    read_back(path, image, pnginfo=chunks, color_primaries=12, transfer_characteristics=13)
    path.write_bytes(path.read_bytes().replace(b"colrnclx\0\x01", b"colrnclx\0\x0c"))  # AVIF has no option
    np.testing.assert_allclose(sksim.read_image(path), expected, atol=3)


def exif_of(*tags):
    """Little-endian EXIF from (tag, type, count, four bytes)."""
    entries = b"".join(struct.pack("<HHI4s", *tag) for tag in tags)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


TURNED = (274, 3, 1, b"\x06")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "heic"])
@pytest.mark.parametrize(
    ("exif", "orientation"),
    [
        (exif_of(TURNED, (282, 2, 3, b"72")), 6),  # a number as text
        (exif_of(TURNED, (34665, 4, 1, b"\xff\xff")), 6),  # a pointer past the end
        (exif_of((274, 3, 2, b"\x06")), 6),
        (exif_of((274, 3, 1, b"\x63")), 1),
        (b"Exif\0\0" + b"garbage!" * 4, 1),
        (exif_of(TURNED)[:18], 1),
    ],
    ids=["text", "pointer", "two values", "no such orientation", "garbage", "cut"],
)
def test_odd_exif_costs_no_photo(tmp_path, suffix, exif, orientation):
    path, placeholder = (
        tmp_path / f"a.{suffix}",
        exif_of((270, 2, 2, b"x"), (271, 2, 2, b"y"), (272, 2, 2, b"z")),
    )
    if suffix in ("avif", "heic"):  # their writers parse the EXIF, and their own boxes hold the orientation
        read_back(path, SCENE, exif=placeholder)
        content = path.read_bytes()
        start = content.index(b"Exif\0\0", content.index(b"mdat"))
        path.write_bytes(content[:start] + exif + content[start + len(exif) :])
    else:
        read_back(path, STORED[orientation], exif=exif)
    np.testing.assert_allclose(corners(sksim.read_image(path)), corners(SCENE), atol=6)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_needs_all_its_pixels_but_no_end_marker(tmp_path, progressive):
    path, noise = tmp_path / "a.jpg", np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    whole, content = read_back(path, noise, progressive=progressive), path.read_bytes()
    for missing in (1, 2):
        path.write_bytes(content[:-missing])
        assert np.array_equal(sksim.read_image(path), whole)
        assert sksim.read_image(path, at_least=(8, 8)).shape == (8, 8, 3)
    path.write_bytes(content[:-100])
    with pytest.raises(sksim.InputError, match="truncated"):
        sksim.read_image(path, at_least=(1, 1))


@pytest.mark.parametrize("suffix", ["png", "webp", "tif", "avif", "heic"])
def test_a_large_xmp_block(tmp_path, suffix):
    xmp, chunks = "<x>" + "<ancestor/>" * 500_000 + "</x>", PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", xmp, zip=True)
    found = read_back(
        tmp_path / f"a.{suffix}", SCENE, pnginfo=chunks, xmp=xmp.encode(), tiffinfo={700: xmp.encode()}
    )
    np.testing.assert_allclose(corners(found), corners(SCENE), atol=6)


def test_a_tiff_of_twelve_bits(tmp_path):
    tags = {256: 2, 257: 1, 258: 12, 259: 1, 262: 1, 273: 110, 278: 1, 279: 3}
    header = exif_of(*((tag, 3, 1, bytes([value])) for tag, value in tags.items()))[6:]
    (tmp_path / "a.tif").write_bytes(header + bytes.fromhex("400fff"))
    assert sksim.read_image(tmp_path / "a.tif")[0, :, 0].tolist() == [64, 255]


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("dtype", ["u1", "<u2", ">u2"])
@pytest.mark.parametrize("layout", ["white is zero", "planes"])
def test_odd_tiffs_are_read_right_or_refused_by_name(tmp_path, layout, dtype, compression):
    levels, path = SCENE.astype(dtype) * (np.iinfo(dtype).max // 255), tmp_path / "odd.tif"
    how = {"compression": compression, "byteorder": ">" if dtype == ">u2" else "<"}
    if layout == "planes":
        expected = SCENE
        tifffile.imwrite(path, levels.transpose(2, 0, 1), photometric="rgb", planarconfig="separate", **how)
    else:
        expected = SCENE[..., [0, 0, 0]]
        tifffile.imwrite(path, ~levels[..., 0], photometric="miniswhite", **how)
    is_refused = dtype == ">u2" if layout == "white is zero" else dtype != "u1" and not compression
    if is_refused:
        with pytest.raises(sksim.InputError, match=r"odd\.tif"):
            sksim.read_image(path)
    else:
        assert np.array_equal(sksim.read_image(path), expected)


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


@pytest.mark.parametrize("suffix", ["ppm", "tga", "jp2", "pcx", "qoi", "HIF", "jxl"])
def test_a_collection_takes_whatever_a_decoder_reads(tmp_path, suffix):
    images.suffixes()  # registers the encoders too
    Image.fromarray(SCENE).save(tmp_path / f"a.{suffix}", quality=95)
    (tmp_path / "b.eps").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n")
    photos = sksim.open_collection(tmp_path)
    assert list(photos.skipped) == ["b.eps"]
    np.testing.assert_allclose(corners(photos.read(0)), corners(SCENE), atol=10)


@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
@pytest.mark.parametrize("held", [(9000, 50), (50, 50)], ids=["then still", "in and out"])
def test_an_animation_is_the_picture_that_it_mostly_shows(tmp_path, suffix, held):
    fade = [Image.blend(Image.new("RGB", (96, 64), "white"), Image.fromarray(SCENE), n / 4) for n in range(4)]
    shown = [Image.fromarray(np.roll(SCENE, n % 2, axis=1)) for n in range(1 if held[0] > 50 else 12)]
    first, *rest = *fade, *shown, *fade[::-1]
    durations = [50] * 4 + [held[0]] * len(shown) + [held[1]] * 4
    found = read_back(tmp_path / f"a.{suffix}", first, save_all=True, append_images=rest, duration=durations)
    np.testing.assert_allclose(corners(found), corners(SCENE), atol=12)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_a_video_in_place_of_the_end_marker_costs_no_pixel(tmp_path, seed, progressive):
    whole = read_back(tmp_path / "a.jpg", SCENE, progressive=progressive)
    video = b"\0\0\0\x18ftypmp42" + np.random.default_rng(seed).bytes(5000)
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-2] + video)
    np.testing.assert_array_equal(sksim.read_image(tmp_path / "b.jpg"), whole)


def test_primaries_11_have_dci_white():
    # The usual matrix from DCI-P3 to sRGB, with Bradford's adaptation.
    matrix = np.array([[1.1575, -0.1550, -0.0026], [-0.0415, 1.0456, -0.0041], [-0.0181, -0.0786, 1.0966]])
    light = np.array([[[0.6, 0.2, 0.1], [1, 1, 1]]])
    found = gamut.to_srgb(np.rint(light * 65535).astype(np.uint16), gamut.ColorCodes(11, gamut.LINEAR))
    np.testing.assert_allclose(found, 255 * (1.055 * (light @ matrix.T) ** (1 / 2.4) - 0.055), atol=1)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_grey_is_the_luma_of_the_picture_as_it_is_shown(tmp_path, suffix):
    exif = Image.Exif()
    exif[274] = 6  # a quarter turn
    colour = read_back(path := tmp_path / f"a{suffix}", SCENE, exif=exif)
    grey = sksim.read_image(path, grey=True)
    assert grey.shape == (96, 64)
    assert corners(grey) == pytest.approx(corners(colour) @ [0.299, 0.587, 0.114], abs=1.5)
