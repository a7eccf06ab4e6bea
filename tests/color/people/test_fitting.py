"""Fits must recover what simulated people were given."""

import tracemalloc
from dataclasses import astuple

import color_reference as reference
import numpy as np
import pytest
from scipy import special, stats

import sksim
from sksim.color.people import calibration, fitting, prediction
from sksim.color.people.log import Log, LoggedSketch
from sksim.color.sketching import Person
from sksim.color.space import to_points
from sksim.color.strategies import BASIC, center

SIGNATURES = reference.random_signatures(400)
ERROR = sksim.HumanError(spread=(16, 10, 6, 8, 12), bias=(5, 0, 7, 0, -4), gain=1.6, stray=0.2)


def tasks(n_targets, each, frames=1, signatures=SIGNATURES):
    sketches = [
        LoggedSketch(f"{t} {i}", str(t), np.arange(t * frames, (t + 1) * frames), np.zeros((3, 5)))
        for t in range(n_targets)
        for i in range(each)
    ]
    return Log(signatures, sketches)


def drawn(log, error=ERROR, **options):
    return prediction.redraw(log, Person(error=error), error.sigma, **options)


def test_the_error_model_has_the_moments_that_it_is_given():
    error, point = sksim.HumanError(ERROR.spread, ERROR.bias, ERROR.gain), np.array([160.0, 120, 50, 10, -20])
    circles = error(np.tile(point, (20_000, 1)), 2 * error.sigma, np.random.default_rng(0))
    assert circles.mean(axis=0) == pytest.approx([165, 120, 57, 16, -36], abs=0.6)
    assert circles.std(axis=0) == pytest.approx([32, 20, 12, 16, 24], rel=0.02)


