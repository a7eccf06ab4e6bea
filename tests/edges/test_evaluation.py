import shutil
import tracemalloc
from dataclasses import replace
from urllib.parse import unquote

import ir_measures
import numpy as np
import pytest
import xarray as xr
from ir_measures import AP, RR, IPrec, P, Success

import sksim
from sksim.data.benchmark import Benchmark
from sksim.edges import measures
from sksim.edges.evaluation import RECALLS
from sksim.edges.sketch import read_queries
from sksim.edges.sweep import split_in_halves
from sksim.edges.trec_files import write_qrels, write_run


@pytest.fixture(scope="module")
def sweep(bench):
    return sksim.sweep_eoh(bench, blocks=[4, 9], bins=[5, 8])


@pytest.mark.parametrize(("level", "method"), [("class", "eoh"), ("class", "chance"), ("instance", "eoh")])
def test_ir_measures_gives_our_figures_on_our_trec_files(bench, level, method, tmp_path):
    bench = bench.levels[level]
    write_qrels(bench, tmp_path / "qrels")
    write_run(bench, tmp_path / "run", method, seed=3)
    result = sksim.evaluate(bench, method, cutoffs=[1, 7, 50, 1000], seed=3)
    ours = {AP: result.ap, RR: result.reciprocal_rank}
    for k in result.k.values.tolist():
        at_k = result.sel(k=k, convention="trec_eval")
        ours |= {P @ k: at_k.precision, AP @ k: at_k.ap_at_k, Success @ k: at_k.accuracy}
    files = (
        ir_measures.read_trec_qrels(str(tmp_path / "qrels")),
        ir_measures.read_trec_run(str(tmp_path / "run")),
    )
    theirs = list(ir_measures.iter_calc(list(ours), *files))
    assert len(theirs) == len(ours) * len(bench.queries)
    for query, measure, value in theirs:
        assert float(ours[measure].sel(query=query)) == pytest.approx(value)


def test_interpolated_precision_is_the_highest_from_each_recall_on_and_trec_evals_but_for_its_rounding():
    rng, compared = np.random.default_rng(0), 0
    for n_relevant in range(1, 60):
        ranks = np.sort(rng.permutation(200)[:n_relevant]) + 1
        found = np.arange(1, n_relevant + 1)
        ours = measures.precision_curve(ranks, RECALLS)
        assert ours.tolist() == [(found / ranks)[20 * found >= step * n_relevant].max() for step in range(21)]

        qrels, run = (
            {"q": {str(rank): 1 for rank in ranks}},
            {"q": {str(n): -float(n) for n in range(1, 201)}},
        )
        theirs = ir_measures.calc_aggregate([IPrec @ recall for recall in RECALLS.tolist()], qrels, run)
        for step, recall in enumerate(RECALLS.tolist()):
            if step * n_relevant % 20 not in (1, 2):  # trec_eval lets a tenth of a photo pass
                assert ours[step] == pytest.approx(theirs[IPrec @ recall])
                compared += 1
    assert compared > 1100


def test_names_stay_whole_in_trec_files(small_demo, tmp_path):
    for kind in ("photos", "sketches"):
        shutil.copytree(small_demo / kind / "star", tmp_path / "b" / kind / "a b\t#%20 星")
    shutil.copytree(small_demo / "photos" / "disc", tmp_path / "b" / "photos" / "disc")
    odd = sksim.open_benchmark(tmp_path / "b")
    write_run(odd, tmp_path / "run", "eoh", depth=4)
    lines = [line.split() for line in (tmp_path / "run").read_text().splitlines()]
    assert [len(fields) for fields in lines] == [6] * 4 * len(odd.queries)
    assert {unquote(fields[2]) for fields in lines} <= set(odd.photos.names)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_ranking_is_a_sort_by_score_and_then_by_a_seeded_permutation(dtype):
    values = [-np.inf, -2.5, -1e-30, -0.0, 0.0, 1e-30, 1, 1 + 1e-12, 7]
    scores = np.random.default_rng(0).choice(values, (20, 300)).astype(dtype)
    ties = np.random.default_rng(5).permuted(np.tile(np.arange(300, dtype=np.uint32), (20, 1)), axis=1)
    assert np.array_equal(list(measures.rankings(scores, 5)), np.lexsort((ties, -scores)))


def test_chance_is_the_mean_of_random_orders():
    rankings = measures.rankings(np.zeros((20_000, 40), np.float32), 0)
    ap = [measures.average_precision(measures.ranks_of(np.arange(40) < 3, each)) for each in rankings]
    assert np.mean(ap) == pytest.approx(measures.chance_ap(3, 40), abs=0.003)


def test_the_three_conventions_by_hand(bench):
    five = Benchmark(bench.photos, bench.queries[:1], {"arch": [0, 2, 9, 10, 11]}, {})
    result = sksim.evaluate(five, -np.arange(240)[None], cutoffs=4).squeeze()
    total = 1 / 1 + 2 / 3
    expected = {"trec_eval": total / 5, "min_k": total / 4, "found": total / 2}
    assert result.ap_at_k.to_series().to_dict() == pytest.approx(expected)


