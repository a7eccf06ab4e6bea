"""The likelihood of a log under a simulated person, and which tuples its circles probably stand for.

A log does not say which frame a person had in mind, nor which tuple a circle stands for. Each frame of the
target is taken to be equally likely, and all circles of a sketch come from the same frame. Memory is needed
for one sketch at a time.
"""

from typing import NamedTuple

import numpy as np

from ...data.jobs import kernel

_TINY = 1e-300  # keeps the logarithm of a far-off circle finite


class Layout(NamedTuple):
    """A log's circles, and the tuples of its targets' frames, as flat arrays."""

    circles: np.ndarray  # (circles, 5)
    circle_offsets: np.ndarray  # (sketches + 1,), each sketch's first circle
    first_frame: np.ndarray  # (sketches,); the frames of a target are adjacent
    n_frames: np.ndarray  # (sketches,)
    points: np.ndarray  # (tuples, 5)
    tuple_offsets: np.ndarray  # (frames + 1,), each frame's first tuple


class Model(NamedTuple):
    """How a person picks tuples and draws them."""

    spread: np.ndarray  # (5,)
    bias: np.ndarray  # (5,)
    slope: np.ndarray  # (5,), the gain on a* and b* and 1 on the other axes
    stray: float  # the share of circles that stand for no tuple
    stray_density: np.ndarray  # (circles,), the density of each circle if it is a stray
    focus: float  # the share of picks that follow the strategy
    turns: np.ndarray  # (tuples,); the strategy offers a tuple to sketches of more circles than this


class Posterior(NamedTuple):
    """The sums over tuples are weighted by the chance that the circle stands for each."""

    log_likelihood: np.ndarray  # (sketches,)
    explained: np.ndarray  # (circles,), the chance of not being a stray
    followed: np.ndarray  # (circles,), the chance of being a pick by the strategy
    sums: np.ndarray  # (circles, 5), of the tuples' points
    squares: np.ndarray  # (circles, 5), of their squares


def posterior(layout: Layout, model: Model) -> Posterior:
    """The expectation step of a fit."""
    n_circles = len(layout.circles)
    found = Posterior(
        log_likelihood=np.zeros(len(layout.n_frames)),
        explained=np.zeros(n_circles),
        followed=np.zeros(n_circles),
        sums=np.zeros((n_circles, 5)),
        squares=np.zeros((n_circles, 5)),
    )
    _add_sketches(layout, model, found)
    return found


@kernel
def _add_sketches(layout: Layout, model: Model, found: Posterior) -> None:
    for sketch in range(len(layout.n_frames)):
        start, end = layout.circle_offsets[sketch : sketch + 2]
        frame = layout.first_frame[sketch]
        offsets = layout.tuple_offsets[frame : frame + layout.n_frames[sketch] + 1]
        points, turns = layout.points[offsets[0] : offsets[-1]], model.turns[offsets[0] : offsets[-1]]
        offsets = offsets - offsets[0]

        prior, by_strategy = _pick_chances(turns, offsets, end - start, model.focus)
        joint = _densities(layout.circles[start:end], points, prior, model)
        of_circle, of_frame = _by_frame(joint, offsets, model.stray * model.stray_density[start:end])
        odds = np.exp(of_frame - of_frame.max())
        found.log_likelihood[sketch] = of_frame.max() + np.log(odds.mean())

        for frame, chance in enumerate(odds / odds.sum()):
            for row, circle in enumerate(range(start, end)):
                for t in range(offsets[frame], offsets[frame + 1]):
                    weight = chance * joint[row, t] / of_circle[row, frame]
                    found.explained[circle] += weight
                    found.followed[circle] += weight * by_strategy[t]
                    for axis in range(5):
                        found.sums[circle, axis] += weight * points[t, axis]
                        found.squares[circle, axis] += weight * points[t, axis] ** 2


@kernel
def _pick_chances(
    turns: np.ndarray, offsets: np.ndarray, size: int, focus: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each tuple's chance to be picked from its frame for a circle, and the strategy's share in that chance."""
    prior, by_strategy = np.empty(len(turns)), np.empty(len(turns))
    for frame in range(len(offsets) - 1):
        tuples = range(offsets[frame], offsets[frame + 1])
        n_offered = sum([turns[t] < size for t in tuples])
        for t in tuples:
            following = focus / n_offered if turns[t] < size else 0.0
            prior[t] = following + (1 - focus) / len(tuples)
            by_strategy[t] = following / (prior[t] + _TINY)
    return prior, by_strategy


@kernel
def _densities(circles: np.ndarray, points: np.ndarray, prior: np.ndarray, model: Model) -> np.ndarray:
    """(circles, tuples): the density of picking the tuple and drawing it as the circle."""
    peak = (1 - model.stray) / (model.spread.prod() * (2 * np.pi) ** 2.5)
    joint = np.empty((len(circles), len(points)))
    for row, circle in enumerate(circles):
        for t, point in enumerate(points):
            squared = 0.0
            for axis in range(5):
                error = circle[axis] - model.slope[axis] * point[axis] - model.bias[axis]
                squared += (error / model.spread[axis]) ** 2
            joint[row, t] = prior[t] * peak * np.exp(-squared / 2)
    return joint


@kernel
def _by_frame(joint: np.ndarray, offsets: np.ndarray, as_stray: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Given each frame: the density of each circle, and the log-density of the whole sketch."""
    of_circle, of_frame = np.empty((len(joint), len(offsets) - 1)), np.zeros(len(offsets) - 1)
    for row, frame in np.ndindex(of_circle.shape):
        of_circle[row, frame] = joint[row, offsets[frame] : offsets[frame + 1]].sum() + as_stray[row] + _TINY
        of_frame[frame] += np.log(of_circle[row, frame])
    return of_circle, of_frame
