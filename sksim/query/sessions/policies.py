"""Policies: what a person does after a screen that lacks the target. Each is a function of the `Session`."""

from collections.abc import Callable

import numpy as np

from ...color.signatures import Signature
from ...color.space import HEIGHT, WIDTH, to_points
from .session import Session

_CANDIDATES = 50  # the leading photos, which the next circle should tell apart
_PLACES = np.array([(x, y) for y in range(20, HEIGHT, 40) for x in range(20, WIDTH, 40)], np.float32)
_REACH = 30.0  # about how far off people place a circle


def page(session: Session) -> None:
    """Only asks for the next screen."""


def add_circle(session: Session) -> None:
    session.circles.append(session.another_circle())


def marked_circle(session: Session) -> None:
    session.circles.append(session.circle_at(*most_telling_place(session)))


def pick_similar(session: Session) -> None:
    session.pick(session.closest())


def add_and_pick(session: Session) -> None:
    pick_similar(session)
    add_circle(session)


POLICIES: dict[str, Callable[[Session], None]] = {
    policy.__name__: policy for policy in (page, add_circle, marked_circle, pick_similar, add_and_pick)
}


def most_telling_place(session: Session) -> tuple[float, float]:
    """The (x, y) on an 8 × 6 grid where the colours of the query's leading photos vary most.

    A place that is the nearest to one of the circles is passed over while another is free.
    """
    colours = [_colours_around(session.signatures[name]) for name in session.leading(_CANDIDATES)]
    variance = np.var(colours, axis=0).sum(axis=1) if colours else np.zeros(len(_PLACES))
    circles_there = np.bincount(
        _squared_distances(to_points(session.circles)).argmin(axis=0), minlength=len(_PLACES)
    )
    x, y = _PLACES[np.lexsort((-variance, circles_there))[0]].tolist()
    return x / WIDTH, y / HEIGHT


def _colours_around(signature: Signature) -> np.ndarray:
    """(places, 3): the mean Lab colour of the tuples near each place."""
    near = np.exp(-_squared_distances(signature.points) / (2 * _REACH**2), dtype=float) * signature.weights
    return near @ signature.points[:, 2:] / (near.sum(axis=1, keepdims=True) + 1e-300)


def _squared_distances(points: np.ndarray) -> np.ndarray:
    return (_PLACES[:, :1] - points[:, 0]) ** 2 + (_PLACES[:, 1:] - points[:, 1]) ** 2
