"""The chart and sentences of the study of time-ordered sketches."""

import altair as alt
import pandas as pd
import xarray as xr

from ..color.claims import weigh_contrasts, with_interval
from ..color.sequence_simulation import LAYOUTS
from ..color.signatures import Signatures
from ..data.store import parameters_of
from .color_charts import title
from .people_charts import by_sigma, lines


def about(signatures: Signatures, cube: xr.Dataset) -> str:
    made, videos = parameters_of(cube), [video for video in signatures.videos if video]
    text = (
        f"The collection has {len(videos):,} keyframes of {len(set(videos)):,} videos. We looked for "
        f"{cube.sizes['target']:,} keyframes of {len(set(cube.target_source.values)):,} videos, {made['n_variations']} "
        f"times each, with {made['n_circles']} circles a sketch, a window of {made['window']:g} s "
        f"and the ranker {made['ranker']}."
    )
    if photos := len(signatures) - len(videos):
        text += (
            f" It also has {photos:,} photos. Nothing can follow a photo, so a second sketch pushes them all down, "
            "and gains more than it would among videos alone."
        )
    return text


def chart(cube: xr.Dataset) -> alt.FacetChart:
    """Score by the number of sketches, beside the control."""
    frame = cube[["score", "score_low", "score_high"]].to_dataframe().reset_index()
    x = alt.X("n_sketches:O", title=f"Sketches of {parameters_of(cube)['n_circles']} circles").axis(
        labelAngle=0
    )
    return by_sigma(lines(frame, x, "layout", "The circles are drawn")).properties(
        title=title(cube, "Score by number of sketches", "With 95% intervals over videos.")
    )


def on_chart(cube: xr.Dataset) -> str:
    scores = cube.score.sel(layout=LAYOUTS[0]).to_series()
    return " ".join(
        f"At σ = {sigma:g}, sketches in order score {', '.join(f'{s:.2f} with {n}' for (_, n), s in rows.items())}."
        for sigma, rows in scores.groupby("sigma")
    )


def gains(cube: xr.Dataset) -> dict[str, str]:
    """What the step from the shortest query to the next gains, as {heading: sentences}."""
    if cube.sizes["n_sketches"] < 2:
        return {}
    fewer, more = cube.n_sketches.values[:2]
    in_order, in_one = (cube.target_score.sel(layout=layout) for layout in LAYOUTS)
    step = _tested(cube, in_order.sel(n_sketches=more) - in_order.sel(n_sketches=fewer))
    control = _tested(cube, (in_order - in_one).sel(n_sketches=more))
    what = "A second sketch" if (fewer, more) == (1, 2) else f"Going from {fewer} to {more} sketches"
    helps = _verb(step, "raises", "lowers", "is not shown to raise")
    compared = _verb(control, "gains more than", "gains less than", "is not shown to gain more than")
    return {
        f"{what} {helps} the score at each σ tried.": _effects(step),
        f"{what} {compared} the same circles added to the first, at each σ tried.": _effects(control),
    }


def _tested(cube: xr.Dataset, differences: xr.DataArray) -> pd.DataFrame:
    return weigh_contrasts(cube, {f"σ = {row.sigma.item():g}": row.values for row in differences})


def _verb(tested: pd.DataFrame, up: str, down: str, unclear: str) -> str:
    return {("shown",): up, ("shown false",): down}.get(tuple(set(tested.outcome)), unclear)


def _effects(tested: pd.DataFrame) -> str:
    each = [
        f"{with_interval(row.effect, row.low, row.high)} at {row.contrast}" for row in tested.itertuples()
    ]
    return f"The paired difference is {', and '.join(each)}."
