"""The numbers of notebooks 02 and 03 for planted results, and that they run on odd grids and benchmarks."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from notebook_runs import run_cells
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sksim
from sksim.edges import comparison, paper

pytestmark = pytest.mark.slow
SWEEP, METHODS = "02_edge_histograms", "03_edge_methods"
QUICK = {"sksim.edges.comparison._TIMED_PHOTOS": 2}


@pytest.fixture(scope="module")
def bench(small_demo):
    return sksim.open_benchmark(small_demo)


@pytest.fixture
def pairs_only(small_demo, tmp_path):
    """The demo's pairs without its classes."""
    for kind in ("photos", "sketches"):
        (tmp_path / kind).mkdir()
        for file in (small_demo / kind).glob("*/*"):
            shutil.copy(file, tmp_path / kind)
    shutil.copy(small_demo / "pairs.csv", tmp_path)
    return tmp_path


def noise(bench, scale, seed=0):
    return xr.DataArray(np.random.default_rng(seed).normal(0, scale, len(bench.queries)), dims="query")


@pytest.mark.parametrize(("measure", "fit"), [("precision_at_5", "P@5"), ("ap", "MAP")])
def test_the_audit_finds_a_planted_reading(small_demo, bench, measure, fit):
    sweep = sksim.sweep_eoh(bench, blocks=[9, 21], bins=[8])
    for name in ("ap", "precision_at_5", "hit_at_1", "nearest_sketch"):
        sweep[name][:] = np.tile([-0.05, -0.05, 0.05, 0.05], 6) + (0.42 if name == measure else 0.1)
    replace = {"sksim.sweep_eoh": lambda *_, **__: sweep, "sksim.edges.paper.is_flickr15k": lambda _: True}
    shown = run_cells(SWEEP, replace, benchmark=small_demo)
    assert round(shown["printed"].sum() / paper.CLASSES, 4) == paper.HEADLINE
    assert list(shown["fitting"]) == [fit]


def test_settings_are_tested_against_the_papers_and_chosen_on_the_training_half(small_demo, bench):
    sweep, own = sksim.sweep_eoh(bench, blocks=[4, 9], bins=[5]), sksim.evaluate(bench, "eoh").ap
    sweep.ap.loc[4, 5], sweep.ap.loc[9, 5] = (own + gain + noise(bench, 0.01) for gain in (0.1, -0.1))
    sweep.ap_masks[:] = own - 0.1 + noise(bench, 0.01)
    sweep.half_ap[:] = xr.where(sweep.half == "train", 0.2, 0.9)
    sweep.half_ap_masks[:] = 0.1
    sweep.half_ap_masks.loc[9] = xr.where(sweep.half == "train", 0.3, 0.05)
    shown = run_cells(SWEEP, {"sksim.sweep_eoh": lambda *_, **__: sweep}, benchmark=small_demo)
    assert shown["over_chance"].low.item() > 0
    assert shown["significant"].tolist() == pytest.approx([0.1, -0.1, -0.1, -0.1], abs=0.01)
    assert (shown["rival"], shown["chosen"]) == ((4, "5 bins"), (9, "5 masks"))
    assert shown["test"]["mean"][shown["chosen"]] == pytest.approx(0.05)
    assert "fitting" not in shown.variables  # these data are not Flickr15K
    assert shown["highest"] == (4, "5 bins")
    assert shown["by_grid"]["mean"]["PH-HOG, quoted"].tolist() == [0.113, 0.175, 0.18, 0.2, 0.2]


def test_the_sweep_runs_on_pairs_and_on_one_sketch(small_demo, pairs_only, tmp_path):
    shown = run_cells(SWEEP, benchmark=pairs_only, blocks=[1], bins=[3], out=tmp_path / "out")
    assert shown["how"] == "with their photos"
    assert sksim.load(tmp_path / "out/map.nc")["map"].shape == (1, 1)
    (tmp_path / "one/star").mkdir(parents=True)
    shutil.copy(small_demo / "sketches/star/0008.png", tmp_path / "one/star")
    alone = run_cells(SWEEP, benchmark=small_demo, sketches=tmp_path / "one", blocks=[9, 2], bins=[36, 2])
    assert "chosen" not in alone.variables
    assert "nan" not in shown.text + alone.text


def test_each_level_has_its_own_leader(small_demo, bench, tmp_path):
    jitter = np.random.default_rng(0).random(bench.relevant.shape)
    paired = bench.levels["instance"].relevant
    for name, scores in {
        "classes": 3 * bench.relevant - paired + jitter,
        "+ pairs": 2 * paired + jitter,
    }.items():
        np.save(tmp_path / f"{name}.npy", scores)
    methods = [str(tmp_path / "classes.npy"), str(tmp_path / "+ pairs.npy")]
    shown = run_cells(METHODS, QUICK, benchmark=small_demo, methods=methods, trec=True, out=tmp_path / "out")
    assert [shown["results"][level]["map"].idxmax() for level in ("class", "instance")] == [
        "classes.npy",
        "+ pairs.npy",
    ]
    assert [len(beaten) for beaten in shown["beaten"].values()] == [2, 2]
    assert sksim.load(tmp_path / "out/methods-instance.nc").system.values.tolist() == [
        "classes.npy",
        "+ pairs.npy",
        "eoh",
    ]
    written = [file.read_bytes() for file in (tmp_path / "out").rglob("*.*")]
    assert not any(
        tmp_path.name.encode() in each for each in [*written, (shown.text + str(shown.charts)).encode()]
    )


