"""The edge side's speed against scikit-image, on the same files and cores, each from an empty cache.

python benchmarks/edges.py FLICKR15K [SKETCHES]
"""

import os
import sys
import tempfile
import time
from multiprocessing.pool import Pool

import numpy as np
from skimage import color, feature, io, transform

import sksim
from sksim.data.jobs import CORES
from sksim.edges.baselines import HOG_SIDE, hog_vector
from sksim.edges.methods import build_index


def plain_canny(path):
    image = io.imread(path)
    grey = color.rgb2gray(image[..., :3]) if image.ndim == 3 else image
    return feature.canny(transform.resize(grey, (240, 320)), sigma=1.4).sum()


def plain_hog(path):
    return hog_vector(sksim.read_image(path, at_least=(HOG_SIDE, HOG_SIDE))).sum()


def peer(function, paths):
    """Seconds for a pass over the files, in one process for each core, which the GIL does not slow."""
    with Pool(CORES) as pool:
        pool.map(function, paths[: 4 * CORES], 1)
        start = time.perf_counter()
        pool.map(function, paths, 32)
        return time.perf_counter() - start


def cold(work):
    """Seconds for the work from an empty cache."""
    with tempfile.TemporaryDirectory() as os.environ["SKSIM_CACHE"]:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start


def report(work, ours, name, theirs, most):
    print(
        f"{work}: {ours:.1f} s; {name}: {theirs:.1f} s; ratio {ours / theirs:.2f} (to reach: at most {most})"
    )


def main(root, sketches=None):
    bench = sksim.open_benchmark(root, sketches)
    skipped = bench.photos.skipped
    paths = [file.path for file in bench.photos.files if file.name not in skipped]
    print(f"{bench}, {CORES} cores")

    searches = []
    for query in [bench.queries[0], *bench.queries[:100]]:
        start = time.perf_counter()
        sksim.search_edges(bench.photos, query.file.path)
        searches.append(1000 * (time.perf_counter() - start))
    sksim.evaluate(bench, "eoh")  # like the first search, this compiles the kernels before they are timed
    median, slowest = np.median(searches[1:]), max(searches[1:])
    print(f"one search with best: median {median:.0f} ms, slowest {slowest:.0f} ms (to reach: about 50 ms)")

    indexing = cold(lambda: build_index(sksim.open_collection(bench.photos.folders), "best"))
    report("indexing with best", indexing, "scikit-image's hog", peer(plain_hog, paths), 1)
    sweep = cold(lambda: sksim.sweep_eoh(sksim.open_benchmark(root, sketches)))
    report("the whole EOH sweep", sweep, "read, resize and Canny", peer(plain_canny, paths), 2)


if __name__ == "__main__":
    main(*sys.argv[1:])
