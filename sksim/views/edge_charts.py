"""Charts of an EOH sweep and of a comparison of methods."""

from typing import Any

import altair as alt
import pandas as pd
import xarray as xr

from ..edges import paper
from ..edges.audit import MASKS, by_setting, mean_table, readings
from .figures import COLORS, SHAPES

_INTERVALS = "95% intervals over the sketches"
_MEAN: list[Any] = [
    *(alt.Tooltip(f"{name}:Q", format=".3f") for name in ("mean", "low", "high")),
    "sketches:Q",
]
_PAPER = "the paper"
_ELSEWHERE = f"The paper's values are for Flickr15K with all {paper.SKETCHES} sketches."


def heat_map(sweep: xr.Dataset) -> alt.LayerChart:
    """MAP at every grid and number of bins, and in the mask reading."""
    frame = _rows(by_setting(sweep))
    base = alt.Chart(frame, width=alt.Step(56), height=alt.Step(32)).encode(
        alt.X("blocks:O", title="Cells along each side").axis(labelAngle=0),
        alt.Y("bins:N", title="Bins", sort=list(dict.fromkeys(frame.bins))),
        tooltip=["blocks:O", "bins:N", *_MEAN],
    )
    light = f"datum.mean > {frame['mean'].min() * 0.4 + frame['mean'].max() * 0.6}"
    labels = base.mark_text(fontSize=12).encode(
        alt.Text("mean:Q", format=".3f"), color=alt.condition(light, alt.value("black"), alt.value("white"))
    )
    reach = ((frame.high - frame.low) / 2).mean()
    subtitle = f"Chance is {float(sweep.chance.mean()):.3f}. The {_INTERVALS} are about ±{reach:.3f}."
    return (base.mark_rect().encode(alt.Color("mean:Q", title="MAP")) + labels).properties(
        title=alt.Title("MAP by grid and number of bins", subtitle=subtitle)
    )


def by_block_size(sweep: xr.Dataset, *, bins: int = 8) -> alt.LayerChart:
    """MAP by grid in both readings, beside the paper's Table 1 and chance."""
    ours = _rows(by_setting(sweep).sel(bins=[str(bins), MASKS]))
    ours["series"] = ours.bins.map({str(bins): f"{bins} angle bins", MASKS: "five masks"})
    chance = pd.DataFrame({"blocks": sweep.blocks, "mean": float(sweep.chance.mean()), "series": "chance"})
    frame = pd.concat([ours, _table_1().assign(series=f"{_PAPER}'s “MAP”"), chance])
    colors = [COLORS[0], COLORS[2], COLORS[1], COLORS[7]]
    return _lines(frame, _blocks(frame), alt.Y("mean:Q", title="MAP"), colors).properties(
        title=alt.Title(
            "MAP by grid, beside the paper's Table 1", subtitle=f"With {_INTERVALS}. {_ELSEWHERE}"
        )
    )


def audit(sweep: xr.Dataset, *, bins: int = 8) -> alt.FacetChart:
    """Each candidate reading of the paper's measure by grid, beside its Table 1."""
    ours = _rows(readings(sweep, bins=bins)).assign(series="measured here")
    names = list(dict.fromkeys(ours.reading))
    frame = pd.concat([ours, *(_table_1().assign(series=_PAPER, reading=name) for name in names)])
    panel = _lines(frame, _blocks(frame), alt.Y("mean:Q", title="Value").scale(domain=[0, 1]), COLORS)
    return (
        panel.properties(width=310, height=190)
        .facet(alt.Facet("reading:N", title=None, sort=names), columns=2)
        .resolve_axis(x="independent")
        .properties(
            title=alt.Title(
                "Which measure is the paper's?", subtitle=f"{bins} bins, with {_INTERVALS}. {_ELSEWHERE}"
            )
        )
    )


