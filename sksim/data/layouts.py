"""Where a benchmark keeps its photos, sketches and labels, in the forms in which benchmarks are distributed."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from .inputs.checks import InputError
from .inputs.names import class_key
from .media.files import existing_folder
from .media.images import suffixes

LAYOUTS = (
    "A benchmark holds photos/<class>/ and sketches/<class>/, or photos/ and sketches/ with pairs.csv or with "
    "like names, or is laid out as a public set is (docs/evaluation.md). For any other layout, give the folder of "
    "photos as the benchmark, and that of sketches beside it."
)


class _Form(NamedTuple):
    """The names of the two folders, as patterns in lower case, the likeliest first."""

    photos: tuple[str, ...]
    sketches: tuple[str, ...]
    by_sketcher: bool = False  # its subfolders are people, and no classes


_FLICKR_FOLDERS = ("images/source", "resize_img", "images")
_FORMS = {
    "FS-COCO": _Form(("images",), ("raster_sketches",), by_sketcher=True),
    "plain, Sketchy, TU-Berlin, Flickr15K, QMUL V1": _Form(
        ("photos", "photo", *_FLICKR_FOLDERS, "imageresized", "imageresized_ready", "image"),
        ("sketches", "sketch", "330sketches", "png_ready", "png"),
    ),
    "Sketchy Extended without the basic photos": _Form(("extend_image_sketchy*",), ("sketch",)),
    "QuickDraw Extended": _Form(("quickdraw_images*",), ("quickdraw_sketches*",)),
    "QMUL V2, in splits": _Form(("testb",), ("testa",)),
    "QMUL V2, whole": _Form(("*v2_photo",), ("*v2_sketch",)),
}
_MORE_PHOTOS = ("extend_image_sketchy*", "extended_photo")  # Sketchy Extended's
_PHOTO_LISTS = ("list_images.txt", "groundtruth")
_SKETCHY_ROOT, _SKETCHY_RENDERING = "256x256", "tx_"


class Layout(NamedTuple):
    """The folders, and those of the label files that exist."""

    photos: list[Path]  # a photo that several of them have under one name counts once
    sketches: Path
    own_sketches: bool
    like_flickr: bool  # whether the photos' folder has one of the names that Flickr15K uses
    by_sketcher: bool
    photo_list: Path | None
    sketch_list: Path | None
    pairs: Path | None
    invalid_lists: list[Path]  # of sketches that do not show their photo
    unused: list[str]  # the other folders of pictures

    @property
    def is_sketchy(self) -> bool:
        """Sketchy has classes, and also names each sketch after its photo."""
        return self.sketches.name.startswith(_SKETCHY_RENDERING)


def find_layout(root: str | Path, sketches: str | Path | None) -> Layout:
    """The parts of the benchmark in ``root``. Other ``sketches`` bring their own pairs.csv, if any."""
    root, given = existing_folder(root), None if sketches is None else existing_folder(sketches)
    places = [*filter(None, [_first([root], _SKETCHY_ROOT)]), root]
    found = [(form, _first(places, *form.photos), _first(places, *form.sketches)) for form in _FORMS.values()]
    form, photo_folder, own_folder = max(found, key=lambda each: (bool(each[1]), bool(each[2])))
    if not photo_folder and given and not given.is_relative_to(root):
        photo_folder, places = root, []
    if not photo_folder or not (sketch_folder := given or own_folder):
        raise InputError(f"{root} has no folder of {'sketches' if photo_folder else 'photos'}. {LAYOUTS}")

    photo_folders = list(dict.fromkeys(filter(None, [photo_folder, _first(places, *_MORE_PHOTOS)])))
    unused = _other_pictures(places, [*photo_folders, sketch_folder, *filter(None, [own_folder])])
    is_own, photo_list = sketch_folder == own_folder, _first([root], *_PHOTO_LISTS)
    pairs = _first([root if is_own else sketch_folder], "pairs.csv")
    if not photo_list:
        photo_folders = list(map(_above_classes, photo_folders))
        if not _classes(photo_folders[0]) & _classes(sketch_folder):
            sketch_folder = _above_classes(sketch_folder)
    return Layout(
        photos=photo_folders,
        sketches=sketch_folder,
        own_sketches=is_own,
        like_flickr=photo_folder == _first([root], *_FLICKR_FOLDERS),
        by_sketcher=form.by_sketcher and is_own,
        photo_list=photo_list,
        sketch_list=_first([root], "list_sketches.txt"),
        pairs=pairs,
        invalid_lists=[
            file for place in places for at in ("", "*/") for file in place.glob(f"{at}invalid-*.txt")
        ],
        unused=unused,
    )


def _other_pictures(places: list[Path], used: list[Path]) -> list[str]:
    others = [
        folder
        for place in places
        for folder in _subfolders(place)
        if not any(each.is_relative_to(folder.resolve()) for each in used)
    ]
    return [
        f"{folder.name}/" for folder in others if any(_any_picture(files) for *_, files in os.walk(folder))
    ]


def _any_picture(names: list[str]) -> bool:
    return any(Path(name).suffix.lower() in suffixes() and not name.startswith(".") for name in names)


def _above_classes(folder: Path) -> Path:
    """Pass through a folder that only wraps the classes. Of Sketchy's renderings, the first is the plain one."""
    subfolders = _subfolders(folder)
    if renderings := [each for each in subfolders if each.name.startswith(_SKETCHY_RENDERING)]:
        return renderings[0]
    if len(subfolders) == 1 and _subfolders(subfolders[0]) and not _any_picture(os.listdir(folder)):
        return subfolders[0]
    return folder


def _classes(folder: Path) -> set[str]:
    return {class_key(each.name) for each in _subfolders(folder)}


def _subfolders(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def _first(places: list[Path], *patterns: str) -> Path | None:
    """The first of these paths that exists in one of the places, in any letter case."""
    entries = [entry for place in places for entry in _entries(place)]
    for top, _, rest in (pattern.partition("/") for pattern in patterns):
        for entry in entries:
            if fnmatchcase(entry.name.casefold(), top) and (entry / rest).exists() and not _is_archive(entry):
                return (entry / rest).resolve()
    return None


def _is_archive(entry: Path) -> bool:
    """Such as the one that a folder was unpacked from."""
    return entry.is_file() and entry.suffix.lower() not in ("", ".txt", ".csv")


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))
