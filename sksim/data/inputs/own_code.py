"""Users' own functions and objects, named as ``file.py:name``."""

import runpy
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from .checks import InputError, existing_file, one_of, unknown


def is_reference(value: object) -> bool:
    """Whether this is text of the form ``file.py:name``."""
    return isinstance(value, str) and ".py:" in value


def load_object(reference: str) -> Any:
    """Run the file anew, so that an edit counts, and give what it defines under the name."""
    file, _, name = reference.strip().rpartition(":")
    path = existing_file(file)
    try:
        defined = runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"Running {file} failed with {type(error).__name__}: {error}") from error
    if name not in defined:
        raise unknown(f"name in {path.name}", name, [key for key in defined if not key.startswith("_")])
    return defined[name]


def named(kind: str, text: str, built_in: Mapping[str, Any]) -> tuple[str, Any]:
    """The label and the object for a built-in's name in any letter case, or for ``file.py:name``.

    A built-in that is given as ``"module:name"`` is imported only now, so that a table costs its module nothing.
    """
    if is_reference(text):
        return text.rpartition(":")[2].strip(), load_object(text)
    name = one_of(kind, text, built_in)
    return name, resolve_name(found) if isinstance(found := built_in[name], str) else found
