"""The demo benchmark: generated scenes and sketches, which need no download.

A scene is a shape cut from one sample photo of scikit-image or scikit-learn, laid with a few smaller patches
over a crop of another. Its class is the shape. A sketch is the same kind of outline, drawn by a shaky pen.
It is paired with the scene of its class whose outline lies closest to its own.
"""

import csv
import shutil
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from PIL import Image, ImageDraw, ImageFilter

from .jobs import run_jobs
from .storage.cache import cache_folder, digest

WIDTH, HEIGHT = 320, 240
_BLURRED = (80, 60)  # the detail that a background keeps
_SOURCES = {
    "skimage.data": [
        "astronaut.png",
        "chelsea.png",
        "coffee.png",
        "ihc.png",
        "motorcycle_left.png",
        "rocket.jpg",
    ],
    "sklearn.datasets.images": ["china.jpg", "flower.jpg"],
}


def _ring(radii: list[float], turn: float = 0.0) -> list[tuple[float, float]]:
    angles = turn + 2 * np.pi * np.arange(len(radii)) / len(radii)
    return [(radius * np.sin(a), -radius * np.cos(a)) for radius, a in zip(radii, angles, strict=True)]


def _mirrored(right_half: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return right_half + [(-x, y) for x, y in reversed(right_half)]


SHAPES = {
    "arch": _mirrored(
        [(0, -0.9), (0.9, -0.9), (0.9, 0.9), (0.45, 0.9), (0.45, -0.1), (0.25, -0.4), (0, -0.5)]
    ),
    "cross": _mirrored([(0.3, -1), (0.3, -0.3), (1, -0.3), (1, 0.3), (0.3, 0.3), (0.3, 1)]),
    "diamond": _ring([1.0, 0.8] * 2),
    "disc": _ring([0.9] * 40),
    "heart": _mirrored(
        [(0, -0.45), (0.25, -0.8), (0.6, -0.85), (0.9, -0.6), (0.95, -0.2), (0.6, 0.4), (0, 0.95)]
    ),
    "hourglass": _mirrored([(0.7, -1), (0.12, 0), (0.7, 1)]),
    "house": _mirrored([(0, -1), (1, -0.15), (0.7, -0.15), (0.7, 0.9)]),
    "square": _ring([1.1] * 4, np.pi / 4),
    "star": _ring([1.05, 0.42] * 5),
    "tower": _mirrored([(0, -1.1), (0.12, -0.3), (0.25, 0.4), (0.55, 1)]),
    "triangle": _mirrored([(0, -0.8), (1.1, 0.8)]),
    "wave": [
        (x, 0.35 * np.sin(4 * x) + y) for y, way in ((-0.3, 1), (0.3, -1)) for x in way * np.r_[-1.2:1.2:20j]
    ],
}


class _Drawn(NamedTuple):
    name: str
    shape: str
    outline: np.ndarray


def demo_folder(*, scenes: int = 2400, sketches: int = 120, seed: int = 0) -> Path:
    """The folder of the generated demo, with ``photos/<class>/``, ``sketches/<class>/`` and ``pairs.csv``.

    It is written into the cache on first use.
    """
    folder = cache_folder() / f"demo-{digest(Path(__file__).read_text('utf-8'), scenes, sketches, seed)}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder.with_name(".demo.lock")):
            if not folder.is_dir():  # else another run was quicker
                _generate(folder, scenes, sketches, seed)
    return folder


def _generate(folder: Path, scenes: int, sketches: int, seed: int) -> None:
    sources = [
        Image.open(str(files(package) / name)).convert("RGB")
        for package, names in _SOURCES.items()
        for name in names
    ]
    jobs = [("photos", i) for i in range(scenes)] + [("sketches", i) for i in range(sketches)]
    draft = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        written = dict(run_jobs(_write, (draft, sources, seed), jobs, label="Generating the demo"))
        drawn = [written[job] for job in jobs]
        _write_pairs(draft / "pairs.csv", sketches=drawn[scenes:], scenes=drawn[:scenes])
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write(shared: tuple[Path, list[Image.Image], int], job: tuple[str, int]) -> _Drawn:
    (root, sources, seed), (kind, number) = shared, job
    rng = np.random.default_rng([seed, kind == "photos", number])
    shape = list(SHAPES)[number % len(SHAPES)]
    (root / kind / shape).mkdir(parents=True, exist_ok=True)
    if kind == "photos":
        name = f"photos/{shape}/{number:04}.jpg"
        scene, outline = _scene(shape, sources, rng)
        scene.save(root / name, quality=88)
    else:
        name, outline = f"sketches/{shape}/{number:04}.png", _outline(shape, rng)
        _sketch(outline, rng).save(root / name)
    return _Drawn(name, shape, outline)


def _write_pairs(path: Path, sketches: list[_Drawn], scenes: list[_Drawn]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["sketch", "photo"])
        for sketch in sketches:
            alike = [scene for scene in scenes if scene.shape == sketch.shape]
            gaps = [np.abs(scene.outline - sketch.outline).mean() for scene in alike]
            if alike:
                rows.writerow([sketch.name, alike[np.argmin(gaps)].name])


def _outline(shape: str, rng: np.random.Generator) -> np.ndarray:
    """The shape's corners as complex pixel positions, somewhat moved, scaled and turned."""
    x, y = np.array(SHAPES[shape]).T * rng.uniform(0.9, 1.1, (2, 1))
    centre = complex(WIDTH / 2 + rng.normal(0, 16), HEIGHT / 2 + rng.normal(0, 8))
    return centre + (x + 1j * y) * rng.uniform(66, 96) * np.exp(1j * rng.normal(0, 0.07))


def _pixels(outline: np.ndarray) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in outline]


