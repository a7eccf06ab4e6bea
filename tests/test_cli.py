import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from sksim.cli import main


def sksim_(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "photos").mkdir()
    for name, colour in {"sea\n.png": "blue", "grass.png": "green", "rose.png": "red"}.items():
        Image.new("RGB", (40, 30), colour).save(tmp_path / "photos" / name)
    (tmp_path / "photos/bad.jpg").touch()
    return tmp_path / "photos"


def test_search_by_circles(photos):
    result = sksim_("search", photos, "--circle", "0.5,0.5,rgb(0,0,250)", "--circle", "0.2, 0.2, Blue")
    assert result.stdout.splitlines()[0].split("\t")[::2] == ["1", f"{photos}/sea\\n.png"]
    assert "Skipped bad.jpg" in result.stderr


def test_search_by_line_sketch(small_demo):
    result = sksim_("search", small_demo / "photos", small_demo / "sketches/triangle/0010.png", "--top-k", 3)
    assert [line.split("\t")[2].split("/")[-2] for line in result.stdout.splitlines()] == ["triangle"] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --photos missing", "There is no folder"),
        ("run --photos empty", "It is empty"),
        ("run --benchmark empty", "A benchmark holds"),
        ("run photos", "use --photos"),
        ("run -p strategies Centre", "Did you mean 'Center'"),
        ("run -p n_target 5", "Did you mean 'n_targets'"),
        ("run -p sigmas 0", "above 0"),
        ("run -p n_variations 100000", "too large"),
        ("run --sketches photos", "need a benchmark"),
        ("run --each seed 1,1", "all different"),
        ("run --each out a,b", "as a whole"),
        ("run missing.ipynb", "There is no notebook"),
        ("run --photos photos --out photos/results", "never writes into a collection"),
        ("run --photos photos --out photos/rose.png", "never writes into a collection"),
        ("run --photos photos -p studies edges", "--benchmark"),
        ("search photos --circle 0.5,red", "A circle is"),
        ("search photos missing.png", "missing.png"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(photos, arguments, message):
    before = sorted(photos.parent.rglob("*"))
    result = sksim_(*arguments.split())
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert message in line
    assert sorted(photos.parent.rglob("*")) == before


def test_init_replaces_nothing(tmp_path):
    assert sksim_("init", tmp_path).exit_code == 0
    (tmp_path / "01_color_sketches.ipynb").write_text("mine")
    assert sksim_("init", tmp_path).exit_code == 1
    assert (tmp_path / "01_color_sketches.ipynb").read_text() == "mine"


def test_importing_the_command_loads_nothing_heavy():
    code = "import sys, sksim.cli; print(*{'numpy', 'numba', 'pandas', 'altair'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
