"""From the scores of a query's parts to one list: they add up as log-odds, and a video's moment counts once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.pictures import Pictures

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


DIP = 0.5  # in standard deviations of the query's scores


def left_out(pictures: Pictures, scores: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Which pictures not to list: those that were ``seen``, and the keyframes that are not peaks.

    A keyframe is a peak if the score falls by at least `DIP` on the way to any better keyframe of its video.
    The keyframes that were seen are passed over on that way.
    """
    keyframes, videos = pictures.keyframes
    unseen, hidden = ~seen[keyframes], seen.copy()
    if unseen.any():
        hidden[keyframes[unseen]] = ~_is_peak(standardised(scores)[keyframes[unseen]], videos[unseen])
    return hidden


def _is_peak(scores: np.ndarray, videos: np.ndarray) -> np.ndarray:
    from scipy.signal import find_peaks  # slow to import, and needless without video

    places = 1 + np.arange(len(scores)) + videos  # this leaves a gap before and after each video
    curve = np.full(places[-1] + 2, -np.inf)
    curve[places] = scores
    curve -= 1e-12 * np.arange(len(curve))  # among equals, the earliest is the peak
    peaks, _ = find_peaks(curve, prominence=DIP)
    return np.isin(places, peaks)
