import re

import av
import numpy as np
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

import sksim
from lab.driver import first, place, press, stroke
from lab.gallery import outline, picture

pytestmark = pytest.mark.slow


def on_screen(canvas):
    expect(canvas).to_have_attribute("aria-busy", "false")
    return canvas.locator(".sksim-result").evaluate_all("(results) => results.map((result) => result.title)")


def test_pages_and_picks_give_what_search_does(tab, small_demo):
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

    feedback = []
    for rank in (5, 0, 11):
        feedback.append((screens[-1][rank], screens[-1]))
        press(canvas, f"Closer to this one: {screens[-1][rank]}")
        screens.append(on_screen(canvas))
    assert screens[-1] == list(
        sksim.search(demo, circles=tab.value("canvas.circles"), feedback=feedback, top_k=12).name
    )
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
    expect(detail.locator("img")).to_have_count(3)
    rows = [
        row.locator("td").all_inner_texts() for row in detail.locator("table").first.locator("tbody tr").all()
    ]
    assert [row[0] for row in rows] == ["Words", "Circles, by calibrated", "Lines, by best", "The score"]
    *terms, total = (float(row[1].replace("−", "-")) for row in rows)
    assert [sum(terms), total] == pytest.approx([tab.value("canvas.results.score[1]")] * 2, abs=0.02)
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
    words.fill("tower")
    words.press("Enter")
    words.fill("")
    assert tab.value("canvas.text") == ""
    tab.python("model.stop()")


def test_the_canvas_lists_what_search_does_for_a_drawing_and_for_a_file(tab, small_demo):
    tab.show(f"demo = sksim.open_collection({str(small_demo / 'photos')!r})\ncanvas = Canvas(demo)\ncanvas")
    canvas = tab.widget("Search canvas")
    press(canvas, "Pen")
    for x in np.linspace(0.05, 0.95, 7):
        stroke(canvas.locator(".sksim-sheet"), [(x, 0.01), (x, 0.99)])
    assert on_screen(canvas) == tab.value("list(sksim.search(demo, lines=canvas.lines, top_k=12).name)")
    file = repr(str(min(small_demo.glob("sketches/star/*"))))
    tab.python(f"canvas.lines = {file}")
    assert tab.value("list(canvas.results.name)") == tab.value(
        f"list(sksim.search(demo, lines={file}, top_k=12).name)"
    )


def test_a_click_on_a_circle_with_the_pen_chooses_it_and_a_stroke_from_it_draws(tab):
    tab.show("canvas = Canvas(photos, circles=[(0.5, 0.5, 'red')])\ncanvas")
    canvas = tab.widget("Search canvas")
    press(canvas, "Pen")
    stroke(canvas.locator(".sksim-sheet"), [(0.5, 0.5)])
    expect(canvas.locator(".sksim-circle")).to_have_attribute("aria-pressed", "true")
    assert tab.value("canvas.lines is None")
    press(canvas, "Pen")
    stroke(canvas.locator(".sksim-sheet"), [(0.5, 0.5), (0.9, 0.9)])
    assert tab.value("[canvas.lines is None, canvas.circles]") == [False, [[0.5, 0.5, "#ff0000"]]]


def test_a_slow_double_click_is_one_pick_and_the_end_says_that_all_were_shown(tab):
    tab.show("canvas = Canvas(photos, circles=[(0.5, 0.5, 'gray')], theta=np.inf, top_k=3)\ncanvas")
    canvas, mouse = tab.widget("Search canvas"), tab.page.mouse
    canvas.locator(".sksim-closer").first.click()
    second = on_screen(canvas)
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    assert (on_screen(canvas), tab.value("len(canvas.feedback)")) == (second, 1)
    press(canvas, "Next page")
    expect(canvas.get_by_role("status")).to_have_text("Every photo has been shown.")


