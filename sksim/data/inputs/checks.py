"""The one error that sksim raises for bad input, and the checks that several parts share."""

import difflib
import numbers
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
_LISTED = 5


class InputError(ValueError):
    """A file, name or value that sksim cannot work with. The message says how to fix it."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones, with the closest as a suggestion."""
    by_lower = {option.lower(): option for option in valid}
    close = difflib.get_close_matches(str(name).lower(), by_lower, n=1)
    hint = f" Did you mean {by_lower[close[0]]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(by_lower.values())}.")


def one_of(kind: str, name: object, valid: Collection[str]) -> str:
    """The valid name that ``name`` is, in any letter case."""
    for option in valid:
        if option.lower() == str(name).strip().lower():
            return option
    raise unknown(kind, name, valid)


def look_up(kind: str, name: str, table: Mapping[str, T]) -> T:
    """``table[name]`` in any letter case."""
    return table[one_of(kind, name, table)]


def several(given: Any) -> list:
    """One value, or any iterable of them, as a list."""
    is_one = isinstance(given, str) or not isinstance(given, Iterable) or getattr(given, "ndim", None) == 0
    return [given] if is_one else list(given)


def some(cases: list[str]) -> str:
    """The first few cases, for a message."""
    more = f" and {len(cases) - _LISTED:,} more" if len(cases) > _LISTED else ""
    return "; ".join(cases[:_LISTED]) + more or "none"


def made_by(function: str, name: str, value: object, kind: type[T]) -> T:
    """``value``, if it is of the kind that this function of sksim gives."""
    if not isinstance(value, kind):
        raise InputError(f"{name} must be what sksim.{function} gives, not a {type(value).__name__}.")
    return value


def existing_file(path: str | Path, kind: str = "file") -> Path:
    """The path of a file that must exist."""
    if not (file := Path(path).expanduser()).is_file():
        raise InputError(f"There is no {kind} '{path}'.")
    return file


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


def labelled(what: str, items: Any, resolve: Callable[[Any], tuple[Any, Any]]) -> dict:
    """One item, several or a dict of them, by distinct labels. ``resolve`` gives an item's (label, value)."""
    if isinstance(items, Mapping):
        pairs = [(str(label), resolve(item)[1]) for label, item in items.items()]
    else:
        pairs = [resolve(item) for item in several(items)]
    if not pairs or len(dict(pairs)) < len(pairs):
        names = [label for label, _ in pairs]
        raise InputError(f"{what} must be one or more, all with different names, not {names}.")
    return dict(pairs)
