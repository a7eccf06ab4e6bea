"""Reading a parameters cell, and recording the values that a notebook was run with."""

import ast
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display

from ..data.files import public_name
from ..data.own_code import is_reference
from ..stats import wording
from .parameters import COMPUTED, DATA, as_list

RECORDED = "application/vnd.sksim.parameters+json"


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
    """Run in a notebook below its parameters: output each one's value as text, and the paths among them."""
    values = {name: namespace[name] for name in names}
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
        return [os.path.abspath(part) for part in re.split(r"(?<=\.npy)\+", text)]
    return []
