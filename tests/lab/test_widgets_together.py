"""What holds for every widget: in both themes, in a narrow window, after a reload, and without a kernel."""

import pytest
from playwright.sync_api import expect

from lab.driver import place, press

pytestmark = pytest.mark.slow

_CONTRASTS = """(elements) => {
  const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const level = (colours) => {  // of these colours, laid over each other
    for (const colour of colours) {
      pixel.fillStyle = colour;
      pixel.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map((value) => (value / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const paper = (element) =>
    element ? [...paper(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  return elements.map((element) => {
    const ratio = level([...paper(element), getComputedStyle(element).color]) / level(paper(element));
    return [element.outerHTML, Math.max(ratio, 1 / ratio)];
  });
}"""
_TEXT = (
    ":is(p, label, select, figcaption, th, span, :is(.sksim-row, .sksim-charts) button):not(:empty):visible"
)


@pytest.fixture
def widgets(tab, tmp_path):
    tab.show(f"""
cube = sksim.simulate(colors, n_variations=2, rankers=["idf"], top_k=6)
game = FindItGame(colors, photos, csv={str(tmp_path / "rounds.csv")!r}, seconds=0.2)
display(Canvas(photos, circles=[(0.5, 0.5, "red")]), CubeExplorer(cube, colors, photos), game)
""")
    found = tab.page.locator(".sksim-widget")
    expect(found).to_have_count(3)
    return found


def test_all_text_is_legible_in_both_themes_and_a_narrow_window(tab, widgets):
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        tab.command("apputils:change-theme", theme=theme)
        expect(tab.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(tab.page.locator("#jupyterlab-splash")).to_have_count(0)
        contrasts = widgets.locator(_TEXT).evaluate_all(_CONTRASTS)
        assert len(contrasts) > 50
        assert [(html, contrast) for html, contrast in contrasts if contrast <= 4.5] == []
    with tab.window(800, 900):
        for widget in widgets.all():
            assert widget.evaluate("(widget) => widget.scrollWidth <= widget.clientWidth")
        names = widgets.locator(".sksim-dots button > span:first-child")
        heights = names.evaluate_all("(names) => names.map((name) => name.getBoundingClientRect().height)")
        assert len(heights) == 15
        assert 15 < min(heights) <= max(heights) < 20  # one line of 13 px each


def test_widgets_outlive_a_reload_and_say_when_the_kernel_has_gone(tab, widgets, tmp_path):
    tab.python("explorers = [CubeExplorer(cube, colors, photos) for _ in range(12)]")
    tab.command("docmanager:save")
    tab.page.reload()
    explorer = tab.widget("Cube explorer")
    explorer.get_by_label("Strategy", exact=True).select_option("Center")
    expect(explorer.locator("figcaption").last).to_contain_text("Center")

    game = tab.widget("Find-it game")
    press(game, "Start")
    expect(game.get_by_role("status")).to_contain_text("Draw what you remember")
    place(game, "red", 0.5, 0.5)
    tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    notices = widgets.locator(".sksim-notice [role=alert]")
    expect(notices).to_contain_text(["Run the cells again."] * 2 + ["this one will go on"])
    expect(widgets.locator(".sksim-body[inert]")).to_have_count(3)
    assert not (tmp_path / "rounds.csv").exists()
