import numpy as np
import pytest

import sksim

POINTS = [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15]]


def test_saved_signatures_come_back_whole(tmp_path):
    extras = {
        "sources": ["x", "x"],
        "videos": ["", "v.mp4"],
        "times": [np.nan, 2.5],
        "parameters": {"seeds": 3},
    }
    saved = sksim.Signatures(POINTS, [1, 0.25, 0.75], [0, 1, 3], ["写真.jpg", "v.mp4#t=2.5"], **extras)
    saved.save(tmp_path / "s.nc")
    loaded = sksim.Signatures.load(tmp_path / "s.nc")
    for name in ["points", "weights", "offsets", "names", *extras]:
        np.testing.assert_equal(getattr(loaded, name), getattr(saved, name))
    assert loaded["v.mp4#t=2.5"].weights.tolist() == [0.25, 0.75]


def test_a_later_change_to_the_callers_array_does_not_reach_the_signatures():
    points = np.array(POINTS, np.float32)
    signatures = sksim.Signatures(points, [1, 1, 1], [0, 3])
    points[:] = 0
    assert signatures.points.tolist() == POINTS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2, 3]], [1], [0, 1]), r"\(T, 5\)"),
        ((POINTS, [1], [0, 3]), "weights"),
        ((POINTS, [1, 1, 1], [0, 2]), "offsets must run"),
        ((POINTS, [1, 1, 1], [0, 3, 3]), "at least one tuple"),
        (([[1, 2, np.nan, 4, 5]], [1], [0, 1]), "finite"),
        ((POINTS, [1, 1, 1], [0, 3], ["a", "b"]), "names has 2 entries for 1 images"),
    ],
)
def test_bad_arrays_are_named(arguments, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.Signatures(*arguments)
