"""The numbers of the notebooks on people, for planted results and small logs."""

import json
import re

import color_reference as reference
import numpy as np
import pandas as pd
import pytest
from notebook_runs import run_cells

import sksim
from sksim import export_table, views
from sksim.color.people import prediction
from sksim.color.people.log import Log, LoggedSketch
from sksim.color.sketching import Person
from sksim.color.space import to_circles
from sksim.color.strategies import BASIC

pytestmark = pytest.mark.slow
SIGNATURES = reference.random_signatures(120)
SIMULATE = sksim.simulate


def write_log(path, targets, person=None, sigma=20, **columns):
    """A sketch of two circles for each target. Each of ``columns`` is repeated to a value for each sketch."""
    rich = [image for image in range(len(SIGNATURES)) if len(SIGNATURES[image].points) > 8]
    tasks = [
        LoggedSketch(str(number), str(rich[target]), np.array([rich[target]]), np.zeros((2, 5)))
        for number, target in enumerate(targets)
    ]
    rows = [
        {"sketch": sketch.name, "target": sketch.target, "x": x, "y": y, "color": color}
        | {name: values[number % len(values)] for name, values in columns.items()}
        for number, sketch in enumerate(
            prediction.redraw(Log(SIGNATURES, tasks), person or Person(), sigma).sketches
        )
        for x, y, color in to_circles(sketch.circles)
    ]
    export_table(pd.DataFrame(rows), path)
    return path


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.csv"


@pytest.fixture
def run(log, tmp_path):
    SIGNATURES.save(tmp_path / "signatures.nc")
    data = {"signatures": str(tmp_path / "signatures.nc"), "people": str(log)}
    return lambda notebook, **options: run_cells(notebook, **data, **options)


GROUPS, ERRORS, PREDICTED, RANKERS = (
    "04_people",
    "09_people_errors",
    "10_people_predicted",
    "11_people_rankers",
)


@pytest.mark.parametrize(
    ("targets", "columns", "n_tests", "has_fit"),
    [
        (range(10), {"group": "ab"}, 1, True),
        ([0] * 12, {"group": "ab"}, 0, True),
        (range(4), {"group": "ab", "player": "AB"}, 0, False),
        ([0], {}, 0, False),
    ],
    ids=["ten rounds of two circles", "one target", "one player a group", "one sketch"],
)
def test_a_small_log_gives_reports(run, log, targets, columns, n_tests, has_fit):
    write_log(log, targets, **columns)
    groups, errors, predicted, rankers = reports = list(map(run, (GROUPS, ERRORS, PREDICTED, RANKERS)))
    assert groups["gaps"].p.count() == n_tests
    assert ("fitted" in errors.variables) == has_fit
    assert not predicted.charts and rankers["challenger"] == "calibrated"
    assert not any(re.search(r"\bnan\b", shown.text, re.IGNORECASE) for shown in reports)


@pytest.mark.parametrize(("columns", "used"), [({}, "idf"), ({"ranker": ["calibrated"]}, "calibrated")])
def test_the_groups_finding_is_the_manuals_call(run, log, columns, used):
    write_log(log, range(8), group="ab", player="ABCD", **columns)
    played, shown = sksim.replay(log, SIGNATURES), run(GROUPS)
    assert shown["played"].ranker == used
    assert views.interval(sksim.summarize(played.score, groups=["target", "player"])) in shown.findings[0]
    assert views.interval(sksim.compare_groups(played)) in shown.findings[1]


@pytest.mark.parametrize(
    ("notebook", "table"), [(GROUPS, "by_group"), (PREDICTED, "levels"), (RANKERS, "ranking")]
)
def test_an_own_ranker_appears_wherever_rankers_do(run, log, tmp_path, notebook, table):
    (tmp_path / "mine.py").write_text("def cauchy(distance, circle):\n    return 1 / (1 + distance**2)\n")
    write_log(log, np.repeat(range(3), 6), group="ab")
    shown = run(notebook, rankers=[f"{tmp_path / 'mine.py'}:cauchy"])
    assert "cauchy" in shown[table].index.unique("ranker")
    assert str(tmp_path) not in shown.text + json.dumps(shown.charts)


def test_a_planted_person_is_recognised_and_predicted(run, log):
    write_log(log, np.repeat(range(6), 8), Person(BASIC["Center"]), sigma=6)
    errors, predicted = run(ERRORS), run(PREDICTED)
    assert errors["closest"] == pytest.approx(6, abs=1)
    assert errors["likeliest"].name == "Center" and errors["likeliest"].p < 0.05
    assert predicted["shares"].groupby(["axis", "drawn by"]).share.sum().tolist() == pytest.approx([1] * 24)
    misses = predicted["misses"].difference
    assert misses["the paper's σ = 16"] < -0.05 < misses["the fuller model"] < 0.05
    assert predicted["too_far"]["people"] == 0 < predicted["too_far"]["the paper's σ = 16"]


def test_no_fit_has_seen_the_target_that_it_is_scored_on(run, log):
    write_log(log, np.tile(range(3), 6))
    opened, calibrate, seen = sksim.open_log(log, SIGNATURES), sksim.calibrate, []

    def closest_sigma(others):
        seen.append(set(others.targets))
        return 1e-3 + 100 * (opened.targets[0] not in others.targets)

    shown = run(PREDICTED, replace={"sksim.color.people.closest_sigma": closest_sigma})
    by_target = shown["per_target"].sel({"drawn by": "the closest σ", "ranker": "idf"}).to_series()
    assert [len(targets) for targets in seen] == [2] * 3
    assert by_target.pop(opened.targets[0]) < 0.3 and (by_target > 0.85).all()

    refitted = run(RANKERS)["replays"].score.sel(ranker="calibrated, refitted")
    for fold in opened.folds():
        own = sksim.replay(opened, SIGNATURES, ranker=calibrate(fold.others).ranker()).score
        assert np.array_equal(refitted[fold.held], own[fold.held])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_ideal_ranker_and_the_readings_follow_planted_results(tmp_path, sign):
    rng = np.random.default_rng(0)

    def simulate(*arguments, **options):
        cube = SIMULATE(*arguments, **options)
        effects = sign * cube.ranker.isin(["bayes", "idf_printed"]) + 0.5 * (cube.ranker != "minmax")
        noise = rng.normal(0, 0.002, cube.target_score.shape)
        return cube.assign(target_score=cube.target_score * 0 + 0.5 + noise + 0.2 * effects)

    SIGNATURES.save(tmp_path / "signatures.nc")
    small = {"signatures": tmp_path / "signatures.nc", "n_targets": 12, "n_variations": 1}
    shown = run_cells("12_ideal_rankers", {"sksim.simulate": simulate}, **small)
    assert list(shown["behind"]) == (["idf", "minmax"] if sign > 0 else [])
    assert shown["verdicts"][["idf", "idf_printed"]].tolist() == [
        "holds",
        "holds" if sign > 0 else "does not hold",
    ]
