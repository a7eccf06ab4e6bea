"""A chart's Vega-Lite specification, laid out for a desktop's screen and for a phone's."""

import textwrap
from typing import Any

import vl_convert

_WIDTH = 250  # pixels of a panel on a phone
_TITLE, _SUBTITLE, _LABEL = 40, 54, 20  # characters on a line there
_DATA = ("data", "datasets")


def as_svg(spec: dict) -> str:
    """HTML with the chart in both layouts, of which a report's style sheet shows one."""
    layouts = {"wide": spec, "narrow": narrowed(spec)}
    return "".join(
        f'<div class="chart {name}">{vl_convert.vegalite_to_svg(each, allowed_base_urls=[])}</div>'
        for name, each in layouts.items()
    )


def narrowed(spec: dict) -> dict:
    """The chart with narrow panels, one below the other, and with its titles and labels on several lines."""
    narrow = _in_one_column(spec)
    if title := narrow.get("title"):
        title = title if isinstance(title, dict) else {"text": title}
        lengths = {"text": _TITLE, "subtitle": _SUBTITLE}
        narrow["title"] = title | {
            part: textwrap.wrap(title[part], length)
            for part, length in lengths.items()
            if title.get(part) and isinstance(title[part], str)
        }
    lines = rf"split(replace(datum.label, regexp('(.{{{_LABEL},}}?) ', 'g'), '$1\n'), '\n')"
    labels = {"labelExpr": lines, "labelLineHeight": 11, "labelFontSize": 11}
    config = narrow.get("config", {})
    view = config.get("view", {}) | {"continuousWidth": _WIDTH}
    return narrow | {"config": config | {"axisYDiscrete": labels, "view": view}}


def _in_one_column(part: Any) -> Any:
    if isinstance(part, list):
        return [_in_one_column(item) for item in part]
    if not isinstance(part, dict):
        return part
    narrow = {
        "vconcat" if key == "hconcat" else key: value if key in _DATA else _in_one_column(value)
        for key, value in part.items()
    }
    for key, most in {"width": _WIDTH, "columns": 1, "tickCount": 4}.items():
        if isinstance(narrow.get(key), int | float):
            narrow[key] = min(narrow[key], most)
    return narrow
