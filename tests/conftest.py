import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    os.environ["SKSIM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SKSIM_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def small_demo(_private_cache):
    """A generated benchmark of 240 photos and 24 sketches."""
    import sksim

    return sksim.demo_folder(scenes=240, sketches=24)
