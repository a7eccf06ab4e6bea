"""A whole run: check the input, execute each step, join a batch's results, and write the reports."""

import sys
from collections.abc import Sequence
from itertools import count
from multiprocessing.pool import ThreadPool
from pathlib import Path

import nbformat

from ..data.demo import demo_folder
from ..data.media.files import refuse_inside
from ..data.sketch_log import read_rows
from ..data.storage import store
from ..data.storage.cache import digest
from ..edges.sketch import read_queries
from ..stats import join
from . import export
from .inputs import Study, connect
from .notebooks import SHIPPED, execute
from .output import Draft, drafting, read_record
from .parameters import DATA, plain
from .plan import Given, Plan, Step, make_plan


def run_study(given: Sequence[Given], notebooks: Sequence[Path] = ()) -> Path:
    """Run these notebooks, or else the studies that ``given`` names, and return the path of the index page."""
    plan = make_plan(given, notebooks)
    publish = plan.options.get("publish", False)
    studies = [Study(step.known_values) for step in plan.steps]
    name = "-".join([_data_name(studies[0]), *(notebook.stem for notebook in notebooks)])
    source = _source(studies)
    out = plan.options.get("out") or _default_folder(name, source, publish)
    _check_input(plan, studies, out)

    page = export.Page(plan.options.get("credit", ""), publish)
    with drafting(out, [step.stem for step in plan.steps], source=source, publish=publish) as draft:
        reports = _run_steps(plan.steps, draft, page, together=not source and _are_the_defaults(plan.steps))
        notices = plan.notices + _join_batches(plan.steps, draft)
        files = sorted(name for name in draft.owners if not name.endswith(".html"))
        title = plan.options.get("title") or export.default_title(reports)
        draft.write("index.html", export.index(title, reports, notices, files, page), owner="")
    return out / "index.html"


def _are_the_defaults(steps: list[Step]) -> bool:
    """Whether these are the default studies as they come, which need nothing of each other."""
    return all(
        step.notebook.path.parent == SHIPPED and step.notebook.is_default and not step.values
        for step in steps
    )


def _run_steps(steps: list[Step], draft: Draft, page: export.Page, *, together: bool) -> list[export.Report]:
    """One after the other or, since the demo needs little memory and often one core, side by side."""

    def run(step: Step) -> export.Report:
        sys.stderr.write(f"[{steps.index(step) + 1}/{len(steps)}] {step.stem}\n")
        return _run_step(step, draft, page, together)

    if not together:
        return list(map(run, steps))
    with ThreadPool(len(steps)) as pool:  # waits for all after an error, but for none after an interrupt
        reports = pool.map_async(run, steps, chunksize=1)
        demo_folder()  # while their kernels start
        return reports.get()


def _run_step(step: Step, draft: Draft, page: export.Page, together: bool) -> export.Report:
    with draft.results_of(step.stem) as folder:
        values = {name: plain(value) for name, value in step.values.items()}
        executed = execute(step.notebook, values | {"out": str(folder)}, beside_others=together)
    private = [*executed.paths, str(folder), str(step.notebook.path.resolve())]
    report = export.report(executed, step, page, private)
    draft.write(report.link, report.html, owner=step.stem)
    if page.publish:
        draft.refuse_paths(private)
    else:  # an executed notebook holds pictures and paths
        draft.write(f"{step.stem}.ipynb", nbformat.writes(_without_out(executed.node)), owner=step.stem)
    return report


def _join_batches(steps: list[Step], draft: Draft) -> list[str]:
    """Join the results of the same name from a notebook's runs. Give a sentence for those that cannot be."""
    batches: dict[tuple[Path, str], dict[tuple, Path]] = {}
    first_step: dict[tuple[Path, str], Step] = {}
    for step in steps:
        for name, owner in draft.owners.items():
            if step.setting and owner == step.stem and name.endswith(".nc"):
                key = (step.notebook.path, Path(name).relative_to(step.folder).as_posix())
                batches.setdefault(key, {})[tuple(step.setting.values())] = draft.folder / name
                first_step.setdefault(key, step)
    notices = []
    for key, files in batches.items():
        step, name = first_step[key], key[-1]
        try:
            results = {setting: store.load(file) for setting, file in files.items()}
            taken = next(iter(results.values())).variables
            joined = join(results, [f"{dim}_given" if dim in taken else dim for dim in step.setting])
            with draft.results_of(step.notebook.path.stem, owner=step.stem) as folder:
                store.save(joined, folder / name)
        except (ValueError, TypeError):
            notices.append(f"The runs' files {name} could not be joined. Each is in its run's folder.")
    return notices


def _data_name(study: Study) -> str:
    """A short name for the study's data: its folder's, never its path."""
    if study.signatures:
        return study.signatures.stem
    source = next(iter(study.photos), study.benchmark)
    return (source.name or "photos") if source else "demo"


def _source(studies: list[Study]) -> str:
    """Tells runs on different data apart, without showing where the data lie."""
    paths = {repr(plain(getattr(study, name))) for study in studies for name in DATA if getattr(study, name)}
    return digest(sorted(paths)) if paths else ""


def _default_folder(name: str, source: str, publish: bool) -> Path:
    """``reports/<name>``, or a folder beside it where that has results of other data or is for sharing."""
    if read_record(Path("reports", name)).published and not publish:
        name += "-local"
    for number in count(1):
        out = Path("reports", name if number == 1 else f"{name}-{number}").resolve()
        record = read_record(out)
        if not record.files or (record.source == source and (publish or not record.published)):
            break
    return out


def _check_input(plan: Plan, studies: list[Study], out: Path) -> None:
    """Raise what can be known before any notebook runs."""
    on_data = {
        (repr(study.pick(*DATA)), "sketches" in step.notebook.defaults): study
        for step, study in zip(plan.steps, studies, strict=True)
    }
    for (_, reads_sketches), study in on_data.items():
        if study.photos:
            refuse_inside(out, study.collection.folders)
        if study.benchmark:
            refuse_inside(out, [*study.bench.photos.folders, *filter(None, [study.sketches])])
            for _ in read_queries(study.bench) if reads_sketches else ():
                pass
        if study.people:
            read_rows(study.people)
    if scheduler := plan.options.get("scheduler"):
        connect(scheduler).close()


def _without_out(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The executed notebook without its ``out``, so that running it again replaces no result."""
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = "".join(
                line for line in cell.source.splitlines(True) if not line.startswith("out = ")
            )
    return notebook
