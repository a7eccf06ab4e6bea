"""Fitting the ``calibrated`` ranker to a log, and measuring it on targets that the fit never saw."""

from typing import NamedTuple

import numpy as np
import xarray as xr
from scipy import optimize, sparse, special

from .._engine.counting import nearest_to_many
from .._engine.index import index_of
from ..grid import THETA
from ..rankers import Calibration
from ..sketching import choose_targets
from .log import Log
from .replay import replay

RIVALS = 2000  # a fit holds the targets against this many of the other images


class HeldOut(NamedTuple):
    replay: xr.Dataset  # each sketch, ranked with constants that were fitted without its target
    constants: list[Calibration]  # of each fold


def calibrate(log: Log) -> Calibration:
    """The constants under which the sketches of a log point most clearly to their targets.

    An image is taken to be the target with a chance in proportion to exp(sharpness × its circles' sum), except
    for a share of sketches that are lost and say nothing. The five constants, that sharpness and that share
    maximise the log-likelihood of the true targets. It is smooth where a rank is not, so no search is needed.
    """
    circles, n = log.circles_to_fit(), len(log.signatures)
    frames = np.unique(np.concatenate([sketch.frames for sketch in log.sketches]))
    others = np.setdiff1d(np.arange(n), frames)
    rivals = others[choose_targets(len(others), RIVALS, seed=0)]
    images = np.concatenate([frames, rivals])
    stands_for = np.where(np.isin(images, frames), 1, len(others) / max(len(rivals), 1))
    some = log.signatures.take(images.tolist())
    is_target = np.array([np.isin(frames, sketch.frames) for sketch in log.sketches])
    starts = np.cumsum([0, *(len(sketch.circles) for sketch in log.sketches)])
    in_sketch = sparse.csr_array((np.ones(len(circles), np.float32), np.arange(len(circles)), starts))
    distances = np.empty((len(circles), len(images)), np.float32)

    def constants(v: np.ndarray) -> Calibration:
        position, lightness, chroma, gain = np.exp(v[:4]).tolist()
        return Calibration(position, lightness, chroma, 20 * float(v[4]), gain)

    def loss(v: np.ndarray) -> float:
        ranker, sharpness, lost = constants(v).ranker(), np.exp(v[5]), special.expit(v[6])
        scaled = index_of(some, ranker.scale, len(some), (1,) * 5)  # one cell, since every tuple is visited
        nearest_to_many(scaled, 0, ranker.prepared(circles), THETA, distances)
        sums = in_sketch @ np.maximum(1 - distances / np.float32(THETA), 0)
        odds = np.exp((sums - sums.max(axis=1, keepdims=True)) * np.float32(sharpness))
        chance = odds[:, : len(frames)].mean(axis=1, where=is_target) / (odds @ stands_for)
        return -np.log((1 - lost) * chance * n + lost).mean()

    start, bounds = (
        [-0.7, -0.3, -0.3, 0, 0, 1.5, -1.5],
        [(-3, 2)] * 3 + [(-1, 1.5), (-2, 2), (-1, 4), (-5, 2)],
    )
    found = optimize.minimize(
        loss, start, method="L-BFGS-B", bounds=bounds, options={"eps": 1e-3, "ftol": 1e-5}
    )
    return Calibration(*(float(f"{value:.3g}") for value in vars(constants(found.x)).values()))


def held_out(log: Log, *, top_k: int | None = None) -> HeldOut:
    """Repeat `calibrate` without each target in turn, and replay that target's sketches with the result."""
    parts, constants = [], []
    for others, held in log.folds():
        constants.append(calibrate(others))
        # The whole log is replayed, since the controls need the other targets.
        parts.append(
            replay(log, log.signatures, ranker=constants[-1].ranker(), top_k=top_k).isel(sketch=held)
        )
    joined = xr.concat(parts, "sketch").sel(sketch=[sketch.name for sketch in log.sketches])
    return HeldOut(joined, constants)
