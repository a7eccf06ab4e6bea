"""What goes into the engine and what comes out. It has a file of its own so that these do not import numba."""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np


class Tuples(Protocol):
    """What the engine needs of signatures."""

    points: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int: ...

    def derived(self, key: Hashable, build: Callable[[], Any]) -> Any: ...


class Matches(NamedTuple):
    """What a formula knows of its circle and the collection."""

    sigma: float  # the user's error
    theta: float  # the range, which may be infinite
    limit: float  # θ, or for an infinite θ the circle's greatest distance to any tuple
    nearest: float  # δmin, the circle's least distance to any tuple
    matches: float  # n, the number of images that the circle matches
    images: float  # N
    idf: float  # ln(N / n)


# A typical circle, to try a formula on.
EXAMPLE = Matches(sigma=8, theta=40, limit=40, nearest=1, matches=100, images=1000, idf=math.log(10))


class Standing(NamedTuple):
    """How many images score above a target, and how many the same, the target included. Numbers or arrays."""

    better: Any
    tied: Any
