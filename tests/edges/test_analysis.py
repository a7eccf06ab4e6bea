import os

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import sksim
from sksim.data.benchmark import Benchmark
from sksim.edges import audit, comparison, paper
from sksim.views import edge_charts, edge_text


@pytest.fixture(scope="module")
def sweep(bench):
    return sksim.sweep_eoh(bench, blocks=[4, 9, 21], bins=[4, 8])


def test_the_papers_values_by_class_give_its_headline():
    assert round(sum(paper.FIGURE_3.values()) / paper.CLASSES, 4) == paper.HEADLINE


@pytest.mark.parametrize(("reading", "lead"), [("P@5", "very likely not MAP"), ("MAP", "could be MAP")])
def test_the_audit_finds_a_planted_reading(bench, sweep, reading, lead):
    noise = xr.DataArray(np.tile([-0.05, 0.05], 12), dims="query")
    planted = sweep.assign(
        {
            name: xr.zeros_like(sweep.ap) + noise + (0.42 if key == reading else 0.1)
            for key, name in audit.READINGS.items()
        }
    )
    fits = audit.fit_to_paper(planted)
    assert list(fits.index[fits.fits]) == [reading] == list(fits.index[:1])
    flickr = Benchmark(bench.photos, bench.queries, {str(label): [0] for label in range(1, 34)}, {})
    headline, text = edge_text.verdict(flickr, planted)
    assert lead in headline
    assert f"Only {reading} fits" in text
    assert "cannot tell" in edge_text.verdict(bench, planted)[0]


def test_the_setting_is_chosen_on_the_training_half_alone(sweep):
    planted = sweep.copy(deep=True)
    planted.half_ap[:] = xr.where(sweep.half == "train", 0.2, 0.9)
    planted.half_ap_masks[:] = 0.1
    planted.half_ap_masks.loc[9] = xr.where(sweep.half == "train", 0.3, 0.05)
    table = audit.train_and_test(planted)
    assert (set(table.blocks), set(table.bins)) == ({9}, {"masks"})
    assert table["mean"].tolist() == pytest.approx([0.3, 0.05, float(sweep.map_masks.sel(blocks=9))])


def test_paired_tests_agree_with_scipy():
    rng = np.random.default_rng(0)
    ap = rng.random(200) + rng.normal([[0], [0.02], [0.01]], 0.1, (3, 200))
    ap[2, :7] = ap[0, :7]
    result = xr.Dataset({"ap": (("system", "query"), ap)}, {"system": ["a", "b", "c"]})
    tests = comparison.paired_tests(result, baseline="a", in_turn=True)
    assert (tests.method + tests.baseline).tolist() == ["ba", "ca", "cb"]
    expected = stats.ttest_rel(ap[[1, 2, 2]], ap[[0, 0, 1]], axis=1)
    assert np.allclose([tests.low, tests.high], expected.confidence_interval(), atol=0.001)
    assert tests.p.min() == pytest.approx(3 * expected.pvalue.min(), rel=0.5)
    assert tests.loc[1, ["wins", "ties"]].tolist() == [(ap[2] > ap[0]).sum(), 7]


def test_the_ablation_ends_at_best_and_every_step_acts(many_photos):
    bench = sksim.open_benchmark(many_photos.folders[0].parent)
    steps = comparison.compare(bench, comparison.BUILD_UP)
    assert np.array_equal(steps.ap[-1], sksim.evaluate(bench).ap)
    assert len(np.unique(steps["map"])) == len(comparison.STEPS) + 2


def test_tuned_classes_are_reported_apart(bench):
    result = comparison.compare(bench, {"eoh": "eoh", "coarse": {"method": "eoh", "blocks": 2}})
    table = edge_text.summary(result, comparison.by_tuning(result.ap, ["star", "disc"])).xs(
        "eoh", level="method"
    )
    tuned = np.isin(result.label, ["star", "disc"])
    assert table.sketches.tolist() == [4, 20, 24]
    assert table.MAP.tolist() == pytest.approx(
        [result.ap.values[0, among].mean() for among in (tuned, ~tuned, ...)]
    )
    assert comparison.by_tuning(result.ap, []).classes.values.tolist() == ["all classes"]


def test_timing_describes_afresh_and_leaves_the_cache_alone(bench):
    calls, cache = [], os.environ["SKSIM_CACHE"]
    times = comparison.timings(bench, {"mine": lambda image: calls.append(1) or image[0, 0]})
    assert times.loc["mine", "photos"] == 240
    assert len(calls) >= 2 * 240
    assert os.environ["SKSIM_CACHE"] == cache


def test_charts_hold_the_results_figures(sweep):
    rows = next(iter(edge_charts.heat_map(sweep).to_dict()["datasets"].values()))
    shown = {(row["blocks"], row["bins"]): row["mean"] for row in rows}
    assert len(shown) == 9
    assert shown[21, "4"] == pytest.approx(float(sweep["map"].sel(blocks=21, bins=4)), abs=1e-4)
    assert shown[9, "masks"] == pytest.approx(float(sweep.map_masks.sel(blocks=9)), abs=1e-4)
