"""Reading the files that say which photos a sketch should find: lists of classes, pairs.csv, and their names."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .inputs.checks import InputError, some
from .inputs.csv_files import read_csv, read_text
from .inputs.names import Finder, class_key, public_name
from .media import images, strokes

Problems = dict[str, list[str]]  # for each kind of problem, the lines, files or classes that have it

_LONGEST_LINE = 2000
_NUMBERED = re.compile(r"[-_]\d+$")


class Labelled(NamedTuple):
    """A picture's class, and its position among the names."""

    label: str
    position: int


def finder_of(pictures: list[str]) -> Finder:
    """Finds a photo or a sketch with or without its extension."""
    return Finder(pictures, images.suffixes() | strokes.SUFFIXES)


def read_pairs(path: Path, sketches: list[str], photos: list[str], problems: Problems) -> dict[int, int]:
    """For each sketch that the file names, by position, the position of its photo."""
    sketch_finder, photo_finder = finder_of(sketches), finder_of(photos)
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


def named_pairs(sketches: list[str], photos: list[str]) -> dict[int, int]:
    """The pairs by name: sketches have their photo's, or all add a number to it, whichever pairs more of them."""
    finder, stems = finder_of(photos), [name.rpartition(".")[0] for name in sketches]
    readings = [stems, [_NUMBERED.sub("", stem) for stem in stems]]
    found = [
        {i: photo for i, photo in enumerate(map(finder.find, each)) if photo is not None} for each in readings
    ]
    return max(found, key=len)


def read_names(path: Path, names: list[str]) -> set[int]:
    """The positions of the names that a file lists, one on each line."""
    finder = finder_of(names)
    return {position for line in read_text(path).splitlines() for position in finder.fits(line)}


def read_list(path: Path, names: list[str], kind: str, problems: Problems) -> list[Labelled]:
    """The lines ``<class> <path>`` that name just one of ``names``."""
    finder = finder_of(names)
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


def _read_line(line: str, finder: Finder) -> Labelled | None:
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
