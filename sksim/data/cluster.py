"""Running jobs on a Dask cluster whose workers may come late, leave and return."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker, as_completed
from distributed.client import FutureCancelledError
from distributed.comm import CommClosedError

from .inputs.checks import InputError

_LOOK_EVERY = 2.0  # seconds between two counts of the workers


class _Sealed:
    """Keeps Dask from searching a value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def on_cluster(function: Callable, shared: Any, jobs: Sequence, client: Client) -> Iterator:
    """Yield ``(job, function(shared, job))`` as the jobs finish. It waits for as long as there is no worker."""
    finished = threading.Event()
    threading.Thread(target=_tell_of_waiting, args=(client, finished), daemon=True).start()
    try:
        yield from _results(function, shared, jobs, client)
    except KilledWorker as error:
        raise InputError(
            f"One job was under way on {error.allowed_failures + 1} Dask workers when they died. "
            "Give each worker more memory or more time, and run it again."
        ) from None
    except Exception as error:
        if client.status == "running" and not isinstance(error, CommClosedError | FutureCancelledError):
            raise
        raise InputError("The Dask scheduler was lost. Start it again, and repeat this run.") from None
    finally:
        finished.set()


def _results(function: Callable, shared: Any, jobs: Sequence, client: Client) -> Iterator:
    # Scattered data would die with its workers. As a task, it stays with the scheduler for any that join later.
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Dask's advice to scatter it
        sent = client.submit(_unsealed, _Sealed(shared), pure=False)
    futures = client.map(_call, [_Sealed(job) for job in jobs], function=function, shared=sent, pure=False)
    waiting = dict(zip(futures, jobs, strict=True))
    try:
        for future in as_completed(futures, loop=client.loop):
            yield waiting.pop(future), future.result()
            future.release()
    finally:
        for future in [*waiting, sent]:
            future.release()


def _unsealed(sealed: _Sealed) -> Any:
    return sealed.value


def _call(job: _Sealed, function: Callable, shared: Any) -> Any:
    return function(shared, job.value)


def _tell_of_waiting(client: Client, finished: threading.Event) -> None:
    had_workers = True
    with suppress(Exception):  # the jobs meet a lost scheduler too, and report it
        while not finished.wait(_LOOK_EVERY):
            has_workers = bool(client.nthreads())
            if has_workers != had_workers:
                news = (
                    "A Dask worker has joined. Going on."
                    if has_workers
                    else "Waiting for a Dask worker to join."
                )
                print(news, file=sys.stderr)
            had_workers = has_workers
