import os
import shutil
import time
from importlib import metadata

import numpy as np
import pytest
from click.testing import CliRunner

from sksim.cli import main
from sksim.data.storage import cache, housekeeping


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of sksim to edit, in place of the one that the cache looks at."""
    copy = shutil.copytree(cache.PACKAGE, tmp_path / "sksim", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(cache, "PACKAGE", copy)
    return copy


def edit(file):
    with file.open("ab") as opened:
        opened.write(b"\nfrom . import this  # a comment\n")


def test_the_code_version_follows_every_file(package):
    versions = [cache.code_version()]
    for name in [
        "color/measures.py",
        "color/simulation.py",
        "color/people/calibrated.json",
        "data/new.py",
        "cli.py",
    ]:
        edit(package / name)
        versions.append(cache.code_version())
    assert len(set(versions)) == len(versions)


def test_an_edit_replaces_every_value_in_its_file_and_leaves_other_folders_kernels(empty_cache, package):
    engine = cache.folder_version(package / "color/_engine")
    assert cache.Cache("test").value("key", "stamp", lambda: b"old") == b"old"
    assert cache.Cache("test").value("key", "stamp", lambda: b"needless") == b"old"
    edit(package / "edges/eoh.py")
    assert cache.Cache("test").value("key", "stamp", lambda: b"new") == b"new"
    assert len(list(empty_cache.iterdir())) == 1
    assert cache.folder_version(package / "color/_engine") == engine


def test_a_process_that_began_before_an_edit_shares_no_key_with_one_that_began_after(package, monkeypatch):
    edit(package / "data/media/video.py")
    began_before = cache.code_version()
    monkeypatch.setattr(cache, "_IMPORTED", cache._file_hashes(package))
    assert cache.code_version() != began_before


@pytest.mark.parametrize("library", ["av", "pillow", "numpy"])
def test_the_code_version_follows_the_libraries(library, tmp_path, monkeypatch):
    before = cache.code_version()
    (tmp_path / f"{library}-1.dist-info").mkdir()
    (tmp_path / f"{library}-1.dist-info/METADATA").write_text(f"Name: {library}\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cache, "_library_versions", cache._library_versions.__wrapped__)
    assert metadata.version(library) == "1"
    assert cache.code_version() != before


def test_arrays_are_built_once_and_replace_those_of_their_place(empty_cache):
    built = []

    def numbered(n):
        return cache.cached_arrays("test", "here", n, lambda: built.append(n) or {"n": np.full(10**5, n)})[
            "n"
        ][0]

    assert [numbered(n) for n in [*range(10), 9]] == [*range(10), 9]
    assert built == list(range(10))
    assert sum(path.stat().st_size for path in empty_cache.iterdir()) < 1.1 * 8 * 10**5


def test_the_cache_drops_the_least_recently_used_and_only_its_own(empty_cache, monkeypatch):
    caches = {days: cache.Cache("aged", days) for days in (200, 3, 2, 1)}
    for days, kept in caches.items():
        kept.put([("key", "", bytes(10**6))])
        os.utime(kept.path, (time.time() - days * 86_400,) * 2)
    (mine := empty_cache / "my-notes.sqlite").write_bytes(bytes(10**7))

    def left():
        housekeeping.trim()
        return [days for days, kept in caches.items() if kept.path.exists()]

    assert left() == [3, 2, 1]
    assert caches[3].get({"key": ""})
    monkeypatch.setenv("SKSIM_CACHE_GB", "0.0025")
    assert left() == [3, 1]
    assert "2.0 MB  aged" in CliRunner().invoke(main, ["cache"]).output
    assert "0.0 MB  in all" in CliRunner().invoke(main, ["cache", "--clear"]).output
    assert list(empty_cache.iterdir()) == [mine]


def test_a_costly_step_meets_each_input_once_whatever_is_edited(empty_cache, package):
    met = []

    def doubled(numbers):
        def compute(inputs):
            met.extend(each.item() for each in inputs)
            return 2 * np.array(inputs, np.uint8)

        return cache.cached_by_content("test", (), compute, np.array(numbers)[:, None]).ravel().tolist()

    assert doubled([1, 2, 1]) == [2, 4, 2]
    edit(package / "data/media/video.py")
    assert doubled([3, 2]) == [6, 4]
    assert met == [1, 2, 3]


def test_an_empty_value_is_computed_again(empty_cache):
    assert cache.Cache("test").value("key", "stamp", lambda: b"") == b""
    assert cache.Cache("test").value("key", "stamp", lambda: b"decoded") == b"decoded"
