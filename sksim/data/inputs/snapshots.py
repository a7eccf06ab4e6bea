"""A user's function as it is now. numba freezes all that a function reads, so any change needs a new compile."""

from collections.abc import Hashable
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np


def snapshot(value: Any, names: tuple[str, ...] = (), within: tuple = ()) -> Hashable:
    """A key that changes with a function's code, or with any constant, helper or module attribute that it reads.

    ``names`` are those in the code that reads ``value``, and ``within`` the functions and modules that led here.
    """
    if any(value is outer for outer in within):
        return None
    if function := _python_function(value):
        names = _names_in(function.__code__)
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        read = (function.__defaults__, *closure, *_globals_read(function).values())
        return function.__code__, snapshot(read, names, (*within, value))
    if isinstance(value, ModuleType):
        attributes = tuple(vars(value)[name] for name in names if name in vars(value))
        return value.__name__, snapshot(attributes, names, (*within, value))
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), *(snapshot(each, names, within) for each in value)
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tobytes()
    return repr(value), value if isinstance(value, Hashable) else None


def jitted(value: Any, done: dict[FunctionType, Any]) -> Any:
    """A new numba function for a function and for each helper that it calls. Other values stay as they are.

    A helper that its author compiled is compiled anew, since it holds the constants of that moment.
    """
    function = _python_function(value)
    if function is None:
        return value
    if function not in done:
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, dict(function.__globals__), None, function.__defaults__, cells)
        done[function] = numba.njit(copy, error_model="numpy", forceinline=True)
        copy.__globals__.update({name: jitted(read, done) for name, read in _globals_read(function).items()})
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = jitted(original.cell_contents, done)
    return done[function]


def _python_function(value: Any) -> FunctionType | None:
    """The plain function behind a value, except for NumPy's, which numba replaces by its own."""
    function = value.py_func if numba.extending.is_jitted(value) else value
    if isinstance(function, FunctionType) and (function.__module__ or "").partition(".")[0] != "numpy":
        return function
    return None


def _globals_read(function: FunctionType) -> dict[str, Any]:
    known = function.__globals__
    return {name: known[name] for name in _names_in(function.__code__) if name in known}


def _names_in(code: CodeType) -> tuple[str, ...]:
    """The global and attribute names in some code and in the functions that it defines."""
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each)]
    return (*code.co_names, *inner)
