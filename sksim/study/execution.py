"""Finding, copying and executing the notebooks."""

import logging
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager

from ..data.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package. In a checkout they lie beside it.
SHIPPED = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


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


def execute(path: Path, values: Mapping[str, Any]) -> nbformat.NotebookNode:
    """Run a notebook with those of ``values`` that its ``parameters`` cell names. Its progress goes to stderr."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    declared = papermill.inspect_notebook(notebook)
    try:
        return papermill.execute_notebook(
            notebook,
            None,
            parameters={name: value for name, value in values.items() if name in declared},
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
            kernel_manager_class=_ThisPython,
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in ("InputError", "UnreadableError", "OSError", "PermissionError"):
            raise InputError(error.evalue) from None
        raise InputError(f"{path.name} failed.{error}") from None
