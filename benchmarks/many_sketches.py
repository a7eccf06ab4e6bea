"""The peak memory of evaluating 3,300 sketches on Flickr15K, each way in a process of its own."""

import multiprocessing
from dataclasses import replace
from itertools import cycle, islice

from timing import data, peak_gigabytes, seconds

import sksim

SKETCHES = 3300
WORK = {
    "evaluate": sksim.evaluate,
    "sweep_eoh": lambda bench: sksim.sweep_eoh(bench, blocks=[8, 21], bins=[16]),
}


def measure(name, n_sketches):
    bench = sksim.open_benchmark(data("flickr15k"), data("quickdraw"))
    repeated = replace(bench, queries=list(islice(cycle(bench.queries), n_sketches)))
    return seconds(lambda: WORK[name](repeated)), peak_gigabytes()


if __name__ == "__main__":
    for name in WORK:
        for n_sketches in (SKETCHES // 100, SKETCHES):  # the first also fills the cache
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                time, memory = pool.apply(measure, (name, n_sketches))
            print(f"{name}, {n_sketches:,} sketches: {time:.0f} s, peak memory {memory:.2f} GB", flush=True)
