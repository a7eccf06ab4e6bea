"""Finding the photos and videos under a folder."""

import importlib.util
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from . import images, video
from .errors import InputError


class File(NamedTuple):
    name: str  # what users see: relative, with forward slashes
    path: str
    stamp: str  # changes whenever the content may have

    @property
    def is_video(self) -> bool:
        return _suffix(self.path) in video.SUFFIXES


def find_files(folders: list[Path]) -> tuple[list[File], dict[str, str]]:
    """The supported files in order of name, and the reason for each other one. Dot-files are ignored."""
    files, skipped = [], {}
    seen: set[tuple[int, int]] = set()
    has_video = importlib.util.find_spec("av") is not None
    for folder, prefix in zip(folders, _prefixes(folders), strict=True):
        for name, path, status in _walk(str(folder), prefix, seen):
            if isinstance(status, OSError):
                skipped[name] = status.strerror or "cannot be opened"
            elif not stat.S_ISREG(status.st_mode) or _suffix(path) not in images.SUFFIXES | video.SUFFIXES:
                skipped[name] = "not a supported image or video type"
            elif _suffix(path) in video.SUFFIXES and not has_video:
                skipped[name] = "reading video needs PyAV: install sksim's `video` extra"
            else:
                files.append(File(name, path, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"))
    return sorted(files), skipped


def existing_folder(folder: str | Path) -> Path:
    """The absolute path of a folder that must exist."""
    path = Path(folder).expanduser()
    if folder == "" or not path.is_dir():
        raise InputError(
            f"{folder} is not a folder." if path.is_file() else f"There is no folder '{folder}'."
        )
    return path.resolve()


def _suffix(path: str) -> str:
    return path[path.rfind(".") :].lower()


def _prefixes(folders: list[Path]) -> list[str]:
    """What sets the folders' files apart: nothing for one folder, else its name, numbered if need be."""
    if len(folders) == 1:
        return [""]
    names = [folder.name for folder in folders]
    return [f"{name}/" if names.count(name) == 1 else f"{name} ({i + 1})/" for i, name in enumerate(names)]


def _walk(top: str, prefix: str, seen: set) -> Iterator[tuple[str, str, os.stat_result | OSError]]:
    """Every file below ``top``. Each folder is entered once, and by its own name before any link's."""
    folders = [(top, prefix)]
    links: list[tuple[str, str]] = []
    while folders or links:
        folder, prefix = (folders or links).pop()
        try:
            status = os.stat(folder)
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            yield prefix or ".", folder, error
            continue
        for entry in entries:
            if entry.name.startswith("."):
                continue
            name = os.fsencode(prefix + entry.name).decode(errors="backslashreplace")
            try:
                if entry.is_dir():
                    (links if entry.is_symlink() else folders).append((entry.path, name + "/"))
                else:
                    yield name, entry.path, entry.stat()
            except OSError as error:
                yield name, entry.path, error
