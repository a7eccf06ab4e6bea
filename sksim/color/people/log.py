"""A log: sketches as points, each with the images of a collection that count as finding it."""

import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...data.errors import InputError
from ...data.sketch_log import Row, read_rows
from ..signatures import Signatures
from ..space import to_points

MAX_FOLDS, MIN_CIRCLES = 20, 20


class Sketch(NamedTuple):
    name: str
    target: str  # an image or a video, as the collection names it
    frames: np.ndarray  # the target's positions in the collection
    circles: np.ndarray  # (k, 5)
    group: str = ""
    seconds: float = np.nan


class Log(NamedTuple):
    """Sketches of images in ``signatures``. ``unmatched`` has the target of each sketch that was left out."""

    signatures: Signatures
    sketches: list[Sketch]
    unmatched: tuple[str, ...] = ()

    @property
    def targets(self) -> list[str]:
        """Each sketch's target."""
        return [sketch.target for sketch in self.sketches]

    def __repr__(self) -> str:
        return f"Log of {len(self.sketches):,} sketches of {len(set(self.targets)):,} targets"

    def circles_to_fit(self) -> np.ndarray:
        """All the circles as (n, 5) points, if they are enough for a fit."""
        circles = np.concatenate([sketch.circles for sketch in self.sketches]).astype(float)
        if len(circles) < MIN_CIRCLES:
            raise InputError(f"A fit needs at least {MIN_CIRCLES} circles, and has {len(circles)}.")
        return circles

    def folds(self) -> Iterator[tuple["Log", np.ndarray]]:
        """Leave one target out, or a twentieth of many: the other sketches, and the positions of those held out."""
        targets, numbers = np.unique(self.targets, return_inverse=True)
        if len(targets) < 3:
            raise InputError(f"Holding targets out needs sketches of at least 3 targets, not {len(targets)}.")
        for fold in range(min(len(targets), MAX_FOLDS)):
            held = numbers % MAX_FOLDS == fold
            yield self.take(np.flatnonzero(~held)), np.flatnonzero(held)

    def take(self, positions: np.ndarray) -> "Log":
        """The sketches at these positions."""
        return Log(self.signatures, [self.sketches[i] for i in positions])


def open_log(path: str | Path, signatures: Signatures) -> Log:
    """Read a CSV of sketches, and find their targets in a collection.

    A target names an image or a whole video. Leading folders may be left off while only one name fits.
    Sketches whose target is not in the collection are left out, with a warning.
    """
    by_sketch: dict[str, list[Row]] = {}
    for row in read_rows(path):
        first = by_sketch.setdefault(row.sketch, [])[:1]
        if first and (first[0].target, first[0].group) != (row.target, row.group):
            raise InputError(
                f"{row.where}: sketch {row.sketch!r} has another target or group than at {first[0].where}. "
                "Give each sketch a name of its own."
            )
        by_sketch[row.sketch].append(row)
    known, sketches, unmatched = _by_ending(signatures), [], []
    for name, rows in by_sketch.items():
        circles = np.concatenate([_point(row) for row in rows])
        seconds = float(np.fmax.reduce([row.seconds for row in rows]))
        if found := _resolve(rows[0], known):
            sketches.append(Sketch(name, *found, circles, rows[0].group, seconds))
        else:
            unmatched.append(rows[0].target)
    if not sketches:
        raise InputError(
            f"No target in {Path(path).name} is in the collection. It asks for names such as {unmatched[0]!r}, "
            f"and the collection has names such as {signatures.names[0]!r}."
        )
    if unmatched:
        warnings.warn(left_out(unmatched), stacklevel=2)
    return Log(signatures, sketches, tuple(unmatched))


def left_out(unmatched: tuple[str, ...] | list[str]) -> str:
    """A sentence on the sketches whose target is not in the collection."""
    names = sorted(set(unmatched))
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return (
        f"Sketches left out because their target is not in the collection: {len(unmatched)}, "
        f"of {', '.join(map(repr, names[:10]))}{more}."
    )


def _point(row: Row) -> np.ndarray:
    try:
        return to_points([(row.x, row.y, row.color)])
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).replace("\\", "/").strip()


def _by_ending(signatures: Signatures) -> dict[str, dict[str, list[int]]]:
    """For each name less any of its leading folders, the images and videos that it fits, with their frames."""
    known: dict[str, dict[str, list[int]]] = {}
    for position, names in enumerate(zip(signatures.names, signatures.videos, strict=True)):
        for name in filter(None, dict.fromkeys(names)):
            parts = _plain(name).split("/")
            for start in range(len(parts)):
                known.setdefault("/".join(parts[start:]), {}).setdefault(name, []).append(position)
    return known


def _resolve(row: Row, known: dict[str, dict[str, list[int]]]) -> tuple[str, np.ndarray] | None:
    """The name and the frames of a row's target. A whole name wins over the ending of a longer one."""
    asked = _plain(row.target)
    fitting = known.get(asked, {})
    whole = [row.target] if row.target in fitting else [name for name in fitting if _plain(name) == asked]
    names = whole or list(fitting)
    if len(names) > 1:
        raise InputError(f"{row.where}: {row.target!r} could be {names[0]} or {names[1]}. Give its folder.")
    return (names[0], np.array(fitting[names[0]])) if names else None
