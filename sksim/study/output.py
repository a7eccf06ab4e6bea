"""Putting a run's files into its output folder: only when all are there, and never over someone else's."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from ..data.inputs.checks import InputError, some
from ..data.storage.store import replacing

_RECORD, _LOCK = ".sksim-files.json", ".sksim-lock"
_DRAFT = "unfinished"
# What a published folder may hold besides the run's files. Patterns are for the first part of a path.
_MAY_BE_SHARED = (_RECORD, _LOCK, ".git*", ".DS_Store", "*.yaml", "*.yml")


@dataclass
class Record:
    """What sksim wrote into a folder."""

    files: dict[str, list[str]]  # the checksums that each may have
    owners: dict[str, str] = field(default_factory=dict)  # the step that wrote each
    published: bool = False
    source: str = ""  # a hash of where the data lie


class Draft:
    """The files of a run that is under way, and the step that wrote each."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.owners: dict[str, str] = {}
        self.private: list[str] = []  # the paths that no file may hold, if it is for sharing

    def write(self, name: str, text: str, *, owner: str) -> None:
        with replacing(self.folder / name) as temporary:
            temporary.write_text(text, "utf-8")
        self.owners[name] = owner

    @contextmanager
    def results_of(self, stem: str, *, owner: str = "") -> Iterator[Path]:
        """An empty folder for one step. Its files then move up one level, under other names where those are taken."""
        folder = self.folder / f"{stem}.running"
        folder.mkdir(parents=True)
        yield folder
        for name in _files_in(folder):
            target = folder.parent / name
            if target.exists() or target.name in (
                "index.html",
                f"{folder.stem}.html",
                f"{folder.stem}.ipynb",
            ):
                target = target.with_name(f"{folder.stem}-{target.name}")
            target.parent.mkdir(parents=True, exist_ok=True)
            (folder / name).rename(target)
            self.owners[target.relative_to(self.folder).as_posix()] = owner or stem
        shutil.rmtree(folder)

    def refuse_paths(self, paths: Iterable[str] = ()) -> None:
        """Stop a run for sharing if a file holds one of these paths, or of those given before."""
        self.private += paths
        private = [path.encode() for path in self.private if len(Path(path).parts) > 2]
        for name in list(self.owners):  # to which another step may be adding
            content = (self.folder / name).read_bytes()
            if any(path in content for path in private):
                raise InputError(f"{name} holds a path of this machine, so nothing was published.")


@contextmanager
def drafting(
    out: Path, stems: Collection[str], *, source: str = "", publish: bool = False
) -> Iterator[Draft]:
    """A draft whose files replace the last run's in ``out`` if the block ends without an error, and are kept if not.

    ``stems`` name the run's steps, so that a clash is refused before any long work.
    """
    if out.is_file():
        raise InputError(f"{out} is a file, but the results need a folder.")
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from None
    # Nothing unchecked may lie in a folder for sharing, not even while the run lasts.
    draft = Draft(Path(tempfile.mkdtemp(prefix=f"sksim-{_DRAFT}-")) if publish else _free_name(out))
    try:
        record = read_record(out)
        if record.published and not publish:
            raise InputError(f"{out} is a folder for sharing. Add --publish, or choose another --out.")
        # A file whose step is not on record may yet turn out to be one of this run's.
        expected = [name for name in record.files if record.owners.get(name, "") in ("", *stems)]
        pages = [stem + suffix for stem in stems for suffix in (".html", ".ipynb")]
        _refuse_clashes(out, record, ["index.html", *pages, *expected], publish)
        draft.folder.mkdir(exist_ok=True)
        yield draft
        draft.refuse_paths()
        _move_in(draft, out, stems, source, publish)
        shutil.rmtree(draft.folder)
    except BaseException as error:
        if _files_in(draft.folder):
            error.add_note(f"What was finished is kept in {draft.folder}.")
        else:
            shutil.rmtree(draft.folder, ignore_errors=True)
        raise
    finally:
        lock.release()


def read_record(out: Path) -> Record:
    with suppress(OSError, ValueError, TypeError):
        return Record(**json.loads((out / _RECORD).read_bytes()))
    return Record({})


def _free_name(out: Path) -> Path:
    return next(path for number in count(1) if not (path := out / f"{_DRAFT}-{number}").exists())


def _files_in(folder: Path) -> list[str]:
    return sorted(
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    )


def _checksum(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def _refuse_clashes(out: Path, record: Record, replaced: Collection[str], publish: bool) -> None:
    """Files to be replaced must be as sksim wrote them, and a folder for sharing must hold no others."""
    for name in replaced:
        path = out / name
        is_ours = (
            path.is_file()
            and path.resolve().is_relative_to(out)
            and _checksum(path) in record.files.get(name, [])
        )
        if path.exists() and not is_ours:
            why = (
                "has been edited since sksim wrote it" if name in record.files else "was not written by sksim"
            )
            raise InputError(f"{path} {why}, so it will not be replaced. Move it, or choose another --out.")
    others = [
        name
        for name in (_files_in(out) if publish else [])
        if name not in replaced and not any(map(Path(PurePosixPath(name).parts[0]).match, _MAY_BE_SHARED))
    ]
    if others:
        raise InputError(
            f"{out} has files that are not of this run and may not be fit to share: {some(others)}. "
            "Move them, or choose another --out."
        )


def _move_in(draft: Draft, out: Path, stems: Collection[str], source: str, publish: bool) -> None:
    old, new = read_record(out), {name: [_checksum(draft.folder / name)] for name in draft.owners}
    # For sharing, a step's new files replace all that it wrote before, such as its executed notebook.
    earlier = [name for name in old.files if old.owners.get(name) in stems]
    superseded = [name for name in earlier if publish and name not in new]
    _refuse_clashes(out, old, [*new, *superseded], publish)

    def write_record(files: dict[str, list[str]]) -> None:
        owners = {name: owner for name, owner in (old.owners | draft.owners).items() if name in files}
        with replacing(out / _RECORD) as temporary:
            temporary.write_text(json.dumps(asdict(Record(files, owners, publish, source)), indent=1) + "\n")

    # If the run is killed now, each file is on record in its old form and its new one.
    write_record({name: old.files.get(name, []) + new.get(name, []) for name in old.files | new})
    for name in superseded:
        (out / name).unlink(missing_ok=True)
    for name in sorted(new, key=lambda name: name == "index.html"):
        with replacing(out / name) as temporary:  # a copy, so that the draft stays whole if one fails
            shutil.copyfile(draft.folder / name, temporary)
    write_record({name: sums for name, sums in (old.files | new).items() if (out / name).exists()})
