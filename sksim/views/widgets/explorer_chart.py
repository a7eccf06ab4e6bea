"""The explorer's linked charts. They hold the whole cube, and four parameters say which cell is chosen."""

import json

import altair as alt
import numpy as np
import xarray as xr

from ...color.cube import DIMS
from ..color_charts import cells, title
from ..figures import COLORS, setup

_BINS = 10
_CHOSEN = COLORS[1]


def linked_charts(cube: xr.Dataset) -> dict:
    """The Vega-Lite specification. Each of `DIMS` has a parameter, such as ``chosen_sigma``."""
    setup()
    bin_of = np.minimum(cube.target_score * _BINS // 1, _BINS - 1)
    counts = xr.concat([(bin_of == i).sum("target") for i in range(_BINS)], "bin").transpose(*DIMS, "bin")
    frame = cells(cube)
    frame = frame.assign(counts=counts.values.reshape(-1, _BINS)[frame.index].tolist())
    chart = alt.hconcat(
        _strategies(cube), alt.vconcat(_errors_and_sizes(), _targets(), spacing=24), spacing=36
    )
    chart = chart.add_params(
        *(alt.param(f"chosen_{dim}", value=cube[dim][0].item()) for dim in DIMS)
    ).properties(
        data=alt.NamedData("cells"),
        title=title(cube, "The cube", "Click a strategy or a square to choose it."),
    )
    return chart.to_dict() | {"datasets": {"cells": json.loads(frame.to_json(orient="records"))}}


def _is_chosen(*dims: str) -> str:
    return " && ".join(f"datum.{dim} === chosen_{dim}" for dim in dims)


def _panel(text: str, *dims: str) -> alt.Chart:
    return alt.Chart(title=alt.Title(text, fontSize=13, fontWeight="normal")).transform_filter(
        _is_chosen(*dims)
    )


def _strategies(cube: xr.Dataset) -> alt.LayerChart | alt.FacetChart:
    base = _panel("Strategies, with 95% intervals", "sigma", "n_circles", "ranker").encode(
        alt.Y("strategy:N", title=None).scale(domain=cube.strategy.values.tolist()),
        tooltip=[
            "strategy:N",
            *(alt.Tooltip(f"{name}:Q", format=".3f") for name in ("score", "score_low", "score_high")),
            alt.Tooltip("n_targets:Q", title="targets"),
        ],
    )
    color = alt.condition(_is_chosen("strategy"), alt.value(_CHOSEN), alt.value(COLORS[0]))
    rows = base.mark_rect(color=_CHOSEN, cursor="pointer").encode(
        opacity=alt.condition(_is_chosen("strategy"), alt.value(0.15), alt.value(0))
    )
    points = base.mark_point(filled=True, size=60, opacity=1).encode(
        alt.X("score:Q", title="Score (higher is better)").scale(zero=False).axis(tickCount=6), color=color
    )
    bars = base.mark_rule(strokeWidth=2).encode(x="score_low:Q", x2="score_high:Q", color=color)
    return alt.layer(bars, points, rows).properties(width=380, height=300)


def _errors_and_sizes() -> alt.LayerChart | alt.FacetChart:
    base = _panel("The chosen strategy’s score", "strategy", "ranker").encode(
        alt.X("sigma:O", title="Error σ").axis(labelAngle=0), alt.Y("n_circles:O", title="Circles")
    )
    heat = base.mark_rect(cursor="pointer").encode(alt.Color("score:Q", legend=None).scale(domain=[0, 1]))
    ink = alt.condition("datum.score > 0.6", alt.value("black"), alt.value("white"))
    labels = base.mark_text(cursor="pointer").encode(alt.Text("score:Q", format=".2f"), color=ink)
    frame = base.mark_rect(filled=False, stroke=_CHOSEN, strokeWidth=4).transform_filter(
        _is_chosen("sigma", "n_circles")
    )
    return alt.layer(heat, labels, frame).properties(width=280, height=110)


def _targets() -> alt.Chart:
    return (
        _panel("The chosen cell’s targets", *DIMS)
        .transform_flatten(["counts"])
        .transform_window(end="row_number()")
        .transform_calculate(low=f"(datum.end - 1) / {_BINS}", high=f"datum.end / {_BINS}")
        .mark_bar(color=_CHOSEN)
        .encode(
            alt.X("low:Q", title="Mean score of a target", bin="binned").scale(domain=[0, 1]),
            alt.X2("high:Q"),
            alt.Y("counts:Q", title="Targets").axis(tickCount=3, tickMinStep=1),
        )
        .properties(width=280, height=95)
    )
