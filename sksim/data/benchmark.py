"""A benchmark: photos, sketches, and the classes or pairs that say which photos each sketch should find."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from .collection import Collection, open_collection
from .inputs.checks import InputError, one_of, several, some, unknown
from .inputs.names import class_key
from .labels import Labelled, Problems, read_list, read_pairs
from .layouts import LAYOUTS, Layout, find_layout
from .media.files import File, content_hash, find_files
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
    pairs
        The benchmark's pairs.csv, if it has one.
    """

    photos: Collection
    queries: list[Query]
    members: dict[str, list[int]]
    problems: Problems
    relevance: str = "class"
    sketches: list[File] = field(default_factory=list)
    pairs: Path | None = None

    @cached_property
    def levels(self) -> dict[str, "Benchmark"]:
        """This benchmark under the name of its relevance and, if it has pairs too, its instance level."""
        levels = {self.relevance: self}
        if self.pairs and self.relevance == "class":
            levels["instance"] = _checked(_by_pairs(self.photos, self.sketches, self.pairs, {}))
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
        Sketchy, TU-Berlin and Flickr15K are read as they are distributed.
    sketches
        Other queries for the same photos: a folder of ``<class>/*.png``, or one that holds a ``pairs.csv``.
    relevance
        "class": a sketch should find the photos of its class. This is the default where there are classes.
        "instance": it should find the one photo that ``pairs.csv`` names, in the columns sketch and photo.

    Examples
    --------
    >>> import sksim
    >>> open_benchmark(sksim.demo_folder())
    Benchmark of 2,400 photos and 120 sketches in 12 classes
    """
    level = None if relevance is None else one_of("relevance", relevance, ["class", "instance"])
    layout = find_layout(root, sketches)
    if level == "instance" and not layout.pairs:
        raise InputError(
            f"Instance-level relevance needs a pairs.csv in {sketches or root}, with the columns sketch and photo."
        )
    problems: Problems = {}
    files, photos = _sketch_files(layout, problems), open_collection(layout.photos)
    if layout.pairs and (level == "instance" or (level is None and not _has_classes(layout, photos, files))):
        return _checked(_by_pairs(photos, files, layout.pairs, problems))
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


def _sketch_files(layout: Layout, problems: Problems) -> list[File]:
    files, skipped = find_files([layout.sketches])
    others = [name for name in skipped if layout.sketches / name != layout.pairs]
    if others := sorted([*others, *(file.name for file in files if file.is_video)]):
        problems["Files among the sketches that are not images"] = others
    if not (files := [file for file in files if not file.is_video]):
        raise InputError(f"There is no sketch in {layout.sketches}.")
    return files


def _by_pairs(photos: Collection, files: list[File], path: Path, problems: Problems) -> Benchmark:
    pairs = read_pairs(path, [file.name for file in files], photos.names, problems)
    if unpaired := [file.name for i, file in enumerate(files) if i not in pairs]:
        problems[f"Sketches that {path.name} gives no photo"] = unpaired
    queries = [Query(files[sketch], photos.names[pairs[sketch]]) for sketch in sorted(pairs)]
    members = {photos.names[photo]: [photo] for photo in sorted(pairs.values())}
    return Benchmark(photos, queries, members, problems, "instance", files, path)


def _has_classes(layout: Layout, photos: Collection, files: list[File]) -> bool:
    """Whether a list gives classes, or photos and sketches share folders that can be classes."""
    of_photos = {class_key(each.label) for each in _by_folder(photos.names)}
    of_sketches = {class_key(each.label) for each in _by_folder([file.name for file in files])}
    return bool(layout.photo_list or (len(of_photos) > 1 and (of_photos & of_sketches) - _SPLITS))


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
    return Benchmark(photos, queries, in_order, problems, "class", files, layout.pairs)


def _by_folder(names: list[str]) -> list[Labelled]:
    return [Labelled(name.split("/")[0], i) for i, name in enumerate(names) if "/" in name]


def _check_folders(layout: Layout, folders: set[str]) -> None:
    """Refuse folders of photos that are no classes: a data set's splits, or Flickr15K's without its list."""
    if len(folders) > 1 and folders <= _SPLITS:
        raise InputError(
            f"The folders in {layout.photos} are splits, not classes: {some(sorted(folders))}. {LAYOUTS}"
        )
    numbered = all(folder.isdecimal() for folder in folders)
    if layout.like_flickr and (layout.sketch_list or numbered):
        raise InputError(f"{layout.photos.parent} has no list of its photos' classes. {LAYOUTS}")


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
