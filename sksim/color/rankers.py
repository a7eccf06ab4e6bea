"""Rankers: how the distances from a sketch's circles to an image become its score.

A ranker is a plain function, of one of two kinds.

``formula(distance, circle)`` gives what one matching circle adds, from its distance to the image's nearest
tuple and the figures in `Matches`. Higher is better. It must be finite, and numba must be able to compile it.
An image's score is the mean over the circles, a miss adding 0. This kind is fast.

``scorer(circles, signatures)`` gives all N scores at once, with −inf for an image that is not retrieved. It
also gets ``sigma`` and ``theta`` if it has parameters of those names. It can be anything, and is called once
for each sketch. The name ``signatures`` is what tells it from a formula.
"""

import inspect
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from ..data.inputs.checks import InputError, labelled, positive
from ..data.inputs.own_code import named
from ._engine.interface import Matches
from .signatures import Signatures

THETA = 40.0  # the paper's range
LARGEST_THETA = 1e6  # beyond it, θ² drowns δ² even in float64
ONE, ZERO, TINY = np.float32(1), np.float32(0), np.float32(1e-30)  # plain numbers would compute in float64
_SCALES = (1e-6, 1e6)  # of the largest factor: float32 must hold the squared distances
_LARGEST_IN_FLOAT32 = 128  # θ or σ: the rounding of its square stays below 0.001
_LEAST_SIGMA_IN_FLOAT32 = 1e-3


def tuple_distances(
    circles: np.ndarray, signatures: Signatures, sigma: float, order: int = 2
) -> list[np.ndarray]:
    """For each circle, the Euclidean or the L1 distance to every tuple."""
    from ._engine import scores

    return [scores.tuple_distances(signatures.points, circle, order) for circle in circles]


class _Known(NamedTuple):
    """What is declared of a built-in function."""

    reads: frozenset[str]  # the fields of `Matches` that it uses
    distances: Callable = tuple_distances


_BUILT_IN: dict[int, _Known] = {}


def built_in(*reads: str, distances: Callable = tuple_distances) -> Callable:
    """Declare one of sksim's own rankers. As a formula, it never rises with the distance, and only adds IDF."""

    def declare(function: Callable) -> Callable:
        _BUILT_IN[id(function)] = _Known(frozenset(reads), distances)
        return function

    return declare


@built_in("nearest", "limit")
def minmax(distance: float, circle: Matches) -> float:
    """(θ − δ) / (θ − δmin), and 1 where δmin = θ."""
    return ONE - (distance - circle.nearest) / max(circle.limit - circle.nearest, TINY)  # type: ignore


@built_in("theta", "sigma", "idf")
def idf(distance: float, circle: Matches) -> float:
    """(θ² − δ²) / σ² + ln(N / n), without the θ² where that is infinite."""
    shift = circle.theta**2 if circle.theta < np.inf else ZERO
    return (shift - distance**2) / circle.sigma**2 + circle.idf  # type: ignore


@built_in("sigma")
def bayes(circles: np.ndarray, signatures: Signatures, sigma: float) -> np.ndarray:
    """Σ over the circles of ln[(1 / n) Σ exp(−δ² / 2σ²)], over all n tuples of the image and with no θ.

    It is the likelihood of the paper's `Random` person: the best ranker for one circle, and nearly so for more.
    """
    from ._engine.mixtures import log_mixtures

    return log_mixtures(signatures, circles, sigma).sum(axis=1)


RANKERS: dict[str, Any] = {
    "minmax": minmax,
    "idf": idf,
    "bayes": bayes,
    "idf_printed": "sksim.color.people.readings:idf_printed",
    "idf_charged": "sksim.color.people.readings:idf_charged",
    "idf_l1": "sksim.color.people.readings:idf_l1",
    "idf_weighted": "sksim.color.people.readings:idf_weighted",
    "calibrated": "sksim.color.people.calibrated:CALIBRATED",
}
_FROM_JSON = "sksim.color.people.calibrated:Calibration.load"


class Correction(NamedTuple):
    """Undoes a shift in L*, and a gain in a* and b*."""

    lighter: float
    gain: float

    def __call__(self, circles: np.ndarray) -> np.ndarray:
        return (circles - (0, 0, self.lighter, 0, 0)) / (1, 1, 1, self.gain, self.gain)


def _settled() -> Any:
    return field(init=False, repr=False, compare=False)


