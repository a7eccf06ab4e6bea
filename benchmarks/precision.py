"""What more targets and more variations buy: the default cube's time, and the mean width of its intervals."""

import time

from timing import data

import sksim

if __name__ == "__main__":
    signatures = sksim.extract_signatures(sksim.open_collection(data("flickr15k/images")))
    sksim.simulate(signatures, n_targets=1)  # compiles
    for n_targets, n_variations in [(500, 50), (500, 6), (2000, 6)]:
        start = time.perf_counter()
        cube = sksim.simulate(signatures, n_targets=n_targets, n_variations=n_variations, top_k=44)
        width = (cube.score_high - cube.score_low).mean().item()
        print(f"{n_targets} targets × {n_variations}: {time.perf_counter() - start:.1f} s, width {width:.4f}")
