"""A benchmark: photos, sketches, and the classes or pairs that say which photos each sketch should find."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from .collection import Collection
from .inputs.checks import InputError, one_of, several, some, unknown
from .inputs.names import class_key
from .labels import Labelled, Problems, named_pairs, read_list, read_names, read_pairs
from .layouts import LAYOUTS, Layout, find_layout
from .media.files import File, content_hash, find_files
from .media.strokes import words_in
from .pictures import as_html
from .storage.cache import digest

_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}


class Query(NamedTuple):
    """A sketch with its label (its class, or at instance level its photo), and its sketcher where that is known."""

    file: File
    label: str
    sketcher: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """See `open_benchmark`.

    Attributes
    ----------
    photos
        All photos. Those that no sketch should find stay in as distractors.
    queries
        The sketches that have a photo to find, in the order of their names.
    members
        For each label, the positions of its photos in ``photos.names``.
    problems
        What was left out: for each kind of problem, the lines, files or classes that have it.
    relevance
        "class" or "instance".
    sketches
        Every sketch file in the order of their names, those that were left out too.
    layout
        Its folders and label files.
    """

    photos: Collection
    queries: list[Query]
    members: dict[str, list[int]]
    problems: Problems
    relevance: str = "class"
    sketches: list[File] = field(default_factory=list)
    layout: Layout | None = None

    @cached_property
    def levels(self) -> dict[str, "Benchmark"]:
        """This benchmark under the name of its relevance and, if it has pairs too, its instance level."""
        levels = {self.relevance: self}
        layout = self.layout
        if layout and self.relevance == "class" and (layout.pairs or layout.is_sketchy):
            paired = _by_pairs(self.photos, self.sketches, layout, {})
            levels |= {"instance": _checked(paired)} if paired else {}
        return levels

    @cached_property
    def relevant(self) -> np.ndarray:
        """Booleans of shape (queries, photos): whether the sketch should find the photo."""
        return np.array([self.relevant_to(query) for query in self.queries])

    def relevant_to(self, query: Query) -> np.ndarray:
        """One row of `relevant`."""
        row = np.zeros(len(self.photos), bool)
        row[self.members[query.label]] = True
        return row

    def sketches_of(self, classes: Iterable[object]) -> list[str]:
        """The names of the sketches in these classes. A name that is no class of the photos is an error."""
        known = {class_key(label): label for label in self.members} if self.relevance == "class" else {}
        chosen = set()
        for name in several(classes):
            if not known:
                raise InputError(f"There is no class {name!r}: this benchmark has pairs and no classes.")
            if class_key(name) not in known:
                raise unknown("class", name, known.values())
            chosen.add(known[class_key(name)])
        return [query.file.name for query in self.queries if query.label in chosen]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any photo, sketch or label."""
        return digest(self.photos.fingerprint, self.queries, self.members)

    @cached_property
    def identity(self) -> str:
        """Says which photos and sketches these are, wherever they lie."""
        return digest(self.photos.identity, content_hash(self.sketches))

    def __repr__(self) -> str:
        labels = len({query.label for query in self.queries})
        sought = f"in {labels:,} classes" if self.relevance == "class" else f"of {labels:,} of them"
        return f"Benchmark of {len(self.photos):,} photos and {len(self.queries):,} sketches {sought}"

    _repr_html_ = as_html


