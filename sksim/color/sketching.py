"""A simulated person: what they look at, which of it they draw, and how far off.

An error model is a function ``(points, sigma, rng) -> circles``. It gets all of the target's tuples once for
each variation, in the shape (variations, n, 5), and gives where each would be drawn. The generator depends on
the seed and the target only, so every strategy, size, σ and ranker meets the same draws.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..data.collection import Collection
from ..data.inputs.checks import InputError, whole_number
from ..data.inputs.names import public_name
from ..data.inputs.own_code import named
from .extraction import THUMBNAIL, thumbnail_points
from .signatures import Signature, Signatures, checked_signatures
from .space import AXES
from .strategies import Strategy, named_strategy, order_by, random

ErrorModel = Callable[[np.ndarray, float, np.random.Generator], np.ndarray]
_PHOTOS_CHECKED = 16
_NEAR_A_PIXEL, _NEAR_THE_MEAN = 6, 0.5  # a distance, and a shift in the pixels' standard deviations


class Stream(IntEnum):
    """The independent random streams of one seed. Changing a number changes every result that uses it."""

    TARGETS = 0
    ORDER = 1
    ERROR = 2
    REDRAW = 3
    EXAMPLE_LOG = 4
    SEQUENCES = 5
    PIXELS = 6
    SESSIONS = 7


def generator(seed: int, stream: Stream, *keys: int) -> np.random.Generator:
    """The random numbers of one stream, for one target or whatever else ``keys`` number."""
    return np.random.default_rng([seed, int(stream), *keys])


def gaussian(points: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
    """The paper's error: independent N(0, σ²) on all five coordinates, not clipped."""
    return points + sigma * rng.standard_normal(points.shape)


ERRORS = {"gaussian": gaussian, "people": "sksim.color.people.errors:PEOPLE"}


def named_error(error: str | ErrorModel) -> tuple[str, ErrorModel]:
    """(name, function) for a built-in error model's name, a function, or ``file.py:name``."""
    if not callable(error):
        return named("error model", error, ERRORS)
    return getattr(error, "__name__", public_name(repr(error))), error


def choose_targets(n_images: int, n_targets: int, seed: int) -> np.ndarray:
    """A random sample of the images, in rising order. A larger sample holds every smaller one."""
    return np.sort(generator(seed, Stream.TARGETS).permutation(n_images)[:n_targets])


def check_pixels(signatures: Signatures, photos: Collection) -> None:
    """Refuse signatures that circles from these photos' pixels cannot be matched against.

    Tuples in (x, y, L*, a*, b*) either lie near pixels of their photo, or have the pixels' mean, or both. A few
    photos tell. A space that is nearly the same, such as CIE Luv, can pass.
    """
    if getattr(photos, "names", None) != signatures.names:
        raise InputError("The person looks at the photos, so the signatures must be of exactly these photos.")
    signatures.derived(("in Lab", photos.fingerprint), lambda: _check_space(signatures, photos))


def _check_space(signatures: Signatures, photos: Collection) -> None:
    gaps, shifts = [], []
    for photo in choose_targets(len(photos), _PHOTOS_CHECKED, seed=0).tolist():
        pixels, (points, weights) = _pixels(photos, photo), signatures[photo]
        gaps.append(np.median(np.linalg.norm(points[:, None] - pixels, axis=2).min(axis=1)))
        shift = np.average(points, axis=0, weights=weights + 1e-9) - pixels.mean(axis=0)
        shifts.append(np.abs(shift) / (pixels.std(axis=0) + 2))  # a flat photo has no deviation
    shift = np.median(shifts, axis=0)
    if np.median(gaps) > _NEAR_A_PIXEL and shift.max() > _NEAR_THE_MEAN:
        raise InputError(
            f"These signatures do not lie among their photos' pixels, least of all in {AXES[shift.argmax()]}. "
            "Points must be x in 0..320, y in 0..240 and CIE Lab, as skimage.color.rgb2lab gives it."
        )


def _pixels(photos: Collection, photo: int) -> np.ndarray:
    return thumbnail_points(photos.read(photo, at_least=THUMBNAIL)).T


class Person(NamedTuple):
    """Someone who draws a target's stored tuples or, where ``photos`` are given, its pixels."""

    strategy: Strategy = random
    error: ErrorModel = gaussian
    photos: Collection | None = None
    n_pixels: int = 64  # that they choose from

    def look(self, signatures: Signatures, target: int, seed: int) -> Signature:
        """The weighted points that they choose from."""
        if self.photos is None:
            return signatures[target]
        points = generator(seed, Stream.PIXELS, target).choice(_pixels(self.photos, target), self.n_pixels)
        return Signature(points, np.full(self.n_pixels, 1 / self.n_pixels, np.float32))

    def order(self, seen: Signature, signatures: Signatures, target: int, seed: int) -> tuple[int, ...]:
        """The indices of the points that they would draw, in drawing order."""
        n = len(seen.points)
        shuffled = generator(seed, Stream.ORDER, target).permutation(n)
        order = order_by(self.strategy, *seen, shuffled, signatures=signatures, target=target)
        indices = tuple(order.ravel().tolist())
        if indices and (order.dtype.kind not in "iu" or len(set(indices) & set(range(n))) != len(indices)):
            raise InputError(f"A strategy must give distinct tuple numbers below {n}, not {order}.")
        return indices

    def draw(self, seen: Signature, target: int, seed: int, sigma: float, n_variations: int) -> np.ndarray:
        """(variations, n, 5): where they would draw each of the points."""
        points = np.tile(seen.points.astype(float), (n_variations, 1, 1))
        drawn = np.asarray(self.error(points, sigma, generator(seed, Stream.ERROR, target)), np.float32)
        if drawn.shape != points.shape or not np.isfinite(drawn).all():
            raise InputError(
                f"An error model must give finite points in the shape that it gets, {points.shape}."
            )
        return drawn

    def sketches(
        self, signatures: Signatures, target: int, *, sigma: float, n_variations: int = 1, seed: int = 0
    ) -> np.ndarray:
        """(variations, circles, 5): all that they would draw, in order. A sketch of k circles is the first k."""
        seen = self.look(signatures, target, seed)
        return self.draw(seen, target, seed, sigma, n_variations)[
            :, list(self.order(seen, signatures, target, seed))
        ]


def simulated_sketches(
    signatures: Signatures,
    target: int | str,
    *,
    strategy: str | Strategy = "Random",
    sigma: float = 8,
    n_circles: int = 2,
    n_variations: int = 1,
    error: str | ErrorModel = gaussian,
    pixels: Collection | None = None,
    seed: int = 0,
) -> np.ndarray:
    """The very sketches that `simulate` ranks for a target's position or name, as (variations, circles, 5)."""
    position = checked_signatures(signatures).position(target)
    if pixels is not None:
        check_pixels(signatures, pixels)
    person = Person(named_strategy(strategy)[1], named_error(error)[1], pixels)
    drawn = person.sketches(signatures, position, sigma=sigma, n_variations=n_variations, seed=seed)
    return drawn[:, : whole_number("n_circles", n_circles)]
