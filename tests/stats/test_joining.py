import color_reference as reference
import numpy as np
import pytest
import xarray as xr

import sksim
from sksim.data.store import parameters_of

GRID = {"strategies": ["Random", "Dominant"], "sigmas": [16], "n_circles": [1], "rankers": ["idf"]}


@pytest.fixture(scope="module")
def runs():
    def collection(name, n):
        plain = reference.random_signatures(n, seed=n)
        return sksim.Signatures(plain.points, plain.weights, plain.offsets, [f"{name}{i}" for i in range(n)])

    return {
        (name, seed): sksim.simulate(collection(name, n), **GRID, n_targets=30, n_variations=2, seed=seed)
        for name, n in {"small": 40, "large": 90}.items()
        for seed in (1, 0)
    }


def test_each_run_is_whole_in_the_joined_file(runs, tmp_path):
    sksim.save(sksim.join(runs, ["photos", "seed"]), tmp_path / "all.nc")
    joined = sksim.load(tmp_path / "all.nc")
    table = sksim.summarize(joined.target_score)
    for (name, seed), run in runs.items():
        part = joined.sel(photos=name, seed=seed)
        assert (part.top_k, part.fingerprint, parameters_of(part)["seed"]) == (
            run.top_k,
            run.fingerprint,
            seed,
        )
        assert part.target_name.sel(target=run.target).values.tolist() == run.target_name.values.tolist()
        np.testing.assert_allclose(table.loc[name].loc[seed], sksim.summarize(run.target_score))


def test_runs_are_paired_only_where_their_units_are_the_same(runs):
    scores = sksim.join(runs, ["photos", "seed"]).target_score
    assert sksim.compare(scores, "seed", baseline=0).wins.notna().all()
    across = sksim.compare(scores.sel(seed=0, strategy="Random"), "photos", baseline="small").iloc[0]
    assert np.isnan(across.wins)
    assert across.difference == pytest.approx((runs["large", 0].score - runs["small", 0].score)[0].item())


def test_names_and_hits_of_different_units_can_be_saved(tmp_path):
    def run(query):
        return xr.Dataset({"hit": ("query", [True]), "top": ("query", ["a.jpg"])}, {"query": [query]})

    sksim.save(sksim.join({"x": run("first"), "y": run("second")}, "sketches"), tmp_path / "all.nc")
    assert sksim.summarize(sksim.load(tmp_path / "all.nc").hit).n.tolist() == [1, 1]