def _crop(sources: list[Image.Image], rng: np.random.Generator, share: tuple[float, float]) -> Image.Image:
    """A part of a sample photo that covers this share of its height, in a random light."""
    source = sources[rng.integers(len(sources))]
    height = min(source.height, source.width * HEIGHT / WIDTH) * rng.uniform(*share)
    width = height * WIDTH / HEIGHT
    left, top = rng.uniform(0, source.width - width), rng.uniform(0, source.height - height)
    light = np.diag(rng.uniform(0.7, 1.25, 3))[rng.permutation(3) if rng.random() < 0.35 else slice(None)]
    matrix = tuple(np.column_stack([light, np.zeros(3)]).ravel())
    return source.crop((left, top, left + width, top + height)).convert("RGB", matrix)


def _scene(
    shape: str, sources: list[Image.Image], rng: np.random.Generator
) -> tuple[Image.Image, np.ndarray]:
    """The picture, and the outline of its shape."""
    ground = _crop(sources, rng, (0.15, 0.6))
    scene = ground.resize(_BLURRED, Image.Resampling.BOX).resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR)
    spots = [
        complex(*rng.uniform(0, (WIDTH, HEIGHT))) + np.array(SHAPES["disc"]) @ [1, 1j] * rng.uniform(10, 30)
        for _ in range(rng.integers(3))
    ]
    outline = _outline(shape, rng)
    for patch in [*spots, outline]:
        _paint(scene, patch, _crop(sources, rng, (0.08, 0.25)))
    return scene, outline


def _paint(scene: Image.Image, outline: np.ndarray, texture: Image.Image) -> None:
    """Fill an outline with its part of a texture that is stretched over the whole scene."""
    corners = np.array(_pixels(outline))
    first = np.maximum(corners.min(axis=0) - 1, 0).astype(int)
    end = np.minimum(corners.max(axis=0) + 3, scene.size).astype(int)
    mask = Image.new("L", tuple(end - first))
    ImageDraw.Draw(mask).polygon((corners - first).ravel().tolist(), fill=255)
    part = (np.array([first, end]) * texture.size / scene.size).ravel()
    patch = texture.resize(mask.size, Image.Resampling.BILINEAR, tuple(part))
    scene.paste(patch, tuple(first), mask.filter(ImageFilter.BoxBlur(0.5)))


def _sketch(outline: np.ndarray, rng: np.random.Generator) -> Image.Image:
    corners = np.append(outline, outline[0])
    along = np.append(0, np.cumsum(np.abs(np.diff(corners))))
    steps = np.linspace(0, along[-1], 300)
    waves = np.arange(2, 14)
    amplitudes = (rng.normal(size=len(waves)) + 1j * rng.normal(size=len(waves))) * 4 / waves
    wobble = (
        np.sin(np.outer(steps / along[-1], waves) * 2 * np.pi + rng.uniform(0, 7, len(waves))) @ amplitudes
    )
    page = Image.new("L", (WIDTH, HEIGHT), 255)
    ImageDraw.Draw(page).line(
        _pixels(np.interp(steps, along, corners) + wobble), fill=0, width=2, joint="curve"
    )
    return page
