"""A drawing on any page reads as the drawing alone, and a clean one as itself."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw, ImageOps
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
SNOW = [oval(x, y, x + 3, y + 3, fill="black") for x in (15, 35, 215, 235) for y in range(9, 250, 40)]
BLOOMS = [oval(x, 220, x + 8, 228) for x in range(120, 240, 14)]
STEMS = [line(x + 4, 228, x + 4, 240) for x in range(120, 240, 14)]
TOWERS = [box(x, 218 + x * 7 % 17, x + 7 + x % 5, 240) for x in range(9, 180, 16)]
CLEAN = {
    "house": HOUSE,
    "thin": drawn(oval(100, 100, 600, 500, width=1), size=(700, 600)),
    "black and pale": drawn(WALLS, line(60, 118, 120, 50, 180, 118, fill="#ccc")),
    "silhouette": drawn(oval(20, 20, 236, 236, fill="black")),
    "shaded in": drawn(ROOF, box(60, 120, 180, 200, fill="#ccc"), oval(100, 140, 130, 170, fill="#999")),
    "large pale face": drawn(oval(15, 15, 240, 240, fill="#ccc"), line(80, 170, 128, 200, 176, 170)),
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
    "television": drawn(box(12, 12, 243, 243), ROOF),
    "trunks": drawn(*(line(x, 0, x - 4, 255) for x in range(14, 256, 28)), oval(104, 200, 116, 230)),
    "boat on waves": drawn(*(line(0, y, 255, y + 3) for y in range(100, 250, 18)), line(90, 80, 130, 20, 130, 80)),
    "snow": drawn(WALLS, *SNOW),
    "flowers": drawn(oval(9, 20, 90, 240), *BLOOMS, *STEMS),
    "skyline": drawn(oval(200, 20, 240, 60), *TOWERS),
    "comb and ruler": drawn(line(40, 30, 40, 220, 230, 220), *(line(40, y, 46, y) for y in range(40, 220, 30)), ROOF),
}  # fmt: skip


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_sketch_stays_as_it_is_also_in_negative(name):
    np.testing.assert_array_equal(read_sketch(CLEAN[name]), CLEAN[name])
    if name != "silhouette":  # more than half of it is ink
        np.testing.assert_array_equal(read_sketch(255 - CLEAN[name]), CLEAN[name])


def test_pale_and_transparent_ink_becomes_dark():
    np.testing.assert_array_equal(read_sketch(np.maximum(HOUSE, 230)), HOUSE)
    np.testing.assert_array_equal(read_sketch(np.dstack([0 * HOUSE, (255 - HOUSE[..., 0]) // 4])), HOUSE)


@pytest.mark.parametrize("ink", ["red", "blue", "yellow", "#009664", "pink"])
def test_ink_of_any_colour_becomes_black(ink):
    colour = ImageColor.getrgb(ink)
    np.testing.assert_array_equal(read_sketch(np.where(HOUSE, 255, colour).astype(np.uint8)), HOUSE)


@pytest.mark.parametrize("ink", ["white", "#f8f8f8", "yellow", "navy"])
def test_ink_of_any_colour_on_transparency_is_read(ink):
    colour = np.full_like(HOUSE, ImageColor.getrgb(ink))
    np.testing.assert_array_equal(read_sketch(np.dstack([colour, 255 - HOUSE[..., 0]])), HOUSE)


def test_white_on_transparency_that_erased_a_stroke_or_fills_a_shape_is_no_ink():
    painted = drawn(line(10, 230, 240, 230), box(60, 120, 180, 200, fill="black"))
    np.testing.assert_array_equal(
        read_sketch(np.dstack([HOUSE, 255 - np.minimum(HOUSE, painted)[..., 0]])), HOUSE
    )


def test_strokes_on_a_coloured_area_stay_darker_than_it():
    face = read_sketch(drawn(oval(15, 15, 240, 240, fill="gold"), line(80, 170, 180, 170)))[..., 0]
    assert face[170, 128] == 0 < 150 < face[100, 128] < 255


SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}><rect x="64" y="32" width="128" height="64" {}/>{}</svg>'
OUTLINE = 'fill="none" stroke="white" stroke-width="2"'


def ink_box(sketch):
    """(left, top, right, bottom) as shares of the page."""
    y, x = np.nonzero(sketch[..., 0] < 128)
    return np.array([x.min(), y.min(), x.max(), y.max()]) / (sketch.shape[1::-1] * 2)


@pytest.mark.parametrize(
    "page",
    [
        'width="256" height="128"',
        'width="192pt" height="96pt"',
        'viewBox="0,0,256,128"',
        'width="100%" height="100%" viewBox="0 0 256 128"',
        'width="9000in" height="4500in" viewBox="0 0 256 128"',
    ],
)
def test_svg_is_drawn_on_its_page_without_what_it_refers_to(tmp_path, page):
    Image.new("RGB", (9, 9)).save(tmp_path / "black.png")
    reference = f'<image href="{tmp_path / "black.png"}" width="50" height="50"/>'
    (tmp_path / "a.SVG").write_text(SVG.format(page, OUTLINE, reference))
    assert ink_box(read_sketch(tmp_path / "a.SVG")) == pytest.approx([0.25, 0.25, 0.75, 0.75], abs=0.01)


def test_ndjson_is_drawn_upright_and_one_of_many_is_named_by_its_line(tmp_path):
    corner = '{"word": "L", "drawing": [[[900.5, 900.5, 1000.5], [100, 300, 300], [0, 9, 20]]]}\n'
    (tmp_path / "one.ndjson").write_text(corner)
    (tmp_path / "two.ndjson").write_text('{"drawing": [[[0, 9], [0, 9]]]}\n\n' + corner)
    sketch = read_sketch(tmp_path / "one.ndjson")
    assert ink_box(sketch) == pytest.approx([0.3125, 0.125, 0.6875, 0.875], abs=0.01)
    assert sketch[340:360, 200].min() == 0 < sketch[40:60, 200].min()
    np.testing.assert_array_equal(read_sketch(f"{tmp_path}/two.ndjson#3"), sketch)
    with pytest.raises(sksim.InputError, match="has 2 lines"):
        read_sketch(tmp_path / "two.ndjson")


@pytest.mark.parametrize("content", ["", "<svg", "<svg/>", "[]", '{"drawing": []}', '{"drawing": [[1]]}'])
@pytest.mark.parametrize("name", ["a.svg", "a.ndjson"])
def test_a_broken_vector_file_gets_a_message(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(sksim.InputError, match=name):
        read_sketch(tmp_path / name)


def assert_same_drawing(found, expected):
    """Nearly all ink of each lies within 5 pixels of the other's, at the expected size."""
    resized = Image.fromarray(found).resize(expected.shape[1::-1], Image.Resampling.BOX)
    inks = [np.asarray(ImageOps.autocontrast(resized)).min(axis=2) < 190, expected.min(axis=2) < 190]
    for ink, other in (inks, inks[::-1]):
        assert ndimage.maximum_filter(other, 11)[ink].mean() > 0.95


@pytest.mark.parametrize("kind", pages.PAGES)
def test_only_the_drawing_is_left_of_a_page_and_in_its_place(kind):
    margins = [(30, 35), (45, 20), (0, 0)] if kind == "a plot's axes" else 0
    expected = np.pad(HOUSE, margins, constant_values=255)
    for seed in range(1 if pages.camera in pages.PAGES[kind] else 4):
        cleaned = read_sketch(pages.on_page(HOUSE, kind, seed))
        assert_same_drawing(cleaned, expected)
        assert np.median(cleaned) == 255
    assert_same_drawing(read_sketch(cleaned), expected)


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