def by_class(result: xr.Dataset, *, with_paper: bool = False) -> alt.LayerChart:
    """Mean AP by class, beside chance and, for Flickr15K's classes, the paper's Figure 3."""
    ours = class_means(result)
    series = [ours.assign(series="mean AP"), ours[["label"]].assign(mean=ours.chance, series="chance")]
    if with_paper:
        printed = ours.label.map(paper.FIGURE_3)
        series.append(ours[["label"]].assign(mean=printed, series=f"{_PAPER}'s “MAP”").dropna())
    colors = [COLORS[0], COLORS[7], COLORS[1]]
    return _dots(
        pd.concat(series), "label", "Class", "Average precision", colors, step=22, apart=False
    ).properties(
        title=alt.Title(
            "AP by class (the paper's Figure 3)", subtitle=f"With {_INTERVALS}, where there are several."
        )
    )


def class_means(result: xr.Dataset) -> pd.DataFrame:
    """For each class, the best first: `mean_table` of its sketches' AP, and chance."""
    labels = list(dict.fromkeys(result.label.values.tolist()))
    among = result.label == xr.DataArray(labels, {"each": labels})
    table = mean_table(result.ap.where(among)).assign(chance=result.chance.where(among).mean("query").values)
    return table.rename_axis("label").reset_index().sort_values("mean", ascending=False)


def precision_recall(result: xr.Dataset) -> alt.LayerChart:
    """Mean interpolated precision by recall, for one method or for each of a comparison."""
    curves = result.curve if "system" in result.dims else result.curve.expand_dims(system=["eoh"])
    frame = _rows(curves).rename(columns={"system": "series"})
    x, y = (
        alt.X("recall:Q", title="Recall"),
        alt.Y("mean:Q", title="Interpolated precision").scale(domain=[0, 1]),
    )
    return _lines(frame, x, y, COLORS).properties(
        title=alt.Title("Precision by recall", subtitle=f"The mean, with {_INTERVALS}.")
    )


def map_by_method(ap: xr.DataArray, title: str = "MAP by method") -> alt.LayerChart:
    """Each method's MAP, from AP as `sksim.edges.comparison.by_tuning` gives it."""
    frame = _rows(ap)
    frame["series"] = frame.classes + " (" + frame.sketches.astype(str) + " sketches)"
    colors, step = [COLORS[0], COLORS[1], COLORS[6]], 18 + 8 * ap.sizes["classes"]
    return _dots(frame, "system", "Method", "MAP", colors, step=step).properties(
        title=alt.Title(title, subtitle=f"With {_INTERVALS}.")
    )


def differences(tests: pd.DataFrame, title: str) -> alt.LayerChart:
    """The differences of `sksim.edges.comparison.paired_tests`."""
    frame = tests.assign(mean=tests.difference, sketches=tests.wins + tests.ties + tests.loses)
    frame["series"] = (tests.p < 0.05).map({True: "p < 0.05", False: "not shown"})
    order = ["p < 0.05", "not shown"]
    dots = _dots(
        frame,
        "method",
        "Method",
        "Difference in MAP",
        [COLORS[0], COLORS[7]],
        step=26,
        apart=False,
        order=order,
    )
    subtitle = f"Paired differences with {_INTERVALS}; p is after Holm's correction."
    return (dots + alt.Chart().mark_rule(color="#444").encode(x=alt.datum(0))).properties(
        title=alt.Title(title, subtitle=subtitle)
    )


def wins_and_losses(result: xr.Dataset, baseline: str, method: str) -> alt.LayerChart:
    """Each sketch's AP under two methods."""
    before, after = (result.ap.sel(system=name).values.round(4) for name in (baseline, method))
    frame = pd.DataFrame({"sketch": result["query"], "before": before, "after": after})
    frame["outcome"] = pd.cut(after - before, [-2, -1e-9, 1e-9, 2], labels=["loses", "ties", "wins"]).astype(
        str
    )
    outcomes = ["wins", "loses", "ties"]
    points = (
        alt.Chart(frame, width=360, height=360)
        .mark_point(filled=True, size=40)
        .encode(
            alt.X("before:Q", title=f"AP with {baseline}").scale(domain=[0, 1]),
            alt.Y("after:Q", title=f"AP with {method}").scale(domain=[0, 1]),
            alt.Color("outcome:N", title=method).scale(
                domain=outcomes, range=[COLORS[0], COLORS[1], COLORS[7]]
            ),
            alt.Shape("outcome:N", title=method).scale(domain=outcomes, range=SHAPES),
            tooltip=[
                "sketch:N",
                alt.Tooltip("before:Q", title=baseline),
                alt.Tooltip("after:Q", title=method),
            ],
        )
    )
    equal = alt.Chart(pd.DataFrame({"before": [0, 1], "after": [0, 1]})).mark_line(
        color="#999", strokeWidth=1
    )
    return (equal.encode(x="before:Q", y="after:Q") + points).properties(
        title=alt.Title("Wins and losses", subtitle="A point for each sketch. On the line, both are equal.")
    )


