"""The list of the data sets, and getting one. Nothing is downloaded but by `prepare`."""

import os
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from ..data.inputs.checks import InputError, one_of
from . import flickr15k, photos, viret
from .sources import Source, download, remove

PREFIX = "data:"  # of a path within a data set, in a flag or a study file
_NO_LICENCE = "no licence is stated; use it for research, and do not pass it on"


class DataSet(NamedTuple):
    content: str
    credit: str
    terms: str
    megabytes: int  # to download
    files: int  # once it is prepared
    make: Callable[..., None]  # gets the folder to fill, then one for each of `inputs`
    inputs: tuple[Source | str, ...]  # sources, or the names of other sets


SETS = {
    "photos1k": DataSet(
        "1,000 varied photos at 320 × 240",
        "the NIPS 2017 competition's development set; the authors are in credits.txt",
        "CC BY 2.0",
        megabytes=155,
        files=1001,
        make=photos.prepare_photos1k,
        inputs=(photos.PHOTOS1K,),
    ),
    "flickr15k": DataSet(
        "14,660 photos at 100 px, in 33 classes with model-labelled names, and 17 of the 330 sketches",
        "R. Hu and J. Collomosse, CVSSP, University of Surrey (CVIU 2013)",
        _NO_LICENCE,
        megabytes=335,
        files=14_678,
        make=flickr15k.prepare_flickr15k,
        inputs=flickr15k.SOURCES,
    ),
    "quickdraw": DataSet(
        "223 drawings for 14 of Flickr15K's classes, to which their words are model-labelled",
        "Google's Quick, Draw! data",
        "CC BY 4.0",
        megabytes=2,
        files=223,
        make=flickr15k.prepare_quickdraw,
        inputs=(flickr15k.QUICKDRAW,),
    ),
    "people": DataSet(
        "158 colour sketches that people drew in a search contest, and their 15 target clips",
        "SIRET group, Charles University (VIRET logs, 2017)",
        _NO_LICENCE,
        megabytes=65,
        files=16,
        make=viret.prepare_people,
        inputs=(viret.SOURCE,),
    ),
    "v3c": DataSet(
        "3,145 keyframes of 1,695 videos at 160 × 90, many of them alike",
        "Rossetto, Schuldt, Awad and Butt, V3C1 (MMM 2019); keyframes by the SIRET group",
        "its videos are under Creative Commons licences, and its distributors ask for a data agreement",
        megabytes=30,
        files=3145,
        make=photos.prepare_v3c,
        inputs=(photos.V3C,),
    ),
    "sketchy20": DataSet(
        "500 photos and 200 sketches in 20 classes",
        "Sangkloy, Burnell, Ham and Hays, the Sketchy database (SIGGRAPH 2016)",
        _NO_LICENCE,
        megabytes=30,
        files=700,
        make=photos.prepare_sketchy20,
        inputs=(photos.SKETCHY,),
    ),
    "paper-scale": DataSet(
        "signatures.nc, with 335,944 signatures of photos and of seeded crops of them",
        "as for its sources",
        "as for its sources",
        megabytes=0,
        files=1,
        make=photos.prepare_paper_scale,
        inputs=("flickr15k", "photos1k", "sketchy20"),
    ),
}


def data_folder() -> Path:
    """``SKSIM_DATA``, or the platform's place for a program's data."""
    return Path(os.environ.get("SKSIM_DATA") or platformdirs.user_data_dir("sksim")).expanduser().absolute()


def path_in(reference: str) -> Path:
    """The path that ``data:NAME`` or ``data:NAME/part`` stands for."""
    name, _, part = reference.removeprefix(PREFIX).partition("/")
    name = one_of("data set", name, SETS)
    if not (data_folder() / name).is_dir():
        raise InputError(
            f"The data set {name} is not on this machine. To download it, run: sksim data {name}"
        )
    return data_folder() / name / part


def prepare(name: str) -> Path:
    """The set's folder, which is downloaded and prepared if it is not there. It appears whole or not at all."""
    name = one_of("data set", name, SETS)
    entry, folder, work = SETS[name], data_folder() / name, data_folder() / f".{name}.partial"
    data_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(data_folder() / f".{name}.lock"):
        if folder.is_dir():
            return folder
        inputs = [
            prepare(each) if isinstance(each, str) else _downloaded(each, work) for each in entry.inputs
        ]
        remove(draft := work / "draft")
        draft.mkdir(parents=True)
        entry.make(draft, *inputs)
        if (files := sum(path.is_file() for path in draft.rglob("*"))) != entry.files:
            raise InputError(f"{name} should have {entry.files:,} files, but its sources gave {files:,}.")
        draft.rename(folder)
        remove(work)
    return folder


def listing() -> str:
    """Each set with its size, sources, credit and terms."""
    lines = []
    for name, entry in SETS.items():
        state = "ready" if (data_folder() / name).is_dir() else f"about {entry.megabytes} MB to download"
        details = [entry.content, f"Credit: {entry.credit}", f"Terms: {entry.terms}"]
        details += [f"From: {source}" for source in entry.inputs]
        lines += [f"{name} ({state})", textwrap.indent("\n".join(details), "  "), ""]
    return "\n".join([*lines, f"They are kept in {data_folder()}. To move them, set SKSIM_DATA."])


def _downloaded(source: Source, folder: Path) -> Path:
    print(f"Downloading {source}", file=sys.stderr)
    return download(source, folder)
