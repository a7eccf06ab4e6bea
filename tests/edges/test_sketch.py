"""A drawing on any page reads as the drawing alone, and a clean one as itself."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

import sksim
from sksim.edges.sketch import read_sketch

pages = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/pages.py")))


def drawn(*steps, size=(256, 256)):
    """A white page after calls of its pen, each given as (method, coordinates, options)."""
    page = Image.new("RGB", size, "white")
    for method, where, options in steps:
        getattr(ImageDraw.Draw(page), method)(where, **options)
    return np.asarray(page)


def line(*points, fill="black", width=2):
    return "line", points, {"fill": fill, "width": width}


def box(*corners, fill=None, outline="black"):
    return "rectangle", corners, {"fill": fill, "outline": outline, "width": 2}


def oval(*corners, fill=None, outline="black", width=2):
    return "ellipse", corners, {"fill": fill, "outline": outline, "width": width}


ROOF, WALLS = line(60, 120, 120, 50, 180, 120), box(60, 120, 180, 200)
HOUSE = drawn(ROOF, WALLS, oval(100, 140, 130, 170), oval(190, 45, 225, 80))
CLEAN = {
    "house": HOUSE,
    "thin": drawn(oval(100, 100, 600, 500, width=1), size=(700, 600)),
    "coloured": drawn(line(20, 30, 200, 90, fill="yellow"), oval(60, 100, 200, 220, outline="red")),
    "black and pale": drawn(WALLS, line(60, 118, 120, 50, 180, 118, fill="#ccc")),
    "silhouette": drawn(oval(20, 20, 236, 236, fill="black")),
    "coloured in": drawn(ROOF, box(60, 120, 180, 200, fill="gold"), oval(100, 140, 130, 170, fill="skyblue")),
    "large pale face": drawn(oval(15, 15, 240, 240, fill="gold"), line(80, 170, 128, 200, 176, 170)),
    "thick ring": drawn(oval(30, 30, 226, 226, width=25)),
    "mountains": drawn(("polygon", [0, 255, 70, 110, 130, 210, 190, 90, 255, 255], {"fill": "black"})),
    "tree on black ground": drawn(box(0, 225, 255, 255, fill="black"), line(99, 230, 99, 99), oval(60, 20, 140, 99)),
    "horizon and sun": drawn(line(0, 170, 255, 170), oval(170, 30, 220, 80)),
    "road": drawn(line(0, 90, 255, 90), line(0, 255, 120, 90), line(255, 255, 136, 90)),
    "window": drawn(box(10, 10, 245, 245), line(128, 10, 128, 245), line(10, 128, 245, 128)),
    "ladder": drawn(*(line(25, y, 230, y) for y in range(30, 240, 30)), line(25, 9, 25, 245), line(230, 9, 230, 245)),
    "stripes alone": drawn(*(line(0, y, 255, y) for y in range(20, 250, 30))),
    "cropped to its ink": HOUSE[45:201, 60:226],
    "face with dots": drawn(oval(50, 50, 200, 200), oval(95, 100, 99, 104), oval(150, 100, 154, 104)),
    "dotted": drawn(*(oval(x, y, x + 2, y + 2) for x in range(40, 200, 12) for y in (60, 60 + x // 2))),
}  # fmt: skip


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_sketch_stays_as_it_is_also_in_negative(name):
    np.testing.assert_array_equal(read_sketch(CLEAN[name]), CLEAN[name])
    if name != "silhouette":  # more than half of it is ink
        np.testing.assert_array_equal(read_sketch(255 - CLEAN[name]), CLEAN[name])


def test_pale_and_transparent_ink_becomes_dark():
    np.testing.assert_array_equal(read_sketch(np.maximum(HOUSE, 230)), HOUSE)
    np.testing.assert_array_equal(read_sketch(np.dstack([0 * HOUSE, (255 - HOUSE[..., 0]) // 4])), HOUSE)


def assert_same_drawing(found, expected):
    """Nearly all ink of each lies within 5 pixels of the other's, at the expected size."""
    resized = Image.fromarray(found).resize(expected.shape[1::-1], Image.Resampling.BOX)
    inks = [np.asarray(ImageOps.autocontrast(resized)).min(axis=2) < 190, expected.min(axis=2) < 190]
    for ink, other in (inks, inks[::-1]):
        assert ndimage.maximum_filter(other, 11)[ink].mean() > 0.95


@pytest.mark.parametrize("kind", pages.PAGES)
def test_only_the_drawing_is_left_of_a_page_and_in_its_place(kind):
    for seed in range(1 if pages.camera in pages.PAGES[kind] else 4):
        cleaned = read_sketch(pages.on_page(HOUSE, kind, seed))
        assert_same_drawing(cleaned, HOUSE)
        assert np.median(cleaned) == 255
    assert_same_drawing(read_sketch(cleaned), HOUSE)


def test_pencil_is_told_from_ruling_that_is_as_dark():
    ruled = drawn(*(line(0, y, 255, y + 6, fill="#888", width=1) for y in range(7, 250, 19)))
    assert_same_drawing(read_sketch(np.minimum(ruled, np.maximum(HOUSE, 0x88))), HOUSE)


def test_curved_ruling_and_a_dotted_grid_go():
    y, x = np.mgrid[:256, :256]
    for pattern in [(y + (x - 99) ** 2 // 900) % 16 == 0, (x % 12 < 2) & (y % 12 < 2)]:
        assert_same_drawing(read_sketch(np.where(pattern[..., None], np.minimum(HOUSE, 160), HOUSE)), HOUSE)


def test_a_sheet_on_a_lighter_desk_and_chalk_on_a_board():
    sheet = np.pad((HOUSE * 0.8).astype(np.uint8), [(70, 70), (90, 90), (0, 0)], constant_values=245)
    assert_same_drawing(read_sketch(sheet), HOUSE)
    board = np.where(HOUSE, (30, 60, 40), (220, 220, 220)).astype(np.uint8)
    assert_same_drawing(read_sketch(pages.on_page(board, "uneven light", 0)), HOUSE)


@pytest.mark.parametrize("kind", ["uneven light", "pencil, photographed"])
def test_a_photographed_empty_page_is_blank(kind):
    with pytest.raises(sksim.InputError, match="is blank"):
        read_sketch(pages.on_page(drawn(), kind, 0))


@pytest.mark.parametrize("shape", [(48, 48), (50, 900), (1700, 60), (2, 2000)])
def test_noise_of_any_shape_is_a_sketch_or_blank(shape):
    for share in (0.01, 0.5):
        try:
            assert read_sketch(np.random.default_rng(0).random(shape) > share).dtype == np.uint8
        except sksim.InputError as error:
            assert "blank" in str(error)
