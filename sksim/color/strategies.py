"""Strategies: which of a target's tuples a person draws, and in what order.

A strategy is a function ``(points, weights, shuffled) -> order``. It gets the target's (n, 5) points, their
(n,) weights and a random order of 0..n−1 that all strategies share. It returns tuple indices, in
drawing order: a sketch of k circles is the first k. If it has parameters named ``signatures`` or ``target``, it
also gets the whole collection, or the target's position in that.
"""

import inspect
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from ..data.inputs.checks import labelled
from ..data.inputs.own_code import named
from .space import HEIGHT, WIDTH, chroma

Strategy = Callable[..., np.ndarray]
Region = Callable[[np.ndarray], np.ndarray]


def random(points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Any tuple is as likely as another."""
    return shuffled


def dominant(
    points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray, within: float = 20.0
) -> np.ndarray:
    """By the summed weight of the tuples within ΔE ``within`` in colour, own weight breaking ties."""
    alike = np.linalg.norm(points[:, None, 2:] - points[:, 2:], axis=2) <= within
    shares = (alike * weights.astype(float)).sum(axis=1)
    return np.lexsort((-weights, -np.round(shares / (shares.max() or 1), 6)))  # rounding must not break ties


def saturated(points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """By Lab chroma."""
    return np.argsort(-chroma(points), kind="stable")


def center(points: np.ndarray) -> np.ndarray:
    """The region of the middle half of both the width and the height, its edge included."""
    return (np.abs(points[:, 0] - WIDTH / 2) <= WIDTH / 4) & (np.abs(points[:, 1] - HEIGHT / 2) <= HEIGHT / 4)


def border(points: np.ndarray) -> np.ndarray:
    """The region outside `center`."""
    return ~center(points)


def order_by(strategy: Strategy, *tuples: np.ndarray, **known: Any) -> np.ndarray:
    """Call a strategy, with as much of what is ``known`` of the collection as it takes."""
    taken = inspect.signature(strategy).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in taken.values())
    return np.asarray(
        strategy(*tuples, **{name: known[name] for name in known if takes_all or name in taken})
    )


def inside(region: Region, order: Strategy = random) -> Strategy:
    """The strategy that draws only from ``region``, a function from points to True or False, in ``order``."""

    def strategy(points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray, **known: Any) -> np.ndarray:
        ordered = order_by(order, points, weights, shuffled, **known)
        return ordered[region(points)[ordered]]

    strategy.__name__ = f"{_name(order)} in {_name(region)}"
    return strategy


def union(*parts: Strategy) -> Strategy:
    """The strategy in which the parts take turns, each drawing its first tuple that is not yet taken."""

    def strategy(points: np.ndarray, weights: np.ndarray, shuffled: np.ndarray, **known: Any) -> np.ndarray:
        taken: list[int] = []
        waiting = deque(iter(order_by(part, points, weights, shuffled, **known).tolist()) for part in parts)
        while waiting:
            order = waiting.popleft()
            if (number := next((n for n in order if n not in taken), None)) is not None:
                taken.append(number)
                waiting.append(order)
        return np.array(taken, dtype=int)

    strategy.__name__ = "&".join(map(_name, parts))
    return strategy


def _name(function: Callable) -> str:
    return getattr(function, "__name__", "custom")


BASIC: dict[str, Strategy] = {
    "Random": random,
    "Dominant": dominant,
    "Saturated": saturated,
    "Border": inside(border),
    "Center": inside(center),
    "BorDom": inside(border, dominant),
    "BorSat": inside(border, saturated),
    "CenDom": inside(center, dominant),
    "CenSat": inside(center, saturated),
}
_PAIRS = [
    ("Border", "Center"),
    ("Dominant", "Saturated"),
    ("Border", "Dominant"),
    ("Border", "Saturated"),
    ("Center", "Dominant"),
    ("Center", "Saturated"),
]
UNIONS = {f"{a[:3]}&{b[:3]}": union(BASIC[a], BASIC[b]) for a, b in _PAIRS}
STRATEGIES = BASIC | UNIONS
OURS = {
    "Striking": "sksim.color.advice.strategies:striking",
    "Distinctive": "sksim.color.advice.strategies:distinctive",
}


def named_strategy(strategy: str | Strategy) -> tuple[str, Strategy]:
    """(name, function) for a built-in strategy's name, a function, or ``file.py:name``."""
    return (
        (_name(strategy), strategy) if callable(strategy) else named("strategy", strategy, STRATEGIES | OURS)
    )


def strategies_by_name(strategies: Any) -> dict[str, Strategy]:
    """Each strategy, as `simulate` takes them, under its label."""
    return labelled("strategies", strategies, named_strategy)
