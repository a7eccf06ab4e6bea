"""The find-it game's record: a CSV with a row for each circle, which only ever grows."""

import csv
import os
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from ...color.space import Circle
from ...data.errors import InputError
from ...data.tables import to_csv

COLUMNS = ["sketch", "target", "x", "y", "color", "seconds", "group"]


def checked_path(path: str | Path, collection_folders: Iterable[Path]) -> Path:
    """The absolute path of a file that is new, empty, or a record of rounds, outside the collection."""
    path = Path(path).expanduser().resolve()
    for folder in collection_folders:
        if path.is_relative_to(folder):
            raise InputError(
                f"sksim never writes into a collection, and {path} lies in {folder}. Choose another."
            )
    if path.is_dir():
        raise InputError(f"{path} is a folder, but the rounds need a file.")
    if path.exists():
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            header = file.readline(1000)
        if header and next(csv.reader([header])) != COLUMNS:
            raise InputError(f"{path} does not have the columns {','.join(COLUMNS)}. Choose another file.")
    return path


def append_round(path: Path, target: str, circles: list[Circle], seconds: float, group: str) -> None:
    """Add a round in one write, and wait until it is on the disk."""
    sketch = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
    rows = [(sketch, target, x, y, colour, round(seconds, 2), group) for x, y, colour in circles]
    body = to_csv(pd.DataFrame(rows, columns=COLUMNS)).partition("\n")[2]
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a+b", buffering=0) as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            lead = "" if file.read(1) == b"\n" else "\n"  # an editor may have dropped the last line break
        else:
            lead = ",".join(COLUMNS) + "\n"
        text = (lead + body).encode()
        if file.write(text) < len(text):
            file.truncate(size)
            raise OSError("the disk is full")
        os.fsync(file.fileno())
