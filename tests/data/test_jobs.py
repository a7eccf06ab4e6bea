"""Jobs in threads, and on Dask clusters on this machine whose workers and scheduler come and go."""

import os
import signal
import subprocess
import sys
import threading
import time

import color_reference as reference
import numpy as np
import pytest
import xarray as xr
from distributed import Client, LocalCluster
from PIL import Image

import sksim
from sksim.color import experiment
from sksim.data import jobs

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


def test_the_user_can_cap_the_threads(monkeypatch):
    def thread_of(shared, job):
        time.sleep(0.002)
        return threading.get_ident()

    monkeypatch.setenv("SKSIM_THREADS", "1")
    assert len({thread for _, thread in jobs.run_jobs(thread_of, None, range(20), label="")}) == 1
    monkeypatch.setenv("SKSIM_THREADS", "many")
    with pytest.raises(sksim.InputError, match="SKSIM_THREADS must be a whole number"):
        jobs.cores()


@pytest.mark.slow
def test_only_the_run_that_compiles_says_so(tmp_path):
    program = "from sksim.color._engine.lanes import aligned_rows; aligned_rows(1, 0.0)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True
        )
        for _ in range(2)
    ]
    assert [run.stderr.count("Compiling") for run in runs] == [1, 0]


@pytest.mark.slow
def test_a_run_waits_for_its_first_worker_and_outlives_the_loss_of_all(empty_cache, monkeypatch, capsys):
    signatures, grid = reference.random_signatures(200), {"n_targets": 40, "n_variations": 2}
    expected, put, done, said = sksim.simulate(signatures, **grid), experiment.Cache.put, [], []

    def queue_a_worker():
        while "Waiting for a Dask worker" not in "".join(said):
            said.append(capsys.readouterr().err)
            time.sleep(0.1)
        cluster.scale(1)

    def put_and_kill(cache, stored):
        put(cache, stored)
        done.append(client.run(os.getpid) if len(done) == 3 else {})
        for pid in done[-1].values():
            os.kill(pid, signal.SIGKILL)

    monkeypatch.setattr(experiment.Cache, "put", put_and_kill)
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster, Client(cluster, set_as_default=False) as client:
        threading.Thread(target=queue_a_worker, daemon=True).start()
        xr.testing.assert_identical(sksim.simulate(signatures, client=client, **grid), expected)
    assert len(done[3]) == 1


@pytest.mark.slow
def test_an_adaptive_cluster_starts_from_none_and_skips_an_empty_video(empty_cache, tmp_path):
    Image.fromarray(np.zeros((24, 32, 3), np.uint8)).save(tmp_path / "black.png")
    (tmp_path / "empty.mp4").touch()
    photos = sksim.open_collection(tmp_path)
    with LocalCluster(n_workers=0, processes=False, protocol="tcp", **LOOPBACK) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms")
        with Client(cluster, set_as_default=False) as client:
            assert sksim.extract_signatures(photos, client=client).names == ["black.png"]
    assert list(photos.skipped) == ["empty.mp4"]


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_lost_scheduler_gets_one_line(tmp_path, how):
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--host", "127.0.0.1", "--port", "0"]
    command += [
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        tmp_path / "address",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as scheduler:
        try:
            with Client(scheduler_file=str(tmp_path / "address"), set_as_default=False, timeout=5) as client:
                threading.Timer(0.5, scheduler.send_signal, [how]).start()
                for _ in ("while it waits", "afterwards"):
                    with pytest.raises(sksim.InputError, match=r"^The Dask scheduler was lost\.[^\n]*$"):
                        list(jobs.run_jobs(pow, 2, range(5), label="", client=client))
        finally:
            scheduler.kill()
