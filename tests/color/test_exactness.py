"""Whatever formula, θ, σ and scale are accepted, the fast paths give what brute force gives in float64."""

import importlib
import math
import sys

import color_reference as reference
import numba
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

import sksim
from sksim.color import rankers
from sksim.color.people.calibrated import linear
from sksim.color.people.readings import idf_charged, idf_printed
from sksim.color.rankers import Matches, Ranker

SIGNATURES = reference.random_signatures(300, copies=10)
FEW = {"strategies": ["Random"], "sigmas": [4], "n_circles": [1, 3], "n_targets": 12, "n_variations": 3}


def biweight(distance, circle):
    return (1 - (distance / 40) ** 2) ** 2  # rises again past 40


def spike(distance, circle):
    return 100.0 if 33 < distance < 33.1 else 60 - distance


def rises_when_rare(distance, circle):
    return distance if circle.matches < 20 else 1 / (1 + distance)


def drowned(distance, circle):
    return 1e9 - distance


def bell(distance, circle):
    return math.exp(-((distance / circle.sigma) ** 2) / 2)  # underflows in float32


def root(distance, circle):
    return np.sqrt(50 - distance)  # NaN past 50


BUILTIN = [rankers.minmax, rankers.idf, linear, idf_printed, idf_charged]
OWN = [biweight, spike, rises_when_rare, drowned, bell, root]


def bounds_of_scores(function, circles, sigma, theta, scale):
    """The least and greatest float64 score of each image, if each δ may be off by as much as float32 rounds."""
    low, high, retrieved = np.zeros((3, len(SIGNATURES)))
    for circle in circles.astype(float):
        to_tuples = np.linalg.norm((SIGNATURES.points - circle) * scale, axis=1)
        d = np.minimum.reduceat(to_tuples, SIGNATURES.offsets[:-1])
        match = d <= theta
        n, limit = match.sum(), theta if theta < np.inf else to_tuples.max()
        figures = Matches(*np.float64([sigma, theta, limit, d.min(), n, len(d), np.log(len(d) / max(n, 1))]))
        off = 2e-4 * max(scale) + 1e-6 * d[match]
        values = [[function(each, figures) for each in d[match] + sign * off] for sign in (-1, 0, 1)]
        low[match] += np.min(values, axis=0)
        high[match] += np.max(values, axis=0)
        retrieved += match
    return np.where(retrieved, [low, high], -np.inf) / len(circles)


def assert_possible(better, tied, bounds, target, cap):
    low, high = bounds
    if high[target] == -np.inf:
        assert (better, tied) == (cap, 1)
    else:
        assert better >= min((low > high[target]).sum(), cap)
        assert (high >= low[target]).sum() >= (cap if better == cap else better + tied)


def powers_of_ten(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


SETTINGS = {
    "theta": st.sampled_from([40.0, math.inf]) | powers_of_ten(0.5, 2.5) | powers_of_ten(2.5, 7),
    "sigma": st.sampled_from([1.0, 4.0, 16.0]) | powers_of_ten(-1, 4),
    "scale": st.just((1,) * 5)
    | st.tuples(*[powers_of_ten(-2, 1)] * 5)
    | powers_of_ten(-3, 3).map(lambda s: (s,) * 5),
    "seed": st.integers(0, 1000),
}
SKETCHES = [(0,), (1,), (0, 1), (2, 0, 1)]


def drawn(seed):
    """A target, and two variations of three circles near its tuples."""
    rng = np.random.default_rng(seed)
    target = int(rng.integers(len(SIGNATURES)))
    error = rng.choice([1, 6, 20]) * rng.normal(size=(2, 3, 5))
    return target, (rng.choice(SIGNATURES[target].points, 3) + error).astype("f4")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:invalid value")
@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(function=st.sampled_from(BUILTIN + OWN), cap=st.sampled_from([20, 1000]), **SETTINGS)
@example(function=rankers.idf, cap=1000, theta=999_999.0, sigma=4.0, scale=(1,) * 5, seed=0)
@example(function=biweight, cap=1000, theta=80.0, sigma=4.0, scale=(1,) * 5, seed=0)
@example(function=root, cap=1000, theta=80.0, sigma=4.0, scale=(1,) * 5, seed=0)
def test_a_formula_equals_brute_force_or_is_refused(function, cap, theta, sigma, scale, seed):
    from sksim.color.experiment import standings
    from sksim.color.search import retrieve

    (target, circles), ranker = drawn(seed), Ranker(function, scale=scale)
    try:
        found = standings(
            SIGNATURES, target, circles, np.full(2, sigma), SKETCHES, [ranker], theta=theta, cap=cap
        )
        searched = retrieve(SIGNATURES, circles[0, list(SKETCHES[-1])], ranker, sigma, theta)
    except sksim.InputError:
        assert 1e6 < theta < np.inf or (function is root and theta > 50)
        return
    for s, v in [(0, 0), (1, 1), (2, 1), (3, 0)]:
        bounds = bounds_of_scores(function, circles[v, list(SKETCHES[s])], sigma, theta, scale)
        assert_possible(found.better[0, s, v], found.tied[0, s, v], bounds, target, cap)
    better, tied = (searched > searched[target]).sum(), (searched == searched[target]).sum()
    assert_possible(*((better, tied) if searched[target] > -np.inf else (1000, 1)), bounds, target, 1000)
    assert np.array_equal(searched > -np.inf, bounds[1] > -np.inf)


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    cap=st.sampled_from([20, 1000]), sigma=SETTINGS["sigma"], scale=SETTINGS["scale"], seed=SETTINGS["seed"]
)
def test_bayes_equals_brute_force(cap, sigma, scale, seed):
    from sksim.color.experiment import standings

    (target, circles), ranker = drawn(seed), Ranker(rankers.bayes, scale=scale)
    found = standings(SIGNATURES, target, circles, np.full(2, sigma), SKETCHES, [ranker], theta=40, cap=cap)
    rounding = np.array([[-1e-13], [1e-13]])
    starts, sizes = SIGNATURES.offsets[:-1], np.diff(SIGNATURES.offsets)
    for s, v in np.ndindex(len(SKETCHES), 2):
        gaps = (SIGNATURES.points.astype(float) - circles[v, list(SKETCHES[s]), None]) * scale
        distances = np.linalg.norm(gaps, axis=2)
        off = 2e-4 * max(scale) + 1e-6 * distances
        exponents = -(np.array([distances + off, np.maximum(distances - off, 0)]) ** 2) / (2 * sigma**2)
        bounds = (np.logaddexp.reduceat(exponents, starts, axis=2) - np.log(sizes)).sum(axis=1)
        assert_possible(found.better[0, s, v], found.tied[0, s, v], bounds + rounding, target, cap)


