"""A log: sketches as points, each with the images of a collection that count as finding it."""

import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...data.inputs.checks import InputError, some
from ...data.inputs.names import public_name, public_names
from ...data.labels import finder_of
from ...data.sketch_log import Row, read_rows
from ...data.storage.cache import digest
from ...data.storage.declarations import unit_coords
from ..rankers import RANKERS
from ..signatures import Signatures, checked_signatures
from ..space import to_points

PAPERS_RANKER = "idf"
MIN_CIRCLES = 20  # for a fit
MIN_FOLDS, MAX_FOLDS = 3, 20
_OF_A_SKETCH = ("target", "group", "player")  # the same in all its rows


class LoggedSketch(NamedTuple):
    name: str
    target: str  # an image or a video, as the collection names it
    frames: np.ndarray  # the target's positions in the collection
    circles: np.ndarray  # (k, 5)
    seconds: float = np.nan
    group: str = ""
    player: str = ""


class Log(NamedTuple):
    """Sketches of images in ``signatures``."""

    signatures: Signatures
    sketches: list[LoggedSketch]
    ranker: str = PAPERS_RANKER  # the built-in ranker that the log records, or else the paper's
    unmatched: tuple[str, ...] = ()  # the target of each sketch that was left out

    def __repr__(self) -> str:
        return f"Log of {len(self.sketches):,} sketches of {len(self.frames_by_target):,} targets"

    @property
    def circles(self) -> np.ndarray:
        """The circles of all sketches, as (n, 5) points."""
        return np.concatenate([sketch.circles for sketch in self.sketches])

    @property
    def frames_by_target(self) -> dict[str, np.ndarray]:
        return {sketch.target: sketch.frames for sketch in self.sketches}

    @property
    def targets(self) -> list[str]:
        """Each sketch's target, with one name for those that belong together, such as a video's keyframes."""
        groups, videos = self.signatures.groups, self.signatures.videos
        names: dict[int, str] = {}
        return [
            names.setdefault(groups[sketch.frames[0]], videos[sketch.frames[0]] or sketch.target)
            for sketch in self.sketches
        ]

    def sketch_coords(self) -> dict[str, Any]:
        """The coordinates of a record whose units are these sketches."""
        sketches = self.sketches
        sides = [sketch.group or "no group" for sketch in sketches]
        groups = {"target": self.targets}
        if any(sketch.player for sketch in sketches):
            # For all that the log says, a group's unsigned sketches are the work of one person.
            groups["player"] = [
                sketch.player or f"unnamed in {side}" for sketch, side in zip(sketches, sides, strict=True)
            ]
        names = public_names(sketch.name for sketch in sketches)
        return unit_coords("sketch", names, digest(names, self.circles), groups) | {
            "target_name": ("sketch", [sketch.target for sketch in sketches]),
            "group": ("sketch", sides),
            "seconds": ("sketch", [sketch.seconds for sketch in sketches]),
            "circles": ("sketch", [len(sketch.circles) for sketch in sketches]),
        }

    def take(self, positions: np.ndarray) -> "Log":
        """The sketches at these positions."""
        return self._replace(sketches=[self.sketches[position] for position in positions])

    def folds(self) -> Iterator["Fold"]:
        """Leave out each of the `targets` in turn, or a twentieth of them where there are more than 20."""
        self.require_fit(held_out=True)
        folds = self._fold_numbers()
        for fold in np.unique(folds):
            yield Fold(others=self.take(np.flatnonzero(folds != fold)), held=np.flatnonzero(folds == fold))

    def shortage(self, *, held_out: bool = False) -> str:
        """Why the log is too small for a fit, or for one in each of its `folds`. Empty if it is large enough."""
        sizes = [len(sketch.circles) for sketch in self.sketches]
        if sum(sizes) < MIN_CIRCLES:
            return f"A fit needs at least {MIN_CIRCLES} circles, and the log has {sum(sizes)}."
        if not held_out:
            return ""
        by_fold = np.bincount(self._fold_numbers(), sizes).astype(int)
        if len(by_fold) < MIN_FOLDS:
            return f"Holding targets out needs at least {MIN_FOLDS} targets, and the log has {len(by_fold)}."
        if (left := sum(sizes) - by_fold.max()) < MIN_CIRCLES:
            return f"A fit needs at least {MIN_CIRCLES} circles, and holding a target out leaves {left}."
        return ""

    def require_fit(self, *, held_out: bool = False) -> None:
        """Raise the `shortage`, if there is one."""
        if reason := self.shortage(held_out=held_out):
            raise InputError(reason)

    def _fold_numbers(self) -> np.ndarray:
        return np.unique_inverse(self.targets).inverse_indices % MAX_FOLDS


