"""A researcher's own study, written as a notebook alone."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from click.testing import CliRunner

import sksim
from sksim.cli import main

pytestmark = pytest.mark.slow

PARAMETERS = """
import numpy as np
photos = None  # such as photos = "holidays"
gamma = 1
signed = True
sigmas = np.array([16, 24])
seed = 0
out = None
"""
STUDY = """
import sksim
from sksim import views

study = sksim.open_study(globals())

def vivid(points, weights, shuffled):
    return np.argsort(-np.hypot(points[:, 3], points[:, 4]) * weights**gamma)

cube = sksim.simulate(
    study.color_signatures(), strategies=["Random", vivid], sigmas=sigmas, n_circles=[1], rankers=["idf"],
    n_variations=3, seed=seed,
)
study.save(cube, "mine.nc")
lead = sksim.compare(cube.target_score.mean(["sigma", "n_circles", "ranker"]), "strategy", baseline="Random")
views.finding(f"With gamma {gamma!r} and signed {signed!r}, vivid gains {views.interval(lead)} on {photos}.")
"""


def write(path, *sources):
    cells = [nbformat.v4.new_markdown_cell("# My idea"), *map(nbformat.v4.new_code_cell, sources)]
    cells[1].metadata.tags = ["parameters"]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def run(*arguments):
    return CliRunner().invoke(main, ["run", "mine.ipynb", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(autouse=True)
def home(small_demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for place, shape in {"a": "star", "b": "disc"}.items():
        shutil.copytree(small_demo / "photos" / shape, tmp_path / place / "photos")
    write("mine.ipynb", PARAMETERS, STUDY)


def test_a_new_study_runs_over_two_collections_and_two_seeds(tmp_path):
    batch = ["--each", "photos", "a/photos,b/photos", "--each", "seed", "0,1"]
    assert "Did you mean 'gamma'" in run("-p", "gama", 3, *batch).output
    result = run("-p", "gamma", 3, *batch, "--out", "out", "--publish")
    assert result.exit_code == 0, result.output

    joined = sksim.load("out/mine.nc")
    assert joined.top_k.sizes == {"photos": 2, "seed": 2} and len(set(joined.fingerprint.values.flat)) == 2
    scores = joined.target_score.mean(["sigma", "n_circles", "ranker"])
    tests = sksim.compare(scores, "strategy", baseline="Random")
    index = (tmp_path / "out/index.html").read_text()
    told = re.findall(r"With gamma 3 and signed True, vivid gains (.*?) on photos\.", index)
    assert told == [sksim.views.interval(row) for row in tests.itertuples()] and len(set(told)) == 4
    assert index.count("<th>sigmas</th><td>16, 24</td>") == 4 and "demo" not in index
    assert not any(
        str(tmp_path).encode() in file.read_bytes() for file in tmp_path.glob("out/**/*.*") if file.is_file()
    )

    sksim.export_table(tests.unstack("seed"), "tests.tex")
    assert r"\multicolumn{2}{c}{difference}" in (tmp_path / "tests.tex").read_text()
    sksim.views.dots(tests, "photos", "seed").save("tests.pdf")
    assert (tmp_path / "tests.pdf").read_bytes().startswith(b"%PDF")


def test_plain_papermill_parses_values_and_refuses_a_mistyped_name():
    def papermill(*pairs):
        command = [sys.executable, "-m", "papermill", "mine.ipynb", "done.ipynb", "-p", "photos", "a/photos"]
        return subprocess.run([*command, *pairs], capture_output=True, text=True)

    assert "Did you mean 'sigmas'" in papermill("-p", "sigma", "4").stderr
    assert papermill("-p", "sigmas", "[4,8]", "-p", "signed", "false", "-p", "out", ".").returncode == 0
    assert sksim.load("mine.nc").sigma.values.tolist() == [4, 8]
    assert "signed False" in str(nbformat.read("done.ipynb", 4).cells[-1].outputs)


def test_collections_of_one_name_get_a_folder_each_and_a_failure_loses_nothing(tmp_path):
    write(
        "mine.ipynb",
        "photos = None\nfail = False",
        "print(photos, file=open(out + '/seen.txt', 'w'), flush=True)\n1 / (not fail)",
    )
    first, second = (run("--photos", f"{place}/photos").stdout.strip() for place in "ab")
    assert (first, second) == tuple(f"{tmp_path}/reports/photos-mine{end}/index.html" for end in ("", "-2"))

    failed = run("--photos", "b/photos", "-p", "fail", "yes")
    assert "ZeroDivisionError" in failed.output and "photos-mine-2/unfinished-1" in failed.output
    seen = [file.read_text().split("/")[-2] for file in sorted(tmp_path.glob("reports/**/seen.txt"))]
    assert seen == ["a", "b", "b"]


def test_ctrl_c_ends_in_one_line(tmp_path):
    write(
        "mine.ipynb",
        "x = 1",
        "import os, time\nprint(os.getpid(), file=open(out + '/pid', 'w'), flush=True)\ntime.sleep(600)",
    )
    start = (
        "import signal, sksim.cli; signal.signal(signal.SIGINT, signal.default_int_handler); sksim.cli.main()"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", start, "run", "mine.ipynb"], stderr=subprocess.PIPE, text=True
    )
    while not (kernels := [file.read_text() for file in tmp_path.rglob("pid") if file.read_text()]):
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    message = process.communicate(timeout=120)[1]
    assert process.returncode == 130 and "Traceback" not in message
    assert message.splitlines()[-1].startswith("Interrupted. What was finished is kept in")
    with pytest.raises(ProcessLookupError):
        os.kill(int(kernels[0]), 0)


@pytest.mark.parametrize("fails", [False, True])
def test_the_demos_studies_run_side_by_side_and_a_failure_keeps_the_others_result(
    tmp_path, monkeypatch, fails
):
    meeting = (
        "import os, time\nopen('{}.here', 'w').close()\nfor _ in range(600):\n"
        "    if os.path.exists('{}.here'): break\n    time.sleep(0.1)\nelse: raise TimeoutError"
    )
    (shipped := tmp_path / "shipped").mkdir()
    for name, other, last in [("a", "b", f"assert not {fails}"), ("b", "a", "time.sleep(1)")]:
        write(path := shipped / f"{name}.ipynb", "out = None", meeting.format(name, other), last)
        notebook = nbformat.read(path, 4)
        notebook.metadata.sksim = {"default": True}
        nbformat.write(notebook, path)
    for module in ("plan", "run"):
        monkeypatch.setattr(f"sksim.study.{module}.SHIPPED", shipped)
    monkeypatch.setattr("sksim.study.run.demo_folder", lambda: None)
    result = CliRunner().invoke(main, ["run", "--out", "out"])
    assert result.exit_code == fails and "TimeoutError" not in result.output
    assert {page.stem for page in tmp_path.glob("out/**/*.html")} == ({"b"} if fails else {"a", "b", "index"})


def test_a_path_in_a_charts_title_is_not_published_in_pieces(small_demo, tmp_path):
    photos = shutil.copytree(small_demo / "photos/star", tmp_path / "a secret place with a long name/stars")
    chart = "views.dots(pd.DataFrame({'mean': 0.5}, pd.Index([photos], name='data')), title=f'On {photos}')"
    write(
        "mine.ipynb", "photos = None", f"import pandas as pd\nfrom sksim import views\nviews.figure({chart})"
    )
    result = CliRunner().invoke(
        main, ["run", "mine.ipynb", "--photos", str(photos), "--publish", "--out", "out"]
    )
    pages = [page.read_text() for page in tmp_path.glob("out/*.html")]
    assert result.exit_code == 0 and len(pages) == 2
    assert all("On stars" in page and "secret" not in page for page in pages)
