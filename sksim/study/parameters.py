"""Reading a parameter's value, whether it comes from a flag, a study file or papermill.

There is one rule: a value is read like its default in the notebook. The parameters in `PATHS` name files.
"""

import ast
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..data.inputs.checks import InputError
from ..datasets import catalogue

COMPUTED = ...  # stands for a default that only running the notebook would tell
DATA = ("photos", "benchmark", "signatures", "sketches", "people")
# What each path must be. `photos` takes several.
PATHS: dict[str, tuple[str, Callable[[Path], bool]]] = {
    "photos": ("folder", Path.exists),
    **dict.fromkeys(["benchmark", "sketches", "notebooks"], ("folder", Path.is_dir)),
    **dict.fromkeys(["signatures", "people"], ("file", Path.is_file)),
    "out": ("folder", lambda _: True),
}
# The parameters of a run as a whole, with their defaults.
RUN = {
    "studies": [""],
    "notebooks": None,
    "out": None,
    "title": "",
    "credit": "",
    "publish": False,
    "scheduler": None,
}

_NOTHING = ("none", "null", "~")
_TRUTHS = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
_LIKE_A_FILE = re.compile(r"/|\.[A-Za-z]")


def parsed(name: str, value: Any, default: Any = COMPUTED, folder: Path = Path()) -> Any:
    """A value that may have come as text, for a parameter with this default. Its paths start from ``folder``."""
    if name in PATHS:
        paths = [
            _path(name, each, folder) for each in ([value] if isinstance(value, str) else as_list(value))
        ]
        if name == "photos":
            return list(filter(None, paths))
        if len(paths) > 1:
            raise InputError(f"{name} takes one path here. For several, use `sksim run --each {name} …`.")
        return paths[0] if paths else None
    if isinstance(default, list | tuple):
        return [_like(name, item, default[0] if default else None, folder) for item in as_list(value)]
    return _like(name, value, default, folder)


def as_list(value: Any) -> list:
    """Flags and papermill pass "[4, 8]", "4,8" or "4 8" as text, and 8 as a number."""
    if isinstance(value, str):
        separators = r"\s*[,;]\s*" if _LIKE_A_FILE.search(value) else r"[\s,;]+"  # a path may hold spaces
        return [item.strip("'\"") for item in re.split(separators, value.strip(" []()")) if item]
    if isinstance(value, np.ndarray | np.generic):
        return np.ravel(value).tolist()
    return list(value) if isinstance(value, list | tuple | range) else [value]


def plain(value: Any) -> Any:
    """The value as a user would write it in a cell: paths are text, and a single one is no list."""
    if not isinstance(value, list):
        return str(value) if isinstance(value, Path) else value
    if len(value) == 1 and isinstance(value[0], Path):
        return str(value[0])
    return [plain(item) for item in value]


def _path(name: str, value: Any, folder: Path) -> Path | None:
    text = str(value)
    if text.strip().lower() in _NOTHING:
        return None
    if not text.strip():
        raise InputError(f"{name} is empty.")
    is_public = text.startswith(catalogue.PREFIX)
    path = catalogue.path_in(text) if is_public else (folder / Path(text).expanduser()).resolve()
    kind, exists = PATHS[name]
    if not exists(path):
        raise InputError(f"{name}: There is no {kind} '{path}'.")
    return path


def _like(name: str, value: Any, default: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_like(name, item, default, folder) for item in value]
    text = str(value).strip()
    if isinstance(default, int | float):
        try:
            if isinstance(default, bool):
                return _TRUTHS[text.lower()]
            return int(text) if isinstance(default, int) and re.fullmatch(r"[-+]?\d+", text) else float(text)
        except (KeyError, ValueError):
            kind = "true or false" if isinstance(default, bool) else "a number"
            raise InputError(f"{name} must be {kind}, not {value!r}.") from None
    if isinstance(default, str):
        value = text if isinstance(value, int | float) else value
    elif isinstance(value, str):
        value = _literal(text)
    return _beside(folder, value) if isinstance(value, str) and folder != Path() else value


def _literal(text: str) -> Any:
    words = dict.fromkeys(_NOTHING) | {"true": True, "false": False, "inf": float("inf")}
    try:
        value = words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
    return list(value) if isinstance(value, tuple) else value


def _beside(folder: Path, text: str) -> str:
    """Text with each file that lies beside the study file made absolute, as in "a.npy+b.npy" or "ideas.py:mine"."""

    def absolute(part: str) -> str:
        file = part.strip()
        exists = _LIKE_A_FILE.search(file) and os.path.exists(folder / re.sub(r":\w+$", "", file))
        return str(folder / file) if exists else part

    whole = absolute(text)
    return whole if whole != text else "+".join(map(absolute, text.split("+")))
