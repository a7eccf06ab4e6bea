"""The project's own files stay in step with each other."""

import importlib
import json
import re
import runpy
import tomllib
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
import yaml

import sksim
from sksim.data.storage.store import parameters_of
from sksim.study.notebooks import read_notebook

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIRED = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]


def test_the_conda_environment_has_what_pyproject_requires():
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    conda = {item for entry in listed for item in (entry["pip"] if isinstance(entry, dict) else [entry])}
    renamed = {
        "h5netcdf[h5py]": "h5netcdf",
        "jupyter-client": "jupyter_client",
        "nbconvert": "nbconvert-core",
        "build": "python-build",
    }
    parts = (re.match(r"([^<>=]+)(.*)", entry).groups() for entry in REQUIRED)
    assert conda == {"python=3.12", "pip", "h5py"} | {
        renamed.get(name, name) + versions for name, versions in parts
    }


def test_every_requirement_has_a_plain_pin():
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pinned = {line.partition("==")[0].lower().replace("_", "-") for line in lines}
    assert {re.match(r"[\w-]+", entry)[0] for entry in REQUIRED} <= pinned


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_are_stored_without_outputs(path):
    notebook = nbformat.read(path, 4)
    assert notebook.metadata.kernelspec.name == "python3"
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_the_generated_pages_are_current():
    for page, text in runpy.run_path(ROOT / "docs/generate.py")["PAGES"].items():
        assert (ROOT / "docs" / page).read_text() == text(), "Run `make docs`."
    assert all(getattr(sksim, name).__doc__ for name in sksim.__all__)


@pytest.mark.slow
def test_the_front_page_is_that_of_the_stored_results(monkeypatch):
    def words(text):
        """A chart's shape depends on the fonts at hand, and the footer has the date."""
        return sorted(re.sub(r"<footer>.*</footer>|<[^>]*>", " ", text).split())

    monkeypatch.syspath_prepend(ROOT)
    for name, text in importlib.import_module("tools.front_page.pages").files().items():
        assert words((ROOT / name).read_text()) == words(text), f"{name} is stale. Run `make docs`."
    front_page = (ROOT / "reports/index.html").read_text()
    assert all(
        (ROOT / "reports" / unquote(link)).exists() for link in re.findall(r'<a href="([^"#]+)"', front_page)
    )


def test_the_citation_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == sksim.__version__


def test_the_readmes_headlines_are_the_stored_results():
    def stored(name):
        return sksim.load(ROOT / "reports" / name)

    large = stored("paper-scale/scores.nc")
    verdicts = sksim.judge_claims(large).verdicts.verdict
    methods = stored("flickr15k/2_sketches=quickdraw/methods.nc").ap
    tuned = yaml.safe_load((ROOT / "reports/flickr15k/study.yaml").read_text())["tuned_classes"]
    untuned = methods.where(~methods.label.isin(tuned), drop=True).mean("query").to_series()
    people = stored("people/replay.nc").score.mean("sketch").to_series()
    found = stored("sessions/sessions.nc").found.sel(screen=10).mean("target").to_series()
    readme = " ".join((ROOT / "README.md").read_text().split())
    for claim in [
        f"On {parameters_of(large)['n_images']:,} photos and crops, {(verdicts == 'holds').sum()} of",
        f"reaches {stored('flickr15k/1_sketches=none/methods.nc')['map'].loc['eoh']:.2f} on Flickr15K",
        f"that method reaches {untuned.eoh:.2f}, sksim's default {untuned.best:.2f}",
        f"a pretrained model {untuned.deep:.2f}",
        f"scores {people['calibrated, refitted']:.2f} against the paper's {people.idf:.2f}",
        f"finds {found.add_and_pick:.0%} of the targets within ten screens, against {found.page:.0%}",
    ]:
        assert claim in readme


def test_every_parameter_is_documented():
    manual = "".join(path.read_text() for path in ROOT.glob("docs/*.md"))
    names = {name for path in ROOT.glob("notebooks/*.ipynb") for name in read_notebook(path).defaults}
    assert [name for name in names if f"`{name}`" not in manual] == []


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_manuals_links_lead_somewhere_and_its_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in re.findall(r"^```python\n(.*?)^```", text, re.S | re.M):
        exec(example, namespace)


def test_the_shipped_constants_are_those_that_the_published_log_gives():
    constants = json.loads(sksim.load(ROOT / "reports/people/replay.nc").attrs["constants"])
    assert constants["fitted to this whole log"] == json.loads(sksim.color.people.CALIBRATION.to_json())
