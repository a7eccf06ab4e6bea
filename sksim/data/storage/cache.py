"""The disk cache of derived data. Losing it costs time, never a result."""

import hashlib
import io
import json
import os
import sqlite3
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

Arrays = dict[str, np.ndarray]
PACKAGE = Path(__file__).parents[2]
_LIBRARIES = (
    "av",
    "numba",
    "numpy",
    "pillow",
    "pillow-heif",
    "pillow-jxl-plugin",
    "scikit-image",
    "scikit-learn",
    "scipy",
)


def cache_folder() -> Path:
    """``SKSIM_CACHE``, or the platform's place for caches."""
    return Path(os.environ.get("SKSIM_CACHE") or platformdirs.user_cache_dir("sksim")).expanduser()


@contextmanager
def empty_cache() -> Iterator[Path]:
    """Work with a new, empty cache for a while, to time a first run."""
    before = os.environ.get("SKSIM_CACHE", "")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SKSIM_CACHE"] = folder
        try:
            yield Path(folder)
        finally:
            os.environ["SKSIM_CACHE"] = before


def digest(*parts: object) -> str:
    """A short hash of arrays and of anything that JSON can hold."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype.str}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).ravel().view(np.uint8).data)
        else:
            state.update(json.dumps(part, sort_keys=True).encode())
    return state.hexdigest()[:20]


def stamp_of(status: os.stat_result) -> str:
    """Changes whenever a file's content may have. It begins with the size."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def code_version() -> str:
    """A hash of sksim's files and of the versions of the libraries that decode and compute."""
    return digest(folder_version(PACKAGE), _library_versions())


def folder_version(folder: Path) -> str:
    """A hash of every file under a folder of sksim, both as it was imported and as it is now.

    The two differ after an edit. The process may then run either version, so it shares no key with one that
    runs only the old or only the new.
    """
    imported = {name: content for name, content in _IMPORTED.items() if name.startswith(_prefix(folder))}
    return digest(imported, _file_hashes(folder))


def _prefix(folder: Path) -> str:
    return folder.relative_to(PACKAGE.parent).as_posix() + "/"


def _file_hashes(folder: Path) -> dict[str, int]:
    hashes = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        prefix = _prefix(Path(parent))
        for name in files:
            if not name.startswith("."):  # such as an editor's lock
                path = os.path.join(parent, name)
                hashes[prefix + name] = _file_hash(path, stamp_of(os.stat(path)))
    return hashes


@cache
def _file_hash(path: str, stamp: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


_IMPORTED = _file_hashes(PACKAGE)


@cache
def _library_versions() -> dict[str, str]:
    from importlib.metadata import distributions

    return {name: found.version for name in _LIBRARIES for found in [*distributions(name=name)][:1]}


class Cache:
    """Byte strings by key in one SQLite file, which survives kills and concurrent writers.

    A value is stored with a stamp of what it was made from, and is returned only for the same stamp and
    with its checksum intact. The stamp includes `code_version`, unless another ``version`` is given.
    """

    def __init__(self, name: str, *settings: object, version: str | None = None) -> None:
        self.path = cache_folder() / f"{name}-{digest(*settings)}.sqlite"
        self._version = code_version() if version is None else version

    def value(self, key: str, stamp: str, compute: Callable[[], bytes]) -> bytes:
        """The stored value, or else ``compute()``, which then replaces it. An empty value is computed again."""
        if not (found := self.get({key: stamp}).get(key)):
            found = compute()
            self.put([(key, stamp, found)])
        return found

    def get(self, stamps: Mapping[str, str]) -> dict[str, bytes]:
        """The stored values among ``stamps``, which maps key to stamp."""
        query = "SELECT key, value, checksum FROM cache WHERE key IN (SELECT value FROM json_each(?))"
        rows = self._run(lambda db: db.execute(query, [json.dumps(list(stamps))]).fetchall())
        return {
            key: value
            for key, value, checksum in rows
            if key in stamps and isinstance(value, bytes) and checksum == self._checksum(stamps[key], value)
        }

    def put(self, rows: Iterable[tuple[str, str, bytes]]) -> None:
        """Store (key, stamp, value) rows."""
        stored = [(key, value, self._checksum(stamp, value)) for key, stamp, value in rows]
        self._run(lambda db: db.executemany("REPLACE INTO cache VALUES (?, ?, ?)", stored).fetchall())

    def drop(self, keys: Iterable[str]) -> None:
        """Forget these keys."""
        query = "DELETE FROM cache WHERE key IN (SELECT value FROM json_each(?))"
        self._run(lambda db: db.execute(query, [json.dumps(list(keys))]).fetchall())

    def _checksum(self, stamp: str, value: bytes) -> str:
        return f"{self._version}{stamp} {zlib.crc32(value)}"

    def _run(self, statement: Callable[[sqlite3.Connection], list]) -> list:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                with closing(sqlite3.connect(self.path, timeout=60)) as db, db:
                    db.execute("PRAGMA synchronous = OFF")
                    db.execute(
                        "CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB, checksum)"
                    )
                    with suppress(OSError):  # it was used now, so it is dropped last
                        os.utime(self.path)
                    return statement(db)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                    raise
                self.path.unlink(missing_ok=True)
        except (OSError, sqlite3.DatabaseError) as error:
            warnings.warn(f"Working without the cache ({error}). Set SKSIM_CACHE to move it.", stacklevel=1)
        return []


_NOT_DAMAGE = ("SQLITE_FULL", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR")


def cached_arrays(name: str, place: object, made_from: object, build: Callable[[], Arrays]) -> Arrays:
    """``build()``, computed once for a ``made_from``. It replaces what that ``place`` held. Both are JSON-like."""

    def packed() -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **build())
        return buffer.getvalue()

    stored = Cache(name, place).value(name, digest(made_from), packed)
    return dict(np.load(io.BytesIO(stored), allow_pickle=False))


def cached_by_content(
    name: str, step: tuple, compute: Callable[[list[np.ndarray]], np.ndarray], inputs: Sequence[np.ndarray]
) -> np.ndarray:
    """A row of bytes for each input, of which ``compute`` gets only those that this ``step`` has not met.

    This is for a step that costs far more than making its inputs, such as a pretrained model. Its results
    outlast any change to sksim, a library or a file's path that leaves the inputs the same.
    """
    kept, keys = Cache(name, *step, version=""), [digest(each) for each in inputs]
    stored = kept.get(dict.fromkeys(keys, ""))
    new = {key: each for key, each in zip(keys, inputs, strict=True) if key not in stored}
    if new:
        rows = np.asarray(compute(list(new.values())), np.uint8)
        stored |= {key: row.tobytes() for key, row in zip(new, rows, strict=True)}
        kept.put((key, "", stored[key]) for key in new)
    return np.array([np.frombuffer(stored[key], np.uint8) for key in keys])
