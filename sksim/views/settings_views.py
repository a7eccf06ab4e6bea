"""The chart, table and sentences of the parameter batch."""

import altair as alt
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from ..color.claims import with_interval
from ..color.grid import THETA
from ..color.settings import SETTINGS, by_setting, recommend, settings_table
from ..data.store import parameters_of
from ..stats import estimate
from .color_charts import title
from .people_charts import lines

DEFAULTS = (THETA, 18.0, 0.3)


def chart(cube: xr.Dataset) -> alt.FacetChart:
    """Score by signature size, for each position weight, θ and kind of sketch."""
    frame = settings_table(cube)
    frame = frame.assign(
        theta=frame.theta.map("θ = {:g}".format), weight=frame.position_weight.map("{:g}".format)
    )
    x = alt.X("tuples:Q", title="Tuples an image").scale(type="log", nice=False, padding=10)
    x = x.axis(values=[1, 2, 5, 10, 20, 50, 100])
    panels = lines(frame, x, "weight", "Position weight", width=215).facet(
        column=alt.Column("theta:N", title=None, sort=list(dict.fromkeys(frame.theta))),
        row=alt.Row("sketches:N", title=None, sort=list(dict.fromkeys(frame.sketches))),
    )
    return panels.properties(title=title(cube, "Score by setting", "With 95% intervals."))


def table(cube: xr.Dataset) -> pd.DataFrame:
    frame = settings_table(cube)
    wide = frame.pivot(index=[*SETTINGS, "tuples"], columns="sketches", values="score")[
        frame.sketches.unique()
    ]
    return wide.rename(index="{:.3g}".format).rename_axis(
        ["θ", "merge distance", "position weight", "tuples"]
    )


def about(cube: xr.Dataset) -> str:
    made, listed = parameters_of(cube), lambda dim: " and ".join(f"{v:g}" for v in cube[dim].values)
    return (
        f"We ran {cube.tuples.size} settings on {made['n_images']:,} images, each for the same "
        f"{cube.sizes['target']:,} targets with {made['n_variations']} variations. "
        f"Signatures have {float(cube.tuples.min()):.1f} to "
        f"{float(cube.tuples.max()):.1f} tuples an image. A setting's score is the mean over σ = {listed('sigma')}, "
        f"over sketches of {listed('n_circles')} circles, and over the ranker {', '.join(cube.ranker.values)}."
    )


def on_chart(cube: xr.Dataset) -> str:
    frame = settings_table(cube)
    best = frame.loc[frame.groupby("sketches", sort=False).score.idxmax()]
    return " ".join(
        f"With {row.sketches}, the highest score is {row.score:.2f}, at {_named(cube, tuple(row[list(SETTINGS)]))}."
        for _, row in best.iterrows()
    )


def advice(cube: xr.Dataset) -> dict[str, str]:
    """The recommended settings as {heading: sentences}."""
    best, small, unseen = recommend(cube)

    def against(setting: tuple, other: tuple) -> str:
        return _paired(unseen.sel(setting=setting) - unseen.sel(setting=other), unseen.target_source)

    score = float(unseen.sel(setting=best).mean())
    text = f"On the {unseen.sizes['target']} targets that had no part in the choice, it scores {score:.3f}."
    if best == DEFAULTS:
        text += " These are sksim's defaults."
    elif DEFAULTS in unseen.indexes["setting"]:
        text += f" That is {against(best, DEFAULTS)} against the defaults, {_named(cube, DEFAULTS)}."
    edges = [name for name, value in zip(SETTINGS, best, strict=True) if value in cube[name].values[[0, -1]]]
    if edges:
        named = " and ".join(edges).replace("_", " ").replace("theta", "θ")
        text += f" It lies at the edge of the values tried for {named}, so a better one may lie beyond."
    found = {f"For the highest score, use {_named(cube, best)}.": text}
    if small:
        found[f"For signatures of at most half that size, use {_named(cube, small)}."] = (
            f"That changes the score by {against(small, best)}."
        )
    return found | (_for_people(cube) if "people_score" in cube else {})


def _for_people(cube: xr.Dataset) -> dict[str, str]:
    scores, targets = by_setting(cube.people_score), cube.sketch_target.values
    if len(set(targets)) < 2:
        return {}
    held = np.empty(len(targets))
    for target in set(targets):
        own = targets == target
        held[own] = scores.values[scores.values[:, ~own].mean(axis=1).argmax(), own]
    means = scores.mean("sketch").to_series()
    theta = means.groupby("theta").mean().idxmax()
    text = (
        f"There the extractor's settings give scores from {means[theta].min():.2f} to {means[theta].max():.2f}. "
        f"With the whole setting chosen on the other targets each time, the score is {held.mean():.2f}."
    )
    if DEFAULTS in means and theta != THETA:
        usual, targets = scores.sel(setting=DEFAULTS), cube.sketch_target
        alone = _paired(scores.sel(setting=(theta, *DEFAULTS[1:])) - usual, targets)
        text += f" Against the defaults that is {_paired(held - usual, targets)}, and changing θ alone gives {alone}."
    return {f"People's sketches do best at θ = {theta:g}.": text}


def _paired(differences: ArrayLike, groups: xr.DataArray) -> str:
    found = estimate(differences, groups=groups)
    return with_interval(float(found.mean), *map(float, found.interval()))


def _named(cube: xr.Dataset, setting: tuple) -> str:
    theta, merge, weight = setting
    tuples = float(cube.tuples.sel(dict(zip(SETTINGS, setting, strict=True))))
    return f"θ = {theta:g}, merge distance {merge:g} and position weight {weight:g} ({tuples:.0f} tuples an image)"
