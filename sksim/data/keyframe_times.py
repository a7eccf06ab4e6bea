"""When the ready keyframes in a folder were on screen, from the tables that come with them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .inputs.checks import InputError
from .inputs.csv_files import read_csv
from .labels import finder_of
from .media.files import File

_TABLE = "times.csv"
_SHOT_TABLES = (
    ".",
    "msb",
    "../msb",
)  # where a video's table of shots lies, from the folder above its keyframes
_SHOT_NUMBER = re.compile(r"shot\d+_(\d+)", re.IGNORECASE)
_SECONDS = re.compile(r"(\d+:){0,2}\d+([.,]\d*)?([eE][-+]?\d{1,2})?")


def stated_times(files: list[File], folders: list[Path]) -> np.ndarray:
    """Each keyframe's seconds into its video, or NaN where no table gives them."""
    times, by_video = np.full(len(files), np.nan), defaultdict(list)
    for position, file in enumerate(files):
        by_video[Path(file.path).parent].append(position)
    for video, positions in by_video.items():
        if table := next(_shot_tables(video), None):
            times[positions] = _middles_of_shots(table, [files[i] for i in positions])
    for folder in folders:
        if (table := folder / _TABLE).is_file():
            own = [i for i, file in enumerate(files) if Path(file.path).is_relative_to(folder)]
            for position, seconds in _named_times(table, [files[i].name for i in own]).items():
                times[own[position]] = seconds
    for positions in by_video.values():
        if 0 < len(lacking := [i for i in positions if np.isnan(times[i])]) < len(positions):
            raise InputError(
                f"{_TABLE} has no time for {files[lacking[0]].name}, but for others of its video."
            )
    return times


def _named_times(table: Path, names: list[str]) -> dict[int, float]:
    """From a row for each keyframe. Rows for keyframes that are not here are passed over."""
    finder = finder_of(names)
    times: dict[int, float] = {}
    for where, row in read_csv(table, ("name", "time")).items():
        if len(fits := finder.fits(row["name"])) > 1:
            raise InputError(f"{where}: {row['name']!r} could be {names[fits[0]]} or {names[fits[1]]}.")
        if fits and times.setdefault(fits[0], seconds := _seconds(row["time"], where)) != seconds:
            raise InputError(f"{where} gives {names[fits[0]]} a second time.")
    if not times:
        raise InputError(f"No row of {_TABLE} names a keyframe, such as {names[0]!r}.")
    return times


def _shot_tables(video: Path) -> Iterator[Path]:
    places = (video.parent / place / f"{video.name}.tsv" for place in _SHOT_TABLES)
    return filter(Path.is_file, places)


def _middles_of_shots(table: Path, files: list[File]) -> list[float]:
    """From TRECVID's master shot boundaries. ``shot00001_7_RKF.png`` is the middle frame of the seventh row."""
    rows = read_csv(table, ("starttime", "endtime"))
    middles = [sum(_seconds(cell, where) for cell in row.values()) / 2 for where, row in rows.items()]
    times = []
    for file in files:
        shot = _SHOT_NUMBER.match(Path(file.name).name)
        if not shot or not 1 <= int(shot[1]) <= len(middles):
            raise InputError(
                f"{file.name} is not named for one of the {len(middles)} shots in {table.name}, as shot00001_1.png is."
            )
        times.append(round(middles[int(shot[1]) - 1], 3))
    return times


def _seconds(text: str, where: str) -> float:
    if not _SECONDS.fullmatch(text):
        raise InputError(f"{where}: {text!r} is not a time, such as 72.5 or 1:12.5.")
    parts = text.replace(",", ".").split(":")
    return math.fsum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