def open_benchmark(
    root: str | Path, sketches: str | Path | None = None, *, relevance: str | None = None
) -> Benchmark:
    """Read a benchmark of photos and sketches.

    Labels that match no file and sketches that have no photo to find are left out with a warning, and are
    listed in ``problems``. Class names match in any letter case, and ``07`` is class ``7``.

    Parameters
    ----------
    root
        Holds ``photos/`` and ``sketches/``, with a folder for each class in both, or with ``pairs.csv``.
        Sketchy, TU-Berlin and QuickDraw with their extensions, Flickr15K, QMUL and FS-COCO are read as they are
        distributed. With ``sketches``, it may also be any folder of photos.
    sketches
        Other queries for the same photos: a folder of ``<class>/*.png``, or one that holds a ``pairs.csv``.
    relevance
        "class": a sketch should find the photos of its class. This is the default where there are classes.
        "instance": it should find the one photo that ``pairs.csv`` names, in the columns sketch and photo.
        Without that file, ``7.png``, ``7_1.png`` and ``7-1.png`` show the photo ``7.jpg``.

    Examples
    --------
    >>> import sksim
    >>> open_benchmark(sksim.demo_folder())
    Benchmark of 2,400 photos and 120 sketches in 12 classes
    """
    level = None if relevance is None else one_of("relevance", relevance, ["class", "instance"])
    layout = find_layout(root, sketches)
    problems: Problems = (
        {"Other folders of pictures in the benchmark": layout.unused} if layout.unused else {}
    )
    files, photos = _sketch_files(layout, problems), _photos(layout)
    if level == "instance" or (level is None and not _has_classes(layout, photos, files)):
        if paired := _by_pairs(photos, files, layout, problems):
            return _checked(paired)
        if level:
            raise InputError(
                f"Instance-level relevance needs a pairs.csv in {sketches or root}, with the columns sketch and "
                "photo, or sketches that are named after their photos, as 7.png or 7_1.png is after 7.jpg."
            )
    return _checked(_by_classes(photos, files, layout, problems))


def _checked(bench: Benchmark) -> Benchmark:
    if all(len(bench.members[query.label]) == len(bench.photos) for query in bench.queries):
        raise InputError(
            f"Every photo is relevant to every sketch, as all have the label {bench.queries[0].label!r}. "
            f"Any ranking would be perfect. {LAYOUTS}"
        )
    for problem, cases in bench.problems.items():
        warnings.warn(f"{problem} are left out ({len(cases):,}): {some(cases)}", stacklevel=3)
    return bench


def _photos(layout: Layout) -> Collection:
    found = [find_files([folder]) for folder in reversed(layout.photos)]
    by_name = {file.name: file for files, _ in found for file in files}
    skipped = {name: reason for _, reasons in found for name, reason in reasons.items()}
    return Collection(sorted(by_name.values()), skipped, layout.photos)


def _sketch_files(layout: Layout, problems: Problems) -> list[File]:
    files, skipped = find_files([layout.sketches], of_sketches=True)
    if others := sorted(name for name in skipped if layout.sketches / name != layout.pairs):
        problems["Files among the sketches that are not images"] = others
    if not (files := sorted(sketch for file in files for sketch in _sketches_in(file))):
        raise InputError(f"There is no sketch in {layout.sketches}.")
    return files


def _sketches_in(file: File) -> list[File]:
    """Quick, Draw! has many in one file. Outside any class folder, a drawing's word stands for that folder."""
    if not file.name.lower().endswith(".ndjson"):
        return [file]
    return [
        File(
            f"{file.name if '/' in file.name else f'{word}/{file.name}'}#{line}",
            f"{file.path}#{line}",
            file.stamp,
        )
        for line, word in words_in(file.path)
    ]


def _by_pairs(photos: Collection, files: list[File], layout: Layout, problems: Problems) -> Benchmark | None:
    """The instance level, from pairs.csv or else from the files' names, if those give any pair."""
    names = [file.name for file in files]
    if layout.pairs:
        pairs = read_pairs(layout.pairs, names, photos.names, problems)
    elif not (pairs := named_pairs(names, photos.names)):
        return None
    if unpaired := [name for i, name in enumerate(names) if i not in pairs]:
        source = f"{layout.pairs.name} gives no photo" if layout.pairs else "are named after no photo"
        problems[f"Sketches that {source}"] = unpaired
    if invalid := sorted({i for path in layout.invalid_lists for i in read_names(path, names)} & set(pairs)):
        problems["Sketches that the benchmark lists as invalid"] = [names[i] for i in invalid]
    queries = [
        Query(files[i], photos.names[pairs[i]], names[i].rpartition("/")[0] if layout.by_sketcher else "")
        for i in sorted(pairs.keys() - invalid)
    ]
    if not queries:
        return None
    members = {query.label: [photos.position(query.label)] for query in queries}
    return Benchmark(photos, queries, members, problems, "instance", files, layout)


