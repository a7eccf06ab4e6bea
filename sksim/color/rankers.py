"""Rankers: how the distances from a sketch's circles to an image become its score.

A ranker is a plain function, of one of two kinds.

``formula(distance, circle)`` gives what one matching circle adds, from its distance to the image's nearest
tuple and the figures in `Matches`. It must not rise with the distance, and numba must be able to compile it.
An image's score is the mean over the circles, a miss adding 0. This kind is fast.

``scorer(circles, signatures)`` gives all N scores at once, with −inf for an image that is not retrieved. It
also gets ``sigma`` and ``theta`` if it has parameters of those names. It can be anything, and is called once
for each sketch. The name ``signatures`` is what tells it from a formula.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.errors import InputError, look_up, positive
from .signatures import Signatures


class Matches(NamedTuple):
    """What a formula knows of its circle and the collection, as float32."""

    sigma: float  # the user's error
    theta: float  # the range, which may be infinite
    limit: float  # θ, or for an infinite θ the circle's greatest distance to any tuple
    nearest: float  # δmin, the circle's least distance to any tuple
    matches: float  # n, the number of images that the circle matches
    images: float  # N
    idf: float  # ln(N / n)


_ONE, _ZERO, _TINY = np.float32(1), np.float32(0), np.float32(1e-30)  # plain numbers would compute in float64


def minmax(distance: float, circle: Matches) -> float:
    """(θ − δ) / (θ − δmin), and 1 where δmin = θ."""
    return _ONE - (distance - circle.nearest) / max(circle.limit - circle.nearest, _TINY)  # type: ignore


def idf(distance: float, circle: Matches) -> float:
    """(θ² − δ²) / σ² + ln(N / n), without the θ² where that is infinite."""
    shift = circle.theta**2 if circle.theta < np.inf else _ZERO
    return (shift - distance**2) / circle.sigma**2 + circle.idf  # type: ignore


@dataclass(frozen=True)
class Ranker:
    """A ranker's function, with what it does to the space first.

    Parameters
    ----------
    function
        A formula or a scorer; see the module.
    name
        By default the function's.
    scale
        For a formula: factors on (x, y, L*, a*, b*), applied to circles and tuples alike.
    correct
        Moves the (..., 5) circles before all else, say to undo a bias that people have.
    theta
        Its own range in the scaled space, in place of the caller's.
    """

    function: Callable
    name: str = ""
    scale: tuple[float, ...] = (1.0,) * 5
    correct: Callable[[np.ndarray], np.ndarray] | None = None
    theta: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or getattr(self.function, "__name__", "ranker"))
        object.__setattr__(self, "scale", tuple(positive("scale", factor) for factor in self.scale))
        if len(self.scale) != 5:
            raise InputError(f"scale needs a factor for each of x, y, L*, a* and b*, not {len(self.scale)}.")
        if self.is_formula and len(self._parameters) != 2:
            raise InputError(f"Ranker {self.name!r} must take (distance, circle) or (circles, signatures).")

    @cached_property
    def _parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    @property
    def is_formula(self) -> bool:
        return "signatures" not in self._parameters

    def score(self, circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
        """Call a scorer."""
        offered = {"sigma": sigma, "theta": self.theta or theta}
        return self.function(
            circles, signatures, **{k: v for k, v in offered.items() if k in self._parameters}
        )

    def prepared(self, circles: np.ndarray) -> np.ndarray:
        """The (..., 5) circles, corrected and scaled."""
        corrected = self.correct(circles.copy()) if self.correct else circles
        return np.ascontiguousarray(corrected, np.float32) * np.array(self.scale, np.float32)


RANKERS = {ranker.name: ranker for ranker in [Ranker(minmax), Ranker(idf)]}

RankerLike = str | Callable | Ranker


def as_ranker(ranker: RankerLike) -> Ranker:
    """The ranker with this name or function."""
    if isinstance(ranker, Ranker):
        return ranker
    return Ranker(ranker) if callable(ranker) else look_up("ranker", ranker, RANKERS)
