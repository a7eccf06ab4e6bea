"""Reading a CSV of colour sketches, as programs, people and spreadsheets save it."""

import math
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .inputs.checks import InputError
from .inputs.csv_files import read_csv

REQUIRED = ("sketch", "target", "x", "y", "color")
_OPTIONAL = ("seconds", "group", "player", "ranker")


class Row(NamedTuple):
    """One circle."""

    where: str  # the file and line, for messages
    sketch: str
    target: str
    x: float
    y: float
    color: str
    seconds: float
    group: str
    player: str
    ranker: str


def read_rows(path: str | Path) -> list[Row]:
    """The circles in a CSV file with the columns of `Row`, of which those after ``color`` are optional."""
    path = Path(path).expanduser()
    rows = [_row(where, cell) for where, cell in read_csv(path, REQUIRED, _OPTIONAL).items()]
    if not rows:
        raise InputError(f"{path.name} has a header but no circles.")
    groups = _first_spellings(row.group for row in rows)
    players = _first_spellings(row.player for row in rows)
    return [row._replace(group=groups[row.group], player=players[row.player]) for row in rows]


def _first_spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label, the first that differs from it in letter case alone: "Ann" and "ann" are one player."""
    first: dict[str, str] = {}
    return {label: first.setdefault(label.casefold(), label) for label in labels}


def _row(where: str, cell: dict[str, str]) -> Row:
    cell |= {name: unicodedata.normalize("NFKC", cell[name]) for name in ("x", "y", "color", *_OPTIONAL)}
    if empty := [name for name in REQUIRED if not cell[name]]:
        raise InputError(f"{where} has no {empty[0]}. Every row is a circle, with {', '.join(REQUIRED)}.")
    x, y = (_number(where, name, cell[name]) for name in "xy")
    seconds = _number(where, "seconds", cell["seconds"]) if cell["seconds"] else math.nan
    texts = {name: cell[name] for name in ("sketch", "target", "color", "group", "player", "ranker")}
    return Row(where, x=x, y=y, seconds=seconds, **texts)


def _number(where: str, name: str, text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) and name == "seconds":
        raise InputError(
            f"{where}: the comma in {name} = {text} could mark decimals or thousands. Use a point."
        )
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)? ?%?", text):
        raise InputError(f"{where}: {name} must be a number, not {text!r}.")
    return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
