"""Fitting a simulated person to a log, by maximum likelihood.

Taking each circle to stand for its nearest tuple would understate the error, so expectation-maximisation
weighs every frame and tuple by how well it fits.
"""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.spatial import KDTree

from ...data.inputs.checks import made_by
from ..signatures import Signature, Signatures
from ..sketching import Person
from ..space import HEIGHT, WIDTH, to_circles
from ..strategies import BASIC, Strategy
from .errors import HumanError
from .likelihood import Layout, Model, Posterior, posterior
from .log import Log

_MAX_ROUNDS = 200
_TOLERANCE = 5e-4  # a fit ends when a round adds less than this to a circle's log-likelihood
_LEAST_SPREAD, _LEAST_GAIN = 0.5, 0.1
_COLOUR, _CHROMA = slice(2, 5), slice(3, 5)  # of the five axes


class StrategyFit(NamedTuple):
    """People of whose circles a share ``focus`` follow ``strategy``. They pick the others at random."""

    strategy: str
    focus: float
    error: HumanError
    log_likelihood: np.ndarray  # of each sketch

    @property
    def person(self) -> Person:
        """Such a person, to simulate at ``error.sigma``."""

        def mixed(points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
            rng = np.random.default_rng(shuffled)  # the only source of randomness that a strategy has
            offered = BASIC[self.strategy](points, weights, shuffled).tolist()
            anything = rng.permutation(len(points)).tolist()
            order: list[int] = []
            for follows in rng.random(len(points)) < self.focus:
                choices = chain(offered, anything) if follows else anything
                order.append(next(choice for choice in choices if choice not in order))
            return np.array(order)

        return Person(mixed, self.error)


def fit_error(log: Log) -> HumanError:
    """The error model under which a log is likeliest, for people who pick tuples at random.

    Parameters
    ----------
    log
        From `open_log`, with at least 20 circles.
    """
    return fit_strategy(log, "Random").error


def fit_strategy(log: Log, strategy: str) -> StrategyFit:
    """The likeliest error model and focus for one of the nine basic strategies."""
    layout, frames = _laid_out(log)
    palette = _palette(layout.circles)
    least_spread = np.full(5, _LEAST_SPREAD)
    if palette:  # a finer spread would let the fit shrink onto the greys, which are drawn exactly
        to_palette, _ = KDTree(layout.circles[:, _COLOUR]).query(layout.points[:, _COLOUR])
        least_spread[_COLOUR] += np.sqrt(np.mean(to_palette**2) / 3)

    def update(model: Model, found: Posterior) -> Model:
        model = _regressed(layout.circles, model, found)
        return model._replace(
            spread=np.maximum(np.sqrt(_mean_squared_error(layout.circles, model, found)), least_spread),
            stray=max(1 - float(found.explained.mean()), 0.0),
            focus=min(float(found.followed.sum() / found.explained.sum()), 1.0),
        )

    turns = np.concatenate([_turns(frames[frame], BASIC[strategy]) for frame in range(len(frames))])
    model, found = _converged(layout, _first_guess(layout)._replace(stray=0.2, turns=turns), update)
    gain = float(model.slope[-1])
    error = HumanError(tuple(model.spread.tolist()), tuple(model.bias.tolist()), gain, model.stray, palette)
    return StrategyFit(strategy, 1.0 if strategy == "Random" else model.focus, error, found.log_likelihood)


def closest_sigma(log: Log) -> float:
    """The σ at which the paper's model, one Gaussian on all axes and nothing else, makes the log likeliest."""
    layout, _ = _laid_out(log)

    def update(model: Model, found: Posterior) -> Model:
        sigma = np.sqrt(_mean_squared_error(layout.circles, model, found).mean())
        return model._replace(spread=np.full(5, max(sigma, _LEAST_SPREAD)))

    model, _ = _converged(layout, _first_guess(layout), update)
    return float(model.spread[0])


def _laid_out(log: Log) -> tuple[Layout, Signatures]:
    """The log as flat arrays, and the signatures of its targets' frames in the same order."""
    made_by("open_log", "log", log, Log).require_fit()
    targets = log.frames_by_target
    frames = log.signatures.take(np.concatenate(list(targets.values())).tolist())
    first_frame = dict(zip(targets, np.cumsum([0, *map(len, targets.values())]), strict=False))
    layout = Layout(
        circles=log.circles.astype(float),
        circle_offsets=np.cumsum([0, *(len(sketch.circles) for sketch in log.sketches)]),
        first_frame=np.array([first_frame[sketch.target] for sketch in log.sketches]),
        n_frames=np.array([len(sketch.frames) for sketch in log.sketches]),
        points=frames.points.astype(float),
        tuple_offsets=frames.offsets,
    )
    return layout, frames


def _palette(circles: np.ndarray) -> tuple[str, ...]:
    """The colour of every circle, if the colours repeat enough to come from a palette."""
    colours = tuple(colour for _, _, colour in to_circles(circles))
    return colours if len(set(colours)) <= len(colours) / 2 else ()


def _turns(frame: Signature, strategy: Strategy) -> np.ndarray:
    """Each tuple's place in the strategy's order, or infinity if it is not on offer.

    Tuples that the strategy takes in random order share place 0, and so do all where it offers none.
    """
    tuples = np.arange(len(frame.points))
    order = strategy(frame.points, frame.weights, tuples)
    is_fixed = np.array_equal(order, strategy(frame.points, frame.weights, tuples[::-1]))
    turns = np.full(len(tuples), np.inf if len(order) else 0.0)
    turns[order] = np.arange(len(order)) if is_fixed else 0
    return turns


def _first_guess(layout: Layout) -> Model:
    """The paper's person at σ = 20. A stray would lie anywhere, in a colour like those of the whole log."""
    colours = layout.circles[:, _COLOUR]
    any_colour = stats.multivariate_normal(colours.mean(axis=0), np.cov(colours.T) + np.eye(3))
    return Model(
        spread=np.full(5, 20.0),
        bias=np.zeros(5),
        slope=np.ones(5),
        stray=0.0,
        stray_density=any_colour.pdf(colours) / (WIDTH * HEIGHT),
        focus=0.5,
        turns=np.zeros(len(layout.points)),
    )


def _converged(
    layout: Layout, model: Model, update: Callable[[Model, Posterior], Model]
) -> tuple[Model, Posterior]:
    found = posterior(layout, model)
    for _ in range(_MAX_ROUNDS):
        before = found.log_likelihood.sum()
        model = update(model, found)
        found = posterior(layout, model)
        if found.log_likelihood.sum() - before < _TOLERANCE * len(layout.circles):
            break
    return model, found


def _regressed(circles: np.ndarray, model: Model, found: Posterior) -> Model:
    """The model with the bias and gain of weighted least squares."""
    total = found.explained.sum()
    mean_drawn, mean_true = found.explained @ circles / total, found.sums.sum(axis=0) / total
    covariance = (circles * found.sums).sum(axis=0) / total - mean_drawn * mean_true
    variance = found.squares.sum(axis=0) / total - mean_true**2
    precision, ridge = model.spread[_CHROMA] ** -2, 1e-6  # the ridge gives a gain of 1 where all is grey
    gain = (precision @ covariance[_CHROMA] + ridge) / (precision @ variance[_CHROMA] + ridge)
    slope = np.ones(5)
    slope[_CHROMA] = max(gain, _LEAST_GAIN)
    return model._replace(slope=slope, bias=mean_drawn - slope * mean_true)


def _mean_squared_error(circles: np.ndarray, model: Model, found: Posterior) -> np.ndarray:
    """On each axis, between the circles and what the model makes of the tuples that they stand for."""
    drawn = circles - model.bias
    squared = found.explained[:, None] * drawn**2
    squared += model.slope**2 * found.squares - 2 * model.slope * drawn * found.sums
    return np.maximum(squared.sum(axis=0) / found.explained.sum(), 0)
