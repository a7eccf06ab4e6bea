"""Fits must recover what simulated people were given."""

import color_reference as reference
import numpy as np
import pytest

import sksim
from sksim.color.people import calibration, fitting, prediction
from sksim.color.people.fitting import Person
from sksim.color.people.log import Log, Sketch
from sksim.color.people.replay import by_target, difference
from sksim.color.space import to_points

SIGNATURES = reference.random_signatures(400)
ERROR = sksim.HumanError(spread=(16, 10, 6, 8, 12), bias=(5, 0, 7, 0, -4), gain=1.6, stray=0.2)


def tasks(n_targets, each, frames=1):
    sketches = [
        Sketch(f"{t} {i}", str(t), np.arange(t * frames, (t + 1) * frames), np.zeros((3, 5)))
        for t in range(n_targets)
        for i in range(each)
    ]
    return Log(SIGNATURES, sketches)


def test_the_error_model_has_the_moments_that_it_is_given():
    error, point = sksim.HumanError(ERROR.spread, ERROR.bias, ERROR.gain), np.array([160.0, 120, 50, 10, -20])
    drawn = error(np.tile(point, (20_000, 1)), 2 * error.sigma, np.random.default_rng(0))
    assert drawn.mean(axis=0) == pytest.approx([165, 120, 57, 16, -36], abs=0.6)
    assert drawn.std(axis=0) == pytest.approx([32, 20, 12, 16, 24], rel=0.02)


def test_a_palette_and_strays():
    error = sksim.HumanError((1,) * 5, stray=0.3, palette=("red", "red", "blue", "gray"))
    red, blue, grey = to_points([(0.5, 0.5, name) for name in ("red", "blue", "gray")])
    drawn = error(np.tile(grey + 3, (20_000, 1)), 1, np.random.default_rng(0))
    shares = [(drawn[:, 2:] == colour[2:]).all(axis=1).mean() for colour in (red, blue, grey)]
    assert shares == pytest.approx([0.15, 0.075, 0.775], abs=0.01)
    assert (np.abs(drawn[:, 0] - 163) > 5).mean() == pytest.approx(0.3 * 31 / 32, abs=0.01)


@pytest.mark.parametrize("frames", [1, 4])
def test_the_fit_recovers_the_error_model_and_simulate_takes_it(frames):
    found = sksim.fit_error(prediction.redraw(tasks(100, 6, frames), Person(ERROR)))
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
    log = prediction.redraw(tasks(50, 2), Person(sksim.HumanError((10,) * 5, palette=palette)))
    colours = [to_points([(0, 0, c) for c in names]) for names in (sksim.fit_error(log).palette, palette)]
    assert np.array_equal(*(np.unique(points, axis=0) for points in colours))


@pytest.mark.parametrize("sigma", [4, 24])
def test_the_closest_sigma_is_the_true_one(sigma):
    assert fitting.closest_sigma(prediction.redraw(tasks(100, 3, 4), sigma)) == pytest.approx(sigma, rel=0.04)


@pytest.mark.parametrize("strategy", ["Saturated", "Center", "BorDom"])
def test_the_strategy_is_recognised(strategy):
    log = prediction.redraw(tasks(150, 1), Person(ERROR, strategy, 0.9))
    table = fitting.resemblance(log)
    assert table.index[0] == fitting.fit_person(log).strategy == strategy
    assert table.low.iloc[0] > 0


def test_the_simulator_predicts_simulated_people():
    log = prediction.redraw(tasks(12, 25, 3), Person(ERROR), seed=1)
    observed = sksim.replay(log, SIGNATURES, top_k=20)
    redrawn = prediction.redraw_held_out(log, lambda others: Person(sksim.fit_error(others)), repeats=3)
    _, low, high = difference(prediction.predicted(redrawn, observed).score, observed.score)
    assert low < 0 < high
    assert (
        prediction.predicted(prediction.redraw(log, 4), observed).score.mean() > by_target(observed.score)[2]
    )


def test_calibration_recovers_the_corrections_and_wins_on_unseen_targets():
    error = sksim.HumanError((24, 24, 6, 9, 9), bias=(0, 0, 15, 0, 0), gain=1.8, stray=0.1)
    found = sksim.calibrate(prediction.redraw(tasks(200, 1), Person(error)))
    assert found.lighter == pytest.approx(15, abs=2)
    assert found.gain == pytest.approx(1.8, rel=0.15)
    assert found.lightness / found.position == pytest.approx(4, rel=0.3)
    unseen = prediction.redraw(Log(SIGNATURES, tasks(400, 1).sketches[200:]), Person(error), seed=1)
    new, old = (sksim.replay(unseen, SIGNATURES, ranker=ranker).score for ranker in (found.ranker(), "idf"))
    assert difference(new, old)[1] > 0


def test_a_targets_sketches_have_no_part_in_its_constants():
    log = prediction.redraw(tasks(3, 12), Person(ERROR))
    changed = log._replace(
        sketches=[s._replace(circles=s.circles + 9 * (s.target == "0")) for s in log.sketches]
    )
    before, after = calibration.held_out(log), calibration.held_out(changed)
    assert [a == b for a, b in zip(before.constants, after.constants, strict=True)] == [True, False, False]
    own = sksim.replay(log, SIGNATURES, ranker=before.constants[1].ranker())
    assert before.replay.score[12:24].equals(own.score[12:24])


def test_too_little_to_fit():
    with pytest.raises(sksim.InputError, match="at least 20 circles"):
        sksim.fit_error(tasks(3, 1))
    with pytest.raises(sksim.InputError, match="at least 3 targets"):
        calibration.held_out(tasks(2, 20))
