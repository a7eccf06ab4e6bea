"""Finding the photos and videos under a folder."""

import os
import re
import stat
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..inputs.checks import InputError
from ..storage.cache import digest, stamp_of
from . import images, strokes, video

# Folders that programs fill with copies of a user's photos, as patterns for the end of the path.
_NOT_ORIGINALS = {
    "thumbnails or previews": [
        r"@eaDir|@__thumb|@Transcode",  # Synology, QNAP
        r"[^/]*\.lrdata|CaptureOne/Cache|[^/]*\.cocatalog/Cache",  # Lightroom, Capture One
        r"[^/]*\.(photoslibrary|(migrated)?(photo|ap)library)/(?!(originals|masters)$)[^/]*",  # Apple
        r"iPhoto Library/(Thumbnails|Previews|Data)|iPod Photo Cache|__MACOSX",
        r"appdata_\w+/preview|cache/thumbnails",  # Nextcloud, PhotoPrism
        r"(thumbs|encoded-video)/[0-9a-f-]{36}",  # Immich
        r"M4ROOT/THMBNL",  # Sony's cameras
    ],
    "a recycle bin": [
        r"[#@]recycle|@sharebin|\$RECYCLE\.BIN|(?-i:RECYCLE[RD])|Network Trash Folder|files_trashbin",
    ],
    "earlier versions of files": [
        r"[#~]snapshot|@Recently-Snapshot|@GMT-[\d.-]+|files_versions|System Volume Information",
    ],
}
_PASSED_OVER = {
    kind: re.compile(f"/({'|'.join(patterns)})$", re.IGNORECASE) for kind, patterns in _NOT_ORIGINALS.items()
}
_LIVE_STILL = re.compile(r"(.*)\.(jpe?g|hei[cf])", re.IGNORECASE)
_LIVE_CLIP = re.compile(r"(.*?)(_HEVC|_3)?\.(mov|mp4)", re.IGNORECASE)
_WITHOUT_VIDEO = "not a supported image type (and video needs PyAV: install sksim's `video` extra)"
_FILES_READ, _BYTES_READ = 32, 2**16  # to tell files of the same names and sizes apart


class File(NamedTuple):
    name: str  # what users see: relative, with forward slashes
    path: str
    stamp: str  # changes whenever the content may have
    has_still: bool = False  # a video that is named like a photo beside it, as a Live Photo's clip is

    @property
    def size(self) -> int:
        return int(self.stamp.split()[0])

    @property
    def is_video(self) -> bool:
        return _suffix(self.path) not in images.suffixes()


class _Entry(NamedTuple):
    name: str
    path: str
    problem: str = ""
    is_link: bool = False


def find_files(roots: list[Path], *, of_sketches: bool = False) -> tuple[list[File], dict[str, str]]:
    """The supported files in order of name, and the reason for each other one. Dot-files are ignored.

    ``roots`` are resolved paths of folders or of single files. Sketches are images or vector drawings, and no videos.
    """
    entries: list[_Entry] = []
    entered: set[str] = set()
    for root, label in zip(roots, _labels(roots), strict=True):
        if root.is_dir():
            entries += _walk(str(root), f"{label}/" if len(roots) > 1 else "", entered)
        else:
            entries.append(_Entry(label, str(root)))
    first_names = {entry.path: entry.name for entry in reversed(entries)}
    files, skipped = [], {}
    for name, path, problem, is_link in entries:
        original = first_names.get(os.path.realpath(path) if is_link else path, name)
        try:
            status = os.stat(path)
        except OSError as error:
            skipped[name] = error.strerror or "cannot be opened"
            continue
        if problem:
            skipped[name] = problem
        elif not stat.S_ISREG(status.st_mode) or not _is_supported(_suffix(path), of_sketches):
            skipped[name] = "not a supported image or video type" if video.suffixes() else _WITHOUT_VIDEO
        elif original != name:
            skipped[name] = f"the same file as {original}"
        else:
            files.append(File(name, path, stamp_of(status)))
    return sorted(_with_stills(files)), skipped


