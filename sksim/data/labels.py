"""Reading the files that say which photos a sketch should find: lists of classes, and pairs.csv."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .csv_files import read_csv, read_text
from .errors import InputError, some
from .files import public_name
from .images import SUFFIXES

Problems = dict[str, list[str]]  # for each kind of problem, the lines, files or classes that have it

_LONGEST_LINE = 2000


class Labelled(NamedTuple):
    """A picture's class, and its position among the names."""

    label: str
    position: int


def class_key(label: object) -> str:
    """What all spellings of a class share: "Fire truck" is "fire_truck", and "07" is "7"."""
    text = _folded(str(label).strip())
    number = re.fullmatch(r"(\d{1,18})(?:[.,]0+)?", text)
    return str(int(number[1])) if number else re.sub(r"[\s_-]+", " ", text)


def read_pairs(path: Path, sketches: list[str], photos: list[str], problems: Problems) -> dict[int, int]:
    """For each sketch that the file names, by position, the position of its photo."""
    sketch_finder, photo_finder = _Finder(sketches), _Finder(photos)
    pairs: dict[int, int] = {}
    unmatched = []
    for where, row in read_csv(path, ("sketch", "photo")).items():
        sketch, photo = sketch_finder.find(row["sketch"]), photo_finder.find(row["photo"])
        if sketch is None or photo is None:
            kind = "sketch" if sketch is None else "photo"
            unmatched.append(f"{where}: {kind} {public_name(row[kind])[:120]!r}")
        elif pairs.setdefault(sketch, photo) != photo:
            raise InputError(
                f"{where} gives {sketches[sketch]} a second photo, {photos[photo]}, "
                f"beside {photos[pairs[sketch]]}. A sketch has one."
            )
    if not pairs:
        raise InputError(
            f"No row of {path.name} names a sketch and a photo of the benchmark, such as "
            f"'{sketches[0]},{photos[0]}'. Not found: {some(unmatched[:2])}."
        )
    if unmatched:
        problems[f"Rows of {path.name} that match no file, or several,"] = unmatched
    return pairs


def read_list(path: Path, names: list[str], kind: str, problems: Problems) -> list[Labelled]:
    """The lines ``<class> <path>`` that name just one of ``names``."""
    finder = _Finder(names)
    labels, unmatched = [], []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if found := _read_line(line.strip()[:_LONGEST_LINE], finder):
            labels.append(found)
        elif line.strip().strip(',;"\t'):
            unmatched.append(f"line {number}: {public_name(line.strip())[:120]}")
    if not labels:
        raise InputError(
            f"No line of {path} names a {kind}. Each must be a class and then a path, such as "
            f"'7 {names[0]}'. Found: {some(unmatched[:2])}."
        )
    numbered = [each for each in labels if class_key(each.label).isdecimal()]
    if len(labels) / 2 < len(numbered) < len(labels):  # such as a spreadsheet's #N/A
        odd = [f"{label} {names[i]}" for label, i in labels if not class_key(label).isdecimal()]
        problems[f"Lines of {path.name} whose class is no number, unlike the others,"] = odd
        labels = numbered
    if unmatched:
        problems[f"Lines of {path.name} that match no {kind}, or several,"] = unmatched
    return labels


def _read_line(line: str, finder: "_Finder") -> Labelled | None:
    """The first of the line's readings that matches the most of a file's name."""
    found, longest = None, 0
    for label, path in _readings(line):
        position = finder.find(path)
        if position is not None and (length := finder.overlap(path, position)) > longest:
            found, longest = Labelled(label, position), length
    return found


def _readings(line: str) -> Iterator[tuple[str, str]]:
    """The line as (class, path), the likeliest first: in a spreadsheet's columns, or divided at a space.

    Both may hold spaces. A class that is a number ends at the first, and a name as late as it can.
    """
    for delimiter in "\t;,|":
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        if len(cells := [cell.strip() for cell in cells if cell.strip()]) == 2:
            yield cells[0], cells[1]
    divided = [(line[: gap.start()], line[gap.end() :]) for gap in re.finditer(r"\s+", line)]
    if divided and not class_key(divided[0][0].strip('"')).isdecimal():
        divided.reverse()
    for label, path in divided:
        if re.fullmatch(r'"?[^\s",;|]+|"[^"]+"|"?[^",;|/\\\t]+', label):
            yield label.strip('"'), path.strip('"')


class _Finder:
    """Finds a file by the end of its path, whatever the extension, letter case or kind of slash."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.whole, self.by_ending = defaultdict(list), defaultdict(list)
        for position, name in enumerate(names):
            self.whole[_stem(name)].append(position)
            for ending in _endings(_stem(name)):
                self.by_ending[ending].append(position)

    def find(self, path: str) -> int | None:
        """The one file whose name ends in this path, or else is the longest ending of it."""
        stem = _stem(path)
        within = (self.whole[ending] for ending in _endings(stem) if ending in self.whole)
        fits = self.whole.get(stem) or self.by_ending.get(stem) or next(within, [])
        if len(fits) > 1:  # perhaps they differ only in extension or letter case
            exact = _endings(path.replace("\\", "/"))
            fits = [position for position in fits if self.names[position] in exact]
        return fits[0] if len(fits) == 1 else None

    def overlap(self, path: str, position: int) -> int:
        """How many characters of the file's name the path matched."""
        return min(len(_stem(path)), len(_stem(self.names[position])))


def _stem(path: str) -> str:
    path = _folded(path).replace("\\", "/").removeprefix("./")
    suffix = PurePosixPath(path).suffix
    return path.removesuffix(suffix) if suffix in SUFFIXES else path


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
