import numpy as np
import pytest
from playwright.sync_api import expect

from lab.driver import first, point, press, stroke
from lab.gallery import outline, picture

pytestmark = pytest.mark.slow


@pytest.fixture
def canvas(tab):
    tab.show("lines = LineCanvas(photos)\nlines")
    return tab.widget("Line canvas")


def ink_box(tab):
    """Left, top, right and bottom of the ink that Python sees, as fractions."""
    ink = np.array(tab.value("np.argwhere(lines.sketch[..., 0].T < 128).tolist()")) / (480, 360)
    return pytest.approx([*ink.min(axis=0), *ink.max(axis=0)], abs=0.015)


def test_an_outline_finds_its_photo_by_every_method(tab, canvas):
    expect(canvas.get_by_role("status")).to_contain_text("Draw a stroke")
    stroke(canvas.locator("canvas"), outline("house"))
    scores = set()
    for method in ["best", "hog", "eoh"]:
        canvas.get_by_label("Method").select_option(method)
        expect(canvas).to_have_attribute("aria-busy", "false")
        expect(first(canvas)).to_have_text("house.png")
        scores.add(canvas.locator(".sksim-score").first.inner_text())
    assert len(scores) == 3

    first(canvas).click()
    detail = canvas.get_by_label("Why it was found")
    expect(detail.locator("img")).to_have_count(1 + 6)
    expect(detail).to_contain_text(
        f"cosine, {float(tab.python('print(lines.results.score[1])')):.2f}, is the lines’ own score"
    )


def test_eraser_undo_and_clear(tab, canvas):
    page = canvas.locator("canvas")
    stroke(page, [(0.2, 0.2), (0.8, 0.2)])
    stroke(page, [(0.5, 0.5), (0.5, 0.9)])
    press(canvas, "Eraser")
    stroke(page, [(0.5, 0.45), (0.5, 0.95)])
    assert ink_box(tab) == [0.2, 0.2, 0.8, 0.2]
    stroke(page, [(0.1, 0.2), (0.9, 0.2)])
    expect(canvas.get_by_role("status")).to_contain_text("Draw a stroke")
    press(canvas, "Undo")
    press(canvas, "Undo")
    assert ink_box(tab) == [0.2, 0.2, 0.8, 0.9]
    press(canvas, "Eraser")
    press(canvas, "Clear")  # which puts the pen back into the hand
    expect(canvas.locator(".sksim-result")).to_have_count(0)
    press(canvas, "Undo")
    stroke(page, [(0.1, 0.5), (0.15, 0.5)])
    assert ink_box(tab) == [0.1, 0.2, 0.8, 0.9]


def test_a_finger_a_stylus_and_the_keyboard_draw(tab, canvas):
    page, device = canvas.locator("canvas"), tab.page.context.new_cdp_session(tab.page)
    page.hover()

    def at(x, y):
        return dict(zip("xy", point(page, x, y), strict=True))

    for kind, touches in [("Start", [at(0.3, 0.3)]), ("Move", [at(0.3, 0.7)]), ("End", [])]:
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(first(canvas)).to_be_visible()
    assert ink_box(tab) == [0.3, 0.3, 0.3, 0.7]

    for kind, x in [("Pressed", 0.4), ("Moved", 0.8), ("Released", 0.8)]:
        pen = {"type": f"mouse{kind}", "pointerType": "pen", "button": "left", "clickCount": 1}
        device.send("Input.dispatchMouseEvent", pen | at(x, 0.4))
    assert ink_box(tab) == [0.3, 0.3, 0.8, 0.7]

    for key in ["Space", *["Shift+ArrowDown"] * 4, "Space"]:
        page.press(key)
    assert ink_box(tab) == [0.3, 0.3, 0.8, 0.9]


def test_a_sketch_file_loads_and_a_bad_one_loses_nothing(tab, canvas, tmp_path):
    picture("star", (900, 900), paper="black", outline="white", width=3).save(tmp_path / "star.png")
    (tmp_path / "<b>notes.png").write_text("not a picture")

    def load(name):
        with tab.page.expect_file_chooser() as chooser:
            press(canvas, "Load a sketch…")
        chooser.value.set_files(tmp_path / name)

    load("star.png")
    expect(first(canvas)).to_have_text("star.png")
    expect(canvas.locator("canvas")).to_have_js_property("width", 360)
    load("<b>notes.png")
    expect(canvas.get_by_role("alert")).to_contain_text("Cannot read <b>notes.png: not an image")
    assert tab.python("print(lines.results.name[1], lines.sketch.shape)") == "star.png (450, 450, 3)"
