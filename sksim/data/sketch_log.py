"""Reading a CSV of colour sketches, as programs, people and spreadsheets save it."""

import csv
import io
import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from .errors import InputError

REQUIRED = ("sketch", "target", "x", "y", "color")
_COLUMNS = (*REQUIRED, "seconds", "group")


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


def read_rows(path: str | Path) -> list[Row]:
    """The circles in a UTF-8 file with the columns sketch, target, x, y and color, and perhaps seconds and group.

    The header sets the separator: a comma, semicolon, tab or bar. Lines above it, empty rows, repeats of it
    and other columns are passed over.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file '{path}'.")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not text in UTF-8. Save it as 'CSV UTF-8'.") from None
    lines = io.StringIO(text).readlines()
    start, separator = _find_header(lines, path.name)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    try:
        header = _names(next(reader))
        if twice := [name for name in _COLUMNS if header.count(name) > 1]:
            raise InputError(f"{path.name} has two columns named {twice[0]}.")
        rows = [
            _row(f"{path.name}, line {start + reader.line_num}", header, cells)
            for cells in reader
            if "".join(cells).strip() and _names(cells) != header
        ]
    except csv.Error as error:
        raise InputError(f"{path.name}, line {start + reader.line_num}: {error}.") from None
    if not rows:
        raise InputError(f"{path.name} has a header but no circles.")
    spellings: dict[str, str] = {}  # "Informed" and "informed" are one group
    return [row._replace(group=spellings.setdefault(row.group.casefold(), row.group)) for row in rows]


def _names(cells: list[str]) -> list[str]:
    return [cell.strip(' \t\n\xa0\ufeff"').lower().replace("colour", "color") for cell in cells]


def _find_header(lines: list[str], name: str) -> tuple[int, str]:
    """The number of lines above the header, and its separator."""
    fewest = list(REQUIRED)
    for number, line in enumerate(lines):
        for separator in ",;\t|":
            missing = [column for column in REQUIRED if column not in _names(line.split(separator))]
            if not missing:
                return number, separator
            fewest = min(fewest, missing, key=len)
    raise InputError(f"{name} needs a header row with {', '.join(REQUIRED)}, and lacks {', '.join(fewest)}.")


def _row(where: str, header: list[str], cells: list[str]) -> Row:
    if "".join(cells[len(header) :]).strip():
        raise InputError(f"{where} has more cells than the header. Put quotes around a value with a comma.")
    # `tables.to_csv` puts an apostrophe before text that a spreadsheet would run as a formula.
    texts = [re.sub(r"^'(?=\s*[-=+@])", "", cell.strip()) for cell in cells]
    cell = dict.fromkeys(_COLUMNS, "") | dict(zip(header, texts, strict=False))
    cell |= {
        name: unicodedata.normalize("NFKC", cell[name]) for name in ("x", "y", "color", "seconds", "group")
    }
    if empty := [name for name in REQUIRED if not cell[name]]:
        raise InputError(f"{where} has no {empty[0]}. Every row is a circle, with {', '.join(REQUIRED)}.")
    x, y = (_number(where, name, cell[name]) for name in "xy")
    seconds = _number(where, "seconds", cell["seconds"]) if cell["seconds"] else math.nan
    return Row(where, cell["sketch"], cell["target"], x, y, cell["color"], seconds, cell["group"])


def _number(where: str, name: str, text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) and name == "seconds":
        raise InputError(
            f"{where}: the comma in {name} = {text} could mark decimals or thousands. Use a point."
        )
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)? ?%?", text):
        raise InputError(f"{where}: {name} must be a number, not {text!r}.")
    return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
