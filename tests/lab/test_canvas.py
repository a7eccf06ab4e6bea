import numpy as np
import pytest
from playwright.sync_api import expect

import sksim
from lab.driver import first, place, press, stroke
from lab.gallery import outline

pytestmark = pytest.mark.slow


def on_screen(canvas):
    expect(canvas).to_have_attribute("aria-busy", "false")
    return canvas.locator(".sksim-result").evaluate_all("(results) => results.map((result) => result.title)")


def test_a_demo_photo_is_found_by_circles_and_then_feedback(tab, small_demo):
    demo = sksim.open_collection(small_demo / "photos")
    tab.show(f"canvas = Canvas(sksim.open_collection({str(small_demo / 'photos')!r}))\ncanvas")
    canvas = tab.widget("Search canvas")
    place(canvas, "sky blue", 0.5, 0.1)
    place(canvas, "light green", 0.5, 0.9)
    screens = [on_screen(canvas)]
    ranking = list(sksim.search(demo, circles=tab.value("canvas.circles"), top_k=120).name)
    assert screens[0] == ranking[:12]

    press(canvas, "Next page")
    assert on_screen(canvas) == ranking[12:24]
    press(canvas, "Undo")
    assert on_screen(canvas) == ranking[:12]

    target = ranking[-1]  # paging on would take ten screens

    def unlikeness(name):  # the person goes by pixels, which the search does not
        return np.abs(demo.read(name)[::8, ::8].astype(int) - demo.read(target)[::8, ::8]).mean()

    while target not in screens[-1] and len(screens) < 9:
        press(canvas, f"Closer to this one: {min(screens[-1], key=unlikeness)}")
        screens.append(on_screen(canvas))
    assert target in screens[-1]
    assert len(set().union(*screens)) == 12 * len(screens)

    press(canvas, f"Bring back {12 * (len(screens) - 1)} passed over")
    assert on_screen(canvas) == ranking[:12]


def test_circles_lines_and_words_are_searched_together_and_undone_in_turn(tab, tmp_path):
    tab.show("""
from unittest import mock
from sksim.edges.matching import pretrained
asked = []
def name_vector(text):  # a stand-in for the model: words name a file
    asked.append(text)
    return np.array([name.startswith(text) for name in photos.names], np.float32)
model = mock.patch.multiple(pretrained, text_embedding=name_vector, photo_embeddings=lambda _: np.eye(6))
model.start()
canvas = Canvas(photos)
canvas
""")
    canvas = tab.widget("Search canvas")
    words = canvas.get_by_label("Words", exact=True)
    words.press_sequentially("tower")
    place(canvas, "yellow", 0.5, 0.5)
    assert tab.value("asked") == []  # typing alone starts no model
    words.press("Enter")
    press(canvas, "Pen")
    stroke(canvas.locator(".sksim-sheet"), outline("star"))
    query = "sksim.search(photos, circles=canvas.circles, lines=canvas.lines, text='tower')"
    assert tab.value("list(canvas.results.score)") == pytest.approx(tab.value(f"list({query}.score)"))
    assert tab.value("[len(canvas.circles), canvas.lines.shape, canvas.text]") == [1, [360, 480, 3], "tower"]

    first(canvas).click()
    detail = canvas.get_by_label("Why it was found")
    expect(detail.locator("img")).to_have_count(2 + 6)
    with tab.busy_kernel(tmp_path / "gate"):  # one photo's explanation never stands under another's choice
        canvas.locator(".sksim-result").nth(1).click()
        expect(detail).to_be_hidden()
        expect(canvas.get_by_text("Waiting for the kernel")).to_be_visible()
        expect(canvas.locator(".sksim-grid")).to_have_css("opacity", "0.35")
    expect(detail.locator("strong")).to_have_text(on_screen(canvas)[1])

    press(canvas, "Undo")
    assert tab.value("[canvas.lines, canvas.text]") == [None, "tower"]
    press(canvas, "Undo")
    expect(words).to_have_value("")
    expect(first(canvas)).to_have_text("house.png")
    tab.python("model.stop()")
