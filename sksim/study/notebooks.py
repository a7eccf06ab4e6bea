"""Finding, reading, copying and executing the notebooks."""

import ast
import atexit
import logging
import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
import numpy as np
import papermill
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError

from ..data.inputs.checks import InputError, existing_file
from ..data.inputs.names import public_name
from ..data.inputs.own_code import is_reference
from ..data.tables import wording
from .parameters import COMPUTED, DATA, as_list

RECORDED = "application/vnd.sksim.parameters+json"
# Importing and compiling make millions of objects, which the collector would otherwise go through again and again.
_FEWER_COLLECTIONS = "__import__('gc').set_threshold(50_000)"
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package. In a checkout they lie beside it.
SHIPPED = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


class Notebook(NamedTuple):
    """What is known of a notebook before it runs."""

    path: Path
    title: str
    defaults: dict[str, Any]  # of its parameters
    study: str  # its name in the parameter `studies`
    is_default: bool  # whether it runs when no studies are named
    runs_with: str  # a parameter that brings it in too
    checks: list[str]  # functions, as "module:name", that refuse bad parameters before any notebook runs


class Executed(NamedTuple):
    node: nbformat.NotebookNode
    values: dict[str, str]  # of its parameters, fit to show
    paths: list[str]  # among them


def read_notebook(path: Path) -> Notebook:
    """Its title, its parameters cell, and the entry ``sksim`` of its metadata."""
    node = _read(path)
    try:
        defaults = (
            assignments(node.cells[cell].source) if (cell := _parameters_cell(node)) is not None else {}
        )
    except SyntaxError as error:
        raise InputError(f"The parameters cell of {path.name} is not valid Python: {error}") from None
    first = node.cells[0].source if node.cells and node.cells[0].cell_type == "markdown" else ""
    heading, about = re.match(r"# (.+)", first), node.metadata.get("sksim", {})
    return Notebook(
        path,
        title=heading[1] if heading else path.stem,
        defaults=defaults,
        study=about.get("study", path.stem),
        is_default=about.get("default", False),
        runs_with=about.get("runs_with", ""),
        checks=about.get("checks", []),
    )


def _read(path: Path) -> nbformat.NotebookNode:
    existing_file(path, "notebook")
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{path} is not a Jupyter notebook.") from None


def _parameters_cell(node: nbformat.NotebookNode) -> int | None:
    return next(
        (i for i, cell in enumerate(node.cells) if "parameters" in cell.metadata.get("tags", [])), None
    )


class _ThisPython(AsyncKernelManager):
    """Starts the running environment's kernel, whatever else is installed under the name python3."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        self.transport_encryption = "auto"  # else other users of the machine could read the outputs


class _BesideOthers(_ThisPython):
    """Its matrix products leave the other cores alone, and it has no progress bars to get mixed up."""

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        modest = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
        await super().start_kernel(**options, env=os.environ | modest)
        # Ctrl-C reaches only the main thread, and not the one that would stop this kernel.
        atexit.register(self.provisioner.process.kill)  # type: ignore[union-attr]


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy the shipped notebooks into a folder, to edit. No file is replaced."""
    sources = sorted(SHIPPED.glob("*.ipynb"))
    if taken := [source.name for source in sources if (folder / source.name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return [shutil.copyfile(source, folder / source.name) for source in sources]


def execute(notebook: Notebook, values: Mapping[str, Any], *, beside_others: bool = False) -> Executed:
    """Run a notebook with these parameters. Its progress goes to stderr."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    node = _read(notebook.path)
    node.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    # A notebook that was run before holds that run's values, which are not its defaults.
    node.cells = [cell for cell in node.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    # A later cell may change a parameter, or put the data in the place of their path.
    recordings = [
        f"import sksim.study.notebooks as _notebooks; _notebooks.record(globals(), {names})  # {when}"
        for when, names in [
            ("first", list(notebook.defaults)),
            ("last", [name for name in notebook.defaults if name not in DATA]),
        ]
    ]
    cell = _parameters_cell(node)
    node.cells.insert(0 if cell is None else cell + 1, nbformat.v4.new_code_cell(recordings[0]))
    node.cells.append(nbformat.v4.new_code_cell(recordings[1]))
    node.cells.insert(0, nbformat.v4.new_code_cell(_FEWER_COLLECTIONS))
    try:
        node = papermill.execute_notebook(
            nbformat.v4.upgrade(node),
            None,
            parameters=dict(values),
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
            kernel_manager_class=_BesideOthers if beside_others else _ThisPython,
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "UnreadableError", "OSError", "PermissionError"):
            raise InputError(error.evalue) from None
        raise InputError(f"{notebook.path.name} failed.{error}") from None
    except DeadKernelError:
        raise InputError(f"The kernel of {notebook.path.name} died. It may have run out of memory.") from None
    records = [
        cell.outputs[-1].data[RECORDED] for cell in node.cells if cell.source in recordings and cell.outputs
    ]
    first, last = records[0], records[-1]  # the same, if the notebook stopped early
    node.cells = [cell for cell in node.cells if cell.source not in [*recordings, _FEWER_COLLECTIONS]]
    return Executed(node, first["values"] | last["values"], first["paths"] + last["paths"])


def parsed_cell(source: str) -> ast.Module:
    """The syntax tree of a cell, which may have IPython's commands in it."""
    return ast.parse(TransformerManager().transform_cell(source))


def assignments(source: str) -> dict[str, Any]:
    """The names that a cell assigns, with their values where those are written out."""
    found: dict[str, Any] = {}
    for statement in parsed_cell(source).body:
        if isinstance(statement, ast.Assign):
            targets = statement.targets
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            targets = [statement.target]
        else:
            continue
        for target in targets:
            for node in ast.walk(target):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    found[node.id] = _written_out(statement.value) if node is target else COMPUTED
    return found


def _written_out(node: Any) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        return COMPUTED


def record(namespace: Mapping[str, Any], names: list[str]) -> None:
    """Run in a notebook: output each parameter's value as text, and the paths among them."""
    values = {name: namespace[name] for name in names if name in namespace}
    paths = [path for name, value in values.items() for path in _paths(value, name in DATA)]
    texts = {name: shown(value, is_path=name in DATA) for name, value in values.items()}
    display({RECORDED: {"values": texts, "paths": paths}}, raw=True)


def shown(value: Any, *, is_path: bool = False) -> str:
    """A parameter's value for a report. A path or a function stands as its name."""
    if isinstance(value, list | tuple | range | np.ndarray):
        return ", ".join(shown(item, is_path=is_path) for item in as_list(value)) or "none"
    if isinstance(value, Mapping):
        return ", ".join(f"{label}: {shown(item)}" for label, item in value.items())
    if paths := _paths(value, is_path):
        return "+".join(Path(path).name for path in paths)
    if value is None:
        return "none"
    name = getattr(value, "__name__", None) or getattr(value, "name", None)
    return name if isinstance(name, str) else public_name(re.sub(r" at 0x\w+", "", wording.label(value)))


def _paths(value: Any, is_path: bool) -> list[str]:
    if isinstance(value, list | tuple):
        return [path for item in value for path in _paths(item, is_path)]
    if not isinstance(value, str | Path):
        return []
    text = os.path.expanduser(value)
    if is_path or isinstance(value, Path) or os.path.isabs(text) or is_reference(text):
        return [os.path.abspath(part) for part in re.split(r"\+(?=[/~]|\w:)", text)]
    return []