def test_a_palette_and_strays():
    error = sksim.HumanError((1,) * 5, stray=0.3, palette=("red", "red", "blue", "gray"))
    red, blue, grey = to_points([(0.5, 0.5, name) for name in ("red", "blue", "gray")])
    circles = error(np.tile(grey + 3, (20_000, 1)), 1, np.random.default_rng(0))
    shares = [(circles[:, 2:] == colour[2:]).all(axis=1).mean() for colour in (red, blue, grey)]
    assert shares == pytest.approx([0.15, 0.075, 0.775], abs=0.01)
    assert (np.abs(circles[:, 0] - 163) > 5).mean() == pytest.approx(0.3 * 31 / 32, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("frames", [1, 4])
def test_the_fit_recovers_the_error_model_and_simulate_takes_it(frames):
    found = sksim.fit_error(drawn(tasks(100, 6, frames)))
    assert found.spread == pytest.approx(ERROR.spread, rel=0.12)
    assert found.bias == pytest.approx(ERROR.bias, abs=1.5)
    assert (found.gain, found.stray) == pytest.approx((1.6, 0.2), abs=0.05)
    assert found.palette == ()
    grid = {
        "strategies": ["Random"],
        "n_circles": [3],
        "rankers": ["idf"],
        "n_targets": 60,
        "n_variations": 16,
    }
    scores = [
        sksim.simulate(SIGNATURES, error=e, sigmas=[e.sigma], **grid).score.item() for e in (found, ERROR)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=0.04)


def test_the_fit_finds_a_palette():
    palette = ("black", "gray", "white", "tan", "teal", "plum", "olive", "salmon", "steelblue")
    log = drawn(tasks(50, 2), sksim.HumanError((10,) * 5, palette=palette))
    colours = [to_points([(0, 0, c) for c in names]) for names in (sksim.fit_error(log).palette, palette)]
    assert np.array_equal(*(np.unique(points, axis=0) for points in colours))


@pytest.mark.parametrize("sigma", [4, 24])
def test_the_closest_sigma_is_the_true_one(sigma):
    log = prediction.redraw(tasks(100, 3, 4), Person(), sigma)
    assert fitting.closest_sigma(log) == pytest.approx(sigma, rel=0.04)


@pytest.mark.parametrize("strategy", ["Saturated", "Center", "BorDom"])
def test_the_strategy_is_recognised(strategy):
    person = fitting.StrategyFit(strategy, 0.8, ERROR, log_likelihood=None).person
    log = prediction.redraw(tasks(300, 1), person, ERROR.sigma)
    found = max((fitting.fit_strategy(log, name) for name in BASIC), key=lambda fit: fit.log_likelihood.sum())
    assert (found.strategy, found.focus) == (strategy, pytest.approx(0.8, abs=0.15))


def test_a_fits_likelihood_is_that_of_the_definition():
    log = drawn(tasks(8, 2, frames=3))
    fit = fitting.fit_strategy(log, "Center")
    error, colours = fit.error, log.circles[:, 2:].astype(float)
    any_colour = stats.multivariate_normal(colours.mean(axis=0), np.cov(colours.T) + np.eye(3))

    def density(circle, points):
        offered = center(points) if center(points).any() else np.ones(len(points))
        picked = fit.focus * offered / offered.sum() + (1 - fit.focus) / len(points)
        expected = points * np.array([1, 1, 1, error.gain, error.gain]) + error.bias
        as_tuple = picked @ stats.norm.pdf(circle, expected, error.spread).prod(axis=1)
        return (1 - error.stray) * as_tuple + error.stray * any_colour.pdf(circle[2:]) / (320 * 240)

    for sketch, found in zip(log.sketches, fit.log_likelihood, strict=True):
        by_frame = [
            sum(np.log(density(circle, SIGNATURES[frame].points)) for circle in sketch.circles)
            for frame in sketch.frames
        ]
        assert found == pytest.approx(special.logsumexp(by_frame) - np.log(3))


def test_a_fit_to_long_videos_holds_one_sketch_at_a_time():
    log = drawn(tasks(2, 40, frames=200))
    sksim.fit_error(drawn(tasks(3, 4)))  # compiles
    n_pairs = len(log.circles) * len(SIGNATURES.points) / 2
    tracemalloc.start()
    sksim.fit_error(log)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * n_pairs


@pytest.mark.slow
def test_the_simulator_predicts_simulated_people():
    def fit(others):
        error = sksim.fit_error(others)
        return Person(error=error), error.sigma

    def gap(redrawn):
        copies = sksim.replay(redrawn, SIGNATURES, top_k=20).score.values.reshape(-1, 3)
        return sksim.compare(copies.mean(axis=1) - observed).iloc[0]

    log = drawn(tasks(12, 25, 3), seed=1)
    observed = sksim.replay(log, SIGNATURES, top_k=20).score
    fitted = gap(prediction.redraw(log, *fit(drawn(tasks(12, 25, 3), seed=2)), repeats=3))
    assert fitted.low < 0 < fitted.high
    assert gap(prediction.redraw(log, Person(), 4, repeats=3)).low > 0


@pytest.mark.slow
@pytest.mark.parametrize("batch", [200, 30])
def test_calibration_recovers_the_corrections_and_wins_on_unseen_targets(batch, monkeypatch):
    monkeypatch.setattr(calibration, "_BATCH_SKETCHES", batch)
    error = sksim.HumanError((24, 24, 6, 9, 9), bias=(0, 0, 15, 0, 0), gain=1.8, stray=0.1)
    found = sksim.calibrate(drawn(tasks(200, 1), error))
    assert found.lighter == pytest.approx(15, abs=2)
    assert found.gain == pytest.approx(1.8, rel=0.15)
    assert found.lightness / found.position == pytest.approx(4, rel=0.3)
    unseen = drawn(Log(SIGNATURES, tasks(400, 1).sketches[200:]), error, seed=1)
    new, old = (sksim.replay(unseen, SIGNATURES, ranker=ranker).score for ranker in (found.ranker(), "idf"))
    assert sksim.compare(new - old).low.item() > 0


@pytest.mark.parametrize("frames", [1, 100])
def test_the_work_of_calibration_is_linear_in_the_log(frames):
    n = 60_000
    signatures = sksim.Signatures(np.zeros((n, 5)), np.ones(n), np.arange(n + 1))

    def distances(n_targets):
        batches = map(calibration._batch, calibration._parts(tasks(n_targets, 1, frames, signatures)))
        return sum(len(batch.circles) * len(batch.images) for batch in batches)

    few = 200 if frames == 1 else 50
    assert 9.9 < distances(10 * few) / distances(few) < 10.5


def test_a_videos_keyframes_are_held_out_together():
    videos = sksim.Signatures(np.zeros((6, 5)), np.ones(6), range(7), videos=list("aabbcc"))
    held = [fold.held.tolist() for fold in tasks(6, 2, signatures=videos).folds()]
    assert held == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]


@pytest.mark.parametrize(
    ("fit", "log", "message"),
    [
        (sksim.fit_error, tasks(3, 1), "at least 20 circles, and the log has 9"),
        (sksim.calibrate, tasks(3, 1), "at least 20 circles, and the log has 9"),
        (lambda log: list(log.folds()), tasks(2, 20), "at least 3 targets, and the log has 2"),
        (lambda log: list(log.folds()), tasks(7, 1), "holding a target out leaves 18"),
    ],
)
def test_too_little_to_fit(fit, log, message):
    with pytest.raises(sksim.InputError, match=message):
        fit(log)


@pytest.mark.slow
def test_calibration_hardly_moves_without_one_target():
    log = drawn(tasks(15, 10), sksim.HumanError((25, 25, 15, 9, 9), (0, 0, 8, 0, 0), gain=1.4, stray=0.35))
    whole = np.array(astuple(sksim.calibrate(log)))
    folds = np.array([astuple(sksim.calibrate(fold.others)) for fold in log.folds()])
    assert (folds.min(axis=0) <= whole).all() and (whole <= folds.max(axis=0)).all()
    assert np.abs(folds / whole - 1).max() < 0.3
