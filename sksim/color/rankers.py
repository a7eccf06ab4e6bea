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
import json
import statistics
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.errors import InputError, positive
from ..data.own_code import named
from ..data.store import replacing
from ._engine.matches import Matches
from .signatures import Signatures

if TYPE_CHECKING:
    from ._engine.formulas import Formula

LARGEST_THETA = 1e6  # beyond it, θ² drowns δ² even in float64
_SCALES = (1e-6, 1e6)  # of the largest factor: float32 must hold the squared distances
_LARGEST_IN_FLOAT32 = 128  # θ or σ: the rounding of its square stays below 0.001
_LEAST_SIGMA_IN_FLOAT32 = 1e-3
_ONE, _ZERO, _TINY = np.float32(1), np.float32(0), np.float32(1e-30)  # plain numbers would compute in float64


def minmax(distance: float, circle: Matches) -> float:
    """(θ − δ) / (θ − δmin), and 1 where δmin = θ."""
    return _ONE - (distance - circle.nearest) / max(circle.limit - circle.nearest, _TINY)  # type: ignore


def idf(distance: float, circle: Matches) -> float:
    """(θ² − δ²) / σ² + ln(N / n), without the θ² where that is infinite."""
    shift = circle.theta**2 if circle.theta < np.inf else _ZERO
    return (shift - distance**2) / circle.sigma**2 + circle.idf  # type: ignore


def linear(distance: float, circle: Matches) -> float:
    """1 − δ / θ."""
    return _ONE - distance / max(circle.limit, _TINY)  # type: ignore


def idf_printed(distance: float, circle: Matches) -> float:
    """−δ² / σ² + ln(N / n), as the paper prints it. That is mostly below the 0 that a miss adds."""
    return circle.idf - distance**2 / circle.sigma**2


def idf_charged(distance: float, circle: Matches) -> float:
    """The printed formula with a miss charged as δ = θ. ln(N / n) is then the same for all, and drops out."""
    shift = circle.theta**2 if circle.theta < np.inf else _ZERO
    return (shift - distance**2) / circle.sigma**2  # type: ignore


