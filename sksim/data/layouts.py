"""Where a benchmark keeps its photos, sketches and labels, in the forms in which benchmarks are distributed."""

from pathlib import Path
from typing import NamedTuple

from .inputs.checks import InputError
from .inputs.names import class_key
from .media.files import existing_folder
from .media.images import SUFFIXES

LAYOUTS = (
    "A benchmark holds photos/<class>/ and sketches/<class>/, or photos/ and sketches/ with pairs.csv, or is "
    "laid out as Sketchy (photo/, sketch/), TU-Berlin (images/<class>/) or Flickr15K (list_images.txt) is."
)
_FLICKR_FOLDERS = ("images/source", "resize_img", "images")
_PHOTO_FOLDERS = ("photos", "photo", *_FLICKR_FOLDERS, "imageresized")
_SKETCH_FOLDERS = ("sketches", "sketch", "330sketches", "png_ready", "png")
_PHOTO_LISTS = ("list_images.txt", "groundtruth")
_SKETCHY_ROOT, _SKETCHY_RENDERING = "256x256", "tx_"


class Layout(NamedTuple):
    """The two folders, and those of the label files that exist."""

    photos: Path
    sketches: Path
    own_sketches: bool
    like_flickr: bool  # whether the photos' folder has one of the names that Flickr15K uses
    photo_list: Path | None
    sketch_list: Path | None
    pairs: Path | None


def find_layout(root: str | Path, sketches: str | Path | None) -> Layout:
    """The parts of the benchmark in ``root``. Other ``sketches`` bring their own pairs.csv, if any."""
    root = existing_folder(root)
    inner = _first(root, _SKETCHY_ROOT) or root
    photo_folder, own_folder = _first(inner, *_PHOTO_FOLDERS), _first(inner, *_SKETCH_FOLDERS)
    sketch_folder = own_folder if sketches is None else existing_folder(sketches)
    if not photo_folder or not sketch_folder:
        raise InputError(f"{root} has no folder of {'sketches' if photo_folder else 'photos'}. {LAYOUTS}")
    own, like_flickr = sketch_folder == own_folder, photo_folder == _first(root, *_FLICKR_FOLDERS)
    pairs = _first(root if own else sketch_folder, "pairs.csv")
    photo_list, sketch_list = _first(root, *_PHOTO_LISTS), _first(root, "list_sketches.txt")
    if not photo_list:
        photo_folder = _above_classes(photo_folder)
        if not _classes(photo_folder) & _classes(sketch_folder):
            sketch_folder = _above_classes(sketch_folder)
    return Layout(photo_folder, sketch_folder, own, like_flickr, photo_list, sketch_list, pairs)


def _above_classes(folder: Path) -> Path:
    """Pass through a folder that only wraps the classes. Of Sketchy's renderings, the first is the plain one."""
    subfolders = _subfolders(folder)
    if renderings := [each for each in subfolders if each.name.startswith(_SKETCHY_RENDERING)]:
        return renderings[0]
    has_pictures = any(entry.suffix.lower() in SUFFIXES for entry in _entries(folder))
    if len(subfolders) == 1 and _subfolders(subfolders[0]) and not has_pictures:
        return subfolders[0]
    return folder


def _classes(folder: Path) -> set[str]:
    return {class_key(each.name) for each in _subfolders(folder)}


def _subfolders(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def _first(root: Path, *names: str) -> Path | None:
    """The first of these paths that exists, in any letter case."""
    by_name = {entry.name.casefold(): entry for entry in _entries(root)}
    for name in names:
        top, _, rest = name.partition("/")
        if top in by_name and (by_name[top] / rest).exists():
            return (by_name[top] / rest).resolve()
    return None


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))
