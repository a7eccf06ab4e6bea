"""What a formula is given. It has a file of its own so that naming a ranker does not import numba."""

import math
from typing import NamedTuple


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
