import io

import numpy as np
import pytest
import skimage
from PIL import Image, ImageDraw

import sksim
from sksim.data.media.bars import without_bars

PHOTO = np.asarray(Image.fromarray(skimage.data.chelsea()).resize((160, 120)))


def boxed(picture, rows=(0, 0), columns=(0, 0), level=0):
    return np.pad(picture, [rows, columns, (0, 0)], constant_values=level)


def as_jpeg(picture):
    Image.fromarray(picture).save(buffer := io.BytesIO(), "JPEG", quality=85)
    return np.asarray(Image.open(buffer))


@pytest.mark.parametrize("level", [0, 16])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [((21, 21), (0, 0)), ((0, 0), (170, 170)), ((0, 0), (12, 30)), ((19, 19), (35, 35)), ((8, 8), (0, 0))],
)
def test_bars_are_cut_off_to_within_a_pixel(rows, columns, level):
    framed = boxed(PHOTO, rows, columns, level)
    down, across = int(any(rows)), int(any(columns))
    np.testing.assert_array_equal(without_bars(framed), PHOTO[down : 120 - down, across : 160 - across])
    np.testing.assert_allclose(without_bars(as_jpeg(framed)).shape, PHOTO.shape, atol=2)


def test_a_bar_may_hold_a_subtitle_or_meet_a_dark_part_of_the_picture():
    dark_above = PHOTO * np.linspace(-0.3, 1, 120).clip(0)[:, None, None]
    assert without_bars(boxed(dark_above.astype(np.uint8), (30, 30))).shape == (118, 160, 3)
    subtitled = Image.fromarray(boxed(PHOTO, (30, 30)))
    ImageDraw.Draw(subtitled).text((60, 160), "Hello", "white")
    assert without_bars(np.asarray(subtitled)).shape == (118, 160, 3)


def test_what_is_no_bar_stays():
    y, x = np.mgrid[-1:1:120j, -1:1:160j][..., None]
    noise = np.random.default_rng(0).integers(0, 14, (180, 220, 1), np.uint8)
    tower = PHOTO * ((abs(x) < 0.3) & (y > -0.5))
    pictures = {
        "white margin": boxed(PHOTO, (30, 30), (30, 30), 255),
        "vignette": PHOTO * (1 - x**2 - y**2).clip(0),
        "moon": PHOTO * (x**2 + y**2 < 0.6),
        "lit tower": tower,
        "black sky": boxed(PHOTO, (50, 0)),
        "lit window in a dark room": np.maximum(boxed(PHOTO, (30, 30), (30, 30)), noise),
        "black frame": 0 * PHOTO,
        "one pixel": np.zeros((1, 1, 3)),
    }
    for name, picture in pictures.items():
        assert without_bars(picture.astype(np.uint8)).shape == picture.shape, name


@pytest.mark.parametrize("method", ["eoh", "hog", "best", lambda image: image[::20, ::20]])
def test_every_line_method_describes_the_photo_without_its_bars(tmp_path, method):
    Image.fromarray(PHOTO[:, 1:-1]).save(tmp_path / "plain.png")
    Image.fromarray(boxed(PHOTO, columns=(60, 60))).save(tmp_path / "boxed.png")
    Image.fromarray(PHOTO[::-1]).save(tmp_path / "other.png")
    found = sksim.search_edges(sksim.open_collection(tmp_path), np.eye(40, dtype=bool), method=method)
    score = found.set_index("name").score
    assert score["boxed.png"] == pytest.approx(score["plain.png"], abs=1e-5)
    assert score["other.png"] != pytest.approx(score["plain.png"], abs=1e-5)
