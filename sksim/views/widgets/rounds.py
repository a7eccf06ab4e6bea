"""The find-it game's log: a CSV with a row for each circle, which only ever grows."""

import csv
import io
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...color.space import Circle
from ...data.inputs.checks import InputError, one_of
from ...data.inputs.csv_files import read_csv, read_text
from ...data.media.files import refuse_inside
from ...data.storage.store import replacing
from ...data.tables import to_csv

GROUPS = ("informed", "uninformed")
_FIRST_COLUMNS = ["sketch", "target", "x", "y", "color", "seconds", "group"]  # all that 0.1.0 wrote
COLUMNS = [*_FIRST_COLUMNS, "player", "ranker"]


class Player(NamedTuple):
    name: str
    group: str
    targets: set[str]  # of the rounds in the log


class RoundLog:
    """A file that is new, empty, or a log of rounds, outside the collection's folders."""

    def __init__(self, path: str | Path, collection_folders: Iterable[Path]) -> None:
        self.path = Path(path).expanduser().resolve()
        refuse_inside(self.path, collection_folders)
        self._header()

    def player(self, name: str, group: str | None, open_groups: Sequence[str]) -> Player:
        """The player of this name in the log, or a new one. The default group is the smallest of the open ones."""
        name = " ".join(str(name or "").split()) or f"player-{secrets.token_hex(3)}"
        group = None if group is None else one_of("group", group, GROUPS)
        players = self._players()
        if known := players.get(name.casefold()):
            if group not in (None, known.group):
                raise InputError(f"{known.name} has played in the {known.group} group, and must stay in it.")
            return known
        sizes = Counter(player.group for player in players.values())
        fewest = min(sizes[each] for each in open_groups)
        return Player(
            name, group or secrets.choice([each for each in open_groups if sizes[each] == fewest]), set()
        )

    def _players(self) -> dict[str, Player]:
        """Those who have a round in the log, by their name in lower case."""
        players: dict[str, Player] = {}
        for row in read_csv(self.path, COLUMNS).values() if self._header() == COLUMNS else ():
            if name := row["player"]:
                player = players.setdefault(name.casefold(), Player(name, row["group"].lower(), set()))
                player.targets.add(row["target"])
        return players

    def append(self, player: Player, target: str, circles: list[Circle], seconds: float, ranker: str) -> None:
        """Add a round in one write, and wait until it is on the disk."""
        if self._header() == _FIRST_COLUMNS:
            self._add_columns()
        sketch = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
        rows = pd.DataFrame(circles, columns=["x", "y", "color"]).assign(
            sketch=sketch,
            target=target,
            seconds=round(seconds, 2),
            group=player.group,
            player=player.name,
            ranker=ranker,
        )
        body = to_csv(rows[COLUMNS]).partition("\n")[2]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "a+b", buffering=0) as file:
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

    def _header(self) -> list[str]:
        """The file's columns, or none if it is new or empty."""
        if self.path.is_dir():
            raise InputError(f"{self.path} is a folder, but the rounds need a file.")
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with open(self.path, encoding="utf-8-sig", errors="replace") as file:
            header = next(csv.reader([file.readline(1000)]))
        if header not in (COLUMNS, _FIRST_COLUMNS):
            raise InputError(
                f"{self.path} does not have the columns {','.join(COLUMNS)}. Choose another file."
            )
        return header

    def _add_columns(self) -> None:
        """Give a log of 0.1.0 the later columns, empty. It stays as it is if this fails."""
        _, *rows = csv.reader(io.StringIO(read_text(self.path)))
        with replacing(self.path) as temporary, open(temporary, "w", encoding="utf-8", newline="") as file:
            padded = (row + [""] * (len(COLUMNS) - len(row)) for row in rows if row)
            csv.writer(file, lineterminator="\n").writerows([COLUMNS, *padded])
            shutil.copymode(self.path, temporary)
