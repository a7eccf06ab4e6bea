import numpy as np
import pytest
import skimage
from PIL import Image, ImageDraw

from sksim.query.painting import is_painting


def page(paper="white", ink="black", *, width=2, fill=None, desk=None):
    picture = Image.new("RGB", (640, 480), desk or paper)
    draw = ImageDraw.Draw(picture)
    draw.polygon([(70, 40), (590, 55), (580, 440), (55, 430)], fill=paper)
    draw.polygon([(180, 360), (320, 110), (460, 360)], fill=fill, outline=ink, width=width)
    return np.asarray(picture)


def patches(ground, *boxes):
    picture = Image.new("RGB", (640, 480), ground)
    for box, colour in boxes:
        ImageDraw.Draw(picture).rectangle(box, fill=colour)
    return np.asarray(picture)


DRAWINGS = {
    "pencil": page(),
    "red marker": page(ink="red", width=10),
    "chalk": page("darkgreen", "white"),
    "yellow paper": page("khaki", "navy"),
    "silhouette": page(fill="black"),
    "on a desk": page("#d8d0c0", "#444444", desk="saddlebrown"),
    "in a shadow": (page("#d8d0c0") * np.linspace(0.4, 1, 640)[:, None]).astype(np.uint8),
}
PAINTINGS = {
    "sky over grass": patches("skyblue", ((0, 300, 640, 480), "green")),
    "grass alone": patches("white", ((0, 380, 640, 480), "green")),
    "a sun in the corner": patches("white", ((500, 20, 620, 140), "yellow")),
    "coloured in": page(fill="red"),
    "coloured in, on a desk": page("#d8d0c0", fill="blue", desk="saddlebrown"),
    "four quarters": patches(
        "red", ((320, 0, 640, 240), "lime"), ((0, 240, 320, 480), "blue"), ((320, 240, 640, 480), "gold")
    ),
    "a photo": skimage.data.coffee(),
}


@pytest.mark.parametrize("name", [*DRAWINGS, *PAINTINGS])
def test_paintings_are_told_from_line_drawings(name):
    assert is_painting((DRAWINGS | PAINTINGS)[name]) == (name in PAINTINGS)
