"""One result of sksim in the place of another gets an error that says what was needed."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import sksim
from sksim import views

RED = [(0.5, 0.5, "red")]
FEW = {"n_targets": 6, "n_variations": 1}


@pytest.fixture(scope="module")
def given(small_demo):
    photos = sksim.open_collection(small_demo / "photos", keyframe_folders=True)
    signatures = sksim.extract_signatures(photos)
    cube = sksim.simulate(signatures, **FEW)
    return SimpleNamespace(photos=photos, signatures=signatures, cube=cube)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda my: sksim.search_color(my.photos, RED), "extract_signatures"),
        (lambda my: sksim.score_images(my.photos, np.ones((1, 5))), "extract_signatures"),
        (lambda my: sksim.score_images(my.signatures, RED), "use search_color"),
        (lambda my: sksim.search_sequence(my.photos, [RED]), "extract_signatures"),
        (lambda my: sksim.simulate_sequences(my.photos), "extract_signatures"),
        (lambda my: sksim.simulate_sequences(my.signatures, seed=-1), "seed must be"),
        (lambda my: sksim.simulated_sketches(my.photos, 0), "extract_signatures"),
        (lambda my: sksim.simulated_sketches(my.signatures, 0, n_circles=-1), "n_circles must be"),
        (lambda my: sksim.simulate(my.signatures, pixels=True), "exactly these photos"),
        (lambda my: sksim.sweep_eoh(my.photos), "open_benchmark"),
        (lambda my: sksim.fit_error("log.csv"), "open_log"),
        (lambda my: sksim.calibrate("log.csv"), "open_log"),
        (lambda my: sksim.judge_claims(my.signatures), "not a cube"),
        (lambda my: sksim.drawing_guide(my.photos), "not a cube"),
        (lambda my: sksim.drawing_guide(my.cube, sigma=3), "Choose from: 1, 2, 4, 8, 16"),
        (lambda my: sksim.drawing_guide(sksim.join({0: my.cube, 1: my.cube}, "seed")), r"isel\(seed=0\)"),
        (lambda my: sksim.join([my.cube, my.cube], "seed"), "as a dict"),
        (lambda my: sksim.save(my.signatures, "unwritten.nc"), "takes a Dataset"),
        (lambda my: sksim.export_table(my.cube.score, "unwritten.tex"), "Give a table"),
        (lambda my: views.dots(my.cube.score), "Give a table"),
        (lambda my: views.heatmap(my.cube.score, "sigma", "strategy"), "Give a table"),
        (lambda my: views.interval(sksim.summarize(my.cube.target_score)), "one row"),
    ],
)
def test_the_error_says_what_was_needed(given, call, message):
    with pytest.raises(sksim.InputError, match=message):
        call(given)


def test_a_cube_of_one_selected_ranker_is_judged_as_in_the_whole(given):
    one = given.cube.sel(ranker="idf")
    *on_drawing, _ = sksim.drawing_guide(given.cube, ranker="idf").items()
    assert list(sksim.drawing_guide(one).items()) == on_drawing
    without_minmax = [1, 3, 4, 6, 7, 8, 9]
    pd.testing.assert_frame_equal(
        sksim.judge_claims(one).verdicts.loc[without_minmax],
        sksim.judge_claims(given.cube).verdicts.loc[without_minmax],
    )


def test_a_name_serves_for_a_position_and_one_value_for_a_list(given):
    signatures = given.signatures
    by_name = sksim.simulated_sketches(signatures, signatures.names[-1])
    assert np.array_equal(by_name, sksim.simulated_sketches(signatures, len(signatures) - 1))
    assert np.array_equal(by_name, sksim.simulated_sketches(signatures, -1))
    single = sksim.simulate_sequences(signatures, sigmas=8, n_sketches=2, **FEW)
    assert single.identical(sksim.simulate_sequences(signatures, sigmas=[8], n_sketches=[2], **FEW))


def test_a_series_is_exported_as_one_column(tmp_path):
    sksim.export_table(pd.Series({"idf": 0.5}, name="mean").rename_axis("ranker"), tmp_path / "a.md")
    assert (tmp_path / "a.md").read_text().splitlines()[::2] == ["| ranker | mean |", "| idf | 0.500 |"]


def test_the_explorer_needs_a_cubes_attributes(given):
    with pytest.raises(sksim.InputError, match="lost the attributes"):
        views.widgets.CubeExplorer(given.cube.drop_attrs())


@pytest.mark.filterwarnings("ignore:overflow")
def test_embeddings_that_overflow_are_refused(given):
    with pytest.raises(sksim.InputError, match="finite numbers"):
        sksim.search_edges(given.photos, np.eye(30), method="deep", embeddings=np.full((240, 2), 1e300))


def test_a_repeated_name_stands_for_its_first_image():
    twins = sksim.Signatures([[1] * 5, [2] * 5], [1, 1], [0, 1, 2], ["a", "a"])
    assert twins["a"].points.tolist() == [[1] * 5]
