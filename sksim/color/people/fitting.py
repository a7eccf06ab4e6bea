"""Fitting a simulated person to a log, by maximum likelihood.

A log does not say which frame a person had in mind, nor which tuple a circle stands for. Taking the nearest
would understate the error, so expectation-maximisation weighs every frame and tuple by how well it fits.
"""

import weakref
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial import KDTree

from ...stats import estimate, holm
from ..signatures import Signatures
from ..sketching import drawing_order
from ..space import HEIGHT, WIDTH, to_circles
from ..strategies import BASIC
from .errors import HumanError
from .log import Log

_ROUNDS, _TOLERANCE, _LEAST_SPREAD = 200, 5e-4, 0.5


class Person(NamedTuple):
    """An error model, and a strategy that a share ``focus`` of the circles follow. The others are random."""

    error: HumanError
    strategy: str = "Random"
    focus: float = 1.0


class _Pairs(NamedTuple):
    """Every circle with every tuple of every frame of its target. A *look* is one circle and one frame."""

    circles: np.ndarray  # (circles, 5)
    drawn: np.ndarray  # (5, pairs)
    true: np.ndarray  # (5, pairs)
    tuples: np.ndarray  # (looks,), the number of pairs in each
    circle: np.ndarray  # (looks,)
    view: np.ndarray  # (looks,), the number of its sketch and frame
    sketch: np.ndarray  # (views,)
    palette: tuple[str, ...]
    least_spread: np.ndarray  # (5,)


def fit_error(log: Log) -> HumanError:
    """The error model under which the log is likeliest, for people who pick tuples at random."""
    return _fit(log, _pairs(log), "Random")[0].error


def fit_person(log: Log) -> Person:
    """The likeliest of the nine basic strategies, each with an error model of its own."""
    pairs = _pairs(log)
    return max((_fit(log, pairs, name) for name in BASIC), key=lambda fit: fit[1].sum())[0]


def closest_sigma(log: Log) -> float:
    """The σ at which the paper's model, one Gaussian on all axes and nothing else, makes the log likeliest."""
    return _fit(log, _pairs(log), "Random", paper=True)[0].error.sigma


def resemblance(log: Log) -> pd.DataFrame:
    """How well each basic strategy explains the log, best first.

    ``focus`` is the share of circles that follow it. ``gain`` is the log-likelihood of a sketch above that
    under `Random`, with a 95% interval over targets in ``low`` and ``high``, and Holm's ``p_holm``.
    """
    pairs = _pairs(log)
    fits = {name: _fit(log, pairs, name) for name in BASIC}
    found = estimate([fit[1] - fits["Random"][1] for fit in fits.values()], groups=log.targets)
    low, high = found.interval()
    columns = {"focus": [fit[0].focus for fit in fits.values()], "gain": found.mean, "low": low, "high": high}
    columns["p_holm"] = holm(found.p_value())
    return pd.DataFrame(columns, pd.Index(list(fits), name="strategy")).sort_values("gain", ascending=False)


def _pairs(log: Log) -> _Pairs:
    circles = log.circles_to_fit()
    sizes = [len(sketch.circles) for sketch in log.sketches]
    views = [(s, frame) for s, sketch in enumerate(log.sketches) for frame in sketch.frames]
    first = np.cumsum([0, *sizes])
    looks = [(first[s] + j, v, frame) for v, (s, frame) in enumerate(views) for j in range(sizes[s])]
    (circle, view, frame), offsets = np.array(looks).T, log.signatures.offsets
    tuples = offsets[frame + 1] - offsets[frame]
    numbers = np.arange(tuples.sum()) + np.repeat(offsets[frame] - np.cumsum(tuples) + tuples, tuples)
    drawn, true = circles[np.repeat(circle, tuples)], log.signatures.points[numbers].astype(float)
    palette = _palette(circles, log.signatures.points[np.unique(numbers)])
    return _Pairs(
        circles, drawn.T.copy(), true.T.copy(), tuples, circle, view, np.array(views)[:, 0], *palette
    )


