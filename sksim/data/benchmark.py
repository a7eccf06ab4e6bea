"""A benchmark: photos, sketches, and the classes that say which photos each sketch should find."""

import csv
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from .cache import digest
from .collection import Collection, open_collection
from .errors import InputError
from .files import File, existing_folder, find_files
from .images import SUFFIXES, read_image
from .pictures import SMALL, samples, summary_html

_PHOTO_FOLDERS = ("photos", "images/source", "resize_img", "images")
_SKETCH_FOLDERS = ("sketches", "330sketches")
_PHOTO_LISTS = ("list_images.txt", "groundtruth")
_LAYOUTS = (
    "A benchmark holds photos/<class>/ and sketches/<class>/, or Flickr15K's images/, sketches/ and "
    "list_images.txt (in its older release: resize_img/, 330sketches/ and groundtruth)."
)

Problems = dict[str, list[str]]


class Query(NamedTuple):
    """A sketch with its class, and its sketcher where the layout tells."""

    file: File
    label: str
    sketcher: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """See `open_benchmark`.

    Attributes
    ----------
    photos
        All photos. Those without a class stay in as distractors.
    queries
        The sketches whose class has photos.
    members
        For each class, the positions of its photos in ``photos.names``.
    problems
        What was left out: for each kind of problem, the lines, files or classes that have it.
    """

    photos: Collection
    queries: list[Query]
    members: dict[str, list[int]]
    problems: Problems

    @cached_property
    def relevant(self) -> np.ndarray:
        """Booleans of shape (queries, photos): whether the two share a class."""
        relevant = np.zeros((len(self.queries), len(self.photos)), bool)
        for row, query in zip(relevant, self.queries, strict=True):
            row[self.members[query.label]] = True
        return relevant

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any photo, sketch or label."""
        return digest(self.photos.fingerprint, self.queries, self.members)

    def __repr__(self) -> str:
        photos, classes = len(self.photos), len({query.label for query in self.queries})
        return f"Benchmark of {photos:,} photos and {len(self.queries):,} sketches in {classes} classes"

    def _repr_html_(self) -> str:
        """For a few classes, a sketch over a photo that it should find."""
        by_class = list({query.label: query for query in self.queries}.values())
        shown = [by_class[i] for i in samples(len(by_class))]
        names = [self.photos.names[self.members[query.label][0]] for query in shown]
        return summary_html(
            repr(self),
            [(read_image(query.file.path, at_least=SMALL), f"Class {query.label}") for query in shown],
            [(self.photos.preview(name), name) for name in names],
        )


def open_benchmark(root: str | Path, sketches: str | Path | None = None) -> Benchmark:
    """Read a benchmark of photos and sketches.

    Labels that match no photo and sketches whose class has no photo are left out with a warning, and are
    listed in ``problems``. Class names match in any letter case, and ``07`` is class ``7``.

    Parameters
    ----------
    root
        Holds ``photos/<class>/`` and ``sketches/<class>/``, or either release of Flickr15K: photos with a
        list of ``<class> <path>`` lines, and ``<sketcher>/<class>.png``.
    sketches
        Other queries for the same photos: a folder of ``<class>/*.png``.

    Examples
    --------
    >>> import sksim
    >>> open_benchmark(sksim.demo_folder())
    Benchmark of 2,400 photos and 120 sketches in 12 classes
    """
    root = existing_folder(root)
    photo_folder, photo_list = _first(root, _PHOTO_FOLDERS), _first(root, _PHOTO_LISTS)
    own_sketches = _first(root, _SKETCH_FOLDERS)
    sketch_folder = own_sketches if sketches is None else existing_folder(sketches)
    if not photo_folder or not sketch_folder:
        raise InputError(f"{root} has no folder of {'sketches' if photo_folder else 'photos'}. {_LAYOUTS}")
    if not photo_list and photo_folder != _first(root, ("photos",)):
        raise InputError(f"{root} has no list of its photos' classes. {_LAYOUTS}")

    problems: Problems = defaultdict(list)
    if photo_list and sketch_folder == own_sketches:
        queries = _by_sketcher(sketch_folder, _first(root, ("list_sketches.txt",)), problems)
    else:
        queries = _by_class(sketch_folder, problems)
    photos = open_collection(photo_folder)
    if photo_list:
        labels = _read_list(photo_list, photos.names, "photo", problems)
    else:
        labels = [(name.split("/")[0], i) for i, name in enumerate(photos.names) if "/" in name]

    spelling = {_class_key(label): label for label in [*dict(labels), *(query.label for query in queries)]}
    members: dict[str, set[int]] = defaultdict(set)
    for label, position in labels:
        members[spelling[_class_key(label)]].add(position)
    queries = [query._replace(label=spelling[_class_key(query.label)]) for query in queries]
    orphans = sorted({query.label for query in queries} - set(members))
    if orphans:
        problems["Sketch classes that have no photo"] = orphans
    queries = [query for query in queries if query.label in members]
    if not queries:
        raise InputError(
            f"No sketch in {sketch_folder} is in a class that has photos. The sketches' classes: "
            f"{_some(orphans)}. The photos' classes: {_some(sorted(members))}. {_LAYOUTS}"
        )
    for problem, cases in problems.items():
        warnings.warn(f"{problem} are left out ({len(cases):,}): {_some(cases)}", stacklevel=2)
    return Benchmark(
        photos, queries, {label: sorted(found) for label, found in members.items()}, dict(problems)
    )


def _first(root: Path, names: tuple[str, ...]) -> Path | None:
    return next(((root / name).resolve() for name in names if (root / name).exists()), None)


def _some(cases: list[str]) -> str:
    return "; ".join(cases[:5]) + ("; …" if len(cases) > 5 else "") or "none"


def _sketch_files(folder: Path, problems: Problems) -> list[File]:
    files, skipped = find_files([folder])
    if others := sorted([*skipped, *(file.name for file in files if file.is_video)]):
        problems["Files among the sketches that are not images"] = others
    if not (files := [file for file in files if not file.is_video]):
        raise InputError(f"There is no sketch in {folder}.")
    return files


def _by_class(folder: Path, problems: Problems) -> list[Query]:
    files = _sketch_files(folder, problems)
    if loose := [file.name for file in files if "/" not in file.name]:
        problems["Sketches outside any class folder"] = loose
    return [Query(file, file.name.split("/")[0]) for file in files if "/" in file.name]


def _by_sketcher(folder: Path, listing: Path | None, problems: Problems) -> list[Query]:
    files = _sketch_files(folder, problems)
    labels = {i: PurePosixPath(file.name).stem for i, file in enumerate(files)}
    if listing:
        labels = {}
        for label, i in _read_list(listing, [file.name for file in files], "sketch", problems):
            if _class_key(labels.setdefault(i, label)) != _class_key(label):
                raise InputError(f"{listing} gives {files[i].name} two classes, {labels[i]} and {label}.")
        if unlisted := [file.name for i, file in enumerate(files) if i not in labels]:
            problems[f"Sketches that {listing.name} does not list"] = unlisted
    return [Query(files[i], labels[i], files[i].name.rpartition("/")[0]) for i in sorted(labels)]


def _read_list(path: Path, names: list[str], kind: str, problems: Problems) -> list[tuple[str, int]]:
    """(class, position in ``names``) for each ``<class> <path>`` line that names just one of them."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    finder = _Finder(names)
    labels, unmatched = [], []
    for number, line in enumerate(lines, 1):
        readings = ((label, finder.find(name)) for label, name in _readings(line))
        if found := next(((label, i) for label, i in readings if i is not None), None):
            labels.append(found)
        elif line.strip().strip(',;"\t'):
            unmatched.append(f"line {number}: {line.strip()[:120]}")
    if not labels:
        raise InputError(
            f"No line of {path} names a {kind}. Each must be a class and then a path, such as "
            f"'7 {names[0]}'. Found: {_some(unmatched[:2])}."
        )
    numbered = [(label, i) for label, i in labels if _class_key(label).isdecimal()]
    if len(labels) / 2 < len(numbered) < len(labels):  # such as a spreadsheet's #N/A
        odd = [f"{label} {names[i]}" for label, i in labels if not _class_key(label).isdecimal()]
        problems[f"Lines of {path.name} whose class is no number, unlike the others,"], labels = odd, numbered
    if unmatched:
        problems[f"Lines of {path.name} that match no {kind}, or several,"] = unmatched
    return labels


def _readings(line: str) -> Iterator[tuple[str, str]]:
    """The line as (class, path): in a spreadsheet's columns, or else divided at its first space."""
    for delimiter in "\t;,|":
        if delimiter in line:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            if len(cells := [cell.strip() for cell in cells if cell.strip()]) == 2:
                yield cells[0], cells[1]
    if spaced := re.fullmatch(r'"?((?<=")[^"]+(?="\s)|[^\s",;|]+)"?\s+"?(.+?)"?', line.strip()):
        yield spaced[1], spaced[2]


class _Finder:
    """Finds a file by the end of its path, whatever the extension, letter case or kind of slash."""

    def __init__(self, names: list[str]) -> None:
        self.exact = {name: i for i, name in enumerate(names)}
        self.by_id = defaultdict(list)
        for i, name in enumerate(names):
            parts = self._parts(name)
            self.by_id[parts[-1]].append((parts, i))

    def find(self, name: str) -> int | None:
        if name in self.exact:
            return self.exact[name]
        wanted = self._parts(name)
        fits = [
            (depth, i)
            for parts, i in self.by_id.get(wanted[-1], [])
            if parts[-(depth := min(len(parts), len(wanted))) :] == wanted[-depth:]
        ]
        deepest = [i for depth, i in fits if depth == max(fits)[0]]
        return deepest[0] if len(deepest) == 1 else None

    @staticmethod
    def _parts(name: str) -> list[str]:
        name = _folded(name).replace("\\", "/").removeprefix("./")
        stem, dot, suffix = name.rpartition(".")
        return (stem if dot + suffix in SUFFIXES else name).split("/")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _class_key(label: str) -> str:
    number = re.fullmatch(r"(\d{1,18})(?:[.,]0+)?", label)
    return str(int(number[1])) if number else _folded(label)
