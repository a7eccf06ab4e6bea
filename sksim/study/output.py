"""Putting a run's files into its output folder: all of them or none, and never over someone else's."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..data.cache import digest
from ..data.errors import InputError
from ..data.store import replacing

_RECORD = ".sksim-files.json"  # the checksums of what sksim wrote here
_DRAFT = ".sksim-draft"


@contextmanager
def drafting(out: Path, expected: Iterable[str], *, published: bool) -> Iterator[Path]:
    """A folder to write into. Its files replace the last run's in ``out`` if the block ends without an error.

    ``expected`` are the names known in advance, so that a clash is refused before any long work.
    """
    if out.is_file():
        raise InputError(f"{out} is a file, but the results need a folder.")
    lock = FileLock(Path(tempfile.gettempdir()) / f"sksim-{digest(str(out))}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from None
    draft = out / _DRAFT
    try:
        _refuse_foreign(out, expected)
        shutil.rmtree(draft, ignore_errors=True)  # of a run that was killed
        draft.mkdir(parents=True)
        yield draft
        _move_in(draft, out, published)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        lock.release()


def is_published(out: Path) -> bool:
    """Whether the last run into this folder was made for sharing."""
    return bool(_record(out).get("published"))


def _record(out: Path) -> dict:
    try:
        return json.loads((out / _RECORD).read_bytes())
    except (OSError, ValueError):
        return {"files": {}}


def _checksum(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def _is_ours(out: Path, name: str, files: dict) -> bool:
    path = out / name
    return path.is_file() and path.resolve().is_relative_to(out) and _checksum(path) in files.get(name, [])


def _refuse_foreign(out: Path, names: Iterable[str]) -> None:
    files = _record(out)["files"]
    for name in names:
        if (out / name).exists() and not _is_ours(out, name, files):
            why = "has been edited since sksim wrote it" if name in files else "was not written by sksim"
            raise InputError(
                f"{out / name} {why}, so it will not be replaced. Move it, or choose another --out."
            )


def _move_in(draft: Path, out: Path, published: bool) -> None:
    new = {
        path.relative_to(draft).as_posix(): [_checksum(path)]
        for path in sorted(draft.rglob("*"))
        if path.is_file()
    }
    _refuse_foreign(out, new)
    old = _record(out)["files"]

    def write_record(files: dict) -> None:
        with replacing(out / _RECORD) as temporary:
            temporary.write_text(json.dumps({"published": published, "files": files}, indent=1) + "\n")

    write_record(
        {name: old.get(name, []) + new.get(name, []) for name in old | new}
    )  # right whenever a kill comes
    for name in sorted(new, key=lambda name: name == "index.html"):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(out / name)
    # Results of studies that this run left out are kept, but a folder for sharing keeps no page with pictures.
    for name in old.keys() - new.keys():
        if published and name.endswith((".html", ".ipynb")) and _is_ours(out, name, old):
            (out / name).unlink()
    write_record({name: sums for name, sums in (old | new).items() if (out / name).exists()})
