"""Make the paper-scale collection: 335,944 signatures of real photos and of seeded crops of them.

    python benchmarks/large_collection.py DATA OUT.nc

DATA holds flickr15k/images, photos1k and sketchy20/photos. Crops of one photo share a source label.
"""

import sys
from pathlib import Path

import numpy as np

import sksim
from sksim.color.extraction import cluster_images
from sksim.data.jobs import run_jobs

FOLDERS = ("flickr15k/images", "photos1k", "sketchy20/photos")
PAPER_SIZE = 335_944
# Crops are smoother than whole photos. These settings bring them up to the paper's 24 tuples an image.
FINER = {"merge_distance": 16.8, "min_weight": 0.012}


def crops(image, count, rng):
    """The photo itself, then windows of 50 to 90% of its sides, half of them mirrored."""
    yield image
    for _ in range(count - 1):
        height, width = (np.array(image.shape[:2]) * rng.uniform(0.5, 0.9)).astype(int)
        top, left = rng.integers(image.shape[0] - height + 1), rng.integers(image.shape[1] - width + 1)
        yield image[top : top + height, left : left + width][:, :: rng.choice([1, -1])]


def large_collection(data, size=PAPER_SIZE, seed=0):
    photos = sksim.open_collection([Path(data) / folder for folder in FOLDERS])
    settings = sksim.extract_signatures(photos, **FINER).parameters

    def describe(_, i):
        count = len(range(i, size, len(photos)))
        image = photos.read(i, at_least=(128, 96))
        return cluster_images(crops(image, count, np.random.default_rng([seed, i])), **settings)

    by_photo = dict(run_jobs(describe, None, range(len(photos)), label="Extracting crops"))
    pairs = [divmod(n, len(photos)) for n in range(size)]
    features = [by_photo[photo][crop] for crop, photo in pairs]
    tuples = np.concatenate(features)
    return sksim.Signatures(
        tuples[:, :5],
        tuples[:, 5],
        np.cumsum([0, *map(len, features)]),
        [photos.names[photo] + (f"#crop={crop}" if crop else "") for crop, photo in pairs],
        sources=[photo for _, photo in pairs],
        parameters=settings,
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    large_collection(sys.argv[1]).save(sys.argv[2])