@dataclass(frozen=True)
class Ranker:
    """A ranker's function, with what it does to the space first.

    Parameters
    ----------
    function
        A formula ``(distance, circle)``, or a scorer ``(circles, signatures)``.
    name
        By default the function's.
    scale
        Factors on (x, y, L*, a*, b*), applied to circles and tuples alike.
    correct
        Moves the (..., 5) circles before all else, say to undo a bias that people have.
    """

    function: Callable
    name: str = ""
    scale: tuple[float, ...] = (1.0,) * 5
    correct: Callable[[np.ndarray], np.ndarray] | Correction | None = None
    is_formula: bool = _settled()
    is_built_in: bool = _settled()  # its function is
    reads: frozenset[str] = _settled()  # the fields of `Matches` that it may use; of a scorer, σ and θ
    identity: str = _settled()  # all that it does, or "" where that cannot be known
    _distances: Callable = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        name = self.name or getattr(self.function, "__name__", "ranker")
        scale = tuple(positive("scale", factor) for factor in self.scale)
        if len(scale) != 5:
            raise InputError(f"scale needs a factor for each of x, y, L*, a* and b*, not {len(scale)}.")
        if not _SCALES[0] <= max(scale) <= _SCALES[1]:
            raise InputError(
                f"scale's largest factor must lie in {_SCALES[0]:g}..{_SCALES[1]:g}, not {scale}."
            )
        parameters = set(inspect.signature(self.function).parameters)
        is_formula, is_built_in = "signatures" not in parameters, id(self.function) in _BUILT_IN
        if is_formula and len(parameters) != 2:
            raise InputError(f"Ranker {name!r} must take (distance, circle) or (circles, signatures).")
        may_read = frozenset(Matches._fields if is_formula else parameters & {"sigma", "theta"})
        known = _BUILT_IN.get(id(self.function), _Known(may_read))
        is_known = is_built_in and type(self) is Ranker and isinstance(self.correct, Correction | None)
        vars(self).update(
            name=name,
            scale=scale,
            is_formula=is_formula,
            is_built_in=is_built_in,
            reads=known.reads,
            identity=f"{self.function.__name__} {scale} {self.correct}" if is_known else "",
            _distances=known.distances,
        )

    def precision(self, sigma: float, theta: float) -> type:
        """float32 where it is known to tell close distances apart, since it is quicker; otherwise float64."""
        largest = max(sigma, theta if theta < np.inf else 0) / statistics.median(self.scale)
        is_moderate = largest <= _LARGEST_IN_FLOAT32 and sigma >= _LEAST_SIGMA_IN_FLOAT32
        return np.float32 if self.is_built_in and is_moderate else np.float64

    def compiled(self, dtype: type) -> Any:
        """A formula as it is now, compiled."""
        from ._engine.formulas import compiled

        return compiled(self.function, self.name, dtype, falls=self.is_built_in, reads=self.reads)

    def score(self, circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
        """Call a scorer, with circles that are `prepared`."""
        wanted = {
            name: value for name, value in {"sigma": sigma, "theta": theta}.items() if name in self.reads
        }
        return self.function(circles, signatures.scaled(self.scale), **wanted)

    def distances(self, circles: np.ndarray, signatures: Signatures, sigma: float) -> np.ndarray:
        """The (k, T) distances from circles to tuples as this ranker measures them; Euclidean for a user's scorer."""
        return np.array(self._distances(self.prepared(circles), signatures.scaled(self.scale), sigma), float)

    def prepared(self, circles: np.ndarray) -> np.ndarray:
        """The (..., 5) circles, corrected and scaled."""
        corrected = self.correct(circles.copy()) if self.correct else circles
        return np.ascontiguousarray(corrected, np.float32) * np.array(self.scale, np.float32)


RankerLike = str | Path | Callable | Ranker


def as_ranker(ranker: RankerLike) -> Ranker:
    """The ranker for a name, a function, ``"file.py:name"`` or a ``.json`` file of constants.

    Its name never holds a path.
    """
    if isinstance(ranker, Ranker):
        return ranker
    if callable(ranker):
        return Ranker(ranker)
    text = str(ranker).strip()
    if text.lower().endswith(".json"):
        return resolve_name(_FROM_JSON)(text).ranker(Path(text).stem)
    name, found = named("ranker", text, RANKERS)
    if hasattr(found, "ranker"):  # constants, as `calibrate` gives them
        return found.ranker(name)
    if isinstance(found, Ranker):
        has_own_name = found.name != getattr(found.function, "__name__", "ranker")
        return found if has_own_name else replace(found, name=name)
    if not callable(found):
        raise InputError(f"{name} must be a formula, a scorer or a Ranker, not a {type(found).__name__}.")
    return Ranker(found, name)


def rankers_by_name(rankers: Any) -> dict[str, Ranker]:
    """One ranker, a list or a dict of them, each as a `sksim.Ranker` under its label."""
    return labelled("rankers", rankers, lambda each: ((found := as_ranker(each)).name, found))


def check_theta(theta: float) -> float:
    """θ as a float, if it is a range that scores can be computed with."""
    theta = positive("theta", theta, infinite=True)
    if LARGEST_THETA < theta < np.inf:
        raise InputError(
            f"theta={theta:g} is so large that it would drown the distances. "
            f"Use at most {LARGEST_THETA:,.0f}, or inf for no limit."
        )
    return theta
