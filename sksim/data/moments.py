"""Listing each moment of a video once, where many of its keyframes fit a query."""

import numpy as np

from .pictures import Pictures

DIP = 0.5  # in standard deviations of the query's scores
_SAME_MOMENT = 1.5  # seconds


def standardised(scores: np.ndarray) -> np.ndarray:
    """Scores with a mean of 0 and a deviation of 1."""
    filled = without_misses(scores)
    return (filled - filled.mean()) / (filled.std() or 1)


def without_misses(scores: np.ndarray) -> np.ndarray:
    """A miss, which is −inf, counts as 0, or as the lowest score if that is less."""
    retrieved = scores > -np.inf
    return np.where(retrieved, scores, scores.min(initial=0, where=retrieved)).astype(float)


def by_moment(pictures: Pictures, scores: np.ndarray, seen: np.ndarray | None = None) -> np.ndarray:
    """The scores, with −inf for the pictures not to list: those of moments that were ``seen``, and all but peaks.

    A keyframe is a peak if the score falls by at least `DIP` on the way to any better keyframe of its video.
    The moments that were seen are passed over on that way.
    """
    keyframes, videos = pictures.keyframes
    hidden = np.zeros(len(scores), bool) if seen is None else seen.copy()
    if len(keyframes):
        curve = standardised(scores)[keyframes]
        unseen = ~_seen_moments(curve, videos, pictures.moments[keyframes], hidden[keyframes])
        hidden[keyframes] = True
        if unseen.any():
            hidden[keyframes[unseen]] = ~_is_peak(curve[unseen], videos[unseen])
    return np.where(hidden, -np.inf, scores)


def _seen_moments(scores: np.ndarray, videos: np.ndarray, times: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Around each seen keyframe, the unbroken run of those that are within `DIP` of it or next to it in time."""
    covered = seen.copy()
    for shown in np.flatnonzero(seen):
        video = slice(*videos.searchsorted([videos[shown], videos[shown] + 1]))
        is_same = (abs(scores[video] - scores[shown]) < DIP) | (
            abs(times[video] - times[shown]) < _SAME_MOMENT
        )
        covered[video] |= run_around(shown - video.start, is_same)
    return covered


def run_around(place: int, is_alike: np.ndarray) -> np.ndarray:
    """The mask of the unbroken run of alike keyframes that has this place in it."""
    runs = np.cumsum(~is_alike)
    return is_alike & (runs == runs[place])


def _is_peak(scores: np.ndarray, videos: np.ndarray) -> np.ndarray:
    from scipy.signal import find_peaks  # slow to import, and needless without video

    places = 1 + np.arange(len(scores)) + videos  # this leaves a gap before and after each video
    curve = np.full(places[-1] + 2, -np.inf)
    curve[places] = scores
    curve -= 1e-12 * np.arange(len(curve))  # among equals, the earliest is the peak
    peaks, _ = find_peaks(curve, prominence=DIP)
    return np.isin(places, peaks)