def test_a_gain_in_a_few_classes_is_no_lead(small_demo, bench, tmp_path):
    shutil.copytree(small_demo / "sketches", tmp_path / "many")
    for file in list((tmp_path / "many").glob("*/*")):
        for copy in range(4):
            shutil.copy(file, file.with_stem(f"{file.stem}-{copy}"))
    many = sksim.open_benchmark(small_demo, sketches=tmp_path / "many")
    plain = many.relevant + np.random.default_rng(0).random(many.relevant.shape) * 1.2
    is_tuned = np.array([query.label in ("star", "disc") for query in many.queries])[:, None]
    methods = {"tuned": np.where(is_tuned, many.relevant, plain), "plain": plain}
    parameters = {"sketches": tmp_path / "many", "methods": methods, "tuned_classes": ["Star", "disc"]}
    beaten = run_cells(METHODS, QUICK, benchmark=small_demo, **parameters)["beaten"]
    assert beaten == {("class", "all sketches"): ["eoh"], ("class", "other classes"): ["eoh"]}


def test_only_steps_that_are_shown_to_matter_are_named(small_demo, bench):
    needed, unsure, harmful = "strength", "crop", "mirror"
    effects = {f"without {needed}": -0.05, f"without {harmful}": 0.05, f"+ {needed}": 0.2}
    by_class = xr.DataArray([float(query.label < "disc") for query in bench.queries], dims="query")
    effects[f"without {unsure}"] = -0.5 * by_class  # the largest loss, but in three classes only

    def planted(bench, methods, **_):
        result = comparison.compare(bench, dict.fromkeys(methods, "chance"))
        for i, name in enumerate(methods):
            result.ap.loc[name] = 0.6 + effects.get(name, 0) + noise(bench, 0.005, i)
        return {"class": result}

    times = pd.DataFrame({"index": 1.0, "search": 1.0}, pd.Index(["best"], name="system"))
    replace = {
        "sksim.edges.comparison.compare_levels": planted,
        "sksim.edges.comparison.timings": lambda *_: times,
    }
    shown = run_cells(METHODS, replace, benchmark=small_demo, methods=["best"])
    found = [shown[name].index.tolist() for name in ("needed", "harmful", "rises", "falls")]
    assert found == [[needed], [harmful], [needed], [unsure]]
    assert shown["steps"] == list(sksim.build_index(bench.photos, "best").parameters)[1:]


def test_own_methods_on_a_benchmark_of_pairs(pairs_only, tmp_path):
    def hog(picture):
        return picture[::40, ::40, 0]

    (tmp_path / "mine.py").write_text("def green(picture):\n    return picture[::40, ::40, 1]\n")
    methods = [hog, f"{tmp_path}/mine.py:green"]
    shown = run_cells(
        METHODS, QUICK, benchmark=pairs_only, methods=methods, cutoffs=[3], out=tmp_path / "out"
    )
    assert list(shown["results"]) == ["instance"]
    assert list(pd.read_csv(tmp_path / "out/tables/methods.csv").system) == [
        "hog (2)",
        "mine.py:green",
        "eoh",
    ]
    assert all(
        "mine.py:green" in str(chart) for chart in (shown.charts[0], shown.charts[1], shown.charts[-1])
    )


def test_one_method_on_one_class(small_demo, tmp_path):
    shutil.copytree(small_demo / "sketches/star", tmp_path / "star")
    shown = run_cells(
        METHODS, QUICK, benchmark=small_demo, sketches=tmp_path, methods=["eoh"], tuned_classes=["star"]
    )
    assert shown["means"].index.tolist() == ["eoh"] and shown["means"].low.isna().all()
    assert "nan" not in shown.text


def test_an_unknown_tuned_class_stops_the_notebook(small_demo):
    with pytest.raises(sksim.InputError, match=r"Unknown class 'stars'\. Did you mean 'star'"):
        run_cells(METHODS, benchmark=small_demo, tuned_classes=["stars"])


def test_the_papers_setting_is_no_rival_of_itself(small_demo):
    tests = run_cells(SWEEP, benchmark=small_demo, blocks=[8], bins=[8]).variables["tests"]
    assert tests.index.tolist() == [(8, "5 masks")]


def test_a_transformer_that_needs_many_photos_is_timed(small_demo):
    def pixels(images):
        return images[:, ::40, ::40, 1].reshape(len(images), -1)

    methods = {"mine": make_pipeline(FunctionTransformer(pixels), PCA(32))}
    assert run_cells(METHODS, benchmark=small_demo, methods=methods)["times"]["index"]["mine"] > 0
