import shutil
from functools import partial
from importlib import metadata

import numpy as np
import pytest

from sksim.color.extraction import cluster_images
from sksim.data import cache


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
        "color/calibrated.json",
        "data/new.py",
        "cli.py",
    ]:
        edit(package / name)
        versions.append(cache.code_version())
    assert len(set(versions)) == len(versions)


@pytest.mark.parametrize(
    ("edited", "matters"),
    [("color/kmeans.py", True), ("data/video.py", True), ("edges/best.py", False), ("views/new.py", False)],
)
def test_a_functions_version_follows_all_that_it_can_import(package, edited, matters):
    function = partial(map, partial(cluster_images, seeds=3))
    before, engine = cache.code_version(function), cache.folder_version(package / "color/_engine")
    edit(package / edited)
    assert (cache.code_version(function) != before) == matters
    assert cache.folder_version(package / "color/_engine") == engine


def test_a_process_that_began_before_an_edit_shares_no_key_with_one_that_began_after(package, monkeypatch):
    edit(package / "data/video.py")
    began_before = cache.code_version()
    monkeypatch.setattr(cache, "_IMPORTED", cache._file_hashes(package))
    assert cache.code_version() != began_before


@pytest.mark.parametrize("library", ["av", "pillow", "numpy"])
def test_the_code_version_follows_the_libraries(library, tmp_path, monkeypatch):
    before = cache.code_version(cluster_images)
    (tmp_path / f"{library}-1.dist-info").mkdir()
    (tmp_path / f"{library}-1.dist-info/METADATA").write_text(f"Name: {library}\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cache, "_library_versions", cache._library_versions.__wrapped__)
    assert metadata.version(library) == "1"
    assert cache.code_version(cluster_images) != before


def test_arrays_are_built_once_and_only_the_latest_are_kept(empty_cache):
    built = []

    def numbered(n):
        return cache.cached_arrays("test", n, lambda: built.append(n) or {"n": np.array(n)})["n"]

    assert [numbered(n) for n in [*range(40), 39]] == [*range(40), 39]
    assert built == list(range(40))
    assert len(list(empty_cache.iterdir())) == 32


def test_a_costly_step_meets_each_input_once_whatever_is_edited(empty_cache, package):
    met = []

    def doubled(numbers):
        def compute(inputs):
            met.extend(each.item() for each in inputs)
            return 2 * np.array(inputs)

        return (
            cache.cached_by_content(cache.Cache("test"), compute, np.array(numbers)[:, None]).ravel().tolist()
        )

    assert doubled([1, 2, 1]) == [2, 4, 2]
    edit(package / "data/video.py")
    assert doubled([3, 2]) == [6, 4]
    assert met == [1, 2, 3]
