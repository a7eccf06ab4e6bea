"""The sets that are photos alone: copied, and saved as JPEG at the size that the reports use."""

import csv
import re
import shutil
from pathlib import Path
from typing import Any

from PIL import Image

from ..color.versions.altered import crops, signatures_of_versions
from ..data.collection import open_collection
from ..data.jobs import run_jobs
from .sources import Source

PHOTOS1K: Source = Source(
    "ZhengyuZhao/Targeted-Tansfer",
    "ae67d1be838681280c3806cc1c7e590a4e7ea371",
    ("dataset/images/*.png", "dataset/images.csv"),
)
V3C: Source = Source(
    "siret-junior/somhunter-collector-tester",
    "cbb5c61614c470b9c0dbb47c7a53b9d3e193bda0",
    ("public/thumbs/*.jpg",),
)
_SKETCHY_CLASSES = (
    "alarm_clock apple banana bell candle chair cup eyeglasses fish giraffe guitar hammer hourglass motorcycle pear "
    "pineapple scissors shoe teapot umbrella"
)
SKETCHY: Source = Source(
    "sahibgoa/DCGAN-MNIST",
    "ee2a0a3609f2107292482a4db7add9ab2cb27415",
    tuple(f"{kind}/{name}/*" for kind in ("photo", "sketch") for name in _SKETCHY_CLASSES.split()),
)
_SKETCHES_A_CLASS = 10

PAPER_SIZE = 335_944
# Crops are smoother than whole photos. These settings bring them up to the paper's 24 tuples an image.
_FINER: dict[str, Any] = {"merge_distance": 16.8, "min_weight": 0.012}


def save_as_jpeg(targets: dict[Path, Path], quality: int, size: tuple[int, int] | None = None) -> None:
    """Write each image file to its target."""

    def save(_: None, source: Path) -> None:
        image = Image.open(source).convert("RGB")
        targets[source].parent.mkdir(parents=True, exist_ok=True)
        (image.resize(size, Image.Resampling.LANCZOS) if size else image).save(
            targets[source], quality=quality
        )

    for _ in run_jobs(save, None, list(targets), label="Preparing photos"):
        pass


def prepare_photos1k(out: Path, source: Path) -> None:
    files = source.glob("dataset/images/*.png")
    save_as_jpeg({file: out / f"{file.stem}.jpg" for file in files}, quality=80, size=(320, 240))
    with open(source / "dataset/images.csv", encoding="utf-8", newline="") as table:
        credits = [
            f"{row['ImageId']}.jpg by {row['Author']}, {row['OriginalLandingURL']}, {row['License']}\n"
            for row in csv.DictReader(table)
        ]
    (out / "credits.txt").write_text("".join(credits), "utf-8")


def prepare_v3c(out: Path, source: Path) -> None:
    """A folder for each video. ``v00002_s00004(…)_f00000442.jpg`` becomes ``00002/s00004_f00000442.jpg``."""
    files = source.glob("public/thumbs/*.jpg")
    targets = {file: out / re.sub(r"v(\d+)_(s\d+)\(.*\)", r"\1/\2", file.name) for file in files}
    save_as_jpeg(targets, quality=85, size=(160, 90))


def prepare_sketchy20(out: Path, source: Path) -> None:
    """All photos of each class, and every second of its first twenty sketches."""
    files = source.glob("photo/*/*.jpg")
    save_as_jpeg({file: out / "photos" / file.parent.name / file.name for file in files}, quality=82)
    for folder in (source / "sketch").iterdir():
        (out / "sketches" / folder.name).mkdir(parents=True)
        for file in sorted(folder.iterdir())[::2][:_SKETCHES_A_CLASS]:
            shutil.copyfile(file, out / "sketches" / folder.name / file.name)


def prepare_paper_scale(out: Path, flickr15k: Path, photos1k: Path, sketchy20: Path) -> None:
    """As many signatures as the colour paper has: each photo, and about twenty crops of it."""
    photos = open_collection([flickr15k / "images", photos1k, sketchy20 / "photos"])
    signatures_of_versions(photos, crops, PAPER_SIZE, **_FINER).save(out / "signatures.nc")