def _palette(circles: np.ndarray, tuples: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """The log's colours if they repeat enough to come from a palette, and the least spread on each axis.

    No spread is finer than the palette. A fit could otherwise shrink onto the greys, which are drawn exactly.
    """
    colours, least = tuple(colour for _, _, colour in to_circles(circles)), np.full(5, _LEAST_SPREAD)
    if len(set(colours)) > len(colours) / 2:
        return (), least
    least[2:] += np.sqrt(np.mean(KDTree(circles[:, 2:]).query(tuples[:, 2:])[0] ** 2) / 3)
    return colours, least


_chances: weakref.WeakKeyDictionary[Signatures, dict] = weakref.WeakKeyDictionary()


def _pick_chances(signatures: Signatures, frame: int, strategy: str, size: int) -> np.ndarray:
    """For each tuple, the chance that a given circle of a sketch of this size stands for it."""
    known, n = _chances.setdefault(signatures, {}), len(signatures[frame].points)
    if (frame, strategy) not in known:
        known[frame, strategy] = [drawing_order(signatures, frame, BASIC[strategy], seed) for seed in (0, 1)]
    order, again = known[frame, strategy]
    # A strategy that shuffles gives all its tuples the same chance.
    picked = list(order[:size] if order == again else order) or list(range(n))
    return np.bincount(picked, minlength=n) / len(picked)


def _fit(log: Log, pairs: _Pairs, strategy: str, *, paper: bool = False) -> tuple[Person, np.ndarray]:
    """The fit, and each sketch's log-likelihood under it."""
    circles, drawn, true, tuples, circle, view, sketch, *_ = pairs
    any_tuple, starts = np.repeat(1 / tuples, tuples), np.cumsum(tuples) - tuples
    chosen = np.concatenate(
        [
            chance
            for s in log.sketches
            for frame in s.frames
            for chance in [_pick_chances(log.signatures, frame, strategy, len(s.circles))] * len(s.circles)
        ]
    )
    # A stray lies anywhere, in a colour like those of the whole log.
    colours = stats.multivariate_normal(circles[:, 2:].mean(axis=0), np.cov(circles[:, 2:].T) + np.eye(3))
    as_stray = colours.pdf(circles[:, 2:])[circle] / (WIDTH * HEIGHT)
    frames = np.bincount(sketch)
    spread, bias, gain, focus, stray = np.full(5, 20.0), np.zeros(5), 1.0, 0.5, 0.0 if paper else 0.2
    before = -np.inf
    for _ in range(_ROUNDS):
        squares = (drawn - true * np.array([1, 1, 1, gain, gain])[:, None] - bias[:, None]) ** 2
        density = np.exp(-0.5 / spread**2 @ squares) * ((1 - stray) / spread.prod() / (2 * np.pi) ** 2.5)
        prior = focus * chosen + (1 - focus) * any_tuple
        of_look = np.add.reduceat(density * prior, starts) + stray * as_stray + 1e-300
        of_view = np.bincount(view, np.log(of_look))
        of_sketch = np.logaddexp.reduceat(of_view, np.cumsum(frames) - frames)
        likelihood = of_sketch - np.log(frames)
        if likelihood.sum() - before < _TOLERANCE * len(circles):
            break
        before = likelihood.sum()

        density *= np.repeat(np.exp(of_view - of_sketch[sketch])[view] / of_look, tuples)
        weights = density * prior
        explained = weights.sum()
        if paper:
            spread = np.full(5, max(np.sqrt((squares @ weights).mean() / explained), _LEAST_SPREAD))
            continue
        focus, stray = focus * (density @ chosen) / explained, max(1 - explained / len(circles), 0)
        likely = np.flatnonzero(weights > 1e-6 * weights.max())
        spread, bias, gain = _regress(drawn[:, likely], true[:, likely], weights[likely] / explained, spread)
        spread = np.maximum(spread, pairs.least_spread)
    error = HumanError(tuple(spread.tolist()), tuple(bias.tolist()), gain, float(stray), pairs.palette)
    return Person(error, strategy, 1.0 if strategy == "Random" else float(focus)), likelihood


def _regress(
    drawn: np.ndarray, true: np.ndarray, weights: np.ndarray, spread: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Weighted least squares for (spread, bias, gain), with one slope for a* and b* and a slope of 1 elsewhere."""
    along = ((true - (true @ weights)[:, None]) * weights / spread[:, None] ** 2)[3:]
    gain = max(
        ((along * drawn[3:]).sum() + 1e-6) / ((along * true[3:]).sum() + 1e-6), 0.1
    )  # 1 if all is grey
    errors = drawn - true * np.array([1, 1, 1, gain, gain])[:, None]
    bias = errors @ weights
    return np.sqrt((errors - bias[:, None]) ** 2 @ weights), bias, float(gain)
