"""The default cube and one search on the paper-scale collection, against FAISS, and a check of exactness there."""

import multiprocessing
import sys
from functools import partial
from pathlib import Path

import numpy as np
from timing import data, peak_gigabytes, seconds

import sksim
from sksim.color.experiment import standings
from sksim.color.rankers import THETA, as_ranker
from sksim.color.simulation import N_CIRCLES, N_VARIATIONS, SIGMAS
from sksim.color.space import to_circles, to_points
from sksim.color.strategies import STRATEGIES
from sksim.data.jobs import cores
from sksim.data.storage.cache import empty_cache

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import color_reference

TARGETS = 30  # of the cube's 500, in each run


class Peer:
    """A FAISS range search for each circle, and NumPy for the rest."""

    def __init__(self, signatures):
        import faiss

        self.n, self.owner = (
            len(signatures),
            np.repeat(np.arange(len(signatures)), np.diff(signatures.offsets)),
        )
        self.index = faiss.IndexIVFFlat(faiss.IndexFlatL2(5), 5, 1024)
        faiss.omp_set_num_threads(1)  # OpenMP's threads would not survive the fork
        self.index.train(signatures.points[::101].copy())
        self.index.add(signatures.points)
        self.index.nprobe = 48
        self.set_threads = faiss.omp_set_num_threads

    def scores(self, circles, sigma, rankers):
        totals = np.zeros((len(rankers), self.n), np.float32)
        bounds, squared, tuples = self.index.range_search(circles, THETA**2)
        for found in map(slice, bounds[:-1], bounds[1:]):
            least = np.full(self.n, np.inf, np.float32)
            np.minimum.at(least, self.owner[tuples[found]], squared[found])
            if len(images := np.flatnonzero(least < np.inf)):
                d = np.sqrt(least[images])
                figures = {"nearest": d.min(), "limit": THETA, "n": len(d), "images": self.n}
                for total, ranker in zip(totals, rankers, strict=True):
                    total[images] += ranker(d, theta=THETA, sigma=sigma, **figures).astype(np.float32)
        return totals


def sample(signatures, count, sizes, seed):
    """(target, σ, circles) drawn evenly from the default cube's cells."""
    rng, sketches = np.random.default_rng(seed), []
    while len(sketches) < count:
        target, sigma, k = (
            int(rng.integers(len(signatures))),
            SIGMAS[len(sketches) % 5],
            sizes[len(sketches) % len(sizes)],
        )
        [circles] = sksim.simulated_sketches(
            signatures, target, strategy=rng.choice(list(STRATEGIES)), sigma=sigma, n_circles=k
        )
        sketches += [(target, sigma, circles)] * bool(len(circles))
    return sketches


def peer_positions(sketch):
    target, sigma, circles = sketch
    totals = peer.scores(circles, sigma, [color_reference.minmax, color_reference.idf])
    return [(np.count_nonzero(t > t[target]), np.count_nonzero(t == t[target])) for t in totals]


def exactness(signatures):
    rankers, off = [as_ranker("minmax"), as_ranker("idf")], []
    for target, sigma, circles in sample(signatures, 20, N_CIRCLES, 2):
        whole = [tuple(range(len(circles)))]
        found = standings(
            signatures, target, circles[None], np.array([sigma]), whole, rankers, theta=THETA, cap=1000
        )
        for better, ranker in zip(found.better.ravel(), rankers, strict=True):
            scores = color_reference.scores(
                signatures, circles, getattr(color_reference, ranker.name), sigma, THETA
            )
            expected = min((scores > scores[target]).sum(), 1000) if scores[target] > -np.inf else 1000
            off.append(abs(better - expected))
    print(f"positions equal to float64 brute force: {off.count(0)} of {len(off)}, at most {max(off)} apart")


def seconds_a_sketch(signatures, seed):
    with empty_cache():
        cubes = []
        total = seconds(lambda: cubes.append(sksim.simulate(signatures, n_targets=TARGETS, seed=seed)))
    return total / (int(cubes[0].n_targets.sum()) * len(SIGMAS) * len(N_CIRCLES) * N_VARIATIONS)


if __name__ == "__main__":
    signatures = sksim.Signatures.load(data("paper-scale/signatures.nc"))
    sksim.simulate(signatures, n_targets=1, n_variations=1)  # compiles, and builds the index
    print(f"{signatures}; peak memory {peak_gigabytes():.2f} GB")

    peer, ratios = Peer(signatures), []
    with multiprocessing.get_context("fork").Pool(cores()) as pool:
        for seed in range(3):
            sketches = sample(signatures, 500, N_CIRCLES, seed)
            pool.map(peer_positions, sketches[:20])
            theirs = seconds(partial(pool.map, peer_positions, sketches)) / len(sketches)
            ratios.append(theirs / (ours := seconds_a_sketch(signatures, seed)))
            print(f"a sketch: {ours * 1e6:.1f} µs, FAISS {theirs * 1e3:.2f} ms: {ratios[-1]:.0f}× faster")
    print(f"the median of the three: {np.median(ratios):.0f}×")

    peer.set_threads(cores())
    typed = [to_circles(circles) for _, _, circles in sample(signatures, 200, [3], 1)]
    points = [to_points(circles) for circles in typed]
    first = seconds(lambda: sksim.search_color(signatures, typed[0], ranker="idf"))
    ours = seconds(lambda: [sksim.search_color(signatures, circles, ranker="idf") for circles in typed]) / 200
    theirs = (
        seconds(lambda: [np.argpartition(-peer.scores(p, 16, [color_reference.idf])[0], 20) for p in points])
        / 200
    )
    print(
        f"a three-circle search: {ours * 1e3:.2f} ms, FAISS {theirs * 1e3:.1f} ms: {theirs / ours:.1f}× faster"
    )
    print(f"the first search, which builds the index: {first:.1f} s")
    exactness(signatures)
