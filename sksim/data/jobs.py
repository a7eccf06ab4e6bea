"""Compiling hot loops, and running many short jobs on this machine's cores or on a Dask cluster."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from .inputs.checks import whole_number
from .storage.cache import folder_version

Job = TypeVar("Job")
Result = TypeVar("Result")

PROGRESS_FILE: ContextVar[Any] = ContextVar("PROGRESS_FILE", default=None)  # in place of standard error


def cores() -> int:
    """How many threads to work in: ``SKSIM_THREADS``, or as many as the machine, container or batch job allows."""
    if cap := os.environ.get("SKSIM_THREADS", "").strip():
        return whole_number("SKSIM_THREADS", int(cap) if cap.isdecimal() else cap)
    return _cores_allowed()


@cache
def _cores_allowed() -> int:
    import joblib

    return joblib.cpu_count()


def kernel(function: Callable | None = None, **options: Any) -> Any:
    """``numba.njit`` that releases the GIL and keeps the compiled code on disk, where a disk is writable."""
    import numba

    if function is None:
        return lambda function: kernel(function, **options)
    # numba notices edits to the kernel's own file only. Its callees lie in its folder, and its name is its key.
    function.__qualname__ += "_" + folder_version(Path(function.__code__.co_filename).parent)[:8]
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    _announced_kernels().add(function)
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


@cache
def _announced_kernels() -> set[Callable]:
    """A set to add kernels to. When the first of them is not on disk and must be compiled, the user is told."""
    from numba.core import event

    kernels: set[Callable] = set()

    class Announcer(event.Listener):
        has_told = False

        def on_start(self, compiling: Any) -> None:
            if not self.has_told and compiling.data["dispatcher"].py_func in kernels:
                self.has_told = True
                print("Compiling sksim's loops for this processor. Later runs reuse them.", file=sys.stderr)

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    return kernels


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
    if client:
        from .cluster import on_cluster

        finished = on_cluster(function, shared, jobs, client)
    else:
        finished = _in_threads(function, shared, jobs)
    # The first job may have waited for compiling or for workers, which says nothing of the time left.
    yield next(finished)
    layout = "{desc}: {percentage:3.0f}% |{bar:24}| {elapsed} done, {remaining} left"
    options = {"initial": 1, "delay": 2, "mininterval": 1, "smoothing": 0.05, "bar_format": layout}
    yield from tqdm(finished, label, len(jobs), file=PROGRESS_FILE.get(), **options)


def _in_threads(function: Callable, shared: Any, jobs: Sequence) -> Iterator:
    # This pool's threads are daemons, so an interrupt does not wait for the jobs under way.
    with ThreadPool(min(cores(), len(jobs))) as pool:
        yield from pool.imap_unordered(lambda job: (job, function(shared, job)), jobs)
