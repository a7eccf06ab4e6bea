"""Charts of a simulation's cube."""

import altair as alt
import pandas as pd
import xarray as xr

from ..color.claims import FIVE
from ..color.strategies import UNIONS
from .figures import COLORS, SHAPES

_SCORE = "Score (higher is better)"
_TOOLTIP: list = [
    *("strategy:N", "sigma:Q", alt.Tooltip("n_circles:Q", title="circles"), "ranker:N"),
    *(alt.Tooltip(f"{name}:Q", format=".3f") for name in ("score", "score_low", "score_high")),
    alt.Tooltip("n_targets:Q", title="targets"),
]


def cells(cube: xr.Dataset, **chosen: object) -> pd.DataFrame:
    """A row for each chosen cell with its score and interval. A union has no one-circle cell of its own."""
    names = ["score", "score_low", "score_high", "n_targets"]
    frame = cube[names].to_dataframe(dim_order=cube.score.dims).reset_index().dropna(subset="score").round(4)
    for dim, values in chosen.items():
        frame = frame[frame[dim].isin(values if isinstance(values, list | tuple) else [values])]
    return frame[~(frame.strategy.isin(list(UNIONS)) & (frame.n_circles == 1))]


def nearest(cube: xr.Dataset, dim: str, value: float | str) -> float | str:
    """``value`` if the cube has it on this dimension, else the closest number or the first label."""
    labels = cube[dim].values.tolist()
    if isinstance(value, str):
        return value if value in labels else labels[0]
    return min(labels, key=lambda label: abs(label - value))


def growth_cells(
    cube: xr.Dataset, strategies: tuple[str, ...], sigmas: tuple[float, ...], ranker: str
) -> pd.DataFrame:
    """The cells of `effect_of_circles`, or the nearest that the cube has."""
    present = cube.strategy.values.tolist()
    shown = [name for name in strategies if name in present] or present[: len(SHAPES)]
    errors = [nearest(cube, "sigma", sigma) for sigma in sigmas]
    return cells(cube, strategy=shown, sigma=errors, ranker=nearest(cube, "ranker", ranker))


def title(cube: xr.Dataset, text: str, detail: str) -> alt.Title:
    """A chart's title, over the cells that it shows and what its scores mean."""
    scale = f"K = {cube.top_k:,}: chance is {cube.chance:.3f} and the ceiling {cube.ceiling:.3f}."
    return alt.Title(text, subtitle=f"{detail} {scale}")


def effect_of_error(cube: xr.Dataset, *, n_circles: int = 1, ranker: str = "idf") -> alt.LayerChart:
    """The paper's Figure 2, left: each strategy's score at each σ."""
    k, chosen = nearest(cube, "n_circles", n_circles), nearest(cube, "ranker", ranker)
    frame = cells(cube, n_circles=k, ranker=chosen)
    colors = alt.Scale(scheme=alt.SchemeParams("viridis", extent=[0, 0.85]), domain=sorted(set(frame.sigma)))
    detail = f"{_circles(k)}, ranker {chosen}, with 95% intervals."
    return _dots(frame, "sigma:N", "Error σ", colors, step=30).properties(
        title=title(cube, "Score by strategy and user error", detail)
    )


def rankers_compared(cube: xr.Dataset, *, n_circles: int = 2, sigma: float = 8) -> alt.LayerChart:
    """The paper's Figure 2, right: each strategy's score under each ranker."""
    k, chosen = nearest(cube, "n_circles", n_circles), nearest(cube, "sigma", sigma)
    frame = cells(cube, n_circles=k, sigma=chosen)
    colors = alt.Scale(range=COLORS, domain=cube.ranker.values.tolist())
    detail = f"{_circles(k)}, σ = {chosen:g}, with 95% intervals."
    return _dots(
        frame, "ranker:N", "Ranker", colors, step=13 * max(cube.sizes["ranker"], 2), zero=False
    ).properties(title=title(cube, "Score by strategy and ranker", detail))


def effect_of_circles(
    cube: xr.Dataset,
    *,
    strategies: tuple[str, ...] = FIVE,
    sigmas: tuple[float, ...] = (8, 16),
    ranker: str = "idf",
) -> alt.FacetChart:
    """The paper's Figure 3: how the score grows with the number of circles."""
    frame, chosen = growth_cells(cube, strategies, sigmas, ranker), nearest(cube, "ranker", ranker)
    shown = list(dict.fromkeys(frame.strategy))
    pick = alt.selection_point(name="series", fields=["strategy"], bind="legend")
    base = alt.Chart(frame, width=320, height=270).encode(
        alt.X("n_circles:O", title="Circles in the sketch")
        .axis(labelAngle=0)
        .scale(type="band", paddingInner=0.7, paddingOuter=0.2),
        alt.XOffset("strategy:N").scale(domain=shown),
        alt.Color("strategy:N", title="Strategy").scale(domain=shown, range=COLORS),
        opacity=alt.condition(pick, alt.value(1), alt.value(0.12)),
    )
    score = alt.Y("score:Q", title=_SCORE).scale(domain=[0, 1])
    shape = alt.Shape("strategy:N", title="Strategy").scale(domain=shown, range=SHAPES)
    layers = alt.layer(
        base.mark_line(strokeWidth=1.5).encode(score),
        base.mark_rule().encode(y="score_low:Q", y2="score_high:Q"),
        base.mark_point(filled=True, size=55).encode(score, shape, tooltip=_TOOLTIP).add_params(pick),
    )
    column = alt.Column("sigma:O", title=None).header(labelExpr="'Error σ = ' + datum.value")
    return layers.facet(column=column).properties(
        title=title(cube, "Score by number of circles", f"Ranker {chosen}, with 95% intervals.")
    )


