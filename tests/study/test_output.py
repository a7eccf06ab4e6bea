import os
from pathlib import Path

import pytest

import sksim
from sksim.study.output import drafting


def run(out, files, published=False):
    with drafting(out, [], published=published) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def contents(out):
    return {path.name: path.read_text() for path in out.iterdir() if path.name != ".sksim-files.json"}


def test_a_run_replaces_its_own_files_and_leaves_the_rest(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run(tmp_path, {"index.html": "1", "map.nc": "1"})
    run(tmp_path, {"index.html": "2"})
    assert contents(tmp_path) == {"notes.txt": "mine", "index.html": "2", "map.nc": "1"}


def test_a_foreign_file_is_never_replaced(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    with (
        pytest.raises(sksim.InputError, match="not written by sksim"),
        drafting(tmp_path, ["index.html"], published=False),
    ):
        pytest.fail("The work must not start")
    with pytest.raises(sksim.InputError, match="not written by sksim"):
        run(tmp_path, {"a.html": "1", "index.html": "1"})
    assert contents(tmp_path) == {"index.html": "my site"}


def test_an_edited_file_is_never_replaced(tmp_path):
    run(tmp_path, {"a.ipynb": "1"})
    (tmp_path / "a.ipynb").write_text("my analysis")
    with pytest.raises(sksim.InputError, match="edited"):
        run(tmp_path, {"a.ipynb": "2"})
    assert contents(tmp_path) == {"a.ipynb": "my analysis"}


def test_a_failed_run_leaves_the_earlier_results(tmp_path):
    run(tmp_path, {"index.html": "1"})
    with pytest.raises(OSError, match="No space"), drafting(tmp_path, [], published=False) as draft:
        (draft / "index.html").write_text("half")
        raise OSError(28, "No space left on device")
    assert contents(tmp_path) == {"index.html": "1"}


def test_a_kill_between_two_moves_does_not_block_the_next_run(tmp_path, monkeypatch):
    run(tmp_path, {"a.html": "1", "index.html": "1"})

    def dying(source, target):
        if target.name == "index.html":
            raise KeyboardInterrupt
        os.replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        run(tmp_path, {"a.html": "2", "index.html": "2"})
    assert contents(tmp_path) == {"a.html": "2", "index.html": "1"}
    run(tmp_path, {"a.html": "3", "index.html": "3"})
    assert contents(tmp_path) == {"a.html": "3", "index.html": "3"}


def test_a_second_run_at_once_is_refused(tmp_path):
    with drafting(tmp_path, [], published=False) as draft:
        (draft / "index.html").write_text("first")
        with pytest.raises(sksim.InputError, match="Another run"):
            run(tmp_path, {"index.html": "second"})
    assert contents(tmp_path) == {"index.html": "first"}


def test_publishing_removes_earlier_pages_with_pictures(tmp_path):
    run(tmp_path, {"index.html": "1", "b.html": "pictures", "b.ipynb": "pictures"})
    run(tmp_path, {"index.html": "2"}, published=True)
    assert contents(tmp_path) == {"index.html": "2"}
