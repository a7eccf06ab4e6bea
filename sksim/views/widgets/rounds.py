"""The find-it game's log: a CSV with a row for each circle, and one of events beside it. Both only ever grow."""

import csv
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from filelock import FileLock

from ...color.space import Circle
from ...data import game_events as events
from ...data.game_events import Event, events_path, read_events
from ...data.inputs.checks import InputError
from ...data.inputs.csv_files import read_csv, read_text
from ...data.media.files import refuse_inside
from ...data.storage.cache import stamp_of
from ...data.storage.store import replacing
from ...data.tables.formats import to_csv

_FIRST_COLUMNS = ["sketch", "target", "x", "y", "color", "seconds", "group"]  # all that 0.1.0 wrote
COLUMNS = [*_FIRST_COLUMNS, "player", "ranker"]


@dataclass
class Player:
    name: str
    group: str
    browser: str = ""
    targets: dict[str, str] = field(default_factory=dict)  # of each sketch that they began
    showing: Event | None = None  # of the round that they have not ended


class RoundLog:
    """A file that is new, empty, or a log of rounds, outside the collection's folders. Use it within `locked`.

    The files are the whole state of a game, so any process can go on where another stopped.
    """

    def __init__(self, path: str | Path, collection_folders: Iterable[Path]) -> None:
        self.path = Path(path).expanduser().resolve()
        refuse_inside(self.path, collection_folders)
        self._header()
        self._lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        self._read()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other games out, and catch up with what they wrote."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            if self._stamps() != self._stamps_read:
                self._read()
            yield

    def record(self, kind: str, *others: dict[str, str], **fields: str) -> None:
        """Add an event, or several in one write."""
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        new = [Event(**{"time": time, "event": kind} | each) for each in (fields, *others)]
        _append(events_path(self.path), pd.DataFrame(new))
        for event in new:
            self._apply(event)
        self._stamps_read = self._stamps()

    def append(
        self, player: Player, showing: Event, circles: list[Circle], seconds: float, ranker: str
    ) -> None:
        """Add a finished round."""
        if self._header() == _FIRST_COLUMNS:
            self._add_columns()
        about = {
            "sketch": showing.sketch,
            "target": showing.target,
            "group": player.group,
            "player": player.name,
        }
        rows = pd.DataFrame(circles, columns=["x", "y", "color"])
        _append(self.path, rows.assign(**about, seconds=round(seconds, 2), ranker=ranker)[COLUMNS])
        player.showing, self._stamps_read = None, self._stamps()

    def _read(self) -> None:
        self.players: dict[str, Player] = {}  # by their name in lower case
        self.targets: list[str] = []  # of a study
        self.practice_target = self.last_player = ""
        stamps = self._stamps()
        for event in read_events(self.path):
            self._apply(event)
        for row in read_csv(self.path, COLUMNS).values() if self._header() == COLUMNS else ():
            if row["player"]:
                player = self._player(row["player"], row["group"].lower())
                player.targets[row["sketch"]] = row["target"]
                if player.showing and player.showing.sketch == row["sketch"]:
                    player.showing = None
        self._stamps_read = stamps

    def _apply(self, event: Event) -> None:
        if event.event == events.TARGET:
            self.targets.append(event.target)
        elif event.event == events.PRACTICE_TARGET:
            self.practice_target = event.target
        else:
            player = self._player(event.player, event.group, event.browser)
            player.showing = event if event.event == events.SHOWN else None
            if player.showing:
                player.targets[event.sketch] = event.target
                self.last_player = self.last_player if player.browser else player.name

    def _player(self, name: str, group: str, browser: str = "") -> Player:
        return self.players.setdefault(name.casefold(), Player(name, group, browser))

    def _stamps(self) -> list[str]:
        return [
            stamp_of(path.stat()) if path.exists() else "" for path in (self.path, events_path(self.path))
        ]

    def _header(self) -> list[str]:
        """The file's columns, or none if it is new or empty."""
        if self.path.is_dir():
            raise InputError(f"{self.path.name} is a folder, but the rounds need a file.")
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with open(self.path, encoding="utf-8-sig", errors="replace") as file:
            header = next(csv.reader([file.readline(1000)]))
        if header not in (COLUMNS, _FIRST_COLUMNS):
            raise InputError(
                f"{self.path.name} does not have the columns {','.join(COLUMNS)}. Choose another file."
            )
        return header

    def _add_columns(self) -> None:
        """Give a log of 0.1.0 the later columns, empty. It stays as it is if this fails."""
        _, *rows = csv.reader(io.StringIO(read_text(self.path)))
        with replacing(self.path) as temporary, open(temporary, "w", encoding="utf-8", newline="") as file:
            padded = (row + [""] * (len(COLUMNS) - len(row)) for row in rows if row)
            csv.writer(file, lineterminator="\n").writerows([COLUMNS, *padded])
            shutil.copymode(self.path, temporary)


def _append(path: Path, rows: pd.DataFrame) -> None:
    """Add rows in one write, and wait until they are on the disk."""
    with open(path, "a+b", buffering=0) as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            lead = "" if file.read(1) == b"\n" else "\n"  # an editor may have dropped the last line break
        else:
            lead = ",".join(rows.columns) + "\n"
        text = (lead + to_csv(rows).partition("\n")[2]).encode()
        if file.write(text) < len(text):
            file.truncate(size)
            raise OSError("the disk is full")
        os.fsync(file.fileno())
