"""The edge side's speed against scikit-image, on the same files and cores."""

import os
import time
from multiprocessing.pool import Pool

import numpy as np
from PIL import Image
from skimage import color, feature, io, transform
from timing import data

import sksim
from sksim.data.jobs import cores
from sksim.data.storage.cache import empty_cache
from sksim.edges.eoh import cell_histograms
from sksim.edges.matching.descriptors import HOG_CELL, HOG_SIDE
from sksim.edges.methods import build_index


def plain_canny(path):
    image = io.imread(path)
    grey = color.rgb2gray(image[..., :3]) if image.ndim == 3 else image
    return feature.canny(transform.resize(grey, (240, 320)), sigma=1.4).sum()


def plain_hog(path):
    grey = Image.open(path).convert("F").resize((HOG_SIDE, HOG_SIDE), Image.Resampling.BILINEAR)
    return feature.hog(np.asarray(grey), pixels_per_cell=(HOG_CELL, HOG_CELL), cells_per_block=(2, 2)).sum()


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


def report(work, ours, name, theirs):
    wall, cpu = ours / theirs
    print(f"{work}: {ours[0]:.1f} s; {name}: {theirs[0]:.1f} s; ratio {wall:.2f}, and {cpu:.2f} in CPU time")


if __name__ == "__main__":
    root, sketches = data("flickr15k"), data("quickdraw")
    photos = sksim.open_benchmark(root, sketches).photos
    build_index(sksim.open_collection(data("photos1k")))  # these compile
    cell_histograms(photos.read(0))
    indexing = cold(lambda: build_index(sksim.open_collection(photos.folders), "best"))
    report("indexing with best", indexing, "scikit-image's hog", peer(plain_hog, photos.paths))
    sweep = cold(lambda: sksim.sweep_eoh(sksim.open_benchmark(root, sketches)))
    report("the whole EOH sweep", sweep, "read, resize and Canny", peer(plain_canny, photos.paths))
