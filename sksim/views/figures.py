"""The look of every Altair chart, and a way of showing one that works offline."""

import base64
from typing import Any

import altair as alt
import vl_convert
from IPython.display import display

from .blocks import as_html, show

MIME_TYPE = "application/vnd.vegalite.v5+json"  # the newest that JupyterLab 4 draws
# Okabe and Ito's colours, then a brown and a violet. Grey is kept for what is not significant.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#9a6a3a", "#8f63d0"]

# Every text colour is set, because JupyterLab's dark theme would make the others white. A report's own dark theme
# finds the greys by their values.
_INK = "#1c1c1c"
_TEXT = {
    "labelColor": _INK,
    "titleColor": _INK,
    "labelFontSize": 12,
    "titleFontSize": 12,
    "titleFontWeight": "normal",
    "labelLimit": 2000,  # no name is cut short
    "titleLimit": 2000,
}
_THEME: Any = {
    "background": "white",
    "padding": 10,
    "config": {
        "font": "Helvetica, Arial, Liberation Sans, sans-serif",
        "title": {"anchor": "start", "fontSize": 15, "offset": 12, "color": _INK, "subtitleColor": "#555"},
        "axis": _TEXT
        | {"gridColor": "#e8e8e8", "domainColor": "#999", "tickColor": "#999", "titlePadding": 8},
        "legend": _TEXT | {"symbolLimit": 0},
        "header": _TEXT | {"labelFontSize": 13, "labelFontWeight": "bold"},
        "view": {"stroke": None, "continuousWidth": 560, "continuousHeight": 280},
        "range": {"category": COLORS, "heatmap": {"scheme": "viridis"}, "ordinal": {"scheme": "viridis"}},
        "mark": {"color": COLORS[0]},
        "rule": {"color": COLORS[0]},
        "text": {"color": _INK},
    },
}


def setup() -> None:
    """Give this kernel's Altair charts sksim's look, any number of rows, and a display that needs no network.

    `sksim.open_study` and every chart of `sksim.views` do this already.
    """
    alt.theme.register("sksim", enable=True)(lambda: _THEME)
    alt.data_transformers.disable_max_rows()
    alt.renderers.register("sksim", _bundle)
    alt.renderers.enable("sksim")


def figure(chart: alt.TopLevelMixin, caption: str = "", *, key: bool = False) -> None:
    """Show a chart with a sentence on it. The index page repeats the first ``key`` one, or else the first."""
    setup()
    data, metadata = _bundle(chart.to_dict())
    display(
        data,
        metadata=metadata | {"sksim": "chart", "sksim_figure": {"caption": caption, "key": key}},
        raw=True,
    )
    if caption:
        show(f'<p class="caption">{as_html(caption)}</p>', "text", caption)


def _bundle(spec: dict, **_: Any) -> tuple[dict, dict]:
    """The chart, and a picture of it for JupyterLab to show while the notebook is not trusted."""
    png = vl_convert.vegalite_to_png(spec, allowed_base_urls=[])
    spec = spec | {"$schema": "https://vega.github.io/schema/vega-lite/v5.json"}
    data = {MIME_TYPE: spec, "image/png": base64.b64encode(png).decode(), "text/plain": "chart"}
    return data, {MIME_TYPE: {"embed_options": {"actions": False}}}