def time_and_quality(table: pd.DataFrame) -> alt.HConcatChart:
    """MAP against both times, from `mean_table` joined with `sksim.edges.comparison.timings`."""
    frame, titles = (
        table.reset_index(),
        {
            "index": f"Seconds to index {table.photos.iloc[0]:,} photos",
            "search": "Milliseconds for one search of all photos",
        },
    )
    panels = []
    for column, title in titles.items():
        scale = alt.Scale(domain=[0, frame[column].max() * 1.15])
        base = alt.Chart(frame, width=330, height=250).encode(alt.X(f"{column}:Q", title=title, scale=scale))
        y = alt.Y("mean:Q", title="MAP")
        panels.append(
            base.mark_rule(color=COLORS[0]).encode(y="low:Q", y2="high:Q")
            + base.mark_point(filled=True, size=55, opacity=1).encode(y, tooltip=["method:N", *_MEAN])
            + base.mark_text(align="left", dx=7, fontSize=12, color="black").encode(y, text="method:N")
        )
    return alt.hconcat(*panels, title=alt.Title("Time beside quality", subtitle=f"With {_INTERVALS}."))


def _rows(values: xr.DataArray) -> pd.DataFrame:
    return mean_table(values).reset_index().round(4)


def _table_1() -> pd.DataFrame:
    return pd.DataFrame(paper.TABLE_1.items(), columns=["blocks", "mean"])


def _blocks(frame: pd.DataFrame) -> alt.X:
    ticks = sorted(set(frame.blocks.tolist()))
    scale = alt.Scale(domain=[ticks[0] - 0.5, ticks[-1] + 0.5], nice=False)
    return alt.X(
        "blocks:Q",
        title="Cells along each side",
        scale=scale,
        axis=alt.Axis(values=ticks, format="d", labelOverlap=False),
    )


def _series(order: list[str], colors: list[str]) -> tuple[alt.Color, alt.Shape]:
    return (
        alt.Color("series:N", title=None).scale(domain=order, range=colors).legend(symbolOpacity=1),
        alt.Shape("series:N", title=None).scale(domain=order, range=SHAPES),
    )


def _lines(frame: pd.DataFrame, x: alt.X, y: alt.Y, colors: list[str]) -> Any:
    color, shape = _series(list(dict.fromkeys(frame.series)), colors)
    base = alt.Chart(frame).encode(x, color)
    return alt.layer(
        base.mark_area(opacity=0.15).encode(y="low:Q", y2="high:Q"),
        base.mark_line(strokeWidth=1.5).encode(y),
        base.mark_point(filled=True, size=45, opacity=1).encode(y, shape, tooltip=["series:N", *_MEAN]),
    )


def _dots(
    frame: pd.DataFrame,
    row: str,
    row_title: str,
    x_title: str,
    colors: list[str],
    *,
    step: int,
    apart: bool = True,
    order: list[str] | None = None,
) -> Any:
    """A row for each value of ``row``, with a point and an interval for each series."""
    order, rows = order or list(dict.fromkeys(frame.series)), list(dict.fromkeys(frame[row]))
    color, shape = _series(order, colors)
    base = alt.Chart(frame.round(4), width=500, height=len(rows) * step).encode(
        alt.Y(f"{row}:N", title=row_title)
        .scale(domain=rows, type="band", paddingInner=0.3)
        .axis(grid=True, tickBand="extent"),
        alt.YOffset("series:N").scale(domain=order) if apart else alt.YOffset("one:N"),
        color,
    )
    points = base.mark_point(filled=True, size=55, opacity=1)
    return alt.layer(
        base.mark_rule(strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        points.encode(
            alt.X("mean:Q", title=x_title).axis(tickCount=6), shape, tooltip=[f"{row}:N", "series:N", *_MEAN]
        ),
    )
