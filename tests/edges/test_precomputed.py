"""Scores and embeddings from anyone's model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity

import sksim
from sksim.edges.vectors import checked_rows


@pytest.fixture(scope="module")
def vectors(bench):
    rng = np.random.default_rng(0)
    return tuple(
        rng.normal(size=(n, 6)) * rng.random((n, 1)) for n in (len(bench.queries), len(bench.photos))
    )


def test_every_form_gives_scikit_learns_average_precision(bench, vectors, tmp_path):
    scores = cosine_similarity(*vectors)
    expected = list(map(average_precision_score, bench.relevant, scores))
    for name, array in {"a+b": scores, "sketches": vectors[0], "photos": vectors[1]}.items():
        np.save(tmp_path / f"{name}.npy", array)
    files = (tmp_path / "sketches.npy", tmp_path / "photos.npy")
    for method in [scores, vectors, list(vectors), tmp_path / "a+b.npy", files, "{}+{}".format(*files)]:
        result = sksim.evaluate(bench, method=method)
        assert result.ap.values == pytest.approx(expected)
        assert str(tmp_path) not in str(result.attrs)


def test_scores_keep_their_precision(bench):
    for scores in (
        1 + 1e-12 * bench.relevant,
        2**60 + bench.relevant.astype(int),
        bench.relevant.astype("u1"),
    ):
        assert sksim.evaluate(bench, scores)["map"] == 1


def test_rows_may_include_the_sketches_that_were_left_out(bench, vectors):
    fewer = replace(bench, queries=bench.queries[5:])
    assert np.array_equal(sksim.evaluate(fewer, vectors).ap, sksim.evaluate(bench, vectors).ap[5:])


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (np.zeros((240, 24)), r"shape \(240, 24\), but this benchmark needs \(24, 240\)"),
        (np.zeros(24), r"shape \(24,\)"),
        ((np.zeros((240, 3)), np.zeros((24, 3))), r"needs \(24, 3\) and \(240, 3\)"),
        ((np.zeros((24, 3)), np.zeros((240, 4))), r"needs \(24, 3\) and \(240, 3\)"),
        ((np.zeros((24, 3)), np.full((240, 3), np.inf)), "must be finite"),
        (np.full((24, 240), np.nan), "arch/0000.png needs a score for each photo, none of them NaN"),
        (np.full((24, 240), "a"), "must be numbers"),
        ("nowhere.npy", "no file"),
        ("a.npy+b.npy+c.npy", "one array of scores, or two"),
    ],
    ids=range(9),
)
def test_wrong_arrays_get_a_short_error(bench, method, message):
    with pytest.raises(sksim.InputError, match=message) as error:
        sksim.evaluate(bench, method)
    assert len(str(error.value)) < 220


def test_a_file_of_objects_is_not_unpickled(bench, tmp_path):
    np.save(tmp_path / "scores.npy", {"scores": 1})
    with pytest.raises(sksim.InputError, match="not one array of numbers"):
        sksim.evaluate(bench, tmp_path / "scores.npy")


def test_labels_align_scores_and_embeddings_in_any_order(bench, vectors):
    expected = sksim.evaluate(bench, vectors).ap.values
    names = (
        [query.file.name for query in bench.queries],
        [f"/data/photos/{name}" for name in bench.photos.names],
    )
    frames = [
        pd.DataFrame(rows, index).sample(frac=1, random_state=0)
        for rows, index in zip(vectors, names, strict=True)
    ]
    scores = pd.DataFrame(cosine_similarity(*frames), frames[0].index, frames[1].index)
    unlabelled = [pd.DataFrame(cosine_similarity(*vectors)), xr.DataArray(cosine_similarity(*vectors))]
    for method in [frames, list(map(xr.DataArray, frames)), scores, xr.DataArray(scores), *unlabelled]:
        assert sksim.evaluate(bench, method).ap.values == pytest.approx(expected)
    np.testing.assert_array_equal(checked_rows("embeddings", frames[1], bench.photos.names), vectors[1])
    for wrong, message in [
        (scores[1:], "lack 1 of"),
        (scores.T, "lack"),
        (pd.concat([scores] * 2), "Two labels"),
    ]:
        with pytest.raises(sksim.InputError, match=message):
            sksim.evaluate(bench, wrong)


def test_numbers_that_may_be_names_or_positions_are_refused():
    with pytest.raises(sksim.InputError, match="positions or their file names"):
        checked_rows("embeddings", pd.DataFrame(np.eye(11)), sorted(f"{number}.jpg" for number in range(11)))


@pytest.mark.slow
def test_tensors_work_in_bfloat16_and_with_gradients(bench, vectors):
    torch = pytest.importorskip("torch")
    tensors = [torch.tensor(rows, dtype=torch.bfloat16, requires_grad=True) for rows in vectors]
    expected = sksim.evaluate(bench, [np.array(each.tolist()) for each in tensors]).ap.values
    assert sksim.evaluate(bench, tensors).ap.values == pytest.approx(expected)
