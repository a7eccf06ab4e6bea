"""Fitting the ``calibrated`` ranker to a log."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from ..rankers import THETA, Ranker
from ..search import nearest_tuples
from ..signatures import Signatures
from ..sketching import choose_targets
from .calibrated import Calibration
from .errors import HumanError
from .fitting import fit_error
from .log import Log

_RIVALS = 6000  # this many images stand in for those that are no target of a batch
_BATCH_SKETCHES, _BATCH_FRAMES = 200, 2000  # either ends a batch, so that a sketch's cost has a limit


class _Unknowns(NamedTuple):
    """What the optimiser varies, on scales where equal steps matter about equally."""

    log_position: float
    log_lightness: float
    log_chroma: float
    log_sharpness: float = 2.0
    logit_lost: float = -1.5

    def constants(self, error: HumanError) -> Calibration:
        position, lightness, chroma = np.exp([self.log_position, self.log_lightness, self.log_chroma])
        return Calibration(position, lightness, chroma, lighter=error.bias[2], gain=error.gain)


_LOWEST = _Unknowns(-3, -3, -3, log_sharpness=-1, logit_lost=-5)
_HIGHEST = _Unknowns(2, 2, 2, log_sharpness=4, logit_lost=2)
_SPREADS_IN_RANGE = 8  # the first guess at each factor puts so many of people's spreads within θ
_DOUBT = 0.5  # of that guess: the standard deviation of a factor's logarithm


class _Batch(NamedTuple):
    """Some sketches, and the images that they choose among: their targets' frames and a sample of the rest."""

    circles: np.ndarray  # (circles, 5)
    in_sketch: sparse.csr_array  # (sketches, circles), 1 for a sketch's own
    images: Signatures
    stands_for: np.ndarray  # (images,), how many images of the collection each represents
    is_target: np.ndarray  # (sketches, images)


def calibrate(log: Log) -> Calibration:
    """The constants under which the sketches of a log point most clearly to their targets.

    The shift in L* and the gain in saturation are those of `fit_error`. For the three factors, an image is taken
    to be the target with a chance in proportion to exp(sharpness × its circles' sum), except for a share of sketches
    that are lost and say nothing. They are the likeliest ones under a weak prior, which has each factor in inverse
    proportion to people's spread on its axis.

    Parameters
    ----------
    log
        From `open_log`, with at least 20 circles.
    """
    error = fit_error(log)
    batches = [_batch(part) for part in _parts(log)]
    x, y, lightness, a, b = error.spread
    guess = np.log(THETA / _SPREADS_IN_RANGE / np.array([(x + y) / 2, lightness, (a + b) / 2 / error.gain]))

    def chances(batch: _Batch, unknowns: _Unknowns) -> np.ndarray:
        sums = _sums(batch, unknowns.constants(error).ranker())
        odds = np.exp((sums - sums.max(axis=1, keepdims=True)) * np.float32(np.exp(unknowns.log_sharpness)))
        return odds.mean(axis=1, where=batch.is_target) / (odds @ batch.stands_for)

    def loss(values: np.ndarray) -> float:
        unknowns = _Unknowns(*values)
        lost = special.expit(unknowns.logit_lost)
        over_chance = len(log.signatures) * np.concatenate([chances(batch, unknowns) for batch in batches])
        prior = np.sum((values[: len(guess)] - guess) ** 2) / (2 * _DOUBT**2)
        return prior - np.log((1 - lost) * over_chance + lost).sum()

    bounds, options = optimize.Bounds(_LOWEST, _HIGHEST), {"eps": 3e-3, "ftol": 1e-6}
    found = optimize.minimize(loss, _Unknowns(*guess), method="L-BFGS-B", bounds=bounds, options=options)
    constants = asdict(_Unknowns(*found.x).constants(error))
    return Calibration(**{name: float(f"{value:.3g}") for name, value in constants.items()})


def _parts(log: Log) -> Iterator[Log]:
    """The log in batches, the sketches of a target side by side."""
    positions: list[int] = []
    frames: set[int] = set()
    for position in np.argsort([sketch.target for sketch in log.sketches], kind="stable"):
        own = set(log.sketches[position].frames.tolist())
        is_full = len(positions) == _BATCH_SKETCHES or (len(frames) > _BATCH_FRAMES and not own <= frames)
        if is_full:
            yield log.take(np.array(positions))
            positions, frames = [], set()
        positions.append(position)
        frames |= own
    yield log.take(np.array(positions))


def _batch(log: Log) -> _Batch:
    frames = np.unique(np.concatenate(list(log.frames_by_target.values())))
    rivals = np.setdiff1d(choose_targets(len(log.signatures), _RIVALS, seed=0), frames)  # alike in every fold
    images = np.concatenate([frames, rivals])
    starts = np.cumsum([0, *(len(sketch.circles) for sketch in log.sketches)])
    return _Batch(
        circles=log.circles,
        in_sketch=sparse.csr_array((np.ones(starts[-1], np.float32), np.arange(starts[-1]), starts)),
        images=log.signatures.take(images.tolist()),
        stands_for=np.where(
            np.isin(images, frames), 1, (len(log.signatures) - len(frames)) / max(len(rivals), 1)
        ),
        is_target=np.array([np.isin(images, sketch.frames) for sketch in log.sketches]),
    )


def _sums(batch: _Batch, ranker: Ranker) -> np.ndarray:
    """(sketches, images): the sum of what the matching circles add under `linear`."""
    distances = nearest_tuples(batch.images, batch.circles, ranker, THETA)
    return batch.in_sketch @ np.maximum(1 - distances / np.float32(THETA), 0)
