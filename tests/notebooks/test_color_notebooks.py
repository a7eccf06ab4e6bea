"""What notebooks 01, 05 and 06 say, on planted results and on odd grids."""

import json
import re

import color_reference as reference
import numpy as np
import pytest
from notebook_runs import run_cells
from planted_cubes import as_in_the_paper, cube_of

import sksim

pytestmark = pytest.mark.slow
QUICK = {"n_targets": 12, "n_variations": 2}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("signatures") / "random.nc"
    reference.random_signatures(80).save(path)
    return path


def planted(saved, truth):
    def simulate(_, *, rankers, **__):
        return cube_of(truth, ranker=list(rankers))

    return run_cells("01_color_sketches", {"sksim.simulate": simulate}, signatures=saved)


def test_the_headlines_follow_the_planted_world(saved):
    shown = planted(saved, as_in_the_paper)
    assert shown.findings[0].startswith("Of the paper's nine claims, 9 hold")
    assert "at σ = 8, idf is higher than minmax" in shown.text
    assert "idf can beat the search's default ranker" in shown.findings[-1]

    flipped = planted(saved, lambda *cell: 0.9 - as_in_the_paper(*cell))
    assert flipped.findings[0].startswith("Of the paper's nine claims, 2 hold")  # those that have no sign
    assert "at σ = 8, idf is lower than minmax" in flipped.text
    assert "no ranker is shown to beat" in flipped.findings[-1]
    assert "Drawing more than 1 circle is not shown to help." in flipped.findings[1]


def brightest(points, weights, shuffled):
    return np.argsort(-points[:, 2])


def gentle(distance, circle):
    return 100 - distance


@pytest.mark.parametrize(
    "grid",
    [
        {"strategies": ["Bor&Cen"], "sigmas": [3.5], "n_circles": [1], "rankers": ["minmax"]},
        {
            "strategies": ["Center", "Dom&Sat"],
            "sigmas": np.array([30, 0.5]),
            "n_circles": [7, 1],
            "theta": "inf",
        },
    ],
    ids=["one cell", "none of the paper's values"],
)
def test_odd_grids_claim_nothing_that_was_not_run(saved, grid):
    shown = run_cells("01_color_sketches", signatures=saved, **grid, **QUICK)
    assert not re.search(r"\bnan\b|nine claims, \d", shown.text)
    assert all(name in shown.text for name in grid["strategies"])


def test_own_ideas_appear_in_every_chart(saved):
    own = {"strategies": {"Random": "Random", "my.way [1]": brightest}, "rankers": ["idf", gentle]}
    shown = run_cells("01_color_sketches", signatures=saved, sigmas=[8], n_circles=[1, 2], **own, **QUICK)
    of_strategies = [json.dumps(chart) for chart in shown.charts if "strategy = " in json.dumps(chart)]
    assert len(of_strategies) == 5 and all("my.way [1]" in chart for chart in of_strategies)
    assert all("gentle" in chart for chart in of_strategies[:4])
    assert "with the ranker gentle" in " ".join(shown.findings) and "for gentle" in shown.findings[-1]


def test_settings_are_chosen_on_one_half_and_reported_on_the_other(small_demo):
    simulate = sksim.simulate

    def halves_disagree(images, *, theta, **grid):
        cube = simulate(images, theta=theta, **grid)
        is_choosing = np.arange(12) % 2 == 0
        cube["target_score"] = 0 * cube.target_score + np.where(is_choosing == (theta == 80), 0.75, 0.25)
        return cube

    given = {"photos": small_demo / "photos", "merge_distances": [18], **QUICK}
    shown = run_cells("05_parameters", {"sksim.simulate": halves_disagree}, **given)
    assert "the best setting tried is θ = 80" in shown.findings[0]
    assert "it scores 0.250" in shown.findings[0] and "That is −0.500" in shown.findings[0]


def test_a_gain_at_one_sigma_and_a_loss_at_another_are_both_told(saved):
    simulate = sksim.simulate_sequences

    def mixed(images, **grid):
        cube = simulate(images, **grid)
        gain = 0.2 * (cube.layout == "in order") * (cube.n_sketches - 1) * np.sign(cube.sigma - 10)
        return cube.assign(target_score=0 * cube.target_score + 0.5 + gain)

    shown = run_cells("06_time_ordered", {"sksim.simulate_sequences": mixed}, signatures=saved, n_targets=40)
    assert "higher than that with 1 at σ = 16, and lower than that with 1 at σ = 8." in shown.findings[1]
    assert "−0.200" in shown.findings[1].partition(" and +0.200")[0]


def test_a_single_query_length_has_no_gain_to_report(saved):
    shown = run_cells("06_time_ordered", signatures=saved, n_sketches=[2], sigmas=[5], **QUICK)
    assert len(shown.findings) == 1 and "At σ = 5, sketches in order score" in shown.text
