"""One keyframe for each stretch of a video that fits a query."""

import numpy as np

from ..data.pictures import Pictures
from .fusion import standardised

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