class Fold(NamedTuple):
    others: Log  # the sketches to fit on
    held: np.ndarray  # the positions of the sketches that are left out


def open_log(path: str | Path, signatures: Signatures) -> Log:
    """Read a CSV of sketches, and find their targets in a collection.

    Sketches whose target is not in the collection are left out, with a warning.

    Parameters
    ----------
    path
        A row for each circle, with the columns ``sketch,target,x,y,color``, and perhaps ``seconds``, ``group``,
        ``player`` and ``ranker``. A target names an image or a whole video. Leading folders may be left off
        while only one name fits.
    signatures
        The collection.
    """
    frames: dict[str, list[int]] = {}
    for position, names in enumerate(zip(signatures.names, signatures.videos, strict=True)):
        for name in filter(None, dict.fromkeys(names)):
            frames.setdefault(name, []).append(position)
    finder = finder_of(list(frames))
    sketches, rankers, unmatched = [], [], []
    for rows in _by_sketch(read_rows(path)):
        first = rows[0]
        circles = np.concatenate([_point(row) for row in rows])
        seconds = float(np.fmax.reduce([row.seconds for row in rows]))
        fits = [finder.names[position] for position in finder.fits(first.target)]
        if len(fits) > 1:
            raise InputError(
                f"{first.where}: {first.target!r} could be {fits[0]} or {fits[1]}. Give its folder."
            )
        if fits:
            target, own = fits[0], np.array(frames[fits[0]])
            sketches.append(
                LoggedSketch(first.sketch, target, own, circles, seconds, first.group, first.player)
            )
            rankers.append(first.ranker)
        else:
            unmatched.append(public_name(first.target))
    if not sketches:
        raise InputError(
            f"No target in {Path(path).name} is in the collection. It asks for names such as {unmatched[0]!r}, "
            f"and the collection has names such as {signatures.names[0]!r}."
        )
    if unmatched:
        warnings.warn(
            f"Sketches left out because their target is not in the collection: {len(unmatched)}, "
            f"of {some(sorted(set(map(repr, unmatched))))}.",
            stacklevel=2,
        )
    return Log(signatures, sketches, _usual_ranker(rankers), tuple(unmatched))


def log_on(signatures: Signatures, sketches: str | Path | Log) -> Log:
    """The log for a file, or for a log that was opened on these signatures or on others of the same images."""
    if not isinstance(sketches, Log):
        return open_log(sketches, signatures)
    theirs, ours = sketches.signatures, checked_signatures(signatures)
    if theirs.names != ours.names or theirs.videos != ours.videos:
        raise InputError("This log was opened on the signatures of other images. Open it again on these.")
    return sketches._replace(signatures=signatures)


def _by_sketch(rows: list[Row]) -> list[list[Row]]:
    sketches: dict[str, list[Row]] = {}
    for row in rows:
        sketches.setdefault(row.sketch, []).append(row)
        first = sketches[row.sketch][0]
        for column in _OF_A_SKETCH:
            if getattr(row, column) != getattr(first, column):
                raise InputError(
                    f"{row.where}: sketch {row.sketch!r} has another {column} than at {first.where}. "
                    "Give each sketch a name of its own, and fill in each of its rows."
                )
    return list(sketches.values())


def _usual_ranker(recorded: list[str]) -> str:
    """The built-in ranker that most sketches record. A log is data, so it can never name a file to run."""
    names = [name.lower() for name in recorded if name]
    if unknown := sorted(set(names) - set(RANKERS)):
        warnings.warn(f"The log's ranker {unknown[0]!r} is not built in, and is passed over.", stacklevel=3)
    counts = Counter(name for name in names if name in RANKERS)
    return max(sorted(counts), key=lambda name: counts[name], default=PAPERS_RANKER)


def _point(row: Row) -> np.ndarray:
    try:
        return to_points([(row.x, row.y, row.color)])
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from None
