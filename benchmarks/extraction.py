"""From JPEG files to signatures, against OpenCV's PCTSignatures, and what the cache saves."""

import shutil
from multiprocessing.pool import ThreadPool

import cv2
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min
from timing import data, median_seconds, seconds

import sksim
from sksim.color.extraction import THUMBNAIL, thumbnail_points
from sksim.data.jobs import cores
from sksim.data.media import copies
from sksim.data.storage.cache import empty_cache


def extract(folder):
    return sksim.extract_signatures(sksim.open_collection(folder))


def against_opencv(folder):
    cv2.setNumThreads(1)  # a photo for each core is the peer's quickest way
    files = [file.path for file in sksim.open_collection(folder).files]

    def share(paths):
        peer = cv2.xfeatures2d.PCTSignatures_create(2000, 400, 0)
        return [peer.computeSignature(cv2.imread(path)) for path in paths]

    def peer():
        with ThreadPool(cores()) as pool:
            pool.map(share, [files[i :: cores()] for i in range(cores())])

    def ours():
        with empty_cache():
            extract(folder)

    ours()
    runs = np.array([(seconds(peer), median_seconds(ours, 3)) for _ in range(5)]) / len(files)
    (theirs, own), ratios = np.median(runs, axis=0), runs[:, 0] / runs[:, 1]
    print(f"file to signature: {own * 1e3:.3f} ms, PCTSignatures {theirs * 1e3:.2f} ms")
    print(
        f"the median of five: {np.median(ratios):.1f}× faster, from {ratios.min():.1f} to {ratios.max():.1f}"
    )


def quantisation_error(folder):
    photos = sksim.open_collection(folder)
    signatures = sksim.extract_signatures(photos)
    scale, errors = np.array([signatures.parameters["position_weight"]] * 2 + [1] * 3), []
    for i in range(0, len(photos), 5):
        pixels = thumbnail_points(photos.read(i, at_least=THUMBNAIL)).T * scale
        ours = signatures[i].points * scale
        theirs = KMeans(len(ours), random_state=0).fit(pixels).cluster_centers_
        errors.append(
            [np.mean(pairwise_distances_argmin_min(pixels, c)[1] ** 2) ** 0.5 for c in (ours, theirs)]
        )
    own, theirs = np.mean(errors, axis=0)
    print(f"RMS distance from pixel to tuple: {own:.2f}, KMeans with as many {theirs:.2f} ({signatures})")


def second_run(source):
    decoded, read_image = [], copies.read_image
    copies.read_image = lambda path, **options: decoded.append(path) or read_image(path, **options)
    with empty_cache() as scratch:
        folder = shutil.copytree(source, scratch / "photos", copy_function=shutil.copyfile)
        folder.chmod(0o700)
        for label in ("first run", "second run", "1% more photos"):
            if label.startswith("1%"):
                for path in sorted(folder.rglob("*.jpg"))[::100]:
                    shutil.copyfile(path, folder / f"new-{path.parent.name}-{path.name}")
            decoded.clear()
            print(f"{label}: {seconds(lambda: extract(folder)):.2f} s, {len(decoded):,} photos decoded")


if __name__ == "__main__":
    against_opencv(data("photos1k"))
    quantisation_error(data("photos1k"))
    second_run(data("flickr15k/images"))
