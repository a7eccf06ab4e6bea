"""A few photos whose colours and outlines are known, some with names that are easy to mishandle."""

from PIL import Image, ImageDraw

from sksim.data.demo import SHAPES

MARKUP = "<img src=x onerror=alert(1)> $a$ \"&'.png"
FORMULA = "=1+1, too.png"
PHOTOS = {  # name: shape, its colour, the background's
    "star.png": ("star", "#c62f26", "#8fbbe6"),
    "house.png": ("house", "#ecc933", "#35552b"),
    "disc.png": ("disc", "#f4f4f0", "#1c2a55"),
    "tower.png": ("tower", "#141414", "#c9a97e"),
    MARKUP: ("triangle", "#7a4a9e", "#f4f4f0"),
    FORMULA: ("cross", "#e8791e", "#141414"),
}


def outline(shape):
    """A shape's closed outline, as fractions of the frame."""
    return [(0.5 + 0.27 * x, 0.5 + 0.36 * y) for x, y in [*SHAPES[shape], SHAPES[shape][0]]]


def picture(shape, size=(320, 240), paper="white", **style):
    image = Image.new("RGB", size, paper)
    ImageDraw.Draw(image).polygon([(x * size[0], y * size[1]) for x, y in outline(shape)], **style)
    return image


def write_gallery(folder):
    for name, (shape, colour, background) in PHOTOS.items():
        picture(shape, paper=background, fill=colour).save(folder / name)
    return folder
