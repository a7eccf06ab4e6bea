"""The explorer's three charts, as plain HTML.

A chart library would add a megabyte to each explorer's state. These take the theme's colours, stack in a narrow
window, and work from the keyboard.
"""

import json
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ...color.strategies import UNIONS
from ...data.tables.wording import interval, label, number

_BINS = 10
_TICKS_APART = 0.1  # the axis of scores starts and ends on a multiple of this


def charts_html(summary: pd.DataFrame, cell: dict[str, Any], scores: np.ndarray, top_k: int) -> str:
    """The charts around one ``cell`` of a cube's flat `summarize` table. ``scores`` are the cell's targets'."""
    is_redundant = summary.strategy.isin(list(UNIONS)) & (summary.n_circles == 1)
    rows = summary[~is_redundant].dropna(subset="mean")
    by_strategy = _sharing(rows, cell, "sigma", "n_circles", "ranker")
    by_error = _sharing(rows, cell, "strategy", "ranker")
    circles = "1 circle" if cell["n_circles"] == 1 else f"{cell['n_circles']} circles"
    setting = f"σ = {_rounded(cell['sigma'])}, {circles}, {cell['ranker']}"
    strategies = _panel(f"Score by strategy, with 95% intervals: {setting}", _dots(by_strategy, cell))
    errors = _panel(
        f"Score by error and circles: {cell['strategy']}, {cell['ranker']}", _heatmap(by_error, cell)
    )
    targets = _panel(f"Targets by their mean score: {cell['strategy']}, {setting}", _histogram(scores))
    note = f"A sketch scores (K − p) / K for its target at position p, and 0 from K = {top_k:,} on."
    return (
        f"<div>{strategies}</div><div>{errors}{targets}</div>"
        f'<p class="sksim-wide sksim-aside">Click a strategy or a square to choose it. {note}</p>'
    )


def _sharing(rows: pd.DataFrame, cell: dict[str, Any], *dims: str) -> pd.DataFrame:
    return rows[np.all([rows[dim] == cell[dim] for dim in dims], axis=0)]


def _panel(title: str, chart: str) -> str:
    return f"<figure><figcaption>{escape(title)}</figcaption>{chart}</figure>"


def _mark(row: dict, cell: dict[str, Any], dims: list[str], content: str, style: str = "") -> str:
    """A button that chooses the row's labels on these dimensions."""
    part = {dim: row[dim] for dim in dims}
    name = escape(f"{', '.join(f'{dim} {label(value)}' for dim, value in part.items())}: {interval(row)}")
    return (
        f'<button type="button" data-cell="{escape(json.dumps(part))}" title="{name}" aria-label="{name}" '
        f'aria-pressed="{json.dumps(part.items() <= cell.items())}" style="{style}">{content}</button>'
    )


def _dots(rows: pd.DataFrame, cell: dict[str, Any]) -> str:
    if rows.empty:
        return ""
    rows = rows.fillna({"low": rows["mean"], "high": rows["mean"]})  # a single target has no interval
    start = np.floor(rows.low.min() / _TICKS_APART) * _TICKS_APART
    end = max(np.ceil(rows.high.max() / _TICKS_APART) * _TICKS_APART, start + _TICKS_APART)
    marks = []
    for row in rows.to_dict("records"):
        low, mean, high = ((row[name] - start) / (end - start) for name in ("low", "mean", "high"))
        track = f'<i style="left:{low:.1%};width:{high - low:.1%}"></i><b style="left:{mean:.1%}"></b>'
        content = f'<span>{escape(row["strategy"])}</span><span class="sksim-track">{track}</span>'
        marks.append(_mark(row, cell, ["strategy"], f"{content}<span>{number(row['mean'])}</span>"))
    return f'<div class="sksim-dots">{"".join(marks)}{_axis(start, end)}</div>'


def _heatmap(rows: pd.DataFrame, cell: dict[str, Any]) -> str:
    sigmas, sizes = sorted(set(rows.sigma)), sorted(set(rows.n_circles))
    squares = {
        (row["n_circles"], row["sigma"]): _mark(
            row, cell, ["sigma", "n_circles"], number(row["mean"]), f"--score:{row['mean']:.0%}"
        )
        for row in rows.to_dict("records")
    }
    lines = ["<th>Circles</th>" + "".join(f"<th>σ = {_rounded(sigma)}</th>" for sigma in sigmas)]
    for size in sizes:
        lines.append(
            f"<th>{size}</th>" + "".join(f"<td>{squares.get((size, sigma), '')}</td>" for sigma in sigmas)
        )
    return f'<table class="sksim-heatmap">{"".join(f"<tr>{line}</tr>" for line in lines)}</table>'


def _histogram(scores: np.ndarray) -> str:
    counts = np.bincount(np.minimum(scores * _BINS, _BINS - 1).astype(int), minlength=_BINS)
    bars = (
        f'<span style="height:{n / max(counts.max(), 1):.0%}" data-count="{n or ""}"></span>' for n in counts
    )
    return f'<div class="sksim-histogram">{"".join(bars)}</div>{_axis(0, 1)}'


def _axis(start: float, end: float) -> str:
    ticks = "".join(f"<span>{number(tick, 2)}</span>" for tick in (start, (start + end) / 2, end))
    return f'<div class="sksim-axis">{ticks}</div>'


def _rounded(sigma: float) -> str:
    return f"{sigma:.4g}"
