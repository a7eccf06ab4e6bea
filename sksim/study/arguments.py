"""What a user asks of a run, in a YAML study file and in flags."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from ..data.inputs.checks import InputError
from .parameters import PATHS
from .plan import Given, normal_name

MAX_BYTES = 100_000
_LIST = r"\[[^\[\]]*\]"


def from_command(
    files: Sequence[Path],
    pairs: Sequence[tuple[str, str]],
    batch: Sequence[tuple[str, str]],
    flags: dict[str, Any],
) -> tuple[list[Given], list[Path]]:
    """The parameters and the notebooks in the arguments of ``sksim run``."""
    notebooks = [file.expanduser() for file in files if file.suffix.lower() == ".ipynb"]
    given = [each for file in files if file.suffix.lower() != ".ipynb" for each in read_study(file)]
    single = [*pairs, *((name, value) for name, value in flags.items() if value not in (None, (), False))]
    values: dict[str, list[str]] = {}
    for name, text in batch:
        if normal_name(name) in (normal_name(other) for other, _ in single):
            raise InputError(f"{name} is given both one value and --each. Keep one of them.")
        values.setdefault(name, []).extend([text] if os.path.exists(text) else batch_values(text))
    given += [Given(name, value) for name, value in single]
    return given + [Given(name, texts, is_batch=True) for name, texts in values.items()], notebooks


def read_study(path: str | Path) -> list[Given]:
    """The file's parameters, as text or lists of text. Those under ``each`` make a batch."""
    path = Path(path).expanduser()
    if not path.is_file():
        hint = " For a folder, use --photos." if path.is_dir() else ""
        raise InputError(f"There is no study file '{path}'.{hint}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 1000} kB for a study file.")
    try:
        # All values stay text: 010 is ten, and no is "no".
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {' '.join(str(error).split())}") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} must have lines of the form 'name: value'.")
    given: dict[str, Given] = {}
    for key, node, is_batch in _entries(root):
        where = f"{path}, line {key.start_mark.line + 1}: "
        is_list = isinstance(node, yaml.SequenceNode)
        texts: list[Any] = [_text(item, is_batch) for item in (node.value if is_list else [node])]
        if None in [_text(key, False), *texts]:
            raise InputError(f"{where}a parameter takes one value or a plain list of them.")
        name = normal_name(key.value)
        if name in given:
            raise InputError(f"{where}{name} is given twice.")
        if name in PATHS and texts in ([], [""]):  # else a forgotten folder would quietly run the demo
            raise InputError(f"{where}{name} has no value.")
        value = texts if is_list else batch_values(texts[0]) if is_batch else texts[0]
        given[name] = Given(key.value, value, path.parent.resolve(), where, is_batch)
    return [each for each in given.values() if each.value != ""]


def batch_values(text: str) -> list[str]:
    """The values in "0,1,2" or in "[4,8],[16,32]". Spaces do not part them, since a path may hold some."""
    if enclosed := re.fullmatch(rf"\[((?:[^\[\]]|{_LIST})*)\]", text.strip()):
        text = enclosed[1]
    return [item.strip(" '\"") for item in re.findall(rf"\s*{_LIST}|[^,;]+", text) if item.strip()]


def _text(node: yaml.Node, is_batch: bool) -> str | None:
    """A plain value or, in a batch, a list of them as a flag would have it."""
    if is_batch and isinstance(node, yaml.SequenceNode):
        items = [_text(item, False) for item in node.value]
        return None if None in items else f"[{', '.join(map(str, items))}]"
    return node.value if isinstance(node, yaml.ScalarNode) else None


def _entries(root: yaml.MappingNode) -> Iterator[tuple[yaml.Node, yaml.Node, bool]]:
    for key, node in root.value:
        if str(key.value).lower() == "each" and isinstance(node, yaml.MappingNode):
            yield from ((name, values, True) for name, values in node.value)
        else:
            yield key, node, False