def _has_classes(layout: Layout, photos: Collection, files: list[File]) -> bool:
    """Whether a list gives classes, or photos and sketches share folders that can be classes."""
    of_photos = {class_key(each.label) for each in _by_folder(photos.names)}
    of_sketches = {class_key(each.label) for each in _by_folder([file.name for file in files])}
    is_paired = layout.pairs and len(of_photos) == 1
    are_shared = not is_paired and (of_photos & of_sketches) - _SPLITS
    return bool(layout.photo_list or (are_shared and not layout.by_sketcher))


def _by_classes(photos: Collection, files: list[File], layout: Layout, problems: Problems) -> Benchmark:
    if layout.photo_list and layout.own_sketches:
        queries = _by_sketcher(files, layout.sketch_list, problems)
    else:
        if loose := [file.name for file in files if "/" not in file.name]:
            problems["Sketches outside any class folder"] = loose
        queries = [Query(files[i], label) for label, i in _by_folder([file.name for file in files])]
    if layout.photo_list:
        labels = read_list(layout.photo_list, photos.names, "photo", problems)
    else:
        labels = _by_folder(photos.names)
        _check_folders(layout, {class_key(label) for label, _ in labels})

    spelling = {class_key(label): label for label in [*dict(labels), *(query.label for query in queries)]}
    members: dict[str, set[int]] = defaultdict(set)
    for label, position in labels:
        members[spelling[class_key(label)]].add(position)
    queries = [query._replace(label=spelling[class_key(query.label)]) for query in queries]
    if orphans := sorted({query.label for query in queries} - set(members)):
        problems["Sketch classes that have no photo"] = orphans
    if not (queries := [query for query in queries if query.label in members]):
        raise InputError(
            f"No sketch in {layout.sketches} is in a class that has photos. The sketches' classes: "
            f"{some(orphans)}. The photos' classes: {some(sorted(members))}. {LAYOUTS}"
        )
    in_order = {label: sorted(positions) for label, positions in members.items()}
    return Benchmark(photos, queries, in_order, problems, "class", files, layout)


def _by_folder(names: list[str]) -> list[Labelled]:
    return [Labelled(name.split("/")[0], i) for i, name in enumerate(names) if "/" in name]


def _check_folders(layout: Layout, folders: set[str]) -> None:
    """Refuse folders of photos that are no classes: a data set's splits, or Flickr15K's without its list."""
    if len(folders) > 1 and folders <= _SPLITS:
        raise InputError(
            f"The folders in {layout.photos[0]} are splits, not classes: {some(sorted(folders))}. {LAYOUTS}"
        )
    numbered = all(folder.isdecimal() for folder in folders)
    if layout.like_flickr and (layout.sketch_list or numbered):
        raise InputError(f"{layout.photos[0].parent} has no list of its photos' classes. {LAYOUTS}")


def _by_sketcher(files: list[File], listing: Path | None, problems: Problems) -> list[Query]:
    labels = {i: PurePosixPath(file.name).stem for i, file in enumerate(files)}
    if listing:
        labels = {}
        for label, i in read_list(listing, [file.name for file in files], "sketch", problems):
            if class_key(labels.setdefault(i, label)) != class_key(label):
                raise InputError(f"{listing} gives {files[i].name} two classes, {labels[i]} and {label}.")
        if unlisted := [file.name for i, file in enumerate(files) if i not in labels]:
            problems[f"Sketches that {listing.name} does not list"] = unlisted
    return [Query(files[i], labels[i], files[i].name.rpartition("/")[0]) for i in sorted(labels)]
