"""Every notebook runs in JupyterLab on small parameters, and draws its charts without a network."""

import papermill
import pytest
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook
from playwright.sync_api import expect

from sksim.study.notebooks import SHIPPED
from sksim.views.figures import MIME_TYPE

pytestmark = pytest.mark.slow

SMALL = {"n_targets": 12, "n_variations": 2, "blocks": [4, 8], "bins": [4, 8], "merge_distances": [18]}
HAS_MARKS = """(canvas) => {  // axes and text are grey, and marks are coloured
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.some((red, i) => i % 4 === 0 && Math.abs(red - data[i + 2]) > 60);
}"""


@pytest.mark.parametrize(
    "path",
    sorted(set(SHIPPED.glob("*.ipynb")) - set(SHIPPED.glob("*user_study*"))),
    ids=lambda path: path.stem,
)
def test_charts_draw_offline(lab, small_demo, path):
    declared = papermill.inspect_notebook(str(path))
    data = (
        {"benchmark": str(small_demo)} if "benchmark" in declared else {"photos": str(small_demo / "photos")}
    )
    values = {name: value for name, value in (SMALL | data).items() if name in declared}
    with lab.run(parameterize_notebook(load_notebook_node(str(path)), values)) as tab:
        shown = [output.get("data", {}) for output in tab.outputs()]
        count = sum(MIME_TYPE in data for data in shown)
        charts = tab.page.locator(".jp-RenderedVegaLite canvas")
        expect(charts).to_have_count(count)
        assert count
        for chart in charts.all():
            tab.page.wait_for_function(HAS_MARKS, arg=chart.element_handle(), timeout=60_000)
        widgets = sum("application/vnd.jupyter.widget-view+json" in data for data in shown)
        expect(tab.page.locator(".sksim-widget")).to_have_count(widgets)
        assert (tab.outside, tab.script_errors) == ([], [])
