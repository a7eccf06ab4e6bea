"""Showing, bounding and clearing the cache. Only what sksim wrote there is ever deleted."""

import os
import re
import shutil
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..inputs.checks import InputError
from .cache import cache_folder

_OURS = re.compile(r"(.+)-[0-9a-f]{20}\.sqlite|(demo)-[0-9a-f]{20}")
_GIGABYTES = 10
_UNUSED = 90 * 86_400  # seconds
_IN_USE = 600  # seconds


class Entry(NamedTuple):
    used: float
    size: int
    kind: str
    path: Path


def limit() -> float:
    """The most bytes that the cache keeps between runs."""
    given = os.environ.get("SKSIM_CACHE_GB", "").strip() or _GIGABYTES
    try:
        return float(given) * 1e9
    except ValueError:
        raise InputError(f"SKSIM_CACHE_GB must be a number of gigabytes, not {given!r}.") from None


def entries(*, with_demos: bool = True) -> list[Entry]:
    """What is in the cache, the least recently used first."""
    found = []
    for path in cache_folder().glob("*-*"):
        if (name := _OURS.fullmatch(path.name)) and (name[1] or with_demos):
            with suppress(OSError):  # another run may be clearing up too
                size = sum(file.stat().st_size for file in [path, *path.rglob("*.*")])
                found.append(Entry(path.stat().st_mtime, size, name[1] or name[2], path))
    return sorted(found)


def trim() -> None:
    """Drop what has long been unused, and then the least recently used until the rest fits `limit`."""
    found, now = entries(with_demos=False), time.time()
    excess = sum(entry.size for entry in found) - limit()
    for entry in found:
        if now - entry.used > (_IN_USE if excess > 0 else _UNUSED):
            with suppress(OSError):
                entry.path.unlink()
            excess -= entry.size


def clear() -> None:
    """Delete all that sksim has cached."""
    for entry in entries():
        (shutil.rmtree if entry.path.is_dir() else os.unlink)(entry.path)


def summary() -> str:
    """The cache's folder, and the size of each kind of entry."""
    sizes: Counter[str] = Counter()
    for entry in entries():
        sizes[entry.kind] += entry.size
    lines = [f"{size / 1e6:10,.1f} MB  {kind}" for kind, size in sizes.most_common()]
    total = f"{sizes.total() / 1e6:10,.1f} MB  in all, of at most {limit() / 1e6:,.0f} MB"
    return "\n".join([str(cache_folder()), *lines, total])
