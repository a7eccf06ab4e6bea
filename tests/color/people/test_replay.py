"""Replaying a log, on collections whose rankings are known by construction."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import sksim
from sksim import export_table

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
    sksim.save(result, tmp_path / "replay.nc")
    assert sksim.load(tmp_path / "replay.nc").score.equals(result.score)


def test_the_controls_are_the_logs_other_targets(tmp_path):
    targets = ["p/a.jpg", "c.mp4", "d.mp4", "q/a.jpg", "=é.jpg", "far.jpg"]
    result = sksim.replay(log(tmp_path, targets), SIGNATURES, top_k=10)
    assert result.wrong_score.values == pytest.approx((result.score.sum() - result.score).values / 5)
    assert result.wrong_ahead.values == pytest.approx(np.array([0, 1, 2.5, 2.5, 4, 5]) / 5)


def test_keyframes_of_one_video_belong_together(tmp_path):
    targets = ["c.mp4#t=0", "c.mp4#t=1", "c.mp4", "p/a.jpg"]
    result = sksim.replay(log(tmp_path, targets), SIGNATURES, top_k=10)
    assert result.target.values.tolist() == ["v/c.mp4"] * 3 + ["p/a.jpg"]
    assert result.target_name.values[1] == "v/c.mp4#t=1"
    assert result.wrong_score.values[:3] == pytest.approx([0.9] * 3)
    assert sksim.summarize(result.score[:3]).low.isna().all()


@pytest.mark.parametrize(
    ("recorded", "used"),
    [
        (None, "idf"),
        (["", "", ""], "idf"),
        (["", "", "Calibrated"], "calibrated"),
        (["bayes", "minmax", "minmax"], "minmax"),
    ],
)
def test_the_default_ranker_is_the_one_that_the_log_records(tmp_path, recorded, used):
    columns = {"group": list("abb")} | ({"ranker": recorded} if recorded else {})
    path = log(tmp_path, ["p/a.jpg", "far.jpg", "c.mp4"], x=0.5, **columns)
    result = sksim.replay(path, SIGNATURES, top_k=10)
    assert result.identical(sksim.replay(path, SIGNATURES, ranker=used, top_k=10))
    assert sksim.compare_groups(result).ranker.tolist() == [used]
    assert sksim.replay(path, SIGNATURES, ranker="idf_l1").ranker == "idf_l1"


def test_a_log_cannot_name_a_file_to_run(tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit")
    with pytest.warns(UserWarning, match="is not built in"):
        result = sksim.replay(log(tmp_path, ["c.mp4"], ranker=f"{tmp_path}/mine.py:f"), SIGNATURES)
    assert result.ranker == "idf"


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
        (["c.mp4"] * 2, {"sketch": 1, "player": ["Ann", "Bo"]}, "line 3: sketch '1' has another player"),
        (["c.mp4"], {"x": 160}, "line 2: x and y are fractions"),
        (["c.mp4"], {"color": "rot"}, "line 2: Unknown colour"),
    ],
)
def test_refusals(tmp_path, targets, columns, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.replay(log(tmp_path, targets, **columns), SIGNATURES)


def test_a_log_without_players_is_compared_by_target(tmp_path):
    targets, groups = ["p/a.jpg", "c.mp4", "=é.jpg", "far.jpg"], ["informed"] * 2 + ["uninformed"] * 2
    result = sksim.replay(log(tmp_path, targets, seconds=[1, 3, 5, 9], group=groups), SIGNATURES, top_k=10)
    found = sksim.compare_groups(result)
    assert list(found) == ["group", "other", "difference", "low", "high", "p_holm", "ranker", "unit"]
    assert found[["group", "other", "unit"]].values.tolist() == [["informed", "uninformed", "target"]]
    assert found.difference.item() == pytest.approx(0.7)
    assert result.seconds.values.tolist() == [1, 3, 5, 9]


def test_more_rounds_by_the_same_players_do_not_narrow_the_interval(tmp_path):
    def compared(rounds):
        targets = ["p/a.jpg", "c.mp4", "=é.jpg", "far.jpg"] * rounds
        columns = {"group": list("aabb") * rounds, "player": ["Ann", "Bo", "Cy", "Di"] * rounds}
        return sksim.compare_groups(sksim.replay(log(tmp_path, targets, **columns), SIGNATURES, top_k=10))

    assert compared(1).unit.item() == "player"
    pd.testing.assert_frame_equal(compared(1), compared(5))


@pytest.mark.parametrize("players", [["Ann", "ann", "Bo", "Cy"], ["", "", "Bo", "Cy"]])
def test_one_player_in_a_group_gives_a_difference_but_no_test(tmp_path, players):
    path = log(tmp_path, ["p/a.jpg", "c.mp4", "=é.jpg", "far.jpg"], group=list("aabb"), player=players)
    found = sksim.compare_groups(sksim.replay(path, SIGNATURES, top_k=10)).iloc[0]
    assert found.difference == pytest.approx(0.7)
    assert found[["low", "high", "p_holm"]].isna().all()


def test_one_group_has_nothing_to_compare(tmp_path):
    assert sksim.compare_groups(sksim.replay(log(tmp_path, ["p/a.jpg", "c.mp4"]), SIGNATURES)).empty


def test_players_are_compared_as_a_t_test_on_their_means_would():
    rng = np.random.default_rng(0)
    scores = rng.random((40, 1)) * 0.8 + rng.random((40, 10)) * 0.2  # players differ more than their rounds
    labels = {
        "player": np.repeat(range(40), 10),
        "group": np.repeat(["a", "b"], 200),
        "target": np.arange(400),
    }
    coords = {name: ("sketch", values) for name, values in labels.items()} | {"ranker": "idf"}
    found = sksim.compare_groups(xr.Dataset({"score": ("sketch", scores.ravel())}, coords)).iloc[0]
    low, high = stats.ttest_ind(*np.split(scores.mean(axis=1), 2)).confidence_interval()
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.04 * (high - low))


@pytest.mark.parametrize("paired", [True, False])
def test_groups_are_compared_as_a_t_test_would(paired):
    rng = np.random.default_rng(0)
    a = rng.random(60)
    b = a - rng.normal(0.05, 0.05, 60)
    coords = {"group": ["a"] * 60 + ["b"] * 60, "target": np.arange(120) % (60 if paired else 120)}
    result = xr.Dataset({"score": ("sketch", np.r_[a, b])}, {k: ("sketch", v) for k, v in coords.items()})
    found = sksim.compare_groups(result.assign_coords(ranker="idf")).iloc[0]
    low, high = (stats.ttest_rel if paired else stats.ttest_ind)(a, b).confidence_interval()
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.04 * (high - low))


def test_players_who_were_shuffled_between_groups_differ_one_time_in_twenty(tmp_path):
    rng, targets = np.random.default_rng(0), ["p/a.jpg", "c.mp4", "d.mp4", "q/a.jpg", "=é.jpg"]
    player = np.repeat(np.arange(20), 10)
    played = sksim.replay(log(tmp_path, targets * 40, player=player), SIGNATURES, top_k=10)
    scores = played.score.copy(data=0.7 * rng.random(20)[player] + 0.2 * rng.random(200))
    shuffles = [scores.assign_coords(group=("sketch", rng.permutation(20)[player] % 2)) for _ in range(200)]
    assert 0.02 <= np.mean([sksim.compare(each, along="group").p.item() < 0.05 for each in shuffles]) <= 0.08

    both = shuffles[0].to_dataset()
    assert sksim.compare_groups(both).p_holm.item() == sksim.compare(both.score, along="group").p.item()


@pytest.mark.parametrize("folder", ["/home/a/clients/", "C:\\clients\\", "~/clients/", "../clients/"])
def test_no_folder_outside_the_collection_gets_into_the_result(tmp_path, folder):
    path = log(
        tmp_path, [f"{folder}gone.jpg", "c.mp4", "d.mp4"], sketch=["a", f"{folder}1/s", f"{folder}2/s"]
    )
    with pytest.warns(UserWarning, match="not in the collection"):
        result = sksim.replay(path, SIGNATURES)
    assert (result.unmatched, result.sketch.values.tolist()) == (["gone.jpg"], ["s (1)", "s (2)"])
