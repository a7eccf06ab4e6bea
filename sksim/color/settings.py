"""Comparing the settings of the retrieval model: θ, and those of the extractor."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..data.collection import Collection
from ..data.store import parameters_of
from ..stats import mean_interval
from ._engine.positions import standings
from .extraction import THUMBNAIL
from .measures import measure, position_cap
from .rankers import as_ranker
from .signatures import Signatures
from .sketching import gaussian
from .thumbnail import thumbnail_points

SETTINGS = ("theta", "merge_distance", "position_weight")


def pixel_scores(photos: Collection, signatures: Signatures, cube: xr.Dataset) -> xr.DataArray:
    """The scores of a cube's targets for sketches of random pixels, over (sigma, n_circles, ranker, target).

    `simulate` draws an image's own tuples, so its sketches change with the extractor's settings, and flatter
    small signatures. These sketches are the same for all settings.
    """
    made, like = parameters_of(cube), cube.target_score.isel(strategy=0, drop=True)
    sigmas, sizes = np.repeat(cube.sigma.values, made["n_variations"]), cube.n_circles.values
    rankers, sketches = [as_ranker(name) for name in cube.ranker.values], [tuple(range(k)) for k in sizes]
    scores = []
    for target in cube.target.values.tolist():
        rng = np.random.default_rng([made["seed"], 6, target])
        pixels = thumbnail_points(photos.read(target, at_least=THUMBNAIL), THUMBNAIL).T
        picked = rng.choice(pixels, (len(sigmas), sizes.max()))
        circles = gaussian(picked, sigmas[:, None, None], rng).astype(np.float32)  # type: ignore[arg-type]
        found = standings(
            signatures,
            target,
            circles,
            sigmas,
            sketches,
            rankers,
            theta=made["theta"],
            cap=position_cap(cube.top_k),
        )
        by_sigma = measure(*found, cube.top_k)[0].reshape(len(rankers), len(sizes), cube.sizes["sigma"], -1)
        scores.append(by_sigma.mean(axis=-1).T)
    return like.copy(data=np.stack(scores, axis=-1))


def by_setting(scores: xr.DataArray) -> xr.DataArray:
    """Scores from a joined cube as (setting, target or sketch), averaged over their other dimensions."""
    unit = "target" if "target" in scores.dims else "sketch"
    return (
        scores.mean(set(scores.dims) - {unit, *SETTINGS}).stack(setting=SETTINGS).transpose("setting", unit)
    )


def settings_table(cube: xr.Dataset) -> pd.DataFrame:
    """A row for each setting and kind of ``sketches``, with ``tuples`` an image and the score's 95% interval."""
    kinds = [
        ("pixel_score", "random pixels", "target_source"),
        ("target_score", "own tuples", "target_source"),
    ]
    kinds += [("people_score", "people", "sketch_target")] * ("people_score" in cube)
    tuples, parts = cube.tuples.stack(setting=SETTINGS).to_series().reset_index(), []
    for name, label, groups in kinds:
        score, low, high = mean_interval(by_setting(cube[name]), groups=cube[groups])
        parts.append(tuples.assign(sketches=label, score=score, score_low=low, score_high=high))
    return pd.concat(parts, ignore_index=True)


class Recommendation(NamedTuple):
    best: tuple[float, ...]  # a value for each of SETTINGS
    small: tuple[float, ...] | None  # the best of those with at most half as many tuples
    unseen: xr.DataArray  # (setting, target), the scores of the targets that had no part in the choice


def recommend(cube: xr.Dataset) -> Recommendation:
    """Choose settings by the pixel sketches of half of the targets, and keep the other half to report on."""
    scores = by_setting(cube.pixel_score)
    means = scores.isel(target=slice(0, None, 2)).mean("target").to_series()
    tuples = cube.tuples.stack(setting=SETTINGS).to_series()
    halved = means[tuples <= tuples[means.idxmax()] / 2]
    small = halved.idxmax() if len(halved) else None
    return Recommendation(means.idxmax(), small, scores.isel(target=slice(1, None, 2)))
