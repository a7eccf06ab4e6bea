import json

import color_reference as reference
import numpy as np
import pytest
import xarray as xr

import sksim
from sksim.color import experiment, measures

GRID = {
    "strategies": ["Random", "CenSat", "Dom&Sat"],
    "sigmas": [2, 16],
    "n_circles": [1, 3],
    "n_variations": 5,
}


@pytest.fixture(scope="module")
def signatures():
    return reference.random_signatures(400, copies=100)


@pytest.fixture(scope="module")
def cube(signatures):
    return sksim.simulate(signatures, n_targets=20, **GRID)


def test_every_measure_equals_brute_force(signatures, cube):
    assert cube.score.dims == ("strategy", "sigma", "n_circles", "ranker")
    assert cube.top_k == 40
    for index in np.ndindex(cube.score.shape):
        cell = cube.isel(dict(zip(cube.score.dims, index, strict=True)))
        how = {dim: cell[dim].item() for dim in ("strategy", "sigma", "n_circles")}
        formula, expected = getattr(reference, cell.ranker.item()), np.full((20, 5), np.nan)
        for i, target in enumerate(cube.target.values):
            sketches = sksim.simulated_sketches(signatures, target, n_variations=5, **how)
            if sketches.size:
                scores = [
                    reference.scores(signatures, sketch, formula, how["sigma"], 40) for sketch in sketches
                ]
                expected[i] = np.mean([reference.measures(s, target, 40) for s in scores], axis=0)
        np.testing.assert_allclose(cell.target_score, expected[:, 0], atol=1e-9)
        np.testing.assert_allclose(
            [cell.score, cell.mrr, *cell.recall], np.nanmean(expected, axis=0), atol=1e-9
        )
        assert cell.n_targets == np.isfinite(expected[:, 0]).sum()
    assert cube.n_targets.sel(strategy="CenSat") < 20
    assert 1 < cube.mean_circles.sel(strategy="CenSat", n_circles=3) < 3


def test_a_cell_does_not_depend_on_the_others_or_on_the_cores(signatures, cube, monkeypatch):
    monkeypatch.setenv("SKSIM_THREADS", "1")
    alone = sksim.simulate(
        signatures, strategies="dom&sat", sigmas=16, n_circles=3, rankers="idf", n_targets=8, n_variations=5
    )
    xr.testing.assert_equal(alone.target_score, cube.target_score.sel(alone.target_score.indexes))


def test_a_scorer_gives_what_the_same_formula_gives(signatures, cube):
    def plain(circles, signatures, sigma, theta):
        return reference.scores(signatures, circles, reference.idf, sigma, theta)

    slow = sksim.simulate(signatures, n_targets=20, rankers={"idf": plain}, **GRID)
    xr.testing.assert_allclose(slow.target_score, cube.target_score.sel(ranker=["idf"]))


def test_many_variations_span_several_passes(signatures):
    one = {"strategies": ["Random"], "sigmas": [12], "n_circles": [2], "rankers": ["idf"], "n_targets": 1}
    cube = sksim.simulate(signatures, n_variations=600, **one)
    target = cube.target.item()
    sketches = sksim.simulated_sketches(signatures, target, sigma=12, n_variations=600)
    scores = [reference.scores(signatures, sketch, reference.idf, 12, 40) for sketch in sketches]
    assert cube.score.item() == pytest.approx(np.mean([reference.measures(s, target, 40)[0] for s in scores]))


def test_the_error_is_one_standard_normal_draw_scaled_by_sigma(signatures):
    target = int(np.diff(signatures.offsets).argmax())
    at = {
        sigma: sksim.simulated_sketches(signatures, target, sigma=sigma, n_circles=30, n_variations=400)
        for sigma in (1e-9, 1, 8)
    }
    draws = (at[1] - at[1e-9]).reshape(-1, 5)
    np.testing.assert_allclose(at[8] - at[1e-9], 8 * (at[1] - at[1e-9]), atol=1e-3)
    np.testing.assert_allclose(np.cov(draws.T), np.eye(5), atol=0.04)
    fewer = sksim.simulated_sketches(signatures, target, sigma=8, n_circles=2, n_variations=3)
    np.testing.assert_array_equal(fewer, at[8][:3, :2])


def test_identical_images_share_their_positions():
    same = sksim.Signatures([[160, 120, 50, 0, 0]] * 4, [1] * 4, range(5))
    cube = sksim.simulate(same, strategies=["Random", "Border"], sigmas=[1], n_circles=[1], top_k=10)
    assert same.duplicates == 3
    assert cube.score.sel(strategy="Random").values.ravel() == pytest.approx([(9 + 8 + 7 + 6) / 40] * 2)
    assert cube.chance == pytest.approx(0.75)
    assert cube.n_targets.values.tolist() == [4, 0]
    assert cube.score.sel(strategy="Border").isnull().all()


@pytest.mark.parametrize(("n", "top_k"), [(1, 2), (21, 3), (9_990, 999), (335_944, 1000)])
def test_default_top_k(n, top_k):
    assert measures.default_top_k(n) == top_k