def whole_cube(cube: xr.Dataset) -> alt.FacetChart:
    """Every cell's score, as a heat map for each σ and ranker."""
    base = alt.Chart(cells(cube), width=alt.Step(35), height=alt.Step(19)).encode(
        alt.X("n_circles:O", title="Circles").axis(labelAngle=0),
        alt.Y("strategy:N", title="Strategy", sort=cube.strategy.values.tolist()),
        tooltip=_TOOLTIP,
    )
    heat = base.mark_rect().encode(
        alt.Color("score:Q", title="Score").scale(domain=[0, 1], scheme="blues").legend(orient="bottom")
    )
    ink = alt.condition("datum.score > 0.6", alt.value("white"), alt.value("black"))
    labels = base.mark_text(fontSize=11).encode(alt.Text("score:Q", format=".2f"), color=ink)
    return (
        (heat + labels)
        .facet(
            column=alt.Column("sigma:O", title=None).header(labelExpr="'σ = ' + datum.value"),
            row=alt.Row("ranker:N", title=None, sort=cube.ranker.values.tolist()),
            spacing=8,
        )
        .properties(title=title(cube, "The whole cube", "Mean score of each cell."))
    )


def claim_effects(contrasts: pd.DataFrame) -> alt.FacetChart:
    """Each contrast of `sksim.judge_claims`, with its interval and outcome, in a panel for each claim."""
    by_claim = contrasts.groupby("claim").effect
    place = (by_claim.rank(method="first") - 0.5) / by_claim.transform("size")
    frame = contrasts.assign(place=place, claim="Claim " + contrasts.claim.astype(str)).round(5)
    outcomes = ["shown", "unclear", "shown false"]
    base = alt.Chart(frame, width=170, height=160)
    marks = base.encode(
        alt.Y("place:Q", axis=None).scale(domain=[0, 1]),
        alt.Color("outcome:N", title="Contrast")
        .scale(domain=outcomes, range=[COLORS[0], "#8a8a8a", COLORS[1]])
        .legend(orient="bottom"),
    )
    points = marks.mark_point(filled=True, size=26, opacity=1).encode(
        alt.X("effect:Q", title="Difference in score").axis(tickCount=4),
        alt.Shape("outcome:N", title="Contrast").scale(domain=outcomes, range=SHAPES),
        tooltip=["contrast", "effect", "low", "high", alt.Tooltip("p_holm", format=".2g"), "targets"],
    )
    zero = base.mark_rule(color="#444").encode(x=alt.datum(0))
    subtitle = [
        "Paired differences with 95% intervals, in order of size. Each panel has its own scale.",
        "Right of 0 is as the paper claims, except that claim 7 asks for −0.1 to 0.1.",
    ]
    return (
        alt.layer(zero, marks.mark_rule().encode(x="low:Q", x2="high:Q"), points)
        .facet(alt.Facet("claim:N", title=None), columns=4, spacing=30)
        .resolve_scale(x="independent")
        .properties(title=alt.Title("The effects behind each verdict", subtitle=subtitle))
    )


def _dots(
    frame: pd.DataFrame, series: str, legend: str, colors: alt.Scale, *, step: int, zero: bool = True
) -> alt.LayerChart:
    """A row for each strategy, with a point and an interval for each series."""
    pick = alt.selection_point(name="series", fields=[series.partition(":")[0]], bind="legend")
    base = alt.Chart(frame, width=620, height=max(frame.strategy.nunique(), 1) * step).encode(
        alt.Y("strategy:N", title="Strategy", sort=list(dict.fromkeys(frame.strategy)))
        .scale(paddingInner=0.3)
        .axis(grid=True, tickBand="extent"),
        alt.YOffset(series),
        alt.Color(series, title=legend, scale=colors),
        opacity=alt.condition(pick, alt.value(1), alt.value(0.12)),
    )
    scores = alt.Scale(domain=[0, 1]) if zero else alt.Scale(zero=False)
    points = base.mark_point(filled=True, size=55).encode(
        alt.X("score:Q", title=_SCORE, scale=scores).axis(tickCount=8),
        alt.Shape(series, title=legend).scale(domain=colors.domain, range=SHAPES),
        tooltip=_TOOLTIP,
    )
    intervals = base.mark_rule(strokeWidth=1.5).encode(x="score_low:Q", x2="score_high:Q")
    return intervals + points.add_params(pick)


def _circles(k: object) -> str:
    return "One circle" if k == 1 else f"{k} circles"
