import numpy as np
import pytest
from playwright.sync_api import expect

from lab.driver import first, place, point, press, stroke
from lab.gallery import MARKUP

pytestmark = pytest.mark.slow


@pytest.fixture
def canvas(tab):
    tab.show("canvas = ColorCanvas(colors, photos, ranker='idf')\ncanvas")
    return tab.widget("Colour canvas")


def test_circles_find_their_photo_and_a_click_explains_it(tab, canvas):
    expect(canvas.get_by_role("status")).to_contain_text("Place a circle")
    place(canvas, "red", 0.5, 0.5)
    place(canvas, "sky blue", 0.15, 0.2)
    place(canvas, "pink", 0.85, 0.8)
    assert tab.value("canvas.results.name[1]") == "star.png"
    expect(first(canvas)).to_have_text("star.png")
    expect(canvas.locator(".sksim-result img").first).to_have_js_property("naturalWidth", 160)

    rows = canvas.get_by_label("Why it was found").locator("tbody tr")
    with tab.window(1280, 500):
        first(canvas).click()
        expect(rows).to_have_count(3)
        expect(rows.last).to_be_in_viewport(ratio=1)
    cells = [row.locator("td").all_inner_texts() for row in rows.all()]
    assert [row[1] == "no match" for row in cells] == [False, False, True]
    assert sum(int(row[4].strip(" %")) for row in cells) == 100
    score = tab.value("canvas.results.score[1]")
    assert sum(float(row[3]) for row in cells) == pytest.approx(score, abs=0.015)

    press(canvas, "Clear")
    expect(canvas.get_by_role("status")).to_contain_text("Place a circle")
    expect(rows.first).to_be_hidden()
    assert tab.value("len(canvas.results)") == 0
    press(canvas, "Undo")  # the photo returns, and its explanation stays closed
    assert tab.value("[canvas.results.name[1], canvas.selected]") == ["star.png", None]
    expect(rows.first).to_be_hidden()


def test_results_follow_a_drag_before_it_ends(tab, canvas):
    pad, mouse = canvas.locator(".sksim-pad"), tab.page.mouse
    tab.python("canvas.theta = 100")
    place(canvas, "white", 0.5, 0.5)
    expect(first(canvas)).to_have_text("disc.png")
    mouse.down()
    mouse.move(*point(pad, 0.12, 0.15), steps=5)
    expect(first(canvas)).to_have_text(MARKUP)
    mouse.up()
    press(canvas, "Undo")  # the whole drag is one step
    expect(first(canvas)).to_have_text("disc.png")


def test_moves_made_while_the_kernel_is_busy_are_dropped(tab, canvas, tmp_path):
    gate = tmp_path / "gate"
    tab.python(f"""
import os, time
asked = []
def gated(circles, signatures):
    asked.append(float(circles[0, 0]))
    while os.path.exists({str(gate)!r}):
        time.sleep(0.01)
    return np.ones(len(signatures))
canvas.ranker = gated
asked.clear()
""")
    gate.touch()
    stroke(canvas.locator(".sksim-pad"), [(0.1, 0.5), (0.9, 0.5)], steps=20)
    gate.unlink()
    assert tab.value("asked") == pytest.approx([32, 288], abs=1)


def test_recolour_delete_and_undo(tab, canvas):
    place(canvas, "red", 0.3, 0.3)
    place(canvas, "navy", 0.7, 0.7)
    assert [colour for *_, colour in tab.value("canvas.sketch")] == ["#c62f26", "#1c2a55"]
    canvas.get_by_label("Circle 1").click()
    canvas.get_by_label("yellow").click()
    assert [colour for *_, colour in tab.value("canvas.sketch")] == ["#ecc933", "#1c2a55"]
    canvas.get_by_label("Circle 1").click()
    canvas.get_by_label("Colour", exact=True).fill("#123456")
    assert [colour for *_, colour in tab.value("canvas.sketch")] == ["#123456", "#1c2a55"]
    canvas.get_by_label("Circle 1").click()
    press(canvas, "Delete")
    assert [colour for *_, colour in tab.value("canvas.sketch")] == ["#1c2a55"]
    press(canvas, "Undo")
    press(canvas, "Undo")
    sketch = tab.value("canvas.sketch")
    assert [colour for *_, colour in sketch] == ["#ecc933", "#1c2a55"]
    np.testing.assert_allclose([circle[:2] for circle in sketch], [[0.3, 0.3], [0.7, 0.7]], atol=0.01)

    # A selection does not linger: not after its recolouring, another circle's drag, or a sketch from Python.
    delete = canvas.get_by_role("button", name="Delete")
    canvas.get_by_label("Circle 1").click()
    canvas.get_by_label("red", exact=True).click()
    place(canvas, "teal", 0.5, 0.5)
    assert [colour for *_, colour in tab.value("canvas.sketch")] == ["#c62f26", "#1c2a55", "#2f9199"]
    canvas.get_by_label("Circle 1").click()
    expect(delete).to_be_enabled()
    stroke(canvas.locator(".sksim-sheet"), [(0.7, 0.7), (0.9, 0.9)])
    expect(delete).to_be_disabled()
    canvas.get_by_label("Circle 1").click()
    tab.python("canvas.sketch = canvas.sketch[::-1]")
    expect(delete).to_be_disabled()


