"""Running a notebook's cells in the test's own process, to read its variables and what it shows."""

from contextlib import ExitStack
from dataclasses import dataclass
from unittest import mock

import nbformat
from vl_convert import vegalite_to_vega

from sksim.study.notebooks import SHIPPED
from sksim.views import blocks, figures


@dataclass
class Shown:
    findings: list[str]
    texts: list[str]  # every sentence, caption and table, the findings too
    charts: list[dict]  # Vega-Lite specifications
    variables: dict

    def __getitem__(self, name):
        return self.variables[name]

    @property
    def text(self):
        return "\n".join(self.texts)


def run_cells(notebook, replace=None, later=None, **parameters):
    """Run a shipped notebook, such as "01_color_sketches", with these parameters.

    ``replace`` maps dotted names, such as "sksim.simulate", to stand-ins that give planted results.
    ``later`` gets the variables once the study is open, as a cell of the user's would.
    """
    shown = Shown([], [], [], {"__name__": "__main__"})

    def display(data, metadata=None, **_):
        role = (metadata or {}).get("sksim")
        if role in ("text", "finding", "advice"):
            shown.texts.append(data["text/plain"])
        if role in ("finding", "advice"):
            shown.findings.append(data["text/plain"])
        if role == "chart":
            shown.charts.append(data[figures.MIME_TYPE])

    with ExitStack() as patches:
        for module in (blocks, figures):
            patches.enter_context(mock.patch.object(module, "display", display))
        # Drawing is slow. Compiling the chart still finds what is wrong with it.
        compile_only = mock.patch(
            "vl_convert.vegalite_to_png", lambda spec, **_: vegalite_to_vega(spec) and b""
        )
        patches.enter_context(compile_only)
        for name, stand_in in (replace or {}).items():
            patches.enter_context(mock.patch(name, stand_in))
        for cell in nbformat.read((SHIPPED / notebook).with_suffix(".ipynb"), 4).cells:
            if cell.cell_type == "code":
                try:
                    exec(compile(cell.source, f"<{cell.source[:60]!r}>", "exec"), shown.variables)
                except SystemExit:  # study.stop
                    break
            if "parameters" in cell.metadata.get("tags", []):
                assert parameters.keys() <= shown.variables.keys()
                shown.variables.update(parameters)
            if later and "open_study" in cell.source:
                later(shown.variables)
    return shown