def idf_l1(circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
    """`idf` on the L1 distance, divided by √5 so that an equal error on every axis counts as it does in L2."""
    return _idf_on(_l1_distances, circles, signatures, sigma, theta)


def idf_weighted(circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
    """`idf` in which a light tuple lies farther off: δ² + σ² ln(the image's greatest weight / the tuple's)."""
    return _idf_on(_weighted_distances, circles, signatures, sigma, theta)


def _l2_distances(circles: np.ndarray, signatures: Signatures, sigma: float) -> list[np.ndarray]:
    from ._engine.scans import tuple_distances

    return [tuple_distances(signatures.points, circle, 2) for circle in circles]


def _l1_distances(circles: np.ndarray, signatures: Signatures, sigma: float) -> list[np.ndarray]:
    from ._engine.scans import tuple_distances

    return [tuple_distances(signatures.points, circle, 1) / 5**0.5 for circle in circles]


def _weighted_distances(circles: np.ndarray, signatures: Signatures, sigma: float) -> list[np.ndarray]:
    weights, offsets = signatures.weights + _TINY, signatures.offsets
    greatest = np.repeat(np.maximum.reduceat(weights, offsets[:-1]), np.diff(offsets))
    extra = sigma**2 * np.log(greatest / weights)
    return [np.sqrt(row**2 + extra) for row in _l2_distances(circles, signatures, sigma)]


def _idf_on(
    measure: Callable, circles: np.ndarray, signatures: Signatures, sigma: float, theta: float
) -> np.ndarray:
    to_tuples = measure(circles, signatures, sigma)
    distances = np.array([np.minimum.reduceat(row, signatures.offsets[:-1]) for row in to_tuples], float)
    matched = distances <= theta
    n, images = np.maximum(matched.sum(axis=1, keepdims=True), 1), len(signatures)
    circle = Matches(sigma, theta, limit=theta, nearest=0, matches=n, images=images, idf=np.log(images / n))
    adds = np.asarray(idf(distances, circle))  # type: ignore[arg-type]
    return np.where(matched.any(axis=0), (adds * matched).mean(axis=0), -np.inf)


def bayes(circles: np.ndarray, signatures: Signatures, sigma: float) -> np.ndarray:
    """Σ over the circles of ln[(1 / n) Σ exp(−δ² / 2σ²)], over all n tuples of the image and with no θ.

    It is the likelihood of the paper's `Random` person: the best ranker for one circle, and nearly so for more.
    """
    from ._engine.mixtures import log_mixtures

    images, by_axis = np.arange(len(signatures)), np.ascontiguousarray(np.transpose(circles), float)
    adds, sigmas = np.empty((len(images), len(circles))), np.full(len(circles), float(sigma))
    log_mixtures(signatures.points, signatures.offsets, images, by_axis, sigmas, adds)
    return adds.sum(axis=1)


_BUILTIN: list[Callable] = [minmax, idf, bayes, idf_printed, idf_charged, idf_l1, idf_weighted, linear]
_DISTANCES: dict[Callable, Callable] = {idf_l1: _l1_distances, idf_weighted: _weighted_distances}


@dataclass(frozen=True, repr=False)
class Ranker:
    """A ranker's function, with what it does to the space first.

    Parameters
    ----------
    function
        A formula or a scorer; see the module.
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
    correct: Callable[[np.ndarray], np.ndarray] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or getattr(self.function, "__name__", "ranker"))
        object.__setattr__(self, "scale", tuple(positive("scale", factor) for factor in self.scale))
        if len(self.scale) != 5:
            raise InputError(f"scale needs a factor for each of x, y, L*, a* and b*, not {len(self.scale)}.")
        if not _SCALES[0] <= max(self.scale) <= _SCALES[1]:
            raise InputError(
                f"scale's largest factor must lie in {_SCALES[0]:g}..{_SCALES[1]:g}, not {self.scale}."
            )
        if self.is_formula and len(self._parameters) != 2:
            raise InputError(f"Ranker {self.name!r} must take (distance, circle) or (circles, signatures).")

    def __repr__(self) -> str:
        function = self.function.__name__ if self.has_builtin_function else repr(self.function)
        return f"Ranker({function}, name={self.name!r}, scale={self.scale}, correct={self.correct!r})"

    @cached_property
    def _parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    @property
    def is_formula(self) -> bool:
        return "signatures" not in self._parameters

    @property
    def has_builtin_function(self) -> bool:
        return any(self.function is function for function in _BUILTIN)

    @property
    def is_builtin(self) -> bool:
        """Whether sksim's code and this ranker's ``repr`` determine all that it does."""
        calibrated = getattr(self.correct, "__func__", None) is Calibration.correct
        return type(self) is Ranker and self.has_builtin_function and (self.correct is None or calibrated)

    def precision(self, sigma: float, theta: float) -> type:
        """float32 where it is known to tell close distances apart, since it is quicker; otherwise float64."""
        largest = max(sigma, theta if theta < np.inf else 0) / statistics.median(self.scale)
        is_moderate = largest <= _LARGEST_IN_FLOAT32 and sigma >= _LEAST_SIGMA_IN_FLOAT32
        return np.float32 if self.has_builtin_function and is_moderate else np.float64

    def compiled(self, dtype: type) -> "Formula":
        """A formula as it is now, compiled."""
        from ._engine.formulas import compiled

        return compiled(self.function, self.name, dtype, builtin=self.has_builtin_function)

    def score(self, circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
        """Call a scorer, with circles that are `prepared`."""
        offered = {"sigma": sigma, "theta": theta}
        wanted = {name: value for name, value in offered.items() if name in self._parameters}
        return self.function(circles, signatures.scaled(self.scale), **wanted)

    def distances(self, circles: np.ndarray, signatures: Signatures, sigma: float) -> np.ndarray:
        """The (k, T) distances from circles to tuples as this ranker measures them; Euclidean for a user's scorer."""
        measure = _DISTANCES.get(self.function, _l2_distances) if self.has_builtin_function else _l2_distances
        return np.array(measure(self.prepared(circles), signatures.scaled(self.scale), sigma), float)

    def prepared(self, circles: np.ndarray) -> np.ndarray:
        """The (..., 5) circles, corrected and scaled."""
        corrected = self.correct(circles.copy()) if self.correct else circles
        return np.ascontiguousarray(corrected, np.float32) * np.array(self.scale, np.float32)


@dataclass(frozen=True)
class Calibration:
    """The constants of a ranker for real people: `linear`, in a corrected and scaled space.

    `sksim calibrate` fits them.

    Parameters
    ----------
    position, lightness, chroma
        Factors on x and y, on L*, and on a* and b*. They are sized so that θ = 40 is the fitted range.
    lighter, gain
        People draw L* higher by ``lighter``, and a* and b* ``gain`` times as large. Both are undone.
    """

    position: float
    lightness: float
    chroma: float
    lighter: float
    gain: float

    def correct(self, circles: np.ndarray) -> np.ndarray:
        """The colours that (..., 5) circles are likely to mean."""
        return (circles - (0, 0, self.lighter, 0, 0)) / (1, 1, 1, self.gain, self.gain)

    def ranker(self, name: str = "calibrated") -> Ranker:
        """The ranker with these constants."""
        scale = (self.position, self.position, self.lightness, self.chroma, self.chroma)
        return Ranker(linear, name, scale, self.correct)

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def save(self, path: str | Path) -> None:
        """Write the constants as JSON. The file's path then serves as a ranker."""
        with replacing(path) as temporary:
            temporary.write_text(self.to_json() + "\n")

    @classmethod
    def load(cls, path: str | Path) -> "Calibration":
        """Read what `save` wrote."""
        try:
            found = cls(**json.loads(Path(path).expanduser().read_bytes()))
            positive("gain", found.gain)
            positive("100 + lighter", 100 + found.lighter)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{path} does not hold constants from `sksim calibrate`: {error}") from None
        return found


CALIBRATION: Calibration = Calibration.load(Path(__file__).with_name("calibrated.json"))
RANKERS = {function.__name__: Ranker(function) for function in _BUILTIN if function is not linear}
RANKERS["calibrated"] = CALIBRATION.ranker()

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
        return Calibration.load(text).ranker(Path(text).stem)
    name, found = named("ranker", text, RANKERS)
    if isinstance(found, Calibration):
        return found.ranker(name)
    if isinstance(found, Ranker):
        has_own_name = found.name != getattr(found.function, "__name__", "ranker")
        return found if has_own_name or found.name == name else replace(found, name=name)
    if not callable(found):
        raise InputError(f"{name} must be a formula, a scorer or a Ranker, not a {type(found).__name__}.")
    return Ranker(found, name)


def check_theta(theta: float) -> float:
    """θ as a float, if it is a range that scores can be computed with."""
    theta = positive("theta", theta, infinite=True)
    if LARGEST_THETA < theta < np.inf:
        raise InputError(
            f"theta={theta:g} is so large that it would drown the distances. "
            f"Use at most {LARGEST_THETA:,.0f}, or inf for no limit."
        )
    return theta
