"""What the benchmarks share."""

import resource
import statistics
import time


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, repeats):
    return statistics.median(seconds(work) for _ in range(repeats))


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def data(name):
    """A path within a set that `sksim data` has prepared."""
    from sksim.datasets.catalogue import path_in

    return path_in(name)
