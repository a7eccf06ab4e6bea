"""Parsing and checking a parameter's value, whether it comes from a flag, a study file or papermill.

A notebook's parameters cell says which parameters there are, and their defaults. The names in `KNOWN` have a
meaning throughout sksim, and are checked for it. Any other is read like its default.
"""

import ast
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, ValidationInfo

from ..color.rankers import as_ranker
from ..color.sketching import named_error
from ..color.strategies import named_strategy
from ..data.errors import InputError
from ..data.own_code import is_reference
from ..datasets import catalogue
from ..edges.contenders import checked_method
from ..edges.eoh import MAX_BINS, MAX_BLOCKS

NOTHING = ("none", "null", "~")
COMPUTED = ...  # stands for a default that only running the notebook would tell
_NAMES_A_FILE = re.compile(r"\.py:|\.json\b|\.npy\b")


def _nothing_as_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in NOTHING else value


def as_list(value: Any) -> list:
    """Flags and papermill pass "[4, 8]" or "4,8" as text, and 8 as a number."""
    if isinstance(value, str):
        separators = r"\s*[,;]\s*" if _NAMES_A_FILE.search(value) else r"[\s,;]+"  # a path may hold spaces
        return [item.strip("'\"") for item in re.split(separators, value.strip(" []()")) if item]
    if isinstance(value, np.ndarray | np.generic):
        return np.ravel(value).tolist()
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _as_paths(value: Any) -> list:
    """A path may hold commas and spaces, so text is one path."""
    if _nothing_as_none(value) is None:
        return []
    return [value] if isinstance(value, str) else as_list(value)


def _distinct(values: list) -> list:
    if len(set(values)) < len(values):
        raise ValueError("has the same value twice")
    return values


def _digits(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, str) and re.search(r"[.,]", value)):
        raise ValueError("should be a whole number, written without separators")
    return value


def _path(value: Any, info: ValidationInfo) -> Path:
    if not str(value).strip():
        raise ValueError("is empty")
    if str(value).startswith(catalogue.PREFIX):
        return catalogue.path_in(str(value))
    return (info.context / Path(str(value)).expanduser()).resolve()  # type: ignore[operator]


def _existing(kind: str, exists: Callable[[Path], bool]) -> AfterValidator:
    def check(path: Path) -> Path:
        if not exists(path):
            raise InputError(f"There is no {kind} '{path}'.")
        return path

    return AfterValidator(check)


