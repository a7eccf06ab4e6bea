"""The numbers of notebooks 01, 05 and 06, on planted results and on odd grids."""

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


@pytest.mark.parametrize(("sign", "holding"), [(1, 9), (-1, 2)])  # two claims have no sign
def test_the_tables_follow_the_planted_world(saved, sign, holding):
    def simulate(_, *, rankers, strategies, **__):
        labels = {"ranker": list(rankers), "strategy": list(strategies)}
        return cube_of(lambda *cell: 0.45 + sign * (as_in_the_paper(*cell) - 0.45), **labels)

    shown = run_cells("01_color_sketches", {"sksim.simulate": simulate}, signatures=saved)
    assert (shown["verdicts"].verdict == "holds").sum() == holding
    assert f"{holding} of 9" in shown.findings[0]
    assert [
        len(shown[figure].index.unique("strategy")) for figure in ("by_error", "by_ranker", "by_size")
    ] == [7, 11, 5]
    assert shown["leads"].difference[8, "idf"] == pytest.approx(sign * 0.02, abs=0.002)
    assert shown["gains"].difference["Distinctive", 2] == pytest.approx(
        -0.06 if sign > 0 else -0.04, abs=0.005
    )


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
            "theta": np.inf,
        },
    ],
    ids=["one cell", "none of the paper's values"],
)
def test_odd_grids_claim_nothing_that_was_not_run(saved, grid):
    shown = run_cells("01_color_sketches", signatures=saved, **grid, **QUICK)
    assert not re.search(r"\bnan\b", shown.text)
    assert (shown["verdicts"].verdict.drop(2) == "not tested").all()
    assert shown["whole"].index.unique("strategy").tolist() == grid["strategies"]


def test_own_ideas_appear_in_every_chart(saved):
    own = {"strategies": {"Random": "Random", "my.way [1]": brightest}, "rankers": ["idf", gentle]}
    shown = run_cells("01_color_sketches", signatures=saved, sigmas=[8], n_circles=[1, 2], **own, **QUICK)
    of_strategies = [json.dumps(chart) for chart in shown.charts if "strategy = " in json.dumps(chart)]
    assert ["my.way [1]" in chart for chart in of_strategies] == [True] * 4 + [
        False,
        True,
    ]  # one is of ours alone
    assert all("gentle" in chart for chart in of_strategies[:4])
    assert shown["realistic"].ranker.values.tolist() == ["calibrated", "idf", "gentle"]


def test_a_parameter_that_a_later_cell_changes_counts(saved):
    def mine(variables):
        variables["strategies"] += [brightest]
        variables["sigmas"] = [4, 12]

    cube = run_cells("01_color_sketches", later=mine, signatures=saved, strategies=["Random"], **QUICK)[
        "cube"
    ]
    assert (cube.strategy.values.tolist(), cube.sigma.values.tolist()) == (["Random", "brightest"], [4, 12])


def test_settings_are_chosen_on_one_half_and_reported_on_the_other(small_demo):
    simulate = sksim.simulate

    def halves_disagree(images, *, theta, **grid):
        cube = simulate(images, theta=theta, **grid)
        is_choosing = np.arange(12) % 2 == 0
        cube["target_score"] = 0 * cube.target_score + np.where(is_choosing == (theta == 80), 0.75, 0.25)
        return cube

    halves_disagree.__kwdefaults__ = simulate.__kwdefaults__
    given = {"photos": small_demo / "photos", "merge_distances": [18], **QUICK}
    shown = run_cells("05_parameters", {"sksim.simulate": halves_disagree}, **given)
    assert (shown["best"], shown["held_out"]["mean"].item()) == ((80, 18, 0.3), 0.25)
    assert "+0.500" in shown.text  # for going back to the defaults


def test_a_gain_at_one_sigma_and_a_loss_at_another_are_both_found(saved):
    simulate = sksim.simulate_sequences

    def mixed(images, **grid):
        cube = simulate(images, **grid)
        gain = 0.2 * (cube.layout == "in order") * (cube.n_sketches - 1) * np.sign(cube.sigma - 10)
        return cube.assign(target_score=0 * cube.target_score + 0.5 + gain)

    shown = run_cells("06_time_ordered", {"sksim.simulate_sequences": mixed}, signatures=saved, n_targets=40)
    assert len(shown["gains"]) == 2
    for tests in shown["gains"].values():
        assert tests.difference.tolist() == pytest.approx([-0.2, 0.2]) and (tests.p < 0.05).all()


def test_a_single_query_length_has_no_gain_to_report(saved):
    shown = run_cells("06_time_ordered", signatures=saved, n_sketches=[2], sigmas=[5], **QUICK)
    assert len(shown["table"]) == 2 and "gains" not in shown.variables
