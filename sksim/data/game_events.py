"""The second file of a game's log, which has all that is no circle: targets, players, showings and skips."""

from pathlib import Path
from typing import NamedTuple

from .inputs.csv_files import read_csv

# The study has a "target" or a "practice target". A player has "joined", was "shown" a target, and "skipped" it or
# "practised" on it. Any other round that was finished is in the log itself, under the same ``sketch``.
TARGET, PRACTICE_TARGET = "target", "practice target"
JOINED, SHOWN, SKIPPED, PRACTISED = "joined", "shown", "skipped", "practised"


class Event(NamedTuple):
    time: str  # in UTC
    event: str
    player: str = ""
    group: str = ""
    target: str = ""
    sketch: str = ""
    browser: str = ""  # a hash of the random number by which a browser is known again


def events_path(log: Path) -> Path:
    """``find-it.events.csv`` for ``find-it.csv``."""
    return log.with_suffix(".events.csv")


def read_events(log: Path) -> list[Event]:
    """A log's events, if it has any."""
    if not (path := events_path(log)).is_file() or not path.stat().st_size:
        return []
    return [Event(**row) for row in read_csv(path, Event._fields).values()]