def test_a_saved_cube_comes_back_whole_with_its_provenance(signatures, cube, tmp_path):
    sksim.save(cube, tmp_path / "scores.nc")
    loaded = sksim.load(tmp_path / "scores.nc")
    xr.testing.assert_identical(loaded, cube)
    assert loaded.fingerprint == signatures.fingerprint
    assert json.loads(loaded.parameters).items() >= {"seed": 0, "theta": 40, "n_variations": 5}.items()
    assert json.loads(loaded.versions)["numpy"] == np.__version__


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": ["Centre"]}, "Did you mean 'Center'"),
        ({"strategies": [lambda points, weights, shuffled: [0, 0]]}, "distinct tuple numbers"),
        ({"strategies": [lambda points, weights, shuffled: weights > 0]}, "distinct tuple numbers"),
        ({"error": lambda points, sigma, rng: points[0]}, "An error model"),
        ({"sigmas": [4, 0]}, "sigmas must be a number above 0"),
        ({"sigmas": [4, 4.0]}, "different"),
        ({"n_circles": [1.5]}, "whole number"),
        ({"rankers": []}, "one or more"),
        ({"n_variations": 10**9}, "too large"),
    ],
)
def test_bad_input_is_named(signatures, options, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.simulate(signatures, **options)


def test_the_keyframes_of_a_video_count_as_one():
    plain = reference.random_signatures(60)
    videos = ["", "", *np.repeat(list("abcdef"), 10)[2:]]
    sources = [0, 2, *range(2, 60)]  # the second photo is a crop of a keyframe
    frames = sksim.Signatures(plain.points, plain.weights, plain.offsets, sources=sources, videos=videos)
    cube = sksim.simulate(frames, strategies=["Random"], sigmas=[30], n_circles=[1], n_variations=3)
    assert np.unique(cube.target_source, return_counts=True)[1].tolist() == [1, 9, 10, 10, 10, 10, 10]
    np.testing.assert_array_equal(cube.score_low.values.ravel(), sksim.summarize(cube.target_score).low)


def test_sketches_of_pixels_are_the_same_for_any_extractor(small_demo):
    photos, seen = sksim.open_collection(small_demo / "photos" / "star"), []

    def looks(points, weights, shuffled):
        seen.append(points)
        return shuffled

    for merge_distance in (18, 40):
        images = sksim.extract_signatures(photos, merge_distance=merge_distance)
        cube = sksim.simulate(images, strategies=[looks], sigmas=[1], n_targets=1, top_k=10, pixels=photos)
    np.testing.assert_array_equal(*seen)
    assert cube.score.max() > cube.chance


def interrupted(monkeypatch, signatures, **options):
    """Simulate, but leave every checkpoint behind, as an interrupt at the very end would."""
    with monkeypatch.context() as patch:
        patch.setattr(experiment.Cache, "drop", lambda *_: None)
        return sksim.simulate(signatures, **options)


@pytest.mark.parametrize("edited", ["strategies", "error", "rankers"])
def test_an_edit_that_shows_on_few_targets_is_not_mixed_with_checkpoints(signatures, monkeypatch, edited):
    def version(edit):
        def strategy(points, weights, shuffled):
            return shuffled[::-1] if edit and len(points) == 7 else shuffled

        def error(points, sigma, rng):
            return points + rng.normal(0, sigma, points.shape) * (3 if edit and points.shape[1] == 7 else 1)

        def scorer(circles, signatures):
            return reference.scores(signatures, circles, reference.idf, 16, 40) * (-1 if edit else 1)

        own = {"strategies": [strategy], "error": error, "rankers": [scorer]}
        return {"strategies": ["Random"], "sigmas": [16], "n_circles": [1], "n_variations": 2} | {
            edited: own[edited],
            "n_targets": 100,
        }

    fresh = sksim.simulate(signatures, **version(True))
    assert not interrupted(monkeypatch, signatures, **version(False)).equals(fresh)
    xr.testing.assert_identical(sksim.simulate(signatures, **version(True)), fresh)


def test_own_strategies_resume(signatures, monkeypatch):
    options = {"strategies": [lambda points, weights, shuffled: shuffled[::-1]], "n_targets": 5}
    first = interrupted(monkeypatch, signatures, **options)
    monkeypatch.setattr(experiment, "target_record", None)
    xr.testing.assert_identical(sksim.simulate(signatures, **options), first)


def test_sketches_from_pixels_are_those_that_the_cube_ranks(small_demo):
    photos = sksim.open_collection(small_demo / "photos" / "star")
    signatures, options = sksim.extract_signatures(photos), {"n_variations": 1, "pixels": photos}
    cube = sksim.simulate(
        signatures, strategies="Distinctive", sigmas=16, n_circles=2, rankers="idf", top_k=9, **options
    )
    for target, score in cube.target_score.squeeze().to_series().items():
        [sketch] = sksim.simulated_sketches(signatures, target, strategy="Distinctive", sigma=16, **options)
        scores = sksim.score_images(signatures, sketch)
        assert score == pytest.approx(max(8 - (scores > scores[target]).sum(), 0) / 9 * (scores[target] > 0))
