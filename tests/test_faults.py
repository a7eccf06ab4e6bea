"""Interrupts, kills and lost workers, with real processes."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
import xarray as xr
from distributed import Client, LocalCluster

import sksim
from sksim.color import experiment
from sksim.data.media import copies
from sksim.data.storage import cache

pytestmark = pytest.mark.slow

# Each job waits a little, so that the signal comes midway on any machine.
SLOWED = """
import os, signal, sys, time, sksim
from sksim.color import experiment
from sksim.data.media import copies
signal.signal(signal.SIGINT, signal.default_int_handler)
def slowed(function):
    return lambda *arguments, **options: time.sleep(0.02) or function(*arguments, **options)
copies.read_image, experiment.target_record = slowed(copies.read_image), slowed(experiment.target_record)
os.environ["SKSIM_THREADS"] = "2"
sksim.simulate(sksim.extract_signatures(sksim.open_collection(sys.argv[1])), n_variations=4)
"""


def rows(cache, name):
    try:
        with closing(sqlite3.connect(next(cache.glob(f"{name}-*.sqlite")))) as db:
            return db.execute("SELECT count(*) FROM cache").fetchone()[0]
    except (StopIteration, sqlite3.OperationalError):
        return 0


def stop_midway(folder, cache, step, how):
    process = subprocess.Popen([sys.executable, "-c", SLOWED, folder], stderr=subprocess.DEVNULL)
    while rows(cache, step) < 20:
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(how)
    assert process.wait(60) == -how
    return rows(cache, step)


def counting(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a, **k: calls.append(1) or function(*a, **k))
    return calls


@pytest.fixture(scope="module")
def local(small_demo):
    signatures = sksim.extract_signatures(sksim.open_collection(small_demo / "photos"))
    return signatures, sksim.simulate(signatures, n_variations=4)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_identical_cube(small_demo, local, empty_cache, monkeypatch, how):
    extracted = stop_midway(small_demo / "photos", empty_cache, "signatures", how)
    decoded = counting(monkeypatch, copies, "read_image")
    signatures = sksim.extract_signatures(sksim.open_collection(small_demo / "photos"))
    assert 0 < len(decoded) == 240 - extracted

    simulated = stop_midway(small_demo / "photos", empty_cache, "checkpoints", how)
    jobs = counting(monkeypatch, experiment, "target_record")
    xr.testing.assert_identical(sksim.simulate(signatures, n_variations=4), local[1])
    assert 0 < len(jobs) == 240 - simulated
    assert rows(empty_cache, "checkpoints") == 0


@pytest.fixture
def client(empty_cache):
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(processes=True, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_dask_gives_the_identical_cube_even_when_a_worker_is_killed(small_demo, local, client, monkeypatch):
    decoded_here = counting(monkeypatch, copies, "read_image")
    signatures = sksim.extract_signatures(sksim.open_collection(small_demo / "photos"), client=client)
    assert signatures.fingerprint == local[0].fingerprint
    assert not decoded_here
    xr.testing.assert_identical(sksim.simulate(signatures, n_variations=4, client=client), local[1])
    fetched = client.run(lambda dask_worker: dask_worker.state.transfer_incoming_count_total)
    assert max(fetched.values()) <= 2  # at most the recipe and the signatures, not one of them for each job

    workers, put, done = client.run(os.getpid), experiment.Cache.put, []

    def put_and_kill(cache, stored):
        put(cache, stored)
        done.append(1)
        if len(done) == 10:
            os.kill(min(workers.values()), signal.SIGKILL)

    monkeypatch.setattr(experiment.Cache, "put", put_and_kill)
    xr.testing.assert_identical(sksim.simulate(signatures, n_variations=4, client=client), local[1])
    assert min(workers.values()) not in client.run(os.getpid, on_error="ignore").values()


def test_dask_runs_functions_from_a_notebook_and_names_files_that_workers_lack(
    local, client, tmp_path, small_demo
):
    own = {
        "strategies": {"last": lambda points, weights, shuffled: shuffled[::-1]},
        "rankers": {"cubic": lambda distance, circle: 40**3 - distance**3},
        "error": lambda points, sigma, rng: points + rng.uniform(-sigma, sigma, points.shape),
        "n_targets": 20,
    }
    xr.testing.assert_identical(
        sksim.simulate(local[0], client=client, **own), sksim.simulate(local[0], **own)
    )

    def lose_the_files():
        from sksim.data.media import copies, images

        copies.read_image = lambda path, **options: images.read_image(path + ".elsewhere")

    client.run(lose_the_files)
    with pytest.raises(sksim.InputError, match="Every worker must see the collection"):
        sksim.extract_signatures(sksim.open_collection(small_demo / "photos"), client=client)


def test_best_is_indexed_on_dask(small_demo, client, monkeypatch):
    photos, decoded_here = (
        sksim.open_collection(small_demo / "photos" / "star"),
        counting(monkeypatch, copies, "read_image"),
    )
    sketch = next((small_demo / "sketches" / "star").iterdir())
    found = sksim.search_edges(photos, sketch, client=client)
    assert not decoded_here
    with cache.empty_cache():
        assert found.equals(sksim.search_edges(sksim.open_collection(photos.folders), sketch))
