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
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..data.errors import InputError, look_up, positive
from ..data.store import replacing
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
    from ._engine.scans import tuple_distances

    distances = [tuple_distances(signatures.points, circle, 1) / 5**0.5 for circle in circles]
    return _idf_on(distances, signatures, sigma, theta)


def idf_weighted(circles: np.ndarray, signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
    """`idf` in which a light tuple lies farther off: δ² + σ² ln(the image's greatest weight / the tuple's)."""
    from ._engine.scans import tuple_distances

    weights, offsets = signatures.weights + _TINY, signatures.offsets
    extra = sigma**2 * np.log(
        np.repeat(np.maximum.reduceat(weights, offsets[:-1]), np.diff(offsets)) / weights
    )
    distances = [np.sqrt(tuple_distances(signatures.points, circle, 2) ** 2 + extra) for circle in circles]
    return _idf_on(distances, signatures, sigma, theta)


def _idf_on(to_tuples: list[np.ndarray], signatures: Signatures, sigma: float, theta: float) -> np.ndarray:
    distances = np.array([np.minimum.reduceat(row, signatures.offsets[:-1]) for row in to_tuples], float)
    matched = distances <= theta
    n, images = np.maximum(matched.sum(axis=1, keepdims=True), 1), len(signatures)
    adds = np.asarray(idf(distances, Matches(sigma, theta, theta, 0, n, images, np.log(images / n))))  # type: ignore
    return np.where(matched.any(axis=0), (adds * matched).mean(axis=0), -np.inf)


def bayes(circles: np.ndarray, signatures: Signatures, sigma: float) -> np.ndarray:
    """Σ over the circles of ln[(1 / n) Σ exp(−δ² / 2σ²)], over all n tuples of the image and with no θ.

    It is the likelihood of the paper's `Random` person: the best ranker for one circle, and nearly so for more.
    """
    from ._engine.scans import log_mixtures

    return np.sum([log_mixtures(signatures.points, signatures.offsets, c, sigma) for c in circles], axis=0)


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
        offered = {"sigma": sigma, "theta": theta}
        return self.function(
            circles, signatures, **{k: v for k, v in offered.items() if k in self._parameters}
        )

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
        """Write the constants as JSON. The file's path then serves as a ranker's name."""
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


CALIBRATION = Calibration.load(Path(__file__).with_name("calibrated.json"))
_PLAIN: list[Callable] = [minmax, idf, bayes, idf_printed, idf_charged, idf_l1, idf_weighted]
RANKERS = {ranker.name: ranker for ranker in [*map(Ranker, _PLAIN), CALIBRATION.ranker()]}

RankerLike = str | Callable | Ranker


def as_ranker(ranker: RankerLike) -> Ranker:
    """The ranker with this name or function, or with the constants in this ``.json`` file."""
    if isinstance(ranker, Ranker):
        return ranker
    if isinstance(ranker, str) and ranker.endswith(".json"):
        return Calibration.load(ranker).ranker(ranker)
    return Ranker(ranker) if callable(ranker) else look_up("ranker", ranker, RANKERS)
