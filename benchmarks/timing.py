"""What the benchmarks share."""

import os
import resource
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, repeats):
    return statistics.median(seconds(work) for _ in range(repeats))


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


@contextmanager
def empty_cache():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, SKSIM_CACHE=folder):
        yield Path(folder)
