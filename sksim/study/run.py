"""A whole run: check the input, execute each study's notebook, and write the reports."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from ..data.errors import InputError
from ..data.sketch_log import read_rows
from ..edges.sketch import read_queries
from . import export
from .execution import SHIPPED, execute
from .inputs import Study
from .output import drafting, is_published
from .parameters import NOTEBOOKS, checked

_ON_BENCHMARK = ("edges", "methods")
_RESULTS = {
    "color": ["scores.nc"],
    "edges": ["map.nc"],
    "people": ["replay.nc"],
    "parameters": ["parameters.nc"],
    "time": ["sequences.nc"],
}


class Step(NamedTuple):
    """One execution of one notebook."""

    study: str
    notebook: Path
    folder: str = ""  # below the output folder
    sketches: Path | None = None

    @property
    def stem(self) -> str:
        return Path(self.folder, self.notebook.stem).as_posix()


def run_study(values: Mapping[str, Any]) -> Path:
    """Run the studies with these parameters, and return the path of the index page."""
    study = Study.of(checked(values))
    steps, left_out = _plan(study)
    out = _output_folder(study)
    _check_input(study, steps, out)
    suffixes = [".html"] if study.publish else [".html", ".ipynb"]
    expected = [step.stem + suffix for step in steps for suffix in suffixes]
    expected += [
        Path(step.folder, name).as_posix() for step in steps for name in _RESULTS.get(step.study, [])
    ]
    given = {name: plain(getattr(study, name)) for name in sorted(study.model_fields_set)}
    with drafting(out, ["index.html", *expected], published=study.publish) as draft:
        reports = []
        for number, step in enumerate(steps, 1):
            print(f"[{number}/{len(steps)}] {step.stem}", file=sys.stderr)
            (draft / step.folder).mkdir(exist_ok=True)
            notebook = execute(
                step.notebook, given | plain({"out": draft / step.folder, "sketches": step.sketches})
            )
            variant = _variant(study, step)
            report = export.report(notebook, study, link=f"{step.stem}.html", variant=variant)
            (draft / report.link).write_text(report.html, "utf-8")
            if not study.publish:  # an executed notebook holds pictures and paths
                nbformat.write(_without_out(notebook), draft / f"{step.stem}.ipynb")
            reports.append(report)
        files = sorted(
            path.relative_to(draft).as_posix() for path in draft.rglob("*.*") if path.suffix != ".html"
        )
        (draft / "index.html").write_text(export.index(study, reports, left_out, files), "utf-8")
    return out / "index.html"


def _plan(study: Study) -> tuple[list[Step], list[str]]:
    """The steps, and a sentence for what cannot be run."""
    steps, left_out = [], []
    brought_in = ["people"] if study.people and "studies" not in study.model_fields_set else []
    for name in [*study.studies, *brought_in]:
        notebook = (study.notebooks or SHIPPED) / f"{NOTEBOOKS[name]}.ipynb"
        if name not in _ON_BENCHMARK:
            steps.append(Step(name, notebook))
        elif study.benchmark or study.is_demo:
            sets = study.sketches or [None]
            folders = [
                "",
                *(f"sketches-{i}-{path.name if path else 'own'}" for i, path in enumerate(sets[1:], 2)),
            ]
            steps += [Step(name, notebook, folder, path) for folder, path in zip(folders, sets, strict=True)]
        else:
            left_out = [
                "The edge-sketch study was left out, because it needs sketches, and classes that say which photos "
                "each should find. Give them with --benchmark."
            ]
    if not steps:
        raise InputError(left_out[0])
    if missing := [step.notebook for step in steps if not step.notebook.is_file()]:
        raise InputError(f"There is no {missing[0]}. `sksim init` copies the notebooks.")
    return steps, left_out


def _variant(study: Study, step: Step) -> str:
    if step.study not in _ON_BENCHMARK or not any(study.sketches):
        return ""
    return f"sketches from {step.sketches.name}" if step.sketches else "the benchmark's own sketches"


def _output_folder(study: Study) -> Path:
    if study.out:
        return study.out
    out = Path("reports", export.data_name(study)).resolve()
    return out.with_name(f"{out.name}-local") if is_published(out) and not study.publish else out


def _check_input(study: Study, steps: list[Step], out: Path) -> None:
    """Raise what can be known before any notebook runs."""
    collections = [study.collection] if study.photos else []
    for sketches in {step.sketches for step in steps} if study.benchmark else []:
        bench = Study.of(study.model_copy(update={"sketches": [sketches]})).bench
        collections.append(bench.photos)
        if any(step.study in _ON_BENCHMARK for step in steps):
            read_queries(bench)
    if collections:
        study.check_cube(len(collections[0].files))
    for folder in [*(path for each in collections for path in each.folders), *filter(None, study.sketches)]:
        if out.is_relative_to(folder):
            raise InputError(
                f"sksim never writes into a collection, and {out} lies in {folder}. Choose another --out."
            )
    if study.people:
        read_rows(study.people)
    if study.client:
        study.client.close()


def plain(value: Any) -> Any:
    """The value with paths as text, for papermill to write into a cell."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _without_out(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The executed notebook without its ``out``, so that running it again replaces no result."""
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = "".join(
                line for line in cell.source.splitlines(True) if not line.startswith("out = ")
            )
    return notebook
