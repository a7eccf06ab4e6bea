"""Whole runs through the command, with their reports opened in Chromium without a network."""

import base64
import io
import re
import shutil
import sys

import pytest
from click.testing import CliRunner
from PIL import Image
from playwright.sync_api import sync_playwright

import sksim
from sksim.cli import main
from sksim.color.people.calibrated import CALIBRATION

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=window.ran=1>$x$ \"'{{7*7}}"
QUICK = ["-p", "n_variations", "2"]


def run(*arguments):
    result = CliRunner().invoke(main, ["run", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(scope="module")
def data(small_demo, tmp_path_factory):
    """The small demo with markup in its names, a damaged file, a duplicate and a camera's EXIF data."""
    root = shutil.copytree(small_demo, tmp_path_factory.mktemp("data") / "private {place}")
    for part in ("photos", "sketches"):
        (root / part / "star").rename(root / part / f"star {MARKUP}")
    exif = Image.Exif()
    exif[271] = "SecretCamera"
    for path in root.glob("photos/*/*.jpg"):
        Image.open(path).save(path, exif=exif)
    shutil.copy(root / "photos/arch/0000.jpg", root / "photos/arch/copy.jpg")
    (root / f"photos/arch/{MARKUP}.jpg").write_bytes((root / "photos/arch/0000.jpg").read_bytes()[:2000])
    return root


@pytest.fixture(scope="module")
def full(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("full")
    run("--benchmark", data, "--out", out, "-p", "title", MARKUP, *QUICK)
    return out


@pytest.fixture(scope="module")
def published(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("published")
    lines = (
        "benchmark: .\nsketches: [null, sketches]\nblocks: [4, 8]\nstudies: [color, edges]\nsigmas: [1, 2]"
    )
    CALIBRATION.save(data / "fit.json")
    (data / "study.yaml").write_text(f"{lines}\nrankers: [idf, fit.json]\nn_targets: 30\nout: {out}\n")
    run(data / "study.yaml", "--publish", "-p", "sigmas", "[4,8]", *QUICK)
    return out


def test_reports_draw_every_chart_offline_and_keep_names_as_text(full, chromium):
    pages = sorted(full.glob("*.html"))
    assert len(pages) == 4
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium).new_context(offline=True)
        for path in pages:
            page, problems = context.new_page(), []
            page.on(
                "console",
                lambda message, log=problems: (
                    message.type in ("error", "warning") and log.append(message.text)
                ),
            )
            page.on("pageerror", lambda error, log=problems: log.append(str(error)))
            page.on(
                "request", lambda asked, log=problems: asked.url.startswith("data:") or log.append(asked.url)
            )
            page.goto(path.as_uri())
            page.wait_for_function(
                "[...document.querySelectorAll('.chart')].every(c => c.querySelector('.role-mark > *'))"
            )
            assert problems == [path.as_uri()]
            assert page.evaluate("window.ran") is None
            assert page.locator(".finding").count() > 0
            assert not page.locator("details.code[open]").count()
            assert MARKUP in page.text_content("main")
            if path.stem != "index":
                assert page.locator(".chart").count() >= 3
                assert page.locator(".chart").count() == page.locator(".chart:has(.role-title-text)").count()


LAYOUT = """() => {
    const charts = [...document.querySelectorAll('.chart svg')].filter(svg => svg.clientWidth);
    const lightness = colour => colour.match(/\\d+/g).slice(0, 3).reduce((a, b) => +a + +b) / 765;
    return {
        overflow: document.documentElement.scrollWidth - innerWidth,
        cut: charts.filter(svg => svg.getBoundingClientRect().right > innerWidth).length,
        scale: Math.min(...charts.map(svg => svg.clientWidth / svg.getAttribute('width'))),
        page: lightness(getComputedStyle(document.body).backgroundColor),
        ink: lightness(getComputedStyle(charts[0].querySelector('.role-axis-label text')).fill),
    }
}"""


@pytest.mark.parametrize(("width", "theme"), [(390, "dark"), (1000, "light")])
def test_reports_fit_a_phone_and_a_desktop_in_both_themes(full, published, chromium, width, theme):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=theme)
        for path in [
            full / "01_color_sketches.html",
            published / "01_color_sketches.html",
            full / "index.html",
        ]:
            page.goto(path.as_uri())
            page.wait_for_function(
                "[...document.querySelectorAll('.chart')].every(c => c.querySelector('svg'))"
            )
            layout = page.evaluate(LAYOUT)
            assert (layout["overflow"], layout["cut"]) == (0, 0)
            assert layout["scale"] > 0.6
            assert (layout["page"] < 0.2 < 0.8 < layout["ink"]) == (theme == "dark")


def test_a_run_writes_results_and_notebooks_and_tells_of_the_collection(full):
    assert sksim.load(full / "scores.nc").score.shape == (15, 5, 4, 2)
    assert sksim.load(full / "map.nc")["map"].shape == (11, 6)
    assert len(list(full.glob("*.ipynb"))) == 3
    report = (full / "01_color_sketches.html").read_text()
    for fact in [
        "1 file was skipped or cut short",
        "truncated",
        "Duplicates of an earlier image: 1.",
        "used whole",
    ]:
        assert fact in report


def test_thumbnails_carry_no_exif(full):
    pages = "".join(path.read_text() for path in full.glob("*.html"))
    thumbnails = [base64.b64decode(text) for text in re.findall(r"data:image/jpeg;base64,([^\"]+)", pages)]
    assert len(thumbnails) > 10
    assert not any(
        Image.open(io.BytesIO(content)).getexif() or b"Secret" in content for content in thumbnails
    )


def test_published_reports_hold_no_script_picture_or_path(published, data):
    assert sksim.load(published / "scores.nc").sigma.values.tolist() == [4, 8]
    assert sksim.load(published / "scores.nc").ranker.values.tolist() == ["idf", "fit"]
    assert not list(published.rglob("*.ipynb"))
    assert len(list(published.rglob("map.nc"))) == 3  # one for each set of sketches, and both joined
    assert sksim.load(published / "map.nc")["map"].sketches.values.tolist() == ["none", "sketches"]
    assert (published / "01_color_sketches.html").read_text().count("<svg") >= 4
    for path in published.rglob("*.*"):
        content = path.read_bytes()
        markup = ["<script", "<img", "data:image"] if path.suffix == ".html" else []
        for leak in [*markup, str(data.parent), str(published), sys.prefix]:
            assert leak.encode() not in content, (path.name, leak)


def test_with_photos_only_the_index_says_why_the_edge_study_is_missing(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one").mkdir()
    Image.new("RGB", (1, 1)).save(tmp_path / "one/dot.png")
    run(
        "--photos",
        "one",
        "-p",
        "strategies",
        "Center,Bor&Cen",
        "-p",
        "n_circles",
        "1",
        "-p",
        "rankers",
        "minmax",
    )
    assert (
        "left out, because it needs other data: give it --benchmark"
        in (tmp_path / "reports/one/index.html").read_text()
    )
