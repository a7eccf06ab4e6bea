"""Vector drawings as pictures: SVG, and Quick, Draw!'s ndjson, which has one drawing on each line."""

import functools
import io
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageDraw

from ..inputs.checks import InputError, existing_file
from ..storage.cache import stamp_of
from .images import UnreadableError

SUFFIXES = frozenset({".svg", ".ndjson"})

_REFERENCE = re.compile(r"(.*\.(svg|ndjson))(?:#(\d+))?", re.IGNORECASE | re.DOTALL)  # cat.ndjson#3 is a line
_PAGE, _DRAWING, _PEN = 400, 300, 2  # pixels, for strokes that come without a page
_SVG_SIDES = (256, 800)  # the least and the most pixels on the longer side
_PIXELS_IN = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_WITHIN_THE_FILE = ("#", "data:image/png", "data:image/jpeg")


def is_vector(sketch: object) -> bool:
    return isinstance(sketch, str | Path) and bool(_REFERENCE.fullmatch(str(sketch)))


def read_vector(reference: str | Path) -> np.ndarray:
    """The uint8 picture, grey or RGBA, of a file or of one line of it."""
    [(file, kind, line)] = _REFERENCE.findall(str(reference))
    path = existing_file(file, "sketch file")
    try:
        return (
            _svg(path) if kind.lower() == "svg" else np.asarray(rendered(_strokes(path, line)).convert("L"))
        )
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, SyntaxError, RecursionError) as error:
        raise UnreadableError(reference, f"not a drawing in {kind} ({error})") from None


def words_in(path: str) -> Iterator[tuple[int, str]]:
    """The number of each line that holds a drawing, and the word that it shows."""
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield number, str(json.loads(line).get("word", Path(path).stem))
            except (ValueError, AttributeError):
                raise UnreadableError(path, f"line {number} is not a drawing in JSON") from None


def rendered(strokes: list) -> Image.Image:
    """Strokes of (xs, ys, …), centred on a square page."""
    lines = [np.asarray_chkfinite(stroke[:2], float).T for stroke in strokes]
    low, high = np.vstack(lines).min(axis=0), np.vstack(lines).max(axis=0)
    page = Image.new("1", (_PAGE, _PAGE), 1)
    for line in lines:
        points = (line - (low + high) / 2) * _DRAWING / ((high - low).max() or 1) + _PAGE / 2
        ImageDraw.Draw(page).line(list(map(tuple, points)), 0, _PEN)
        ImageDraw.Draw(page).point(tuple(points[0]), 0)  # a tap has no length
    return page


def _strokes(path: Path, line: str) -> list:
    starts = _line_starts(path, stamp_of(os.stat(path)))
    if not starts:
        raise ValueError("the file is empty")
    if int(line or 0) not in starts and (line or len(starts) != 1):
        raise InputError(
            f"{path.name} has {len(starts):,} lines. Name a drawing by its line, as in {path.name}#{min(starts)}."
        )
    with open(path, "rb") as file:
        file.seek(starts[int(line or min(starts))])
        return json.loads(file.readline())["drawing"]


@functools.lru_cache(maxsize=4)
def _line_starts(path: Path, stamp: str) -> dict[int, int]:
    with open(path, "rb") as file:
        lines = enumerate(iter(file.readline, b""), 1)
        return {number: file.tell() - len(line) for number, line in lines if line.strip()}


def _svg(path: Path) -> np.ndarray:
    import vl_convert

    root = ElementTree.parse(path).getroot()
    for element in root.iter():  # nothing that it refers to is fetched or opened
        for name, value in list(element.attrib.items()):
            if name.endswith("href") and not value.startswith(_WITHIN_THE_FILE):
                del element.attrib[name]
    size = [_pixels(root.get(side, "")) for side in ("width", "height")]
    box = root.get("viewBox", f"0 0 {size[0]} {size[1]}")
    width, height = size if all(size) else map(float, box.replace(",", " ").split()[2:])
    if not (width > 0 and height > 0):
        raise ValueError("it needs a viewBox, or a width and a height")
    scale = np.clip(max(width, height), *_SVG_SIDES) / max(width, height)
    root.attrib |= {"viewBox": box, "width": f"{width * scale}", "height": f"{height * scale}"}
    png = vl_convert.svg_to_png(ElementTree.tostring(root, "unicode"))
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def _pixels(length: str) -> float:
    """An SVG length, or 0 for one that is missing or relative."""
    found = re.fullmatch(r"\s*([\d.eE+]*\d\.?)\s*([a-z]*)\s*", length)
    return float(found[1]) * _PIXELS_IN.get(found[2], 0) if found else 0
