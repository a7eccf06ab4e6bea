"""The studies of people, parameters and time, run through the command."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sksim
from sksim import export_table
from sksim.cli import main
from sksim.color.people.prediction import example_log
from sksim.color.space import to_circles

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def signatures(small_demo):
    return sksim.extract_signatures(sksim.open_collection(small_demo / "photos"))


@pytest.fixture(scope="module")
def people(signatures, tmp_path_factory):
    rows = [
        (sketch.name, sketch.target, *circle, 9.5, ["<b>told</b>", "untold"][number % 2])
        for number, sketch in enumerate(example_log(signatures, n_targets=3, each=8).sketches)
        for circle in to_circles(sketch.circles)
    ]
    rows.append(("lost", "gone.jpg", 0, 0, "red", 1, "untold"))
    path = tmp_path_factory.mktemp("people") / "log.csv"
    export_table(
        pd.DataFrame(rows, columns=["sketch", "target", "x", "y", "color", "seconds", "group"]), path
    )
    return path


@pytest.fixture(scope="module")
def out(small_demo, people):
    settings = {"photos": str(small_demo / "photos"), "people": "log.csv", "out": "out", "publish": True}
    settings |= {"studies": ["people", "parameters", "time"], "n_targets": 8, "n_variations": 2}
    settings |= {"thetas": [60], "merge_distances": [30, 18], "position_weights": [0.3]}
    (people.parent / "study.yaml").write_text(json.dumps(settings))
    result = CliRunner().invoke(main, ["run", str(people.parent / "study.yaml")])
    assert result.exit_code == 0, result.output
    return people.parent / "out"


def test_the_report_on_people_compares_groups_and_names_lost_targets(out):
    page = (out / "04_people.html").read_text()
    assert "&lt;b&gt;told" in page and "<b>told" not in page
    assert "gone.jpg" in page and str(out.parent) not in page
    assert sksim.load(out / "replay.nc").score.sel(ranker="calibrated, refitted").count() == 24


def test_each_setting_of_the_batch_is_its_own_simulation(out, small_demo):
    cube = sksim.load(out / "parameters.nc").sel(theta=60, position_weight=0.3)
    for merge in (18, 30):
        signatures = sksim.extract_signatures(
            sksim.open_collection(small_demo / "photos"), merge_distance=merge
        )
        grid = {"strategies": ["Random"], "sigmas": [8, 16], "n_circles": [2, 4], "rankers": ["idf"]}
        alone = sksim.simulate(signatures, **grid, n_targets=8, n_variations=2, theta=60)
        assert np.array_equal(cube.target_score.sel(merge_distance=merge), alone.target_score)
        assert cube.tuples.sel(merge_distance=merge) == len(signatures.points) / 240
    assert (cube.pixel_score.mean() > 3 * cube.chance).all()
    assert "the best setting tried is θ" in (out / "index.html").read_text()


def test_generated_videos_are_declared(out):
    assert "these videos are generated" in (out / "index.html").read_text()
    assert sksim.load(out / "sequences.nc").score.shape == (2, 2, 3)


@pytest.mark.filterwarnings("ignore:Sketches left out")
def test_the_command_fits_constants_that_a_search_takes(small_demo, people, signatures, tmp_path):
    photos, file = str(small_demo / "photos"), str(tmp_path / "mine.json")
    command = ["calibrate", str(people), photos, "--out", file]
    assert json.loads(CliRunner().invoke(main, command).stdout) == vars(
        sksim.calibrate(sksim.open_log(people, signatures))
    )
    assert "must be a new file" in CliRunner().invoke(main, command).output
    found = CliRunner().invoke(main, ["search", photos, "--circle", "0.5,0.5,tan", "--ranker", file]).stdout
    assert (
        found.split("\t")[2].split()[0]
        == sksim.search_color(signatures, [(0.5, 0.5, "tan")], ranker=file).path[1]
    )
