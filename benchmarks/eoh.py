"""From JPEG files of 320 × 240 to edge orientation histograms, against OpenCV."""

from multiprocessing.pool import ThreadPool

import cv2
import numpy as np
from timing import data, median_seconds

import sksim
from sksim.data.jobs import cores
from sksim.data.storage.cache import empty_cache
from sksim.edges.canny import HEIGHT, SIGMA, THRESHOLDS, WIDTH

BLOCKS = BINS = 8
CELLS = np.add.outer(
    np.arange(HEIGHT) * BLOCKS // HEIGHT * BLOCKS, np.arange(WIDTH) * BLOCKS // WIDTH
).ravel()


def opencv_histogram(path):
    smooth = cv2.GaussianBlur(cv2.imread(path, cv2.IMREAD_GRAYSCALE), (5, 5), SIGMA)
    dx, dy = cv2.spatialGradient(smooth)
    peak = float(cv2.magnitude(dx.astype(np.float32), dy.astype(np.float32)).max())
    edges = np.flatnonzero(cv2.Canny(dx, dy, THRESHOLDS[0] * peak, THRESHOLDS[1] * peak, L2gradient=True) > 0)
    bins = np.rint(np.arctan2(dy.ravel()[edges], dx.ravel()[edges]) * (BINS / np.pi)).astype(int) % BINS
    return np.bincount(CELLS[edges] * BINS + bins, minlength=BLOCKS * BLOCKS * BINS)


if __name__ == "__main__":
    cv2.setNumThreads(1)  # a photo for each core is the peer's quickest way
    folder = data("photos1k")

    def peer():
        with ThreadPool(cores()) as pool:
            pool.map(opencv_histogram, map(str, folder.rglob("*.jpg")))

    def ours():
        with empty_cache():
            sksim.build_index(sksim.open_collection(folder), "eoh")

    ours()
    runs = np.array([(median_seconds(peer, 3), median_seconds(ours, 3)) for _ in range(5)])
    (theirs, own), ratios = np.median(runs, axis=0), runs[:, 0] / runs[:, 1]
    print(f"1,000 files to an EOH index: {own:.3f} s, OpenCV {theirs:.3f} s")
    print(
        f"the median of five: {np.median(ratios):.2f}× as fast, from {ratios.min():.2f} to {ratios.max():.2f}"
    )
