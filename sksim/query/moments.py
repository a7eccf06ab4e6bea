"""One keyframe for each stretch of a video that fits a query."""

import numpy as np
import pandas as pd

from ..color.signatures import Signatures
from ..data.collection import Collection
from .fusion import standardised

DIP = 0.5  # in standard deviations of the query's scores


class Moments:
    """A collection's keyframes, in order of video and time."""

    def __init__(self, pictures: Collection | Signatures) -> None:
        keyframes = np.flatnonzero(~np.isnan(pictures.times))
        videos = pd.factorize(np.array(pictures.videos, object)[keyframes])[0]
        order = np.lexsort((pictures.times[keyframes], videos))
        self._keyframes, self._videos = keyframes[order], videos[order]

    def left_out(self, scores: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """Which pictures not to list: those that were ``seen``, and the keyframes that are not peaks.

        A keyframe is a peak if the score falls by at least `DIP` on the way to any better keyframe of its video.
        The keyframes that were seen are passed over on that way.
        """
        unseen = ~seen[self._keyframes]
        keyframes, videos = self._keyframes[unseen], self._videos[unseen]
        left_out = seen.copy()
        if len(keyframes):
            left_out[keyframes] = ~_is_peak(standardised(scores)[keyframes], videos)
        return left_out


def _is_peak(scores: np.ndarray, videos: np.ndarray) -> np.ndarray:
    from scipy.signal import find_peaks  # slow to import, and needless without video

    places = 1 + np.arange(len(scores)) + videos  # this leaves a gap before and after each video
    curve = np.full(places[-1] + 2, -np.inf)
    curve[places] = scores
    curve -= 1e-12 * np.arange(len(curve))  # among equals, the earliest is the peak
    peaks, _ = find_peaks(curve, prominence=DIP)
    return np.isin(places, peaks)
