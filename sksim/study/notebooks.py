"""Finding, copying and executing the notebooks."""

import logging
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError

from ..data.errors import InputError, existing_file
from .cells import RECORDED, assignments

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


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy the shipped notebooks into a folder, to edit. No file is replaced."""
    sources = sorted(SHIPPED.glob("*.ipynb"))
    if taken := [source.name for source in sources if (folder / source.name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return [shutil.copyfile(source, folder / source.name) for source in sources]


def execute(notebook: Notebook, values: Mapping[str, Any]) -> Executed:
    """Run a notebook with these parameters. Its progress goes to stderr."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    node = _read(notebook.path)
    node.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    # A notebook that was run before holds that run's values, which are not its defaults.
    node.cells = [cell for cell in node.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    recording = f"import sksim.study.cells as _cells; _cells.record(globals(), {list(notebook.defaults)})"
    cell = _parameters_cell(node)
    node.cells.insert(0 if cell is None else cell + 1, nbformat.v4.new_code_cell(recording))
    try:
        node = papermill.execute_notebook(
            nbformat.v4.upgrade(node),
            None,
            parameters=dict(values),
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
            kernel_manager_class=_ThisPython,
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "UnreadableError", "OSError", "PermissionError"):
            raise InputError(error.evalue) from None
        raise InputError(f"{notebook.path.name} failed.{error}") from None
    except DeadKernelError:
        raise InputError(f"The kernel of {notebook.path.name} died. It may have run out of memory.") from None
    recorder = node.cells.pop([cell.source for cell in node.cells].index(recording))
    return Executed(node, **recorder.outputs[-1].data[RECORDED])
