import pytest
from playwright.sync_api import expect

from lab.driver import jupyter_lab
from lab.gallery import write_gallery

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def lab(tmp_path_factory, chromium):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture(scope="package")
def kernel(lab):
    """One tab and one kernel for all tests."""
    with lab.run([""]) as tab:
        yield tab


@pytest.fixture(scope="package")
def gallery(tmp_path_factory):
    return write_gallery(tmp_path_factory.mktemp("gallery"))


@pytest.fixture
def tab(kernel, gallery):
    """The tab, with ``photos`` and ``colors`` of the gallery."""
    kernel.python(f"""
import numpy as np
import sksim
from sksim.views.widgets import *
photos = sksim.open_collection({str(gallery)!r})
colors = sksim.extract_signatures(photos)
""")
    yield kernel
    assert (kernel.outside, kernel.script_errors) == ([], [])
