import shutil
from urllib.parse import unquote

import ir_measures
import numpy as np
import pytest
from ir_measures import AP, IPrec, P

import sksim
from sksim.data.benchmark import Benchmark
from sksim.edges import measures
from sksim.edges.split import split_in_halves
from sksim.edges.trec_files import write_qrels, write_run


@pytest.fixture(scope="module")
def sweep(bench):
    return sksim.sweep_eoh(bench, blocks=[4, 9], bins=[5, 8])


@pytest.mark.parametrize("method", ["eoh", "best", "chance"])
def test_ir_measures_gives_our_figures_on_our_trec_files(bench, method, tmp_path):
    write_qrels(bench, tmp_path / "qrels")
    write_run(bench, tmp_path / "run", method, seed=3)
    result = sksim.evaluate(bench, method, seed=3)
    ours = {AP: result.ap, P @ 5: result.precision.sel(k=5), IPrec @ 0.5: result.curve.sel(recall=0.5)}
    files = (
        ir_measures.read_trec_qrels(str(tmp_path / "qrels")),
        ir_measures.read_trec_run(str(tmp_path / "run")),
    )
    theirs = list(ir_measures.iter_calc(list(ours), *files))
    assert len(theirs) == 3 * len(bench.queries)
    for query, measure, value in theirs:
        assert float(ours[measure].sel(query=query)) == pytest.approx(value)


def test_names_stay_whole_in_trec_files(small_demo, tmp_path):
    for kind in ("photos", "sketches"):
        shutil.copytree(small_demo / kind / "star", tmp_path / "b" / kind / "a b\t#%20 星")
    odd = sksim.open_benchmark(tmp_path / "b")
    write_run(odd, tmp_path / "run", "eoh", depth=4)
    lines = [line.split() for line in (tmp_path / "run").read_text().splitlines()]
    assert [len(fields) for fields in lines] == [6] * 4 * len(odd.queries)
    assert {unquote(fields[2]) for fields in lines} <= set(odd.photos.names)


def test_ranking_is_a_sort_by_score_and_then_by_tie_breaker():
    scores = np.random.default_rng(0).choice([-np.inf, -2.5, -1e-30, -0.0, 0.0, 1e-30, 1, 7], (20, 300))
    ties = measures.tie_breakers(scores.shape, 0)
    assert np.array_equal(measures.ranking(scores, ties), np.lexsort((ties, -scores)))


def test_chance_is_the_mean_of_random_orders():
    relevant = np.tile(np.arange(40) < 3, (20_000, 1))
    shuffled = np.random.default_rng(0).permuted(relevant, axis=1)
    assert measures.average_precision(shuffled).mean() == pytest.approx(
        measures.chance_ap(relevant)[0], abs=0.003
    )


def test_a_constant_descriptor_scores_chance_whatever_the_order_of_files(bench):
    result = sksim.evaluate(bench, lambda image: np.full(7, 0.3))
    assert np.array_equal(result.ap, sksim.evaluate(bench, "chance").ap)
    assert result.ap.max() < 0.25
    assert float(result.map) == pytest.approx(float(result.chance.mean()), abs=0.02)
    assert not np.array_equal(result.ap, sksim.evaluate(bench, "chance", seed=1).ap)


def test_no_method_sees_the_labels(bench):
    rotated = dict(zip(bench.members, np.roll(list(bench.members.values()), 1, axis=0).tolist(), strict=True))
    relabelled = Benchmark(sksim.open_collection(bench.photos.folders), bench.queries, rotated, {})
    assert np.array_equal(sksim.evaluate(relabelled).top, sksim.evaluate(bench).top)


def test_the_sweep_agrees_with_single_evaluations(bench, sweep):
    assert (sweep.map.dims, sweep.map_masks.dims) == (("blocks", "bins"), ("blocks",))
    single = sksim.evaluate(bench, "eoh", blocks=9, bins=5)
    cell = sweep.sel(blocks=9, bins=5)
    assert np.allclose(cell.ap, single.ap)
    assert np.allclose(cell.precision_at_5, single.precision.sel(k=5))
    assert np.allclose(cell.hit_at_1, single.hit.sel(rank=1))
    assert cell.map_low < cell.map < cell.map_high
    assert np.allclose(cell.ap_masks, sksim.evaluate(bench, "eoh", blocks=9, orientation="masks").ap)


def test_the_test_half_is_scored_as_a_benchmark_of_its_own(bench, sweep, tmp_path):
    halves = split_in_halves(bench)
    for file in [
        *np.array(bench.photos.files, object)[halves.test_photos],
        *(query.file for query, half in zip(bench.queries, halves.queries, strict=True) if half == "test"),
    ]:
        copy = tmp_path / ("photos" if file[0].endswith("jpg") else "sketches") / file[0]
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file[1], copy)
    alone = sksim.evaluate(sksim.open_benchmark(tmp_path), "eoh", blocks=4)
    assert alone.sizes["query"] == 12
    assert np.allclose(sweep.half_ap.sel(blocks=4, bins=8, query=alone["query"]), alone.ap)


def test_nearest_training_sketch_is_scikit_learns(bench, sweep):
    from sklearn.neighbors import KNeighborsClassifier

    from sksim.edges.eoh import cell_histograms

    rows = np.array([cell_histograms(sksim.read_image(q.file.path), blocks=9).ravel() for q in bench.queries])
    train, labels = sweep.half.values == "train", sweep.label.values
    predicted = KNeighborsClassifier(1, metric="cosine").fit(rows[train], labels[train]).predict(rows[~train])
    ours = sweep.nearest_sketch.sel(blocks=9, bins=8).values
    assert np.array_equal(ours[~train], predicted == labels[~train])
    assert np.isnan(ours[train]).all()


def test_ten_sketchers_are_split_whole_and_few_sketches_not_at_all(bench):
    queries = [query._replace(sketcher=str(i)) for i in range(10) for query in bench.queries[::2]]
    halves = split_in_halves(Benchmark(bench.photos, queries, bench.members, {}))
    assert halves.how == "by sketcher"
    assert sorted("".join(set(row)) for row in halves.queries.reshape(10, -1)) == ["test"] * 5 + ["train"] * 5
    assert all(halves.test_photos[members].sum() == 10 for members in bench.members.values())
    few = Benchmark(bench.photos, bench.queries[:6] + bench.queries[6::2], bench.members, {})
    assert sksim.sweep_eoh(few, blocks=[4], bins=[8]).half_ap.isnull().all()


def test_a_saved_sweep_loads_unchanged(sweep, tmp_path):
    sksim.save(sweep, tmp_path / "map.nc")
    assert sksim.load(tmp_path / "map.nc").equals(sweep)
