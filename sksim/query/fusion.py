"""The rule that joins the parts of a query: their standardised scores add up, as log-odds do."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# What a standard deviation of each part's scores adds to a photo's log-odds of being the target.
_WEIGHTS = {"circles": 1.0, "lines": 1.5, "painting": 3.0, "text": 2.0}


class Part(NamedTuple):
    """One part of a query: its kind, its (N,) scores with −inf for a miss, and its number of circles."""

    kind: str
    scores: np.ndarray
    size: int = 1


def log_odds(parts: Sequence[Part], picks: Sequence[np.ndarray]) -> np.ndarray:
    """Each photo's log-odds of being the target, up to a constant. ``picks`` are from `pick_evidence`."""
    evidence = [_WEIGHTS[part.kind] * math.sqrt(part.size) * standardised(part.scores) for part in parts]
    return np.sum([*evidence, *picks], axis=0, dtype=float)


def standardised(scores: np.ndarray) -> np.ndarray:
    """Scores with a mean of 0 and a deviation of 1. A miss counts as 0, or as the lowest score if that is less."""
    retrieved = scores > -np.inf
    filled = np.where(retrieved, scores, scores.min(initial=0, where=retrieved)).astype(float)
    return (filled - filled.mean()) / (filled.std() or 1)
