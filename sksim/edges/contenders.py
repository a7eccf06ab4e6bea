"""The methods of a comparison: checking how a study names them, and giving each a label."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..data.own_code import is_reference, load_object
from .methods import METHODS, Index, usable_method
from .precomputed import array_files, is_precomputed, parts_of, read_arrays

# Methods in a list, or under labels of your own. Each is a `method` of `evaluate`, or a dict of its arguments.
Methods = Mapping[str, Any] | Sequence[Any]


def checked_method(name: str) -> str:
    """A method as a study names it, if it can be used: "best", "file.py:name", "scores.npy" or "a.npy+b.npy"."""
    if array_files(name):
        read_arrays(name)
    elif is_reference(name):
        load_object(name)
    else:
        return usable_method(name)
    return name


def labelled(methods: Methods) -> dict[str, Any]:
    """Each method under a label of its own, which names no folder. A dict keeps its labels.

    Examples
    --------
    >>> list(labelled(["EOH", "runs/a/scores.npy", "runs/b/scores.npy", np.mean, {"method": "eoh", "bins": 4}]))
    ['eoh', 'scores.npy', 'scores.npy (2)', 'mean', 'eoh, bins=4']
    """
    if isinstance(methods, Mapping):
        return {str(label): method for label, method in methods.items()}
    found: dict[str, Any] = {}
    for method in methods if isinstance(methods, list | tuple) else [methods]:
        label = _label(method)
        taken = {*found, *([] if isinstance(method, str) else METHODS)}  # your `hog` is not ours
        numbered = (f"{label} ({number})" for number in count(2))
        found[next(each for each in numbered if each not in taken) if label in taken else label] = method
    return found


def _label(method: Any) -> str:
    if isinstance(method, Mapping):
        options = {key: value for key, value in method.items() if key != "method"}
        settings = [f"{key}={_setting(value)}" for key, value in options.items()]
        return ", ".join([_label(method.get("method", "best")), *settings])
    if is_precomputed(method):
        parts = parts_of(method)
        if all(isinstance(part, str | Path) for part in parts):
            return "+".join(Path(part).name for part in parts)
        return "scores" if len(parts) == 1 else "embeddings"
    if isinstance(method, str):
        return Path(method).name if is_reference(method) else usable_method(method)
    if isinstance(method, Index):
        return method.parameters["method"]
    return getattr(method, "__name__", type(method).__name__)


def _setting(value: Any) -> str:
    return Path(str(value)).name if np.isscalar(value) or isinstance(value, Path) else type(value).__name__


def arguments_of(method: Any) -> dict[str, Any]:
    """One of `Methods` as keyword arguments of `evaluate`."""
    return dict(method) if isinstance(method, Mapping) else {"method": method}