def test_the_class_is_the_unit_of_the_interval(bench):
    right = np.array([query.label < "house" for query in bench.queries])[:, None]
    scores = np.where(right, bench.relevant, ~bench.relevant)
    once = sksim.evaluate(bench, scores)
    often = sksim.evaluate(replace(bench, queries=bench.queries * 5), np.tile(scores, (5, 1)))
    assert float(once.map_high - once.map_low) > 0.5
    assert float(often.map_low) == pytest.approx(float(once.map_low), abs=0.02)


def test_no_hit_does_not_give_an_interval_of_no_width(bench):
    few = replace(bench, queries=bench.queries[:10:2])
    row = sksim.summarize(sksim.evaluate(few, ~few.relevant).accuracy).loc[1]
    assert (row["mean"], row.low) == (0, 0)
    assert row.high == pytest.approx(1 - 0.025 ** (1 / 5))


def test_a_result_is_a_plain_dataset(bench, tmp_path):
    result = sksim.evaluate(bench, "chance")
    sksim.save(result, tmp_path / "result.nc")
    assert type(result) is xr.Dataset
    assert sksim.load(tmp_path / "result.nc").identical(result)
    assert result[["ap"]].map(np.mean).ap == pytest.approx(result["map"])
    assert result[["ap"]].weighted(result.chance).mean().ap == pytest.approx(result["map"])


def test_memory_does_not_grow_with_the_scores_of_all_sketches(bench):
    n_photos, n_sketches = 20_000, 600
    photos = type(
        "Photos", (list,), {"names": list(map(str, range(n_photos))), "fingerprint": "", "identity": ""}
    )
    large = Benchmark(photos(photos.names), bench.queries[:1] * n_sketches, {"arch": [0]}, {})
    embeddings = tuple(np.random.default_rng(0).random((n, 2), np.float32) for n in (n_sketches, n_photos))
    tracemalloc.start()
    sksim.evaluate(large, embeddings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n_photos * n_sketches * 4 / 2


def test_a_constant_descriptor_scores_chance_whatever_the_order_of_files(bench):
    result = sksim.evaluate(bench, lambda image: np.full(7, 0.3))
    assert np.array_equal(result.ap, sksim.evaluate(bench, "chance").ap)
    assert result.ap.max() < 0.25
    assert float(result["map"]) == pytest.approx(float(result.chance.mean()), abs=0.02)
    assert not np.array_equal(result.ap, sksim.evaluate(bench, "chance", seed=1).ap)


@pytest.mark.slow
def test_no_method_sees_the_labels(bench):
    rotated = dict(zip(bench.members, np.roll(list(bench.members.values()), 1, axis=0).tolist(), strict=True))
    relabelled = Benchmark(sksim.open_collection(bench.photos.folders), bench.queries, rotated, {})
    assert np.array_equal(sksim.evaluate(relabelled).top, sksim.evaluate(bench).top)


def test_the_sweep_agrees_with_single_evaluations(bench, sweep):
    assert (sweep["map"].dims, sweep.map_masks.dims) == (("blocks", "bins"), ("blocks",))
    single = sksim.evaluate(bench, "eoh", blocks=9, bins=5)
    cell = sweep.sel(blocks=9, bins=5)
    assert np.allclose(cell.ap, single.ap)
    assert np.allclose(cell.precision_at_5, single.precision.sel(k=5))
    assert np.allclose(cell.hit_at_1, single.hit.sel(rank=1))
    assert cell.map_low < cell["map"] < cell.map_high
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
    test_half = sksim.open_benchmark(tmp_path)
    alone = sksim.evaluate(test_half, "eoh", blocks=4)
    assert alone.sizes["query"] == 12
    half = sweep.half_ap.sel(blocks=4, bins=8, query=alone["query"])
    # Another set of photos has its ties broken by another draw, which matters where a relevant one ties.
    scores = sksim.build_index(test_half.photos, "eoh", blocks=4).score(list(read_queries(test_half)))
    is_tied = np.array(
        [np.isin(row[own], row[~own]).any() for row, own in zip(scores, test_half.relevant, strict=True)]
    )
    assert is_tied.mean() < 0.5 and np.allclose(half[~is_tied], alone.ap[~is_tied])
    assert np.allclose(half, alone.ap, atol=1e-3)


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


def test_at_instance_level_each_sketch_goes_with_its_photo(bench):
    paired = bench.levels["instance"]
    halves = split_in_halves(paired)
    in_test = halves.test_photos[paired.relevant.argmax(axis=1)]
    assert halves.queries.tolist() == np.where(in_test, "test", "train").tolist()
    assert 8 <= in_test.sum() <= 16


def test_a_saved_sweep_loads_unchanged(sweep, tmp_path):
    sksim.save(sweep, tmp_path / "map.nc")
    assert sksim.load(tmp_path / "map.nc").equals(sweep)
