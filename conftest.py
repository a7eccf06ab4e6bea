import os
import shutil

import pytest


def pytest_itemcollected(item):
    if isinstance(item, pytest.DoctestItem):  # most examples run on the whole demo
        item.add_marker(pytest.mark.slow)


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


@pytest.fixture(scope="session")
def chromium():
    """Chromium's path. Without it the browser tests are skipped, except in CI."""
    path = shutil.which("chromium")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs `chromium` on the PATH")
    return path
