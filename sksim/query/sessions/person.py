"""What a simulated person recalls of the photo that they look for."""

from typing import NamedTuple

import numpy as np

from ...color.signatures import Signatures
from ...color.sketching import Person

_RECALLED = 1024  # circles, so that one lies within a few pixels of any place


class Memory(NamedTuple):
    """It is drawn once, so every policy and every system meets the same person."""

    circles: np.ndarray  # (n, 5): random pixels, as the person would draw them
    likeness: np.ndarray  # (N,): how like the photo each other one seems


def recall(
    person: Person,
    signatures: Signatures,
    photo: int,
    vectors: np.ndarray,
    noise: float,
    rng: np.random.Generator,
) -> Memory:
    """A memory of one photo. ``noise`` is in standard deviations of its cosines with all the ``vectors``."""
    sigma, seed = person.error.sigma, int(rng.integers(2**31))  # type: ignore[attr-defined]
    (circles,) = person._replace(n_pixels=_RECALLED).sketches(signatures, photo, sigma=sigma, seed=seed)
    cosines = vectors @ vectors[photo]
    return Memory(circles, cosines + noise * cosines.std() * rng.standard_normal(len(cosines)))
