"""Three charts for the tables of `sksim.summarize` and `sksim.compare`.

Each takes the names of index levels or columns for its axes. Every other level of the index makes panels, so no
row is hidden. The result is an Altair chart: show it with `figure`, or write it with ``.save("chart.pdf")``.
"""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from ..data.inputs.checks import InputError, unknown
from ..data.tables import wording
from ..data.tables.formats import as_table
from .figures import COLORS, setup
from .legends import series

_PAGE = 700  # pixels of panels, after which they go on in a new row
_WIDTHS = {1: 520, 3: 215}  # of a panel, by their number
_USUAL_WIDTH = 290
_FEW_STEPS = 8  # on a line's x axis, up to which they are evenly spaced
_OUTCOMES = {
    wording.HIGHER: "significantly higher",
    wording.LOWER: "significantly lower",
    wording.NOT_SIGNIFICANT: "not significant",
}


def dots(
    table: pd.DataFrame,
    y: str | None = None,
    color: str | None = None,
    *,
    title: str = "",
    subtitle: str = "",
    axis: str = "",
) -> Any:
    """A point with its interval for each row. ``y`` is by default the index's first level.

    ``axis`` says what was measured. Differences get a line at 0 and, unless ``color`` is given, the colour of
    their test's outcome.
    """
    y = y or next((name for name in as_table(table).index.names if name not in (color, None)), None)
    rows = _rows(table, y=y, color=color)
    n_series, is_difference = rows.color.nunique(), "difference" in table
    width = _WIDTHS.get(rows.panel.nunique(), _USUAL_WIDTH)
    base = alt.Chart(rows, width=width, height=rows.y.nunique() * max(24, 7 * n_series + 6)).encode(
        alt.Y("y:N", title=wording.title(y) if y else None)
        .scale(domain=_in_order(rows.y), type="band", paddingInner=0.3)
        .axis(grid=True, tickBand="extent"),
        alt.YOffset("color:N").scale(domain=_in_order(rows.color)),
    )
    if color:
        base = base.encode(series(color, rows.color, field="color").color)
    elif "p" in table:
        outcomes = alt.Scale(domain=list(_OUTCOMES.values()), range=[COLORS[0], COLORS[1], "#999999"])
        base = base.encode(alt.Color("outcome:N", title=None, scale=outcomes).legend(orient="bottom"))
    value = (
        alt.X("value:Q", title=axis or _measure(table)).scale(zero=is_difference).axis(tickCount=width // 80)
    )
    layers = [
        base.mark_rule(strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        _points(base.encode(value), rows, color),
    ]
    if is_difference:
        layers.insert(0, alt.Chart(rows).mark_rule(color="#444").encode(x=alt.datum(0)))
    return _in_panels(layers, rows, width, alt.Title(title, subtitle=subtitle))


def lines(
    table: pd.DataFrame,
    x: str,
    color: str | None = None,
    *,
    title: str = "",
    subtitle: str = "",
    axis: str = "",
) -> Any:
    """A line along ``x`` for each value of ``color``, with intervals. ``axis`` says what was measured."""
    rows = _rows(table, x=x, color=color)
    width, steps = _WIDTHS.get(rows.panel.nunique(), _USUAL_WIDTH), _values(table, x)
    is_scale = steps.nunique() > _FEW_STEPS and steps.dtype.kind in "iuf" and np.isfinite(steps).all()
    if is_scale:
        rows["x"] = steps.to_numpy()[rows.index]
        places: list[Any] = [alt.X("x:Q", title=wording.title(x)).scale(zero=False, nice=False, padding=10)]
    else:
        order = _axis_order(steps)
        spaced = alt.Scale(domain=order, type="band", paddingInner=0.7, paddingOuter=0.2)
        places = [
            alt.X("x:O", title=wording.title(x), scale=spaced, sort=order).axis(labelAngle=0),
            alt.XOffset("color:N").scale(domain=_in_order(rows.color)),
        ]
    base = alt.Chart(rows, width=width, height=260).encode(*places)
    if color:
        base = base.encode(series(color, rows.color, field="color").color)
    value = alt.Y("value:Q", title=axis or _measure(table))
    spread = base.mark_area(opacity=0.15) if is_scale else base.mark_rule()
    layers = [
        spread.encode(y="low:Q", y2="high:Q"),
        base.mark_line(strokeWidth=1.5).encode(value),
        _points(base.encode(value), rows, color),
    ]
    return _in_panels(layers, rows, width, alt.Title(title, subtitle=subtitle))


def heatmap(
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    title: str = "",
    subtitle: str = "",
    axis: str = "",
    digits: int = wording.DIGITS,
) -> Any:
    """A coloured cell with its value for each row. ``axis`` says what was measured."""
    rows = _rows(table, x=x, y=y)
    rows["text"] = [wording.number(value, digits) for value in rows.value]
    rows["is_dark"] = rows.value > 0.4 * rows.value.min() + 0.6 * rows.value.max()
    step = 7 * max(map(len, [*rows.text, *rows.x]), default=0) + 6
    base = alt.Chart(rows, width=alt.Step(step), height=alt.Step(20)).encode(
        alt.X("x:O", title=wording.title(x)).scale(domain=_axis_order(_values(table, x))).axis(labelAngle=0),
        alt.Y("y:O", title=wording.title(y)).scale(domain=_axis_order(_values(table, y))),
        tooltip="tooltip:N",
    )
    shade = alt.Color("value:Q", title=axis or _measure(table)).scale(scheme="blues").legend(orient="bottom")
    ink = alt.condition("datum.is_dark", alt.value("white"), alt.value("black"))
    layers = [base.mark_rect().encode(shade), base.mark_text(fontSize=11).encode(text="text:N", color=ink)]
    return _in_panels(layers, rows, step * rows.x.nunique(), alt.Title(title, subtitle=subtitle))


def _measure(table: pd.DataFrame) -> str:
    for name in ("difference", "mean"):
        if name in table:
            return name
    raise InputError("A chart takes a table from summarize or compare, with a column 'mean' or 'difference'.")


def _rows(table: pd.DataFrame, **channels: str | None) -> pd.DataFrame:
    """The rows that have a value, under fixed column names, since Vega-Lite reads meaning into some names."""
    setup()
    levels = [name for name in as_table(table).index.names if name is not None]
    flat = table.reset_index(drop=not levels)
    rows = flat.reindex(columns=["low", "high"]).assign(value=flat[_measure(table)], color="")
    for channel, name in channels.items():
        if name is not None and name not in flat:
            raise unknown("level or column", name, map(str, flat))
        rows[channel] = flat[name].map(wording.label) if name else ""
    others = [name for name in levels if name not in channels.values()]
    if "baseline" in others and "y" in channels:
        rows["y"] += " − " + flat.baseline.map(wording.label)
        others.remove("baseline")
    records = flat.to_dict("records")
    named = dict.fromkeys([*levels, *filter(None, channels.values())])
    rows["panel"] = [_described(record, others) for record in records]
    rows["tooltip"] = [f"{wording.interval(record)} {_described(record, named)}" for record in records]
    if "p" in table:
        rows["outcome"] = [_OUTCOMES[wording.verdict(record)] for record in records]
    return rows.dropna(subset="value")


def _described(record: dict, names: Any) -> str:
    return ", ".join(f"{wording.title(name)} = {wording.label(record[name])}" for name in names)


def _in_order(labels: pd.Series) -> list[str]:
    return labels.unique().tolist()


def _values(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name] if name in table else table.reset_index()[name]


def _axis_order(values: pd.Series) -> list[str]:
    """Numbers rise, and names keep their order."""
    return _in_order((values.sort_values() if values.dtype.kind in "iuf" else values).map(wording.label))


def _points(base: alt.Chart, rows: pd.DataFrame, name: str | None) -> alt.Chart:
    points = base.mark_point(filled=True, size=50, opacity=1).encode(tooltip="tooltip:N")
    return points.encode(series(name, rows.color, field="color").shape) if name else points


def _in_panels(layers: list[alt.Chart], rows: pd.DataFrame, width: int, heading: alt.Title) -> Any:
    chart: Any = alt.layer(*layers)
    if (rows.panel != "").any():
        panels = alt.Facet("panel:N", title=None, sort=_in_order(rows.panel))
        columns = max(1, _PAGE // max(width, 6 * rows.panel.str.len().max()))
        # Panels that differ only in their last level stay in one row, if they fit.
        together = rows.panel.str.rpartition(", ")[2].nunique()
        chart = chart.facet(panels, columns=int(columns - columns % together or columns), spacing=14)
        chart = chart.resolve_axis(
            x="independent"
        )  # a shared one would also stand below a gap in the last row
    return chart.properties(title=heading) if heading.text or heading.subtitle else chart
