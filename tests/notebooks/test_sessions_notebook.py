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


def test_the_tables_follow_the_results(run):
    shown = run({"add_circle": 0.5, "marked_circle": 0.3, "add_and_pick": 0.7})
    assert shown["gains"].difference.tolist() == pytest.approx([0.3, 0.1, 0, 0.5])
    assert shown["additions"].difference.tolist() == pytest.approx([-0.2, 0.2])
    assert "add_and_pick" in shown.findings[0] and "+0.500" in shown.findings[0]


def test_paging_can_win(run):
    best = run({"page": 0.6, "pick_similar": 0.3}).findings[0]
    assert "pick_similar" in best and "−0.300" in best


def test_few_policies_and_a_baseline_that_finds_nothing(run):
    assert run({}, policies=["pick_similar"], likenesses=["edges"]).findings == []
    assert run({"page": 0}, policies=["page", "add_circle"])["gains"].difference.item() == pytest.approx(0.2)


def test_the_whole_notebook_with_a_log(small_demo, tmp_path):
    stars = sorted(path.name for path in (small_demo / "photos/star").iterdir())[:3]
    rows = [f"{number},star/{name},0.5,0.5,gold" for number, name in enumerate(stars)]
    (tmp_path / "log.csv").write_text("\n".join(["sketch,target,x,y,color", *rows]))
    data = {"photos": str(small_demo / "photos"), "people": str(tmp_path / "log.csv"), "out": str(tmp_path)}
    shown = run_cells("07_sessions", n_targets=4, rounds=2, **data)
    assert shown["real"].sizes["sketch"] == 3
    assert len(shown.charts) == 3
    assert {path.name for path in tmp_path.glob("*.nc")} == {
        "sessions.nc",
        "likenesses.nc",
        "real-sessions.nc",
    }
