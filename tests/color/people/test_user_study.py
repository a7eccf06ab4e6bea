"""The plan's power against whole studies: drawn, written as a log, replayed and tested as the report does."""

import numpy as np
import pandas as pd
import pytest
from notebook_runs import run_cells

import sksim
from sksim.color import to_circles
from sksim.color.people import PEOPLE, guide_effect, simulated_scores, study_power, study_rounds

pytestmark = pytest.mark.slow
WAYS = {"informed": ("Striking", 4), "uninformed": ("Random", 2)}


@pytest.fixture(scope="module")
def signatures(small_demo):
    return sksim.extract_signatures(sksim.open_collection(small_demo / "photos"))


def write_study(path, signatures, players, rounds, rng, ways=WAYS):
    rows = []
    for target in rng.choice(signatures.names, rounds, replace=False):
        for player in range(players):
            group = list(ways)[player % 2]
            person = dict(
                zip(["strategy", "n_circles"], ways[group], strict=True), error=PEOPLE, sigma=PEOPLE.sigma
            )
            [sketch] = sksim.simulated_sketches(
                signatures, str(target), **person, seed=int(rng.integers(10**6))
            )
            rows += [
                (f"{player} {target}", target, *circle, group, f"p{player}") for circle in to_circles(sketch)
            ]
    pd.DataFrame(rows, columns=["sketch", "target", "x", "y", "color", "group", "player"]).to_csv(
        path, index=False
    )
    return path


def test_a_planted_effect_is_found_about_as_often_as_the_plan_says(signatures, tmp_path):
    pools = [simulated_scores(signatures, *way, n_targets=240) for way in WAYS.values()]
    planned, rng = study_power(*pools, players=14, rounds=10, trials=300), np.random.default_rng(0)
    logs = (write_study(tmp_path / "log.csv", signatures, 14, 10, rng) for _ in range(60))
    effects = pd.DataFrame([guide_effect(study_rounds(log, signatures)) for log in logs])
    assert 0.2 < planned < 0.9
    assert ((effects.p < 0.05) & (effects.difference > 0)).mean() == pytest.approx(planned, abs=0.16)


def test_without_an_effect_the_power_is_the_level_and_players_who_differ_lower_it():
    scores = np.random.default_rng(0).random((50, 40))
    assert study_power(scores, scores, players=20, rounds=8, correlation=0.3, trials=200) <= 0.05
    alike, unlike = (
        study_power(scores**0.5, scores, players=20, rounds=8, correlation=c, trials=60) for c in (0, 0.5)
    )
    assert alike > unlike + 0.2


def test_the_report_finds_the_planted_gain_and_who_followed(small_demo, signatures, tmp_path):
    log = write_study(tmp_path / "log.csv", signatures, 30, 20, np.random.default_rng(1))
    shown = run_cells("14_user_study", photos=small_demo / "photos", people=log)
    assert shown["effect"].low > 0
    assert shown["changes"].difference["circles"] == pytest.approx(2, abs=0.05)
    assert shown["changes"].low["chroma"] > 0

    small = {"players": [6, 60], "rounds": [20], "trials": 20, "n_targets": 60}
    plan = run_cells("13_planning_a_user_study", photos=small_demo / "photos", people=log, **small)
    assert plan["correlation"] < 0.05  # these players are all alike
    assert plan["power"].idxmax() == (60, 20)
