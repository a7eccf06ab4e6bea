"""Replaying a log, on collections whose rankings are known by construction."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import sksim
from sksim.color.people.replay import group_summary
from sksim.data.tables import export_table

# Black tuples along one line: a black circle on the left edge ranks them by x.
XS = [1, 2, 3, 3, 3, 4, 5, 300]
NAMES = [
    "p/a.jpg",
    "v/c.mp4#t=0",
    "q/a.jpg",
    "v/d.mp4#t=0",
    "v/d.mp4#t=1",
    "v/c.mp4#t=1",
    "=é.jpg",
    "far.jpg",
]
SIGNATURES = sksim.Signatures(
    [[x, 0, 0, 0, 0] for x in XS], [1] * 8, range(9), NAMES, videos=[n.rpartition("#")[0] for n in NAMES]
)


def log(tmp_path, targets, **columns):
    table = {"sketch": range(len(targets)), "target": targets, "x": 0, "y": 0, "color": "black"} | columns
    export_table(pd.DataFrame(table), tmp_path / "log.csv")
    return tmp_path / "log.csv"


def test_a_video_counts_by_its_best_frame_and_ties_are_shared(tmp_path):
    targets = ["p\\a.jpg", "c.mp4", "v/c.mp4#t=1", "d.mp4", "q/a.jpg", "=e\u0301.jpg", "far.jpg"]
    result = sksim.replay(log(tmp_path, targets), SIGNATURES, top_k=10)
    assert result.position.values == pytest.approx([1, 2, 6, 3.5, 4, 7, np.nan], nan_ok=True)
    assert result.score.values == pytest.approx([0.9, 0.8, 0.4, 0.65, 0.6, 0.3, 0])
    assert result.recall.sel(at=1).values.tolist() == [1, 0, 0, 0, 0, 0, 0]
    assert result.wrong_score.values == pytest.approx((result.score.sum() - result.score).values / 6)
    assert result.wrong_ahead.values == pytest.approx(np.array([0, 1, 4, 2.5, 2.5, 5, 6]) / 6)
    sksim.save(result, tmp_path / "replay.nc")
    assert sksim.load(tmp_path / "replay.nc").score.equals(result.score)


def test_a_target_that_is_not_there_is_reported_and_not_scored(tmp_path):
    with pytest.warns(UserWarning, match="not in the collection: 2, of 'gone.jpg'"):
        result = sksim.replay(log(tmp_path, ["gone.jpg", "c.mp4", "gone.jpg"]), SIGNATURES)
    assert (result.sketch.values.tolist(), result.unmatched) == (["1"], ["gone.jpg"])


@pytest.mark.parametrize(
    ("targets", "columns", "message"),
    [
        (["gone.jpg"], {}, "No target in log.csv"),
        (["a.jpg"], {}, "could be p/a.jpg or q/a.jpg"),
        (["c.mp4", "d.mp4"], {"sketch": 1}, "line 3: sketch '1' has another target"),
        (["c.mp4"], {"x": 160}, "line 2: x and y are fractions"),
        (["c.mp4"], {"color": "rot"}, "line 2: Unknown colour"),
    ],
)
def test_refusals(tmp_path, targets, columns, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.replay(log(tmp_path, targets, **columns), SIGNATURES)


def test_the_games_log_is_summed_up_by_group(tmp_path):
    targets, groups = ["p/a.jpg", "c.mp4", "=é.jpg", "far.jpg"], ["informed"] * 2 + ["uninformed"] * 2
    result = sksim.replay(log(tmp_path, targets, seconds=[1, 3, 5, 9], group=groups), SIGNATURES, top_k=10)
    assert group_summary(result)[["score", "seconds"]].values == pytest.approx(
        np.array([[0.85, 2], [0.15, 7]])
    )
    assert sksim.compare_groups(result).difference.tolist() == pytest.approx([0.7])


@pytest.mark.parametrize("paired", [True, False])
def test_groups_are_compared_as_a_t_test_would(paired):
    rng = np.random.default_rng(0)
    a = rng.random(60)
    b = a - rng.normal(0.05, 0.05, 60)
    coords = {"group": ["a"] * 60 + ["b"] * 60, "target": np.arange(120) % (60 if paired else 120)}
    result = xr.Dataset({"score": ("sketch", np.r_[a, b])}, {k: ("sketch", v) for k, v in coords.items()})
    found = sksim.compare_groups(result).iloc[0]
    low, high = (stats.ttest_rel if paired else stats.ttest_ind)(a, b).confidence_interval()
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.04 * (high - low))
