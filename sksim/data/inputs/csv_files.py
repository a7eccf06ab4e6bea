"""Reading a CSV file as programs, people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from .checks import InputError, existing_file

_SEPARATORS = ",;\t|"


def read_text(path: Path) -> str:
    """A UTF-8 file's text."""
    try:
        return existing_file(path).read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not text in UTF-8. Save it as UTF-8 ('CSV UTF-8').") from None


def read_csv(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, dict[str, str]]:
    """Each row's cells by column name, under the row's place for messages, such as "log.csv, line 2".

    The header, in any letter case, sets the separator: a comma, semicolon, tab or bar. Lines above it, empty
    rows, repeats of it and other columns are passed over. A missing cell is empty.
    """
    lines, columns = io.StringIO(read_text(path)).readlines(), [*required, *optional]
    start, separator = _find_header(lines, required, path.name)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    rows = {}
    try:
        header = _names(next(reader))
        if twice := [name for name in columns if header.count(name) > 1]:
            raise InputError(f"{path.name} has two columns named {twice[0]}.")
        for cells in reader:
            where = f"{path.name}, line {start + reader.line_num}"
            if "".join(cells[len(header) :]).strip():
                raise InputError(
                    f"{where} has more cells than the header. Put quotes around a value with a comma."
                )
            if "".join(cells).strip() and _names(cells) != header:
                named = dict(zip(header, map(_text, cells), strict=False))
                rows[where] = {name: named.get(name, "") for name in columns}
    except csv.Error as error:
        raise InputError(f"{path.name}, line {start + reader.line_num}: {error}.") from None
    return rows


def _text(cell: str) -> str:
    """Without the apostrophe that `tables.to_csv` puts before text that a spreadsheet would run as a formula."""
    return re.sub(r"^'(?=\s*[-=+@])", "", cell.strip())


def _names(cells: list[str]) -> list[str]:
    return [cell.strip(' \t\n\xa0\ufeff"').lower().replace("colour", "color") for cell in cells]


def _find_header(lines: list[str], required: Sequence[str], name: str) -> tuple[int, str]:
    """The number of lines above the header, and its separator."""
    fewest = list(required)
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            missing = [column for column in required if column not in _names(line.split(separator))]
            if not missing:
                return number, separator
            fewest = min(fewest, missing, key=len)
    raise InputError(f"{name} needs a header row with {', '.join(required)}, and lacks {', '.join(fewest)}.")
