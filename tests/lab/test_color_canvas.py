import json

import numpy as np
import pytest
from playwright.sync_api import expect

from lab.driver import point, stroke
from lab.gallery import MARKUP


@pytest.fixture
def canvas(tab):
    tab.show("canvas = ColorCanvas(colors, photos, ranker='idf')\ncanvas")
    return tab.widget("Colour canvas")


def place(canvas, colour, x, y):
    canvas.get_by_label(colour, exact=True).click()
    stroke(canvas.locator(".sksim-pad"), [(x, y)])


def press(canvas, name):
    canvas.get_by_role("button", name=name, exact=True).click()


def first(canvas):
    return canvas.locator(".sksim-name").first


def in_python(tab, expression="canvas.sketch"):
    expect(tab.page.get_by_label("Results")).to_have_attribute("aria-busy", "false")
    return json.loads(tab.python(f"import json; print(json.dumps({expression}))"))


def test_circles_find_their_photo_and_a_click_explains_it(tab, canvas):
    expect(canvas.get_by_role("status")).to_contain_text("Place a circle")
    place(canvas, "red", 0.5, 0.5)
    place(canvas, "sky blue", 0.15, 0.2)
    place(canvas, "pink", 0.85, 0.8)
    assert in_python(tab, "canvas.results.name[1]") == "star.png"
    expect(first(canvas)).to_have_text("star.png")
    expect(canvas.locator(".sksim-result img").first).to_have_js_property("naturalWidth", 160)

    first(canvas).click()
    rows = canvas.get_by_label("Why it was found").locator("tbody tr")
    expect(rows).to_have_count(3)
    cells = [row.locator("td").all_inner_texts() for row in rows.all()]
    assert [row[1] == "no match" for row in cells] == [False, False, True]
    assert sum(int(row[4].strip(" %")) for row in cells) == 100
    score = in_python(tab, "canvas.results.score[1]")
    assert sum(float(row[3]) for row in cells) == pytest.approx(score, abs=0.015)

    press(canvas, "Clear")
    expect(canvas.get_by_role("status")).to_contain_text("Place a circle")
    expect(rows.first).to_be_hidden()
    assert in_python(tab, "len(canvas.results)") == 0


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
    assert in_python(tab, "asked") == pytest.approx([32, 288], abs=1)


def test_recolour_delete_and_undo(tab, canvas):
    place(canvas, "red", 0.3, 0.3)
    place(canvas, "navy", 0.7, 0.7)
    assert [colour for *_, colour in in_python(tab)] == ["#c62f26", "#1c2a55"]
    canvas.get_by_label("Circle 1").click()
    canvas.get_by_label("yellow").click()
    assert [colour for *_, colour in in_python(tab)] == ["#ecc933", "#1c2a55"]
    canvas.get_by_label("Colour", exact=True).fill("#123456")
    assert [colour for *_, colour in in_python(tab)] == ["#123456", "#1c2a55"]
    press(canvas, "Delete")
    assert [colour for *_, colour in in_python(tab)] == ["#1c2a55"]
    press(canvas, "Undo")
    press(canvas, "Undo")
    sketch = in_python(tab)
    assert [colour for *_, colour in sketch] == ["#ecc933", "#1c2a55"]
    np.testing.assert_allclose([circle[:2] for circle in sketch], [[0.3, 0.3], [0.7, 0.7]], atol=0.01)


def test_the_keyboard_does_it_all_and_leaves_the_notebook_alone(tab, canvas):
    keys = tab.page.keyboard
    canvas.get_by_label("red", exact=True).press("Enter")
    canvas.get_by_role("button", name="Add circle").press("Space")
    for key in ["ArrowRight", "Shift+ArrowUp", "d", "d", "a"]:  # in a notebook, these delete and add cells
        keys.press(key)
    assert in_python(tab) == [[0.52, 0.4, "#c62f26"]]
    for key in ["Enter", "Tab", "Enter"]:  # select it, and choose the palette's first colour
        keys.press(key)
    assert in_python(tab) == [[0.52, 0.4, "#141414"]]
    keys.press("Shift+Tab")
    keys.press("Delete")
    assert in_python(tab) == []
    keys.press("Control+z")
    assert in_python(tab) == [[0.52, 0.4, "#141414"]]
    expect(tab.page.locator(".jp-Cell")).to_have_count(2)


def test_ranker_and_theta_change_the_results(tab, canvas):
    place(canvas, "red", 0.5, 0.5)
    canvas.get_by_label("Ranker").select_option("minmax")
    expect(canvas.locator(".sksim-result").first).to_have_accessible_name("Result 1: star.png, score 1.000")
    canvas.get_by_label("Range θ").press("End")
    expect(canvas.locator(".sksim-result")).to_have_count(6)
    assert in_python(tab, "[canvas.ranker.name, str(canvas.theta)]") == ["minmax", "inf"]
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


_CONTRAST = """(widget) => {
  const level = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((value) => (value / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const paper = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? paper(element.parentElement) : colour;
  };
  return [...widget.querySelectorAll("p, label, select, .sksim-row button")].map((element) => {
    const ratio = level(getComputedStyle(element).color) / level(paper(element));
    return Math.max(ratio, 1 / ratio);
  });
}"""


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_text_stands_out_in_both_themes(tab, canvas, theme):
    tab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
    expect(tab.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
    expect(tab.page.locator("#jupyterlab-splash")).to_have_count(0)
    assert min(canvas.evaluate(_CONTRAST)) > 4.5
