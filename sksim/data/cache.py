"""The disk cache of derived data. Losing it costs time, never a result."""

import hashlib
import io
import json
import os
import re
import sqlite3
import sys
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from .. import __version__

Arrays = dict[str, np.ndarray]
_ARRAYS_KEPT = 32  # of each name; every change to a collection makes new ones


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


def code_of(function: Any) -> str:
    """A hash of the source behind a function: its module in sksim, and those beside it that it imports.

    As part of a key, it keeps an upgrade from meeting what older code computed.
    """
    if isinstance(function, partial):
        return digest([code_of(part) for part in (function.func, *function.args) if callable(part)])
    home = getattr(function, "__module__", None) or ""
    files = [Path(str(sys.modules[home].__file__))] if home.startswith("sksim.") else []
    for file in files:  # which grows on the way
        for module, modules in re.findall(r"from \.(?:(\w+) import| import (.+))", _source(file)):
            files += {file.with_stem(name) for name in (module or modules).split(", ")} - set(files)
    return digest([_source(file) for file in sorted(files)])


@cache
def _source(file: Path) -> str:
    return file.read_text("utf-8")


class Cache:
    """Byte strings by key in one SQLite file, which survives kills and concurrent writers.

    A value is stored with a stamp of what it was made from, and is returned only for the same stamp and
    with its checksum intact.
    """

    def __init__(self, name: str, *settings: object) -> None:
        self.path = cache_folder() / f"{name}-{digest(__version__, *settings)}.sqlite"

    def get(self, stamps: Mapping[str, str]) -> dict[str, bytes]:
        """The stored values among ``stamps``, which maps key to stamp."""
        query = "SELECT key, value, checksum FROM cache WHERE key IN (SELECT value FROM json_each(?))"
        rows = self._run(lambda db: db.execute(query, [json.dumps(list(stamps))]).fetchall())
        return {
            key: value
            for key, value, checksum in rows
            if key in stamps and isinstance(value, bytes) and checksum == _checksum(stamps[key], value)
        }

    def put(self, rows: Iterable[tuple[str, str, bytes]]) -> None:
        """Store (key, stamp, value) rows."""
        stored = [(key, value, _checksum(stamp, value)) for key, stamp, value in rows]
        self._run(lambda db: db.executemany("REPLACE INTO cache VALUES (?, ?, ?)", stored).fetchall())

    def drop(self, keys: Iterable[str]) -> None:
        """Forget these keys."""
        query = "DELETE FROM cache WHERE key IN (SELECT value FROM json_each(?))"
        self._run(lambda db: db.execute(query, [json.dumps(list(keys))]).fetchall())

    def _run(self, statement: Callable[[sqlite3.Connection], list]) -> list:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                with closing(sqlite3.connect(self.path, timeout=60)) as db, db:
                    db.execute("PRAGMA synchronous = OFF")
                    db.execute(
                        "CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB, checksum)"
                    )
                    return statement(db)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                    raise
                self.path.unlink(missing_ok=True)
        except (OSError, sqlite3.DatabaseError) as error:
            warnings.warn(f"Working without the cache ({error}). Set SKSIM_CACHE to move it.", stacklevel=1)
        return []


_NOT_DAMAGE = ("SQLITE_FULL", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR")


def _checksum(stamp: str, value: bytes) -> str:
    return f"{stamp} {zlib.crc32(value)}"


def cached_arrays(name: str, made_from: object, build: Callable[[], Arrays]) -> Arrays:
    """``build()``, computed once for each ``name`` and JSON-like ``made_from``."""
    stamp = digest(made_from, code_of(build))
    kept = Cache(name, stamp)
    if stored := kept.get({name: stamp}):
        return dict(np.load(io.BytesIO(stored[name]), allow_pickle=False))
    arrays, buffer = build(), io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    kept.put([(name, stamp, buffer.getvalue())])
    with suppress(OSError):  # another run may be clearing up too
        for path in sorted(cache_folder().glob(f"{name}-*.sqlite"), key=os.path.getmtime)[:-_ARRAYS_KEPT]:
            path.unlink()
    return arrays
