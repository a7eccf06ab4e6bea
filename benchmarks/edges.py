"""The edge side's speed against scikit-image on the same files and cores, and what diffusion gains or loses.

python benchmarks/edges.py DATA    (which holds flickr15k/, quickdraw/ and sketchy20/)
"""

import os
import sys
import time
from functools import partial
from multiprocessing.pool import Pool
from pathlib import Path

import numpy as np
from skimage import color, feature, io, transform
from timing import seconds

import sksim
from sksim.data.cache import empty_cache
from sksim.data.jobs import cores
from sksim.edges.baselines import HOG_SIDE, hog_vector
from sksim.edges.eoh import cell_histograms
from sksim.edges.methods import build_index


def plain_canny(path):
    image = io.imread(path)
    grey = color.rgb2gray(image[..., :3]) if image.ndim == 3 else image
    return feature.canny(transform.resize(grey, (240, 320)), sigma=1.4).sum()


def plain_hog(path):
    return hog_vector(sksim.read_image(path, at_least=(HOG_SIDE, HOG_SIDE))).sum()


def clock():
    """Seconds on the wall, and of CPU time in this process and its finished children."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def peer(function, paths):
    """The time of a pass over the files, in one process for each core, which the GIL does not slow."""
    function(paths[0])
    start = clock()
    with Pool(cores()) as pool:
        pool.map(function, paths, 32)
    return clock() - start


def cold(work):
    """The time of the work from an empty cache."""
    with empty_cache():
        start = clock()
        work()
        return clock() - start


def report(work, ours, name, theirs, most):
    wall, cpu = ours / theirs
    print(f"{work}: {ours[0]:.1f} s; {name}: {theirs[0]:.1f} s")
    print(f"  ratio {wall:.2f}, and {cpu:.2f} in CPU time (to reach: at most {most})")


def traced(image):
    """The photo's strongest outlines, as a sketch."""
    grey = transform.resize(color.rgb2gray(image), (240, 320))
    return ~feature.canny(grey, 3, 0.8, 0.9, use_quantiles=True, mode="nearest")


def effect_of_diffusion(bench):
    print(bench)
    photos = bench.photos
    sketches = {i: traced(photos.read(i)) for i in np.random.default_rng(0).permutation(len(photos))[:200]}
    for diffusion in (False, True):
        found = [
            photos.names[i] in set(sksim.search_edges(photos, sketch, top_k=10, diffusion=diffusion).name)
            for i, sketch in sketches.items()
        ]
        mean_ap = float(sksim.evaluate(bench, diffusion=diffusion)["map"])
        print(f"  {diffusion=}: MAP {mean_ap:.3f}; traced photos in the first ten: {np.mean(found):.1%}")


def main(data):
    effect_of_diffusion(sksim.open_benchmark(data / "sketchy20"))
    root, sketches = data / "flickr15k", data / "quickdraw"
    bench = sksim.open_benchmark(root, sketches)
    skipped = bench.photos.skipped
    paths = [file.path for file in bench.photos.files if file.name not in skipped]
    effect_of_diffusion(bench)

    searches = [
        1000 * seconds(partial(sksim.search_edges, bench.photos, query.file.path)) for query in bench.queries
    ]
    median, slowest = np.median(searches), max(searches)
    print(f"one search with best: median {median:.0f} ms, slowest {slowest:.0f} ms (to reach: about 50 ms)")

    indexing = cold(lambda: build_index(sksim.open_collection(bench.photos.folders), "best"))
    report("indexing with best", indexing, "scikit-image's hog", peer(plain_hog, paths), 1)
    cell_histograms(bench.photos.read(0))  # compiles its kernel before it is timed
    sweep = cold(lambda: sksim.sweep_eoh(sksim.open_benchmark(root, sketches)))
    report("the whole EOH sweep", sweep, "read, resize and Canny", peer(plain_canny, paths), 2)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
