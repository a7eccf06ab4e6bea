import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import sksim
from sksim.edges import comparison, paper
from sksim.edges.methods import methods_by_name


def test_paired_tests_are_scipys_on_the_means_of_the_classes():
    rng = np.random.default_rng(0)
    ap = (rng.random((3, 20, 1)) + rng.normal(0, 0.05, (3, 20, 10))).reshape(3, 200)
    ap[2, :7] = ap[0, :7]
    coords = {"system": ["a", "b", "c"], "label": ("query", np.arange(200) // 10)}
    result = xr.Dataset({"ap": (("system", "query"), ap)}, coords)
    tests = comparison.paired_tests(result, baseline="a")
    assert (tests.method + tests.baseline).tolist() == ["ba", "ca"]
    means = ap.reshape(3, 20, 10).mean(axis=2)
    expected = stats.ttest_rel(means[[1, 2]], means[[0, 0]], axis=1)
    assert np.allclose([tests.low, tests.high], expected.confidence_interval())
    assert tests.p.min() == pytest.approx(min(1, 2 * expected.pvalue.min()))
    assert tests.loc[1, ["wins", "ties"]].tolist() == [(ap[2] > ap[0]).sum(), 7]
    every_pair = comparison.paired_tests(result)
    assert (every_pair.method + every_pair.baseline).tolist() == ["ab", "ac", "bc"]
    assert list(every_pair) == list(tests)


@pytest.mark.parametrize("n_paired", [24, 5])
def test_both_levels_equal_single_evaluations(bench, tmp_path, n_paired):
    (tmp_path / "pairs.csv").write_text(
        "\n".join(bench.layout.pairs.read_text().splitlines()[: 1 + n_paired])
    )
    bench = replace(bench, layout=bench.layout._replace(pairs=tmp_path / "pairs.csv"))
    methods = {"chance": "chance", "mine": np.random.default_rng(0).integers(9, size=(24, 240))}
    with pytest.warns(UserWarning) if n_paired < 24 else nullcontext():
        results = comparison.compare_levels(bench, methods, cutoffs=[2, 3], seed=4)
    assert results["instance"].sizes["query"] == n_paired
    for level, result in results.items():
        for name, method in methods.items():
            alone = sksim.evaluate(bench.levels[level], method, cutoffs=[2, 3], seed=4)
            assert result.sel(system=name, drop=True).equals(alone)


def test_an_error_names_its_method(bench):
    with pytest.raises(sksim.InputError, match=r"^mine: The scores have the shape"):
        comparison.compare(bench, {"eoh": "eoh", "mine": np.zeros((2, 2))})


def test_labels_show_no_folder_and_lose_no_method(tmp_path):
    np.save(tmp_path / "s.npy", np.zeros((2, 2)))
    (tmp_path / "m.py").write_text("f = abs")
    files = [f"{tmp_path}/s.npy + {tmp_path}/s.npy", f"{tmp_path}/m.py:f", f"{tmp_path}/m.py:f"]
    methods = [*files, np.zeros(1), (np.zeros(1),) * 2, "HOG", {"mirror": False}]
    labels = ["s.npy+s.npy", "m.py:f", "m.py:f (2)", "scores", "embeddings", "hog", "best, mirror=False"]
    assert list(methods_by_name(methods)) == labels
    for name in ("hgo", f"{tmp_path}/s.npy+{tmp_path}/p.npy", f"{tmp_path}/mine.py:f"):
        with pytest.raises(sksim.InputError, match=r"Unknown method|no file"):
            methods_by_name(name)


def test_tuned_classes_must_exist(bench):
    assert bench.sketches_of(["Star"]) == ["star/0008.png", "star/0020.png"]
    with pytest.raises(sksim.InputError, match="Unknown class 7"):
        bench.sketches_of(["star", 7])
    with pytest.raises(sksim.InputError, match="has pairs and no classes"):
        bench.levels["instance"].sketches_of(["star"])


def test_timing_describes_afresh_and_leaves_the_cache_alone(bench):
    calls, cache = [], os.environ["SKSIM_CACHE"]
    times = comparison.timings(
        bench, {"mine": lambda image: calls.append(1) or image[0, 0], "made": bench.relevant}
    )
    assert times.photos.to_dict() == {"mine": 240}
    assert len(calls) >= 2 * 240
    assert os.environ["SKSIM_CACHE"] == cache


def test_results_that_the_first_release_stored_still_serve():
    stored = Path(__file__).parents[1] / "data/format_1"
    old, sweep = sksim.load(stored / "methods.nc"), sksim.load(stored / "map.nc")
    assert sksim.summarize(old.ap)["mean"].values == pytest.approx(old["map"].values)
    assert sksim.summarize(sweep.ap)["mean"].item() == pytest.approx(sweep["map"].item())
    assert comparison.paired_tests(old, baseline="chance").difference.item() == pytest.approx(
        np.diff(old["map"]).item()
    )
    today = sksim.evaluate(sksim.open_benchmark(sksim.demo_folder(scenes=24, sketches=6)), "chance", seed=3)
    assert np.array_equal(today.ap, old.ap.sel(system="chance"))


@pytest.mark.parametrize(
    "labels", [paper.CLASS_NAMES.keys(), paper.CLASS_NAMES.values()], ids=["numbers", "names"]
)
def test_flickr15k_is_known_by_its_classes_numbers_or_names(bench, labels):
    labels = list(map(str, labels))
    flickr = replace(bench, members={label: [0] for label in labels})
    assert paper.is_flickr15k(flickr) and not paper.is_flickr15k(bench)
    assert list(paper.class_numbers(flickr).values()) == list(range(1, 34))
