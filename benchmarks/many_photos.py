"""`best`'s index on Flickr15K and on ten crops of each photo, and what the limit on candidates costs in MAP."""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from timing import data, peak_gigabytes, seconds

import sksim
from sksim.color.versions.altered import crops
from sksim.data.jobs import run_jobs
from sksim.data.storage.cache import empty_cache
from sksim.edges.matching import diffusion
from sksim.edges.matching.best import ShapeMatcher
from sksim.edges.matching.neighbours import nearest_photos
from sksim.edges.matching.photo_features import similarity_views
from sksim.edges.measures import average_precision, ranks_of
from sksim.edges.methods import build_index
from sksim.edges.sketch import read_queries

COPIES, EVERY = 10, 4  # every fourth sketch is scored


def write_crops(photos, folder):
    def write(_, i):
        (folder / str(i // 1000)).mkdir(exist_ok=True)
        for number, crop in enumerate(islice(crops(photos.read(i), np.random.default_rng(i)), COPIES)):
            Image.fromarray(crop).save(folder / str(i // 1000) / f"{i}-{number}.jpg", quality=88)

    list(run_jobs(write, None, range(len(photos)), label="Writing crops"))


def mean_ap(bench, many, candidates):
    """MAP after diffusion, where a crop has its photo's class."""
    matcher, originals = ShapeMatcher(many), [int(Path(name).name.partition("-")[0]) for name in many.names]
    with mock.patch.object(diffusion, "nearest_photos", partial(nearest_photos, **candidates)):
        graph = diffusion.neighbour_graph(
            lambda: similarity_views(matcher.features()),
            (many.place, True, True),
            candidates or many.fingerprint,
        )
    scores = diffusion.diffuse(graph, matcher.scores(list(islice(read_queries(bench), 0, None, EVERY))))
    relevant = bench.relevant[::EVERY][:, originals]
    return np.mean(
        [average_precision(ranks_of(r, np.argsort(-s))) for r, s in zip(relevant, scores, strict=True)]
    )


if __name__ == "__main__":
    bench = sksim.open_benchmark(data("flickr15k"), data("quickdraw"))
    build_index(sksim.open_collection(data("photos1k")))  # compiles
    with tempfile.TemporaryDirectory() as folder, empty_cache():
        few = seconds(lambda: build_index(sksim.open_collection(bench.photos.folders)))
        write_crops(bench.photos, Path(folder))
        many = sksim.open_collection(folder)
        more = seconds(lambda: build_index(many))
        print(
            f"{len(bench.photos):,} photos: {few:.1f} s; {len(many):,}: {more:.0f} s, {more / few:.1f} times as "
            f"long; peak memory {peak_gigabytes():.1f} GB",
            flush=True,
        )
        limited, exact = (mean_ap(bench, many, limit) for limit in ({}, {"candidates": len(many)}))
        print(f"MAP there: {limited:.4f}, and {exact:.4f} with the exact graph")
