"""What a page adds to a drawing, and what that costs line search.

python benchmarks/pages.py BENCHMARK prints each method's MAP for the benchmark's sketches as they are, and as
they look on each kind of page.
"""

import io
import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage

import sksim
from sksim.edges.methods import build_index
from sksim.edges.sketch import read_sketch

Rng = np.random.Generator
CREAM, WOOD = (0.88, 0.84, 0.74), (125, 88, 55)


def times(page: Image.Image, light: np.ndarray) -> Image.Image:
    return Image.fromarray((np.asarray(page) * np.atleast_3d(light)).clip(0, 255).astype(np.uint8))


def coordinates(page: Image.Image, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's place along a random direction and across it, from about -1 to 1."""
    y, x = np.mgrid[-1 : 1 : page.height * 1j, -1 : 1 : page.width * 1j]
    angle = rng.uniform(0, 2 * np.pi)
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


def shading(page: Image.Image, rng: Rng) -> Image.Image:
    along, across = coordinates(page, rng)
    return times(page, 0.45 + 0.5 * np.exp(-((along - 0.6) ** 2 + across**2) / rng.uniform(0.4, 2)))


def shadow(page: Image.Image, rng: Rng) -> Image.Image:
    """A straight edge or a hand's round outline, from hard to soft."""
    along, across = coordinates(page, rng)
    covered = along - rng.choice([0, 2]) * across**2 > rng.uniform(-0.1, 0.6)
    softness = rng.choice([0.002, 0.01, 0.03]) * page.width
    return times(page, 1 - 0.45 * ndimage.gaussian_filter(covered.astype(float), softness))


def tinted(page: Image.Image, rng: Rng) -> Image.Image:
    return times(
        page, np.array([[rng.choice([CREAM, (1, 0.92, 0.45), (0.66, 0.5, 0.35), (0.6, 0.75, 0.9)])]])
    )


def wood(size: tuple[int, int], rng: Rng) -> Image.Image:
    grain = ndimage.gaussian_filter(rng.normal(size=size[::-1]), (0.8, 15))
    colour = rng.choice([WOOD, (35, 35, 40), (190, 160, 120), (140, 140, 140)])
    return times(Image.new("RGB", size, tuple(colour)), 1 + 0.1 * grain / grain.std())


def desk_strip(page: Image.Image, rng: Rng) -> Image.Image:
    strip, side = int(rng.uniform(0.02, 0.15) * page.width), rng.integers(4)
    desk = wood((page.width + strip * (side < 2), page.height + strip * (side >= 2)), rng)
    desk.paste(page, (strip * (side == 0), strip * (side == 2)))
    return desk


def on_desk(page: Image.Image, rng: Rng) -> Image.Image:
    sheet = page.convert("RGBA").rotate(rng.uniform(-8, 8), Image.Resampling.BILINEAR, expand=True)
    margin = int(rng.uniform(0.02, 0.25) * page.width)
    desk = wood((sheet.width + 2 * margin, sheet.height + 2 * margin), rng)
    desk.paste(sheet, (margin, margin), sheet)
    return desk


def frame(page: Image.Image, rng: Rng) -> Image.Image:
    """One pixel wide, on the border or just inside it."""
    framed, inset = page.copy(), rng.choice([0, 0, 3])
    box = (inset, inset, page.width - 1 - inset, page.height - 1 - inset)
    ImageDraw.Draw(framed).rectangle(box, outline=rng.choice(["black", "grey"]))
    return framed


def ruling(page: Image.Image, rng: Rng, grid: bool = False) -> Image.Image:
    side = 2 * max(page.size)
    lines = Image.new("RGB", (side, side), "white")
    pen, colour = ImageDraw.Draw(lines), rng.choice(["#9db8e0", "#b4b4b4", "#6482c8", "#646464"])
    for place in range(0, side, int(side / rng.uniform(24, 50))):
        pen.line((0, place, side, place), colour)
        if grid:
            pen.line((place, 0, place, side), colour)
    if not grid:
        pen.line((0.31 * side, 0, 0.31 * side, side), "#e06464")
    lines = lines.rotate(rng.choice([0, rng.uniform(-4, 4)]), Image.Resampling.BILINEAR)
    return times(page, np.asarray(lines)[side // 4 :, side // 4 :][: page.height, : page.width] / 255)


def specks(page: Image.Image, rng: Rng) -> Image.Image:
    dirty = page.copy()
    for x, y in rng.uniform(0, page.size, (rng.choice([3, 20, 80]), 2)):
        ImageDraw.Draw(dirty).circle((x, y), rng.uniform(0.002, 0.006) * page.width, "#282828")
    return dirty


def caption(page: Image.Image, rng: Rng) -> Image.Image:
    signed, text = page.copy(), rng.choice(["Fig. 3", "my sketch, 12 May", "Anna"])
    place = (rng.uniform(0.03, 0.5) * page.width, rng.choice([0.04, 0.95]) * page.height)
    size = rng.uniform(0.035, 0.055) * page.height
    ImageDraw.Draw(signed).text(place, text, "black", anchor="lm", font_size=size)
    return signed


def axes(page: Image.Image, rng: Rng) -> Image.Image:
    """The page in a plot's box, with ticks, their labels and a title."""
    left, top, right, bottom = 45, 30, 45 + page.width, 30 + page.height
    plot = Image.new("RGB", (right + 20, bottom + 35), "white")
    plot.paste(page, (left, top))
    pen, step = ImageDraw.Draw(plot), int(min(page.size) / rng.uniform(4, 8))
    pen.rectangle((left, top, right, bottom), outline="black")
    pen.text(((left + right) / 2, top / 2), "a sketch", "black", anchor="mm", font_size=14)
    for place in range(rng.integers(step), page.width, step):
        pen.line((left + place, bottom, left + place, bottom + 4), "black")
        pen.text((left + place, bottom + 8), str(place), "black", anchor="mt")
    for place in range(rng.integers(step), page.height, step):
        pen.line((left - 4, top + place, left, top + place), "black")
        pen.text((left - 8, top + place), str(place), "black", anchor="rm")
    return plot


def pencil(page: Image.Image, rng: Rng) -> Image.Image:
    return ImageOps.colorize(page.convert("L"), (110, 110, 115), "white")


def camera(page: Image.Image, rng: Rng) -> Image.Image:
    soft = np.asarray(page.filter(ImageFilter.GaussianBlur(0.6)))
    noisy = (0.95 * soft + rng.normal(0, 3, soft.shape)).clip(0, 255).astype(np.uint8)
    Image.fromarray(noisy).save(file := io.BytesIO(), "JPEG", quality=80)
    return Image.open(file)


def larger(page: Image.Image, rng: Rng) -> Image.Image:
    return page.resize((2 * page.width, 2 * page.height), Image.Resampling.BILINEAR)


def grid(page: Image.Image, rng: Rng) -> Image.Image:
    return ruling(page, rng, grid=True)


PAGES: dict[str, list[Callable]] = {
    "clean": [],
    "uneven light": [shading],
    "a shadow": [shadow],
    "coloured paper": [tinted],
    "a strip of desk": [desk_strip],
    "askew on a desk": [on_desk],
    "a frame": [frame],
    "ruling": [ruling],
    "a grid": [grid],
    "specks": [specks],
    "a caption": [caption],
    "a plot's axes": [axes],
    "pencil, photographed": [larger, pencil, tinted, shading, camera],
    "all at once": [larger, pencil, ruling, specks, caption, tinted, on_desk, shadow, camera],
}


def on_page(sketch: np.ndarray, kind: str, seed: int) -> np.ndarray:
    """A clean uint8 RGB sketch as it looks on this kind of page."""
    page, rng = Image.fromarray(sketch), np.random.default_rng(seed)
    for step in PAGES[kind]:
        page = step(page, rng)
    return np.asarray(page)


if __name__ == "__main__":
    bench = sksim.open_benchmark(sys.argv[1])
    clean = [sksim.read_image(query.file.path) for query in bench.queries]
    indexes = {method: build_index(bench.photos, method) for method in ("eoh", "hog", "best")}
    maps = {}
    for kind in sys.argv[2:] or PAGES:
        sketches = [read_sketch(on_page(sketch, kind, seed)) for seed, sketch in enumerate(clean)]
        maps[kind] = {
            method: sksim.evaluate(bench, index.score(sketches))["map"].item()
            for method, index in indexes.items()
        }
    print(pd.DataFrame(maps).T.round(3))
