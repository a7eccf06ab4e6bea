"""Reading a YAML study file."""

from pathlib import Path
from typing import Any

import yaml

from ..data.errors import InputError
from .parameters import NOTHING, by_name

MAX_BYTES = 100_000
_PATHS = ("photos", "benchmark", "sketches", "signatures", "notebooks", "out", "people")


def read_study(path: str | Path) -> dict[str, Any]:
    """The file's parameters by name, as text or lists of text, with its paths made absolute."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no study file '{path}'." + " For a folder, use --photos." * path.is_dir())
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 1000} kB for a study file.")
    try:
        root = yaml.compose(
            path.read_bytes(), yaml.BaseLoader
        )  # all values stay text: 010 is ten, and no is "no"
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {' '.join(str(error).split())}") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} must have lines of the form 'name: value'.")
    values: dict[str, Any] = {}
    for key, node in root.value:
        where = f"{path}, line {key.start_mark.line + 1}"
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if not all(isinstance(item, yaml.ScalarNode) for item in [key, *items]):
            raise InputError(f"{where}: a parameter takes one value or a plain list of them.")
        try:
            [(name, texts)] = by_name({key.value: [item.value for item in items]}).items()
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        if name in values:
            raise InputError(f"{where}: {name} is given twice.")
        if name in _PATHS:
            if texts in ([], [""]):  # else a forgotten folder would quietly run the demo
                raise InputError(f"{where}: {name} has no value.")
            texts = [_beside(path, text) for text in texts]
        values[name] = texts if isinstance(node, yaml.SequenceNode) else texts[0]
    return {name: value for name, value in values.items() if value != ""}


def _beside(study_file: Path, text: str) -> Path | str:
    return text if text.lower() in ("", *NOTHING) else study_file.parent / Path(text).expanduser()