def test_a_video_result_plays_and_shows_its_path_and_its_neighbours(tab, tmp_path):
    for folder in ("a very long name of a folder, the first", "a very long name of a folder, the second"):
        (tmp_path / folder).mkdir()
        with av.open(str(tmp_path / folder / "clip.wmv"), "w") as film:  # which no browser plays
            stream = film.add_stream("wmv2", rate=5, width=64, height=48)
            for colour in ["blue"] * 25 + ["red"] * 10 + ["green"] * 25:
                film.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 48), colour))))
            film.mux(stream.encode())
    tab.show(
        f"canvas = Canvas(sksim.open_collection({str(tmp_path)!r}), circles=[(0.5, 0.5, 'red')])\ncanvas"
    )
    canvas = tab.widget("Search canvas")
    assert [name[-3:] for name in on_screen(canvas)] == ["t=5", "t=5"]
    assert canvas.locator(".sksim-folder").evaluate_all(
        "(all) => all.every((e) => e.scrollWidth <= e.clientWidth)"
    )
    first(canvas).click()
    expect(canvas.get_by_label("Path")).to_have_value(tab.value("canvas.results.path[1]"))
    expect(canvas.get_by_label("The keyframes around it").locator("img")).to_have_count(7)
    press(canvas, "Play 10 s from here")
    video = canvas.locator("video")
    expect(video).to_have_js_property("videoWidth", 64)
    assert video.evaluate("(video) => video.duration") == pytest.approx(7, abs=0.3)
    press(canvas, "Next page")
    assert on_screen(canvas) == []


def test_eoh_is_explained_without_bars_and_a_moved_file_is_called_so(tab, tmp_path):
    ImageOps.expand(picture("star", paper="silver", fill="red"), (0, 60)).save(tmp_path / "barred.png")
    picture("house", paper="silver", fill="blue").save(tmp_path / "other.png")
    tab.show(f"canvas = Canvas(sksim.open_collection({str(tmp_path)!r}), method='eoh')\ncanvas")
    canvas = tab.widget("Search canvas")
    press(canvas, "Pen")
    stroke(canvas.locator(".sksim-sheet"), outline("star"))
    first(canvas).click()
    detail = canvas.get_by_label("Why it was found")
    expect(detail).to_contain_text(f"cosine, {tab.value('float(canvas.results.score[1])'):.2f},")
    (tmp_path / "other.png").unlink()
    canvas.locator(".sksim-result").nth(1).click()
    expect(detail).to_contain_text("moved or deleted")


def test_indexing_shows_its_progress(tab, tmp_path):
    tab.show(f"""
import os, time
from unittest import mock
from sksim.data.jobs import run_jobs
from sksim.edges import methods
def wait(_, job):
    return os.path.exists({str(tmp_path / "gate")!r}) or time.sleep(0.3)
def slow(photos):
    list(run_jobs(wait, None, range(999), label="Extracting"))
    return methods.chance(photos)
patch = mock.patch.dict(methods.METHODS, hog=slow)
patch.start()
canvas = Canvas(photos, lines=np.eye(99))
canvas
""")
    canvas = tab.widget("Search canvas")
    canvas.get_by_label("Method").select_option("hog")
    expect(canvas.get_by_text(re.compile(r"Extracting: +\d+% .* left"))).to_be_visible()
    (tmp_path / "gate").touch()
    assert len(on_screen(canvas)) == 6
    tab.python("patch.stop()")


def test_in_a_narrow_window_the_first_results_are_in_sight_of_the_pad(tab):
    tab.show("Canvas(photos, circles=[(0.5, 0.5, 'red')], theta=np.inf)")
    glance = tab.widget("Search canvas").locator(".sksim-glance")
    expect(glance).to_be_hidden()
    with tab.window(600, 700):
        glance.scroll_into_view_if_needed()
        expect(glance.locator("img")).to_have_count(4)
        expect(tab.page.locator(".sksim-sheet")).to_be_in_viewport(ratio=0.9)


def test_a_saved_notebook_says_to_run_its_cells(lab, gallery):
    code = f"import sksim.views.widgets as w, sksim\nw.LineCanvas(sksim.open_collection({str(gallery)!r}))"
    with lab.run([code]) as tab:
        note = tab.page.get_by_text("Run All Cells", exact=False).last
        expect(tab.widget("Line canvas")).to_be_visible()
        expect(note).to_be_hidden()
        tab.command("docmanager:save")
        tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        tab.page.reload()
        expect(note).to_be_visible()


def test_each_circle_shows_the_share_of_the_photos_that_it_fits(tab):
    tab.show("Canvas(photos, circles=[(0.5, 0.5, '#c62f26'), (0.5, 0.5, '#00ff00')])")
    circles = tab.widget("Search canvas").locator(".sksim-circle")
    expect(circles.first).to_have_attribute("data-share", "fits 17%")  # the red star, of six photos
    expect(circles.last).to_have_attribute("data-share", "fits 0%")