def test_the_keyboard_does_it_all_and_leaves_the_notebook_alone(tab, canvas):
    keys = tab.page.keyboard
    canvas.get_by_label("red", exact=True).press("Enter")
    canvas.get_by_role("button", name="Add circle").press("Space")
    for key in ["ArrowRight", "Shift+ArrowUp", "d", "d", "a"]:  # in a notebook, these delete and add cells
        keys.press(key)
    assert tab.value("canvas.sketch") == [[0.52, 0.4, "#c62f26"]]
    for key in ["Enter", "Tab", "Enter"]:  # select it, and choose the palette's first colour
        keys.press(key)
    assert tab.value("canvas.sketch") == [[0.52, 0.4, "#141414"]]
    keys.press("Shift+Tab")
    keys.press("Delete")
    assert tab.value("canvas.sketch") == []
    keys.press("Control+z")
    assert tab.value("canvas.sketch") == [[0.52, 0.4, "#141414"]]
    expect(tab.page.locator(".jp-Cell")).to_have_count(1)


def test_ranker_sigma_and_theta_change_the_results(tab, canvas):
    place(canvas, "red", 0.5, 0.5)
    sigma, before = canvas.get_by_label("Error σ"), tab.value("canvas.results.score[1]")
    sigma.fill("32")
    idf = np.log(6 / tab.value("len(canvas.results)"))  # the rest of the score falls with σ²
    assert tab.value("canvas.results.score[1]") - idf == pytest.approx((before - idf) / 4, rel=1e-4)
    tab.python("canvas.sigma = 64")
    expect(sigma).to_have_value("64")
    canvas.get_by_label("Ranker").select_option("minmax")
    expect(sigma).to_be_disabled()
    expect(canvas.locator(".sksim-result").first).to_have_accessible_name("Result 1: star.png, score 1.000")
    canvas.get_by_label("Range θ").press("End")
    expect(canvas.locator(".sksim-result")).to_have_count(6)
    assert tab.value("[canvas.ranker.name, str(canvas.theta)]") == ["minmax", "inf"]
    canvas.get_by_label("Range θ").press("Home")
    place(canvas, "teal", 0.1, 0.1)
    canvas.get_by_label("Circle 1").press("Delete")
    expect(canvas.get_by_role("status")).to_contain_text("No photo has these colours")


def test_python_draws_and_names_stay_text(tab, canvas):
    tab.python("canvas.sketch = [(0.5, 0.55, '#7a4a9e')]")
    expect(canvas.get_by_label("Circle 1: #7a4a9e, 50% across, 55% down")).to_be_visible()
    expect(first(canvas)).to_have_text(MARKUP)
    first(canvas).click()
    expect(canvas.get_by_label("Why it was found").locator("strong")).to_have_text(MARKUP)
    tab.show("display(photos, colors, canvas.results)")
    output = tab.page.locator(".jp-OutputArea").last
    expect(output.get_by_text(MARKUP).locator("visible=true")).to_have_count(3)
    expect(tab.page.locator("img[src='x']")).to_have_count(0)


def test_a_caption_has_the_whole_file_name_and_the_keyframes_time(tab):
    file = "IMG_20240812_the-long-evening-on-the-lake_0042.mp4"
    video = f"holidays/2024/august/second week/{file}"
    tab.show(f"""
names = dict(names=["{video}#t=754.5"], videos=["{video}"], times=[754.5])
ColorCanvas(sksim.Signatures([[160, 120, 50, 0, 0]], [1], [0, 1], **names), sketch=[(0.5, 0.5, "gray")])
""")
    canvas = tab.widget("Colour canvas")
    for part, text in {"name": file, "time": "12:34.5"}.items():
        span = canvas.locator(f".sksim-{part}")
        expect(span).to_have_text(text)
        assert span.evaluate("(span) => span.offsetWidth > 0 && span.scrollWidth <= span.offsetWidth")
