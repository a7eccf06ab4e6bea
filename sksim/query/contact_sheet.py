"""A search's results as one picture."""

import math
from pathlib import Path

import pandas as pd
from PIL import Image, ImageDraw, ImageFont, ImageOps, PngImagePlugin

from ..data.collection import Collection
from ..data.inputs.checks import InputError
from ..data.pictures import Caption
from ..data.storage.store import replacing

_CELL, _GAP, _CAPTION = (240, 180), 12, 24  # pixels
_COLUMNS, _MOST_SHOWN = 5, 500
_MARK = "sksim contact sheet"  # the file's comment, by which a sheet is told from a user's picture


def checked_path(file: str) -> Path:
    """The path for a sheet, if it is a PNG's or a JPEG's and no other picture would be lost."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"The contact sheet's name must end in .png or .jpg, and {file} does not.")
    if path.exists() and not _is_sheet(path):
        raise InputError(f"{file} exists and is not a contact sheet, so it is kept. Choose another name.")
    return path


def write(path: Path, found: pd.DataFrame, photos: Collection) -> None:
    """Write the first results in rows, each over its rank, its time if it is a keyframe, and its name."""
    shown, (width, height) = found.head(_MOST_SHOWN), _CELL
    across, down = width + _GAP, height + _CAPTION + _GAP
    columns = min(max(len(shown), 1), _COLUMNS)
    sheet = Image.new(
        "RGB", (_GAP + columns * across, _GAP + math.ceil(len(shown) / columns) * down), "white"
    )
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for rank, name in enumerate(shown["name"], 1):
        row, column = divmod(rank - 1, columns)
        left, top = _GAP + column * across, _GAP + row * down
        picture = Image.fromarray(photos.read(name, at_least=_CELL))
        sheet.paste(ImageOps.pad(picture, _CELL, color="#eee"), (left, top))
        pen.text((left, top + height + 4), _fitted(rank, photos.caption(name), font), "black", font)
    notes = PngImagePlugin.PngInfo()
    notes.add_text("comment", _MARK)
    with replacing(path) as temporary:
        sheet.save(temporary, pnginfo=notes, comment=_MARK, quality=90)


def _fitted(rank: int, whole: Caption, font: ImageFont.FreeTypeFont | ImageFont.ImageFont) -> str:
    """It loses the start of a name that is too long, and never the file's ending or the time."""
    file = " ".join(whole.file.split()) + (f" at {whole.time}" if whole.time else "")
    caption = f"{rank}. {file}"
    while font.getlength(caption) > _CELL[0]:
        file = file[1:]
        caption = f"{rank}. …{file}"
    return caption


def _is_sheet(path: Path) -> bool:
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as image:
            return image.info.get("comment") in (_MARK, _MARK.encode())
    except OSError:
        return False