def content_hash(files: list[File]) -> str:
    """The same for a copy of these files in another place, and different for other files under the same names."""
    beginnings = []
    for file in files[:: len(files) // _FILES_READ + 1]:
        with suppress(OSError), open(file.path, "rb") as content:
            beginnings.append(zlib.crc32(content.read(_BYTES_READ)))
    return digest([(file.name, file.size) for file in files], beginnings)


def existing_path(given: str | Path) -> Path:
    """The absolute path of a folder or file that must exist."""
    path = Path(given).expanduser()
    if given == "" or not path.exists():
        raise InputError(f"There is no folder or file '{given}'.")
    # A link to a file keeps its own name, since its target's name may not tell the type.
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def existing_folder(folder: str | Path) -> Path:
    """The absolute path of a folder that must exist."""
    path = Path(folder).expanduser()
    if folder == "" or not path.is_dir():
        raise InputError(
            f"{folder} is not a folder." if path.is_file() else f"There is no folder '{folder}'."
        )
    return path.resolve()


def refuse_inside(path: Path, folders: Iterable[Path]) -> None:
    """Refuse to write to a resolved path that lies in one of a collection's folders."""
    for folder in folders:
        if path.is_relative_to(folder):
            raise InputError(
                f"sksim never writes into a collection, and {path} lies in {folder}. Choose another place."
            )


def _is_supported(suffix: str, of_sketches: bool) -> bool:
    return suffix in images.suffixes() or suffix in (strokes.SUFFIXES if of_sketches else video.suffixes())


def _suffix(path: str) -> str:
    return path[path.rfind(".") :].lower()


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _labels(roots: list[Path]) -> list[str]:
    """What sets the roots apart: their names, numbered if need be."""
    counts = Counter(root.name for root in roots)
    labels = []
    for number, root in enumerate(roots, 1):
        numbered = f"{root.name} ({number})" if root.is_dir() else f"{root.stem} ({number}){root.suffix}"
        labels.append(_printable(root.name if counts[root.name] == 1 else numbered))
    return labels


def _with_stills(files: list[File]) -> Iterator[File]:
    stills = {still[1].lower() for file in files if (still := _LIVE_STILL.fullmatch(file.path))}
    for file in files:
        clip = file.is_video and _LIVE_CLIP.fullmatch(file.path)
        stems = {clip[1].lower(), os.path.splitext(file.path)[0].lower()} if clip else set()
        yield file._replace(has_still=True) if stems & stills else file


def _walk(top: str, prefix: str, entered: set[str]) -> Iterator[_Entry]:
    """Every file below ``top``. Each folder is entered once, and by its own name before any link's."""
    folders = [(top, prefix)]
    links: list[tuple[str, str]] = []
    while folders or links:
        folder, prefix = (folders or links).pop()
        real = os.path.realpath(folder)  # some network drives have no inode numbers to go by
        if real in entered:
            continue
        entered.add(real)
        try:
            children = sorted(os.scandir(real), key=lambda child: child.name)
        except OSError as error:
            yield _Entry(prefix or ".", folder, error.strerror or "cannot be opened")
            continue
        for child in children:
            if child.name.startswith("."):
                continue
            name = _printable(prefix + child.name)
            is_link = child.is_symlink()
            if not (os.path.isdir(child.path) if is_link else child.is_dir()):
                yield _Entry(name, child.path, is_link=is_link)
            elif kind := _kind_of_copies(child.path):
                yield _Entry(f"{name}/", child.path, f"passed over as {kind}")
            else:
                (links if is_link else folders).append((child.path, f"{name}/"))


def _kind_of_copies(folder: str) -> str | None:
    path = folder.replace(os.sep, "/")
    return next((kind for kind, pattern in _PASSED_OVER.items() if pattern.search(path)), None)
