"""Sketches as a pretrained model is shown them, and generated ones that stand for drawings in general."""

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from .shape import ink_box, ink_of

SIDE = 224
_GENERATED = 64
_PAGE, _PEN = 256, 2
_POINTS, _WAVES = np.linspace(0, 1, 80), np.arange(1, 7)


def square_page(sketch: np.ndarray) -> np.ndarray:
    """A sketch in black on a white (SIDE, SIDE, 3) page. A drawing under half its page's size is enlarged."""
    ink = ink_of(sketch)
    left, top, right, bottom = ink_box(ink)
    margin, (height, width) = max(right - left, bottom - top) // 2 + 8, ink.shape
    kept = (
        max(left - margin, 0),
        max(top - margin, 0),
        min(right + margin, width),
        min(bottom + margin, height),
    )
    page = ImageOps.pad(Image.fromarray(ink).crop(kept).convert("F"), (SIDE, SIDE), Image.Resampling.BILINEAR)
    strokes = np.asarray(page)
    black = np.quantile(strokes[strokes >= 0.1 * strokes.max()], 0.9)  # shrinking makes thin strokes pale
    return np.dstack([np.rint(255 - 255 * np.minimum(strokes / black, 1)).astype(np.uint8)] * 3)


def generated_pages() -> list[np.ndarray]:
    """Seeded drawings of nothing in particular: a large outline with up to seven small ones or loose strokes."""
    rng, pages = np.random.default_rng(0), []
    for number in range(_GENERATED):
        body = _outline(rng) * rng.uniform(60, 95)
        lines = [body]
        for _ in range(number % 8):
            loose = rng.random() < 0.4
            line = _outline(rng)[:30] * rng.uniform(20, 70) if loose else _outline(rng) * rng.uniform(5, 35)
            lines.append(line + rng.choice(body) * rng.choice([0.5, 1.1]))
        page = Image.new("RGB", (_PAGE, _PAGE), "white")
        for line in lines:
            points = [(_PAGE / 2 + point.real, _PAGE / 2 + point.imag) for point in line]
            ImageDraw.Draw(page).line(points, "black", _PEN)
        pages.append(square_page(np.asarray(page)))
    return pages


def _outline(rng: np.random.Generator) -> np.ndarray:
    """A polygon or an oval of about unit radius, by a shaky pen, as points x + iy."""
    count = rng.choice([4, 6, 8, 40, 40])
    radii = rng.uniform(0.45, 1, count) if count < 10 else 1
    corners = radii * np.exp(2j * np.pi * (rng.random() + np.arange(count) / count))
    points = np.interp(_POINTS, np.arange(count) / count, corners, period=1)
    shake = (rng.normal(size=len(_WAVES)) + 1j * rng.normal(size=len(_WAVES))) * 0.05 / _WAVES
    points += np.sin(2 * np.pi * (np.outer(_POINTS, _WAVES) + rng.random(len(_WAVES)))) @ shake
    return points.real * rng.uniform(0.5, 1.2) + 1j * points.imag * rng.uniform(0.5, 1.2)
