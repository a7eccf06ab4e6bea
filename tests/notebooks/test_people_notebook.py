"""What the notebook on people says about planted results and small logs."""

import json
import re

import color_reference as reference
import numpy as np
import pandas as pd
import pytest
from notebook_runs import run_cells

import sksim
from sksim import views
from sksim.color.people import prediction
from sksim.color.people.log import Log, LoggedSketch
from sksim.color.sketching import Person
from sksim.color.space import to_circles
from sksim.color.strategies import BASIC
from sksim.data.tables import export_table

pytestmark = pytest.mark.slow
SIGNATURES = reference.random_signatures(120)
REPLAY, SIMULATE = sksim.replay, sksim.simulate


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
    small = {"signatures": str(tmp_path / "signatures.nc"), "n_targets": 12, "n_variations": 2}
    return lambda **options: run_cells("04_people", people=str(log), **small, **options)


def finding(shown, words):
    (found,) = [sentence for sentence in shown.findings if words in sentence]
    return found


@pytest.mark.parametrize(
    ("targets", "columns", "comparison", "skipped"),
    [
        (range(10), {"group": "ab"}, "Compared by target", "holding a target out leaves 18"),
        ([0] * 12, {"group": "ab"}, "a test needs two targets in each group", "It needs at least 2 targets"),
        (range(4), {"group": "ab", "player": "AB"}, "a test needs two players in each", "the log has 8"),
        ([0], {}, "no groups to compare", "the log has 2"),
    ],
    ids=["ten rounds of two circles", "one target", "one player a group", "one sketch"],
)
def test_a_small_log_gives_a_report(run, log, targets, columns, comparison, skipped):
    write_log(log, targets, **columns)
    shown = run()
    assert comparison in shown.findings[0]
    assert "Score by group" in json.dumps(shown.charts[0])
    assert skipped in shown.text
    assert not re.search(r"\bnan\b", shown.text, re.IGNORECASE)


@pytest.mark.parametrize(("columns", "used"), [({}, "idf"), ({"ranker": ["calibrated"]}, "calibrated")])
def test_the_groups_finding_is_the_manuals_call(run, log, columns, used):
    write_log(log, range(8), group="ab", player="ABCD", **columns)
    manual = sksim.compare_groups(sksim.replay(log, SIGNATURES))
    headline = run().findings[0]
    assert headline.startswith(f"Under {used},")
    assert f"Compared by player, the difference is {views.interval(manual)}" in headline


def cauchy(distance, circle):
    return 1 / (1 + distance**2)


@pytest.mark.parametrize("is_in_a_file", [False, True])
def test_an_own_ranker_appears_wherever_rankers_do(run, log, tmp_path, is_in_a_file):
    (tmp_path / "mine.py").write_text("def cauchy(distance, circle):\n    return 1 / (1 + distance**2)\n")
    write_log(log, range(6), group="ab")
    shown = run(rankers=[f"{tmp_path / 'mine.py'}:cauchy" if is_in_a_file else cauchy])
    charts = [text for text in map(json.dumps, shown.charts) if '"idf"' in text]
    tables = [text for text in shown.texts if re.search(r"^idf \|", text, re.MULTILINE)]
    assert ["cauchy" in each for each in charts] == [True] * 6
    assert ["cauchy" in each for each in tables] == [True] * 3
    assert str(tmp_path) not in shown.text + "".join(charts)


@pytest.mark.parametrize(("sign", "verdict"), [(1, "higher than"), (-1, "lower than")])
def test_the_headlines_follow_planted_results(run, log, sign, verdict):
    rng = np.random.default_rng(0)

    def replay(sketches, *arguments, **options):
        result = REPLAY(sketches, *arguments, **options)
        is_redrawn = sketches.sketches[0].name.count("/") == 2
        effects = 1.0 * (result.group == "a") + (result.ranker == "calibrated, refitted") + is_redrawn
        score = 0.5 + 0.1 * sign * effects + rng.normal(0, 0.002, result.score.shape)
        return result.assign(score=score, wrong_score=result.wrong_score * 0 + 0.1)

    def simulate(*arguments, **options):
        cube = SIMULATE(*arguments, **options)
        effects = 1.0 * cube.ranker.isin(["bayes", "idf_printed"]) + 0.5 * (cube.ranker != "minmax") * sign
        noise = rng.normal(0, 0.002, cube.target_score.shape)
        return cube.assign(target_score=cube.target_score * 0 + 0.5 + noise + 0.2 * sign * effects)

    person = Person(BASIC["Center"]) if sign > 0 else Person()
    write_log(log, np.repeat(range(6), 8), person, sigma=6, group="ab", player="ABCDEFGH")
    stand_ins = {"sksim.replay": replay, "sksim.color.people.calibration.replay": replay}
    shown = run(replace=stand_ins | {"sksim.simulate": simulate})

    size = "+0.10" if sign > 0 else "−0.10"
    assert f"“a” is {verdict} that of “b”" in finding(shown, "Compared by player")
    assert f"the fuller model is {verdict} the observed" in finding(shown, "predicted by")
    assert f"“calibrated, refitted” is {verdict} that of idf" in finding(shown, "paired difference")
    assert f"gain is {verdict} that of the wrong" in finding(shown, "right target")
    assert f"paired difference of {size}" in finding(shown, "paired difference").replace("0.099", "0.100")
    assert re.search("σ = [567];", finding(shown, "closest at"))
    if sign > 0:
        assert "The picks most resemble Center." in finding(shown, "The picks")
        assert "bayes beats “idf” and “minmax”" in finding(shown, "own model")
        assert "does not depend on the reading. For idf it is “holds”" in finding(shown, "claim 5")
    else:
        assert "not shown to resemble" in finding(shown, "The picks")
        assert "not shown to beat" in finding(shown, "own model")
        assert "depends on the reading. For idf it is “holds”" in finding(shown, "claim 5")
        assert "For idf_printed it is “does not hold”" in finding(shown, "claim 5")
