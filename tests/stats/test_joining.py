import shutil

import color_reference as reference
import numpy as np
import pytest
import xarray as xr

import sksim
from sksim.data.storage.store import parameters_of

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


def seeds(n_seeds, n_targets=50):
    signatures = reference.random_signatures(600)
    grid = GRID | {"strategies": ["Random", "Center"], "n_targets": n_targets, "n_variations": 1, "top_k": 9}
    return {seed: sksim.simulate(signatures, **grid, seed=seed) for seed in range(n_seeds)}


@pytest.mark.parametrize("n_seeds", [2, 12])
def test_all_targets_count_between_seeds_but_only_drawn_ones_between_strategies(n_seeds, tmp_path):
    runs = seeds(n_seeds)
    sksim.save(sksim.join(runs, "seed"), tmp_path / "all.nc")
    scores = sksim.load(tmp_path / "all.nc").target_score.squeeze()

    row = sksim.compare(scores.sel(strategy="Random"), "seed", baseline=0).loc[1]
    first, second = (runs[seed].target_score.sel(strategy="Random").squeeze() for seed in (0, 1))
    n_shared = len(set(first.target.values) & set(second.target.values))
    assert row.difference == pytest.approx(float(second.mean() - first.mean()))
    assert (row.n, row.n_groups, row.wins + row.ties + row.losses) == (
        100 - n_shared,
        100 - n_shared,
        n_shared,
    )

    assert runs[1].target_score.sel(strategy="Center").isnull().any()
    within = sksim.compare(scores.sel(seed=1), "strategy", baseline="Random").iloc[0]
    both = runs[1].target_score.squeeze().dropna("target")
    assert (within.difference, within.n) == (
        pytest.approx(float(both.diff("strategy").mean())),
        both.target.size,
    )


def test_many_seeds_take_the_memory_of_their_runs_and_can_be_pooled():
    runs = seeds(20)
    joined = sksim.join(runs, "seed")
    assert joined.nbytes < 1.2 * sum(run.nbytes for run in runs.values())
    scores = joined.target_score.sel(strategy="Random").squeeze()
    assert scores.target_label.sel(seed=7).values.tolist() == runs[7].target.values.tolist()

    each = [run.target_score.sel(strategy="Random").squeeze() for run in runs.values()]
    by_target = {"label": ("query", np.concatenate([one.target for one in each]))}
    flat = xr.DataArray(np.concatenate(each), by_target, "query")
    pooled = sksim.summarize(scores, over=["seed", "target"])
    np.testing.assert_allclose(pooled, sksim.summarize(flat, bounds=(0, 8 / 9)))
    for mixed in (scores.mean("seed"), scores.sel(seed=0) - scores.sel(seed=1)):
        with pytest.raises(sksim.InputError, match="slot by slot"):
            sksim.summarize(mixed)
    again = sksim.join({"a": joined, "b": joined}, "copy").target_score.sel(strategy="Random", seed=3)
    assert sksim.compare(again, "copy").ties.item() == 50


@pytest.fixture(scope="module")
def twins():
    """Two benchmarks whose files have the same names."""
    return {
        seed: sksim.open_benchmark(sksim.demo_folder(scenes=24, sketches=12, seed=seed)) for seed in (0, 1)
    }


@pytest.mark.parametrize(
    ("run", "measure"),
    [
        (lambda bench: sksim.evaluate(bench, "hog"), "ap"),
        (lambda bench: sksim.simulate(sksim.extract_signatures(bench.photos), **GRID), "target_score"),
        (lambda bench: sksim.simulate_sessions(bench.photos, policies="page", rounds=1, screen=4), "found"),
    ],
)
def test_units_of_one_name_are_paired_only_within_a_collection(twins, run, measure, tmp_path):
    assert twins[0].photos.names == twins[1].photos.names
    copy = sksim.open_benchmark(shutil.copytree(twins[0].photos.folders[0].parent, tmp_path / "copy"))
    results = {"first": run(twins[0]), "other": run(twins[1]), "copy": run(copy)}
    tests = sksim.compare(sksim.join(results, "data")[measure], "data", baseline="first").reset_index()
    n = results["first"][measure].shape[-1]
    other, same = tests[tests.data == "other"], tests[tests.data == "copy"]
    assert other.wins.isna().all() and (other.n == 2 * n).all()
    assert (same.ties == n).all() and (same.n == n).all()


def test_two_extractions_of_one_collection_are_paired_also_after_saving(twins, tmp_path):
    runs = {}
    for distance in (12, 30):
        sksim.extract_signatures(twins[0].photos, merge_distance=distance).save(tmp_path / "signatures.nc")
        runs[distance] = sksim.simulate(sksim.Signatures.load(tmp_path / "signatures.nc"), **GRID)
    assert (sksim.compare(sksim.join(runs, "merge").target_score, "merge").n == 24).all()
