"""The recommendation among settings."""

import numpy as np
import xarray as xr

from sksim.color.settings import SETTINGS, recommend


def test_half_of_the_targets_choose_and_the_others_report():
    choosing, reporting = [0.8, 0.7, 0.5], [0.1, 0.2, 0.9]
    scores = np.tile(np.transpose([choosing, reporting]), 3).reshape(1, 3, 1, 6)
    cube = xr.Dataset(
        {"pixel_score": ((*SETTINGS, "target"), scores), "tuples": (SETTINGS, [[[40], [20], [10]]])},
        {"theta": [40], "merge_distance": [12, 18, 27], "position_weight": [0.3]},
    )
    best, small, unseen = recommend(cube)
    assert (best, small) == ((40, 12, 0.3), (40, 18, 0.3))
    assert unseen.values.tolist() == [[score] * 3 for score in reporting]
