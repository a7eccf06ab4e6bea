"""Signatures of altered photos, to ask what a property of a collection does to a result."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...data.collection import Collection
from ...data.jobs import run_jobs
from ..extraction import DEFAULTS, cluster_images
from ..signatures import Signatures

# Gives one or more versions of a uint8 RGB photo, with all randomness from the generator.
Versions = Callable[[np.ndarray, np.random.Generator], Iterator[np.ndarray]]

_READ_AT = (128, 96)


def signatures_of_versions(
    photos: Collection,
    versions: Versions,
    n_images: int,
    *,
    n_photos: int | None = None,
    seed: int = 0,
    **settings: Any,
) -> Signatures:
    """Signatures of ``n_images`` versions, equally many of each photo. Those of one photo or video are one group.

    Parameters
    ----------
    n_photos
        Take a seeded sample of so many photos.
    **settings
        Those of `extract_signatures`.
    """
    settings = DEFAULTS | settings
    chosen = np.sort(np.random.default_rng(seed).permutation(len(photos))[:n_photos]).tolist()

    def describe(_: None, place: int) -> list[np.ndarray]:
        photo, count = chosen[place], len(range(place, n_images, len(chosen)))
        made = versions(photos.read(photo, at_least=_READ_AT), np.random.default_rng([seed, photo]))
        return cluster_images(islice(made, count), **settings)

    by_place = dict(run_jobs(describe, None, range(len(chosen)), label="Extracting versions"))
    order = [divmod(image, len(chosen)) for image in range(n_images)]
    features = [by_place[place][version] for version, place in order]
    names = [
        photos.names[chosen[place]] + (f"#crop={version}" if version else "") for version, place in order
    ]
    sources = [photos.videos[chosen[place]] or photos.names[chosen[place]] for _, place in order]
    return Signatures.stacked(
        features, names, sources=sources, parameters=settings, collection=photos.identity
    )


def crops(
    image: np.ndarray, rng: np.random.Generator, sides: tuple[float, float] = (0.5, 0.9), mirror: bool = True
) -> Iterator[np.ndarray]:
    """The photo itself, then windows with this share of its sides, half of them mirrored."""
    yield image
    while True:
        height, width = np.maximum(np.array(image.shape[:2]) * rng.uniform(*sides), 1).astype(int)
        top, left = rng.integers(image.shape[0] - height + 1), rng.integers(image.shape[1] - width + 1)
        yield image[top : top + height, left : left + width][:, :: rng.choice([1, -1]) if mirror else 1]
