"""What each part of a query says of each photo being the target, as log-odds, which add up.

Scores whose unit is known count as they are, so a part that tells the photos apart poorly says little. Any other
scores are standardised over the collection. `benchmarks/fusion.py` fits the weights, except the painting's.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..color.rankers import THETA
from ..color.search import SIGMA, checked_ranking, retrieve
from ..color.signatures import Signatures
from ..data.moments import standardised, without_misses

# The log-odds for each unit of a score. That of the circles is the ranker `calibrated`'s, for each circle.
PER_UNIT = {"circles": 5.4, "best": 25.4, "deep": 16.0, "text": 70.7}
PER_DEVIATION = {"lines": 2.1, "painting": 3.0}


class Part(NamedTuple):
    """One part of a query, with functions for its (N,) scores when it stands alone, and for its log-odds."""

    scores: Callable[[], np.ndarray]
    log_odds: Callable[[], np.ndarray]


def circles_part(signatures: Signatures, points: np.ndarray, ranking: tuple) -> Part:
    """Any ranker's scores are spread as widely as those of `calibrated`, whose unit is known."""
    scores, usual = retrieve(signatures, points, *ranking), checked_ranking("calibrated", SIGMA, THETA)

    def log_odds() -> np.ndarray:
        known = scores if ranking == usual else retrieve(signatures, points, *usual)
        return len(points) * in_units("circles", known).std() * standardised(scores)

    return Part(lambda: scores, log_odds)


def in_units(kind: str, scores: np.ndarray) -> np.ndarray:
    filled = without_misses(scores)
    return PER_UNIT[kind] * (filled - filled.mean())


def in_deviations(kind: str, scores: np.ndarray) -> np.ndarray:
    return PER_DEVIATION[kind] * standardised(scores)
