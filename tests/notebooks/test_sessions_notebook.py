import numpy as np
import pytest
import xarray as xr
from notebook_runs import run_cells


def planted(shares):
    """A stand-in for the simulation, under which each policy finds its share of 100 targets on the last screen."""

    def simulate_sessions(photos, *, policies, rounds, sketches=None, **_):
        found = np.zeros((len(policies), rounds, 100))
        found[:, -1] = [np.arange(100) < 100 * shares.get(policy, 0.2) for policy in policies]
        unit = "sketch" if sketches else "target"
        coords = {"policy": policies, "screen": np.arange(1, rounds + 1), unit: np.arange(100)}
        return xr.DataArray(found, coords).to_dataset(name="found")

    return {"sksim.simulate_sessions": simulate_sessions}


@pytest.fixture
def run(small_demo):
    return lambda shares, **parameters: run_cells(
        "07_sessions", planted(shares), photos=str(small_demo / "photos"), rounds=2, **parameters
    )


def test_the_findings_follow_the_results(run):
    best, mark, pick = run({"add_circle": 0.5, "marked_circle": 0.3, "add_and_pick": 0.7}).findings
    assert "with add_and_pick is higher than that with page" in best
    assert "0.700 against 0.200, or 3.5 times as many" in best
    assert "marked_circle is lower than that with add_circle" in mark
    assert "add_and_pick is higher than that with add_circle" in pick


def test_paging_can_win(run):
    best, mark, _ = run({"page": 0.6, "pick_similar": 0.3}).findings
    assert "with pick_similar is lower than that with page" in best
    assert "not shown to differ" in mark


def test_few_policies_and_a_baseline_that_finds_nothing(run):
    assert run({}, policies=["pick_similar"], likenesses=["edges"]).findings == []
    [best] = run({"page": 0}, policies=["page", "add_circle"]).findings
    assert "0.200 against 0.000: a difference" in best


def test_the_whole_notebook_with_a_log(small_demo, tmp_path):
    stars = sorted(path.name for path in (small_demo / "photos/star").iterdir())[:3]
    rows = [f"{number},star/{name},0.5,0.5,gold" for number, name in enumerate(stars)]
    (tmp_path / "log.csv").write_text("\n".join(["sketch,target,x,y,color", *rows]))
    data = {"photos": str(small_demo / "photos"), "people": str(tmp_path / "log.csv"), "out": str(tmp_path)}
    shown = run_cells("07_sessions", n_targets=4, rounds=2, **data)
    assert shown.findings[-1].startswith("From 3 real sketches")
    assert len(shown.charts) == 3
    assert {path.name for path in tmp_path.glob("*.nc")} == {
        "sessions.nc",
        "likenesses.nc",
        "real-sessions.nc",
    }
