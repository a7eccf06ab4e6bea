"""Charts of people's sketches, and of the rankers and simulations that are held against them."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd
import xarray as xr

from ..color.people.log import Log
from ..color.people.prediction import apparent_errors
from .color_charts import cells, title
from .figures import COLORS, SHAPES

_SCORE = "Score (higher is better)"


def _dots(
    frame: pd.DataFrame, value: str, ends: tuple[str, str], axis: str, **scale: object
) -> alt.LayerChart:
    """A row for each entry of the index, with a point and an interval."""
    table = frame.rename_axis("label").reset_index().round(4)
    base = alt.Chart(table, width=520, height=alt.Step(26)).encode(
        alt.Y("label:N", title=None, sort=table.label.tolist()).axis(grid=True)
    )
    x = alt.X(f"{value}:Q", title=axis, scale=alt.Scale.from_dict(scale))
    return base.mark_rule(strokeWidth=1.5).encode(x=f"{ends[0]}:Q", x2=f"{ends[1]}:Q") + base.mark_point(
        filled=True, size=70, opacity=1
    ).encode(x, tooltip=["label", value, *ends])


def scores(summary: pd.DataFrame, heading: str, top_k: int) -> alt.LayerChart:
    """The rows of `sksim.color.people.replay.summary`."""
    subtitle = f"Mean over the sketches at K = {top_k:,}, with 95% intervals over targets."
    dots = _dots(summary, "score", ("score_low", "score_high"), _SCORE, domain=[0, 1])
    return dots.properties(title=alt.Title(heading, subtitle=subtitle))


def strategies(resemblance: pd.DataFrame) -> alt.LayerChart:
    """The rows of `sksim.color.people.fitting.resemblance`."""
    dots = _dots(resemblance, "gain", ("low", "high"), "Log-likelihood of a sketch, above that under Random")
    subtitle = "Right of 0 is a better explanation than Random. With 95% intervals over targets."
    return dots.properties(title=alt.Title("Which strategy explains the picks", subtitle=subtitle))


def errors(logs: Mapping[str, Log]) -> alt.FacetChart:
    """Histograms of `apparent_errors`: the first log as an area, the others as lines."""
    parts = []
    for source, log in logs.items():
        for axis, values in apparent_errors(log).items():
            edges = np.arange(0, 141, 10) if axis == "distance" else np.arange(-85, 86, 10)
            share = np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / len(values)
            parts.append(
                pd.DataFrame({"source": source, "axis": axis, "error": edges[1:] - 5, "share": share})
            )
    frame, names = pd.concat(parts).round(4), list(logs)
    base = alt.Chart(frame, width=215, height=150).encode(
        alt.X("error:Q", title="Circle − nearest tuple").scale(nice=False),
        alt.Y("share:Q", title="Share of circles").axis(format="%", tickCount=4).stack(None),
        alt.Color("source:N", title=None)
        .scale(domain=names, range=["#b5b5b5", *COLORS])
        .legend(orient="bottom"),
    )
    is_first = alt.FieldEqualPredicate(field="source", equal=names[0])
    layers = alt.layer(
        base.transform_filter(is_first).mark_area(interpolate="step"),
        base.transform_filter(alt.LogicalNotPredicate(**{"not": is_first})).mark_line(strokeWidth=2),
    )
    subtitle = "Measured alike for people and simulations. The outer bins hold all that lies beyond them."
    return (
        layers.facet(alt.Facet("axis:N", title=None, sort=list(dict.fromkeys(frame.axis))), columns=3)
        .resolve_scale(x="independent")
        .properties(title=alt.Title("How far circles lie from the target's nearest tuple", subtitle=subtitle))
    )


def predicted_by_target(observed: xr.Dataset, predicted: xr.Dataset) -> alt.LayerChart:
    """Each target's mean score, as simulated and as observed."""
    both = pd.DataFrame({"target": observed.target, "observed": observed.score, "predicted": predicted.score})
    frame = (
        both.groupby("target").mean().assign(sketches=both.groupby("target").size()).reset_index().round(3)
    )
    points = (
        alt.Chart(frame, width=300, height=300)
        .mark_point(filled=True)
        .encode(
            alt.X("predicted:Q", title="Predicted score").scale(domain=[0, 1]),
            alt.Y("observed:Q", title="Observed score").scale(domain=[0, 1]),
            alt.Size("sketches:Q", title="Sketches")
            .scale(zero=False, range=[40, 240])
            .legend(tickMinStep=1, tickCount=3),
            tooltip=list(frame),
        )
    )
    ends = pd.DataFrame({"predicted": [0, 1], "observed": [0, 1]})
    diagonal = alt.Chart(ends).mark_line(color="#999", strokeWidth=1).encode(x="predicted:Q", y="observed:Q")
    return (diagonal + points).properties(
        title=alt.Title("Predicted against observed, for each target", subtitle="On the line, the two agree.")
    )


def lines(frame: pd.DataFrame, x: alt.X, series: str, legend: str, *, width: int = 320) -> alt.LayerChart:
    """``score`` with its interval along ``x``, for each value of the column ``series``."""
    shown = list(dict.fromkeys(frame[series]))
    base = alt.Chart(frame.round(4), width=width, height=width * 3 // 4).encode(
        x, alt.Color(f"{series}:N", title=legend).scale(domain=shown, range=COLORS).legend(orient="bottom")
    )
    score = alt.Y("score:Q", title="Score").scale(domain=[0, 1])
    shape = alt.Shape(f"{series}:N", title=legend).scale(domain=shown, range=SHAPES).legend(orient="bottom")
    return (
        base.mark_line(strokeWidth=1.5).encode(score)
        + base.mark_rule().encode(y="score_low:Q", y2="score_high:Q")
        + base.mark_point(filled=True, size=50, opacity=1).encode(score, shape, tooltip=list(frame))
    )


def by_sigma(chart: alt.LayerChart) -> alt.FacetChart:
    """A panel for each σ."""
    return chart.facet(
        column=alt.Column("sigma:O", title=None).header(labelExpr="'Error σ = ' + datum.value")
    )


def best_possible(cube: xr.Dataset) -> alt.FacetChart:
    """Each ranker's score by the number of circles, for a cube of one strategy."""
    x = alt.X("n_circles:O", title="Circles in the sketch").axis(labelAngle=0)
    return by_sigma(lines(cells(cube), x, "ranker", "Ranker")).properties(
        title=title(cube, "The paper's rankers against bayes", "Strategy Random, with 95% intervals.")
    )
