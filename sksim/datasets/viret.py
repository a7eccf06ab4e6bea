"""People's colour sketches, from the VIRET tool's logs of a known-item search contest."""

import csv
import re
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from .sources import Source

_LOGS, _CLIPS = "Logs/2017-11-23 - DOD MFF", "EvaluationServer/ExampleData/10s"
SOURCE = Source(
    "siret-junior/ViretToolLegacy",
    "30850b0577f9e2c2bde1a14790b2b0cbf0829ea2",
    (f"{_LOGS}/*/ViretTool_*.txt", f"{_LOGS}/SERVER/*/Tasks/*.txt", f"{_CLIPS}/*.wmv"),
)
_EVENT = re.compile(
    r"INFO: +(\S+) \(\w+\): (?:Color sketch model changed(.*)|.*submitted.*Video:(\d+), Number:(\d+))"
)
_CIRCLE = re.compile(r"XY\[(\d(?:,\d{2,})?),(\d(?:,\d+)?)\], RGB\[(\d+),(\d+),(\d+)\]")  # with decimal commas


class Task(NamedTuple):
    start: datetime
    end: datetime
    video: int
    accepted: set[tuple[int, int]]  # the (video, frame) answers that the server took as right


class Event(NamedTuple):
    time: datetime
    circles: list[tuple[float, float, str]]  # on the canvas after a change
    answer: tuple[int, int] | None


def prepare_people(out: Path, source: Path) -> None:
    """``sketches.csv`` has each searcher's last sketch in each task, and ``clips/`` what they looked for."""
    tasks = sorted(filter(None, map(read_task, source.glob(SOURCE.paths[1]))))
    searchers: dict[Path, list[Event]] = {}  # by computer, on which the tool may have been restarted
    for log in sorted(source.glob(SOURCE.paths[0])):
        searchers.setdefault(log.parent, []).extend(read_events(log))
    sketches = [
        (task, circles)
        for task in tasks
        for events in searchers.values()
        if (circles := last_sketch(events, task))
    ]
    with open(out / "sketches.csv", "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["sketch", "target", "x", "y", "color"])
        for number, (task, circles) in enumerate(sketches, 1):
            table.writerows([f"s{number:03}", f"clip{task.video:03}.wmv", *circle] for circle in circles)
    (out / "clips").mkdir()
    for task in tasks:
        shutil.copyfile(
            source / _CLIPS / f"10s-{task.video:05}.wmv", out / "clips" / f"clip{task.video:03}.wmv"
        )


def read_task(file: Path) -> Task | None:
    """The server's record of a task, if it was played."""
    text = file.read_text("latin-1")
    accepted = {(int(video), int(frame)) for video, frame in re.findall(r"(\d+)\s+(\d+)\s+\d+\s+true", text)}
    if not accepted:
        return None
    start, end = map(datetime.fromisoformat, re.findall(r"#TASK_\w+: ([\d :-]+)", text))
    return Task(start, end, min(accepted)[0], accepted)


def read_events(file: Path) -> Iterator[Event]:
    """The changes of the canvas and the answers in one run of the search tool."""
    for time, canvas, video, frame in _EVENT.findall(file.read_text("latin-1")):
        circles = [
            (_fraction(x), _fraction(y), "#" + bytes(map(int, rgb)).hex())
            for x, y, *rgb in _CIRCLE.findall(canvas)
        ]
        answer = (int(video), int(frame)) if video else None
        yield Event(datetime.strptime(time, "%Y-%m-%d-%H:%M:%S"), circles, answer)


def last_sketch(events: list[Event], task: Task) -> list[tuple[float, float, str]]:
    """The last canvas with circles on it, before the searcher found the clip or the time ran out."""
    circles: list[tuple[float, float, str]] = []
    for event in events:
        if task.start <= event.time <= task.end:
            if event.answer in task.accepted:
                break
            circles = event.circles or circles
    return circles


def _fraction(text: str) -> float:
    return round(float(text.replace(",", ".")), 4)
