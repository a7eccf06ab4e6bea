"""Compiling hot loops, and running many short jobs on this machine's cores or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from .cache import folder_version

Job = TypeVar("Job")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def kernel(function: Callable | None = None, **options: Any) -> Any:
    """``numba.njit`` that releases the GIL and keeps the compiled code on disk, where a disk is writable."""
    import numba

    if function is None:
        return lambda function: kernel(function, **options)
    # numba notices edits to the kernel's own file only. Its callees lie in its folder, and its name is its key.
    function.__qualname__ += "_" + folder_version(Path(function.__code__.co_filename).parent)[:8]
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


def run_jobs(
    function: Callable[[Any, Job], Result],
    shared: Any,
    jobs: Sequence[Job],
    *,
    label: str,
    client: Any = None,
) -> Iterator[tuple[Job, Result]]:
    """Yield ``(job, function(shared, job))`` as the jobs finish, and show progress when that takes a while.

    The jobs run in threads, or on the workers of a Dask ``client``, to each of which ``shared`` goes once.
    """
    if not jobs:
        return
    finished = _on_cluster(function, shared, jobs, client) if client else _in_threads(function, shared, jobs)
    layout = "{desc}: {percentage:3.0f}% |{bar:24}| {elapsed} done, {remaining} left"
    yield from tqdm(finished, label, len(jobs), delay=2, mininterval=1, smoothing=0.05, bar_format=layout)


def _in_threads(function: Callable, shared: Any, jobs: Sequence) -> Iterator:
    # This pool's threads are daemons, so an interrupt does not wait for the jobs under way.
    with ThreadPool(min(CORES, len(jobs))) as pool:
        yield from pool.imap_unordered(lambda job: (job, function(shared, job)), jobs)


class _Sealed:
    """Keeps Dask from searching a value for tasks, or from scattering its parts one by one."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(job: _Sealed, function: Callable, shared: _Sealed) -> Any:
    return function(shared.value, job.value)


def _on_cluster(function: Callable, shared: Any, jobs: Sequence, client: Any) -> Iterator:
    from distributed import as_completed

    sent = client.scatter(_Sealed(shared), broadcast=True, hash=False)
    futures = client.map(_call, [_Sealed(job) for job in jobs], function=function, shared=sent, pure=False)
    waiting = dict(zip(futures, jobs, strict=True))
    try:
        for future in as_completed(futures, loop=client.loop):
            yield waiting.pop(future), future.result()
            future.release()
    finally:
        client.cancel([*waiting, sent])