def test_a_formula_that_rises_past_40_simulates_as_brute_force_does():
    cube = sksim.simulate(SIGNATURES, rankers=[biweight], theta=80, **FEW)
    for target in cube.target.values.tolist():
        sketches = sksim.simulated_sketches(SIGNATURES, target, sigma=4, n_circles=3, n_variations=3)
        scores = [
            reference.scores(SIGNATURES, each, lambda d, **_: biweight(d, None), 4, 80) for each in sketches
        ]
        expected = np.mean([reference.measures(each, target, 30)[0] for each in scores])
        assert cube.target_score.sel(target=target, n_circles=3).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    "name", ["idf", "idf_charged", "idf_printed", "idf_l1", "idf_weighted", "calibrated"]
)
def test_a_theta_beyond_all_distances_ranks_as_infinity_does(name):
    huge, infinite = (
        sksim.simulate(SIGNATURES, rankers=[name], theta=theta, **FEW) for theta in (999_999, np.inf)
    )
    np.testing.assert_array_equal(huge.target_score.sel(n_circles=1), infinite.target_score.sel(n_circles=1))
    searches = [
        sksim.search_color(SIGNATURES, [(0.5, 0.5, "tan")], ranker=name, theta=theta)
        for theta in (999_999, np.inf)
    ]
    assert list(searches[0].name) == list(searches[1].name)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"theta": 1e9}, "or inf for no limit"), ({"ranker": root, "theta": 80}, "'root' must be finite")],
)
def test_what_cannot_be_computed_is_refused(options, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.score_images(SIGNATURES, SIGNATURES[0].points[:1], **options)
    with pytest.raises(sksim.InputError, match=message):
        sksim.simulate(SIGNATURES, rankers=[options.get("ranker", "idf")], theta=options["theta"], **FEW)


def test_a_scorers_scale_applies_to_the_tuples_too():
    scale, circles = np.array([0.5, 0.5, 1, 1, 1]), SIGNATURES[40].points[:3]
    found = sksim.score_images(SIGNATURES, circles, ranker=Ranker(rankers.bayes, scale=tuple(scale)), sigma=8)
    expected = [
        sum(logsumexp(-(((points - c) * scale) ** 2).sum(axis=1) / 128, b=1 / len(points)) for c in circles)
        for points, _ in (SIGNATURES[i] for i in range(len(SIGNATURES)))
    ]
    assert found == pytest.approx(expected)
    assert found.argmax() == 40


def at_distance_10(formula):
    one = sksim.Signatures([[110, 120, 50, 0, 0]], [1], [0, 1])
    return sksim.score_images(one, [[100, 120, 50, 0, 0]], ranker=formula).item()


MODULES = {
    "its code": "def mine(distance, circle):\n    return {} - distance",
    "a constant": "TOP = {}\ndef mine(distance, circle):\n    return TOP - distance",
    "an array": "import numpy\nTOP = numpy.array([{}])\ndef mine(distance, circle):\n    return TOP[0] - distance",
    "a closure": "def make(top):\n    return lambda distance, circle: top - distance\nmine = make({})",
    "a helper": "import numba\n@numba.njit\ndef top():\n    return {}\ndef mine(d, circle):\n    return top() - d",
    "a module": "import math\nmath.TOP = {}\ndef mine(distance, circle):\n    return math.TOP - distance",
}


@pytest.mark.parametrize("edited", MODULES)
def test_a_formula_follows_an_edit_and_a_reload(edited, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(math, "TOP", None, raising=False)
    monkeypatch.setitem(sys.modules, "my_rankers", None)
    del sys.modules["my_rankers"]
    for top in (50, 70):
        (tmp_path / "my_rankers.py").write_text(MODULES[edited].format(top))
        module = importlib.reload(importlib.import_module("my_rankers"))
        assert at_distance_10(module.mine) == top - 10


@pytest.mark.parametrize("decorate", [numba.njit, lambda function: function], ids=["compiled", "plain"])
def test_a_formula_follows_a_constant_that_only_its_helper_reads(decorate):
    cell = {"__name__": "__main__", "decorate": decorate}
    exec(
        "@decorate\ndef top():\n    return TOP\ndef mine(distance, circle):\n    return top() - distance",
        cell,
    )
    for cell["TOP"] in (50.0, 70.0):
        assert at_distance_10(cell["mine"]) == cell["TOP"] - 10