def _choice(own_name: Callable[[str], str]) -> Any:
    """The type of a strategy, ranker, error model or method: a built-in's name, a user's file, or an object."""

    def check(value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            return value
        if not _NAMES_A_FILE.search(value):
            return own_name(value)
        files = re.split(r"(?<=\.npy)\s*\+\s*", value)  # a method's embeddings are two
        absolute = "+".join(str(_path(file, info)) for file in files)
        own_name(absolute)
        return absolute

    return Annotated[Any, AfterValidator(check)]


def _several(item: Any) -> Any:
    return Annotated[list[item], BeforeValidator(as_list), AfterValidator(_distinct), Field(min_length=1)]


def _optional(item: Any) -> Any:
    return Annotated[item | None, BeforeValidator(_nothing_as_none)]


Count = Annotated[int, BeforeValidator(_digits), Field(ge=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Range = Annotated[float, Field(gt=0)]
AnyPath = Annotated[Path, BeforeValidator(_path)]
Folder = Annotated[AnyPath, _existing("folder", Path.is_dir)]
File = Annotated[AnyPath, _existing("file", Path.is_file)]

DATA = {
    "photos": Annotated[
        list[Annotated[AnyPath, _existing("folder", Path.exists)]], BeforeValidator(_as_paths)
    ],
    "benchmark": _optional(Folder),
    "signatures": _optional(File),
    "sketches": Annotated[list[_optional(Folder)], BeforeValidator(_as_paths)],  # type: ignore[misc]
    "people": _optional(File),
}
RUN = {
    "studies": _several(str),
    "notebooks": _optional(Folder),
    "out": _optional(AnyPath),
    "title": str,
    "credit": str,
    "publish": bool,
    "scheduler": _optional(str),
}
KNOWN: dict[str, Any] = {
    **DATA,
    **RUN,
    **dict.fromkeys(["every", "position_weight", "merge_distance", "window"], Positive),
    **dict.fromkeys(["sigmas", "merge_distances", "position_weights"], _several(Positive)),
    **dict.fromkeys(["n_circles", "n_sketches"], _several(Count)),
    **dict.fromkeys(["n_targets", "n_variations"], Count),
    "keyframe_folders": bool,
    "seed": Annotated[int, BeforeValidator(_digits), Field(ge=0)],
    "top_k": _optional(Annotated[Count, Field(ge=2)]),
    "theta": Range,
    "thetas": _several(Range),
    "strategies": _several(_choice(lambda strategy: named_strategy(strategy)[0])),
    "rankers": _several(_choice(lambda ranker: as_ranker(ranker).name)),
    "strategy": _choice(lambda strategy: named_strategy(strategy)[0]),
    "ranker": _choice(lambda ranker: as_ranker(ranker).name),
    "error": _choice(lambda error: named_error(error)[0]),
    "methods": _several(_choice(checked_method)),
    "blocks": _several(Annotated[Count, Field(le=MAX_BLOCKS)]),
    "bins": _several(Annotated[Count, Field(le=MAX_BINS)]),
}


def checked(name: str, value: Any, folder: Path = Path()) -> Any:
    """The value of a parameter in `KNOWN`, with its paths taken from ``folder``. A dict has labels of its own."""
    if isinstance(value, Mapping):
        return value
    return _validated(name, KNOWN[name], value, folder)


def parsed(name: str, value: Any, default: Any = COMPUTED, folder: Path = Path()) -> Any:
    """A value that may have come as text, for a notebook in which the parameter has this default."""
    if _has_known_meaning(name, default):
        return checked(name, value, folder)
    if isinstance(default, list | tuple):
        items = as_list(value)
        return [_like(name, item, default[0] if default else None, folder) for item in items]
    return _like(name, value, default, folder)


def _has_known_meaning(name: str, default: Any) -> bool:
    """Not so for ``window = "hann"`` or ``bins = 10``, by which a notebook means something of its own."""
    if name not in KNOWN or name in DATA or name in RUN or default is COMPUTED:
        return name in KNOWN
    try:
        return not (isinstance(checked(name, default), list) and isinstance(default, int | float))
    except InputError:
        return False


def _like(name: str, value: Any, default: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_like(name, item, default, folder) for item in value]
    if isinstance(default, bool):
        return _validated(name, bool, value, folder)
    if isinstance(default, int | float):
        number = _validated(name, float, value, folder)
        return int(value) if isinstance(default, int) and re.fullmatch(r"[-+]?\d+", str(value)) else number
    if not isinstance(default, str) and isinstance(value, str):
        value = _literal(value)
    elif isinstance(default, str) and isinstance(value, int | float):
        value = str(value)
    if isinstance(value, str) and folder != Path() and re.search(r"[^./].*[./]|/.", value):
        file = value.rpartition(":")[0] if is_reference(value) else value
        if os.path.exists(folder / file):
            return str((folder / value).resolve())
    return value


def _literal(text: str) -> Any:
    words = dict.fromkeys(NOTHING) | {"true": True, "false": False, "inf": float("inf")}
    try:
        value = words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
    return list(value) if isinstance(value, tuple) else value


def _validated(name: str, kind: Any, value: Any, folder: Path) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value, context=folder)
    except ValidationError as failure:
        error = failure.errors()[0]
        if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
            raise InputError(f"{name}: {cause}") from None
        problem = re.sub(
            r"^(Input|Value error,|Value|List) | after validation.*|, unable to.*", "", error["msg"]
        )
        raise InputError(f"{name} {problem}, but it is {error['input']!r}.") from None
