"""Flickr15K from third parties' copies, and Quick, Draw! sketches as further queries for it."""

import json
import shutil
from pathlib import Path, PurePosixPath

from ..data.media.strokes import rendered
from ..edges.paper import CLASS_NAMES
from .photos import save_as_jpeg
from .sources import Source

_APP = "aditya-ranade/Sketch-Based-Image-Retrieval"
_IN_APP = {f"SIBR/{number}.png": number for number in (1, 2, 3, 5, 6, 7, 8, 9, 12, 17, 19, 20)}
PHOTOS = Source(_APP, "40a9a8784e11ce2aef508d221f787f25eb8d5dee", ("SIBR/images/*/*.png", *_IN_APP))
LABELS = Source(
    "CHSTR/Sketch_LVM", "4a3c4edadf62f518704fc60245a242d1a1e2fc59", ("dir/flickr15k/dataset.txt",)
)
# The class of each sketch that other projects show. Those of the last two are model-labelled.
_ELSEWHERE = {
    (_APP, "e31024a95a3ad3159ed0093854798b4b45fc6b64"): {"SIBR/2.png": 2},
    ("jmsaavedrar/SBIR", "2c74a29e2672428fc287de604b44237da4a3c1f8"): {
        "sketches/10.png": 10,
        "sketches/17.png": 17,
    },
    ("TuBui/SBIR_regression", "bd580ce068800a386042271d4f4a5885d582af92"): {"samples/horse.png": 14},
    ("TuBui/Triplet_Loss_SBIR", "949ccc3fdf3de992f7e18af4da74022422d4df1f"): {"sample_sketch.png": 19},
}
SOURCES: tuple[Source, ...] = (
    PHOTOS,
    LABELS,
    *(Source(*place, tuple(files)) for place, files in _ELSEWHERE.items()),
)
# With these two, the list's class sizes are those of the original archive.
_CORRECTIONS = {"100598": None, "1047159": 1}

# Which word goes with which class is model-labelled.
WORDS = {
    "circle": 1, "triangle": 3, "star": 4, "bicycle": 6, "sailboat": 7, "The Eiffel Tower": 8, "airplane": 9,
    "flower": 12, "horse": 14, "duck": 19, "swan": 19, "butterfly": 23, "bird": 26, "mountain": 28, "tree": 29,
}  # fmt: skip
QUICKDRAW: Source = Source(
    "borismus/exupery",
    "5ab788cb27b61d790d9f289d2fb3944748115f85",
    tuple(f"docs/sketches/{word}.ndjson" for word in WORDS),
)


def prepare_flickr15k(out: Path, app: Path, labels: Path, *elsewhere: Path) -> None:
    names = {file: f"{file.parent.name}/{file.stem}.jpg" for file in sorted(app.glob(PHOTOS.paths[0]))}
    save_as_jpeg({file: out / "images" / name for file, name in names.items()}, quality=88)

    rows = (line.split("\t") for line in (labels / LABELS.paths[0]).read_text("utf-8").splitlines())
    classes = {PurePosixPath(path).stem: int(number) for path, number in rows} | _CORRECTIONS
    listed = [
        f"{CLASS_NAMES[number]}\t{name}\n"
        for file, name in names.items()
        if (number := classes.get(file.stem))
    ]
    (out / "list_images.txt").write_text("".join(listed), "utf-8")

    for folder, files in zip([app, *elsewhere], [_IN_APP, *_ELSEWHERE.values()], strict=True):
        for path, number in files.items():
            # The sketchers are unknown. A class's second sketch goes into a second folder.
            places = (out / "sketches" / sketcher / f"{CLASS_NAMES[number]}.png" for sketcher in "12")
            target = next(place for place in places if not place.exists())
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / path, target)


def prepare_quickdraw(out: Path, source: Path) -> None:
    """Every second drawing of each word that the game recognised."""
    for number, path in zip(WORDS.values(), QUICKDRAW.paths, strict=True):
        drawings = map(json.loads, (source / path).read_text("utf-8").splitlines())
        (out / CLASS_NAMES[number]).mkdir(exist_ok=True)
        for drawing in [each for each in drawings if each["recognized"]][::2]:
            rendered(drawing["drawing"]).save(out / CLASS_NAMES[number] / f"{int(drawing['key_id'])}.png")
