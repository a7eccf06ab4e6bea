"""The one error that sksim raises for bad input, and the checks that several parts share."""

import difflib
import numbers
from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """A file, name or value that sksim cannot work with. The message says how to fix it."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones, with the closest as a suggestion."""
    by_lower = {option.lower(): option for option in valid}
    close = difflib.get_close_matches(str(name).lower(), by_lower, n=1)
    hint = f" Did you mean {by_lower[close[0]]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(by_lower.values())}.")


def look_up(kind: str, name: str, table: Mapping[str, T]) -> T:
    """``table[name]`` in any letter case."""
    for key, value in table.items():
        if key.lower() == str(name).strip().lower():
            return value
    raise unknown(kind, name, table)


def whole_number(name: str, value: object, *, least: int = 1) -> int:
    """``value`` as an int, if it is a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def positive(name: str, value: object, *, infinite: bool = False) -> float:
    """``value`` as a float, if it is a number above 0."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) > 0:
        raise InputError(f"{name} must be a number above 0, not {value!r}.")
    if value == float("inf") and not infinite:
        raise InputError(f"{name} must be finite.")
    return float(value)
