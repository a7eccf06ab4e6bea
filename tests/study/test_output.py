import json
import os
import tempfile
from pathlib import Path

import pytest

import sksim
from sksim.study.output import drafting


def run(out, files, publish=False, stem="a"):
    with drafting(out, [stem], publish=publish) as draft:
        for name, text in files.items():
            draft.write(name, text, owner="" if name == "index.html" else stem)


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file() and not path.name.startswith(".sksim"))
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def test_a_run_replaces_its_own_files_and_leaves_the_rest(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run(tmp_path, {"index.html": "1", "map.nc": "1"})
    run(tmp_path, {"index.html": "2"})
    assert contents(tmp_path) == {"notes.txt": "mine", "index.html": "2", "map.nc": "1"}


def test_a_foreign_file_is_never_replaced(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    with pytest.raises(sksim.InputError, match="not written by sksim"), drafting(tmp_path, []):
        pytest.fail("The work must not start")
    (tmp_path / "index.html").rename(tmp_path / "map.nc")
    with pytest.raises(sksim.InputError, match="not written by sksim"):
        run(tmp_path, {"map.nc": "new"})
    assert contents(tmp_path) == {"map.nc": "my site", "unfinished-1/map.nc": "new"}


@pytest.mark.parametrize("publish", [False, True])
def test_an_edited_file_is_never_replaced(tmp_path, publish):
    run(tmp_path, {"a.ipynb": "1"})
    (tmp_path / "a.ipynb").write_text("my analysis")
    with pytest.raises(sksim.InputError, match="edited"):
        run(tmp_path, {"a.html": "2"}, publish)
    assert contents(tmp_path) == {"a.ipynb": "my analysis"}


def test_a_failed_run_keeps_the_earlier_results_and_its_own(tmp_path):
    run(tmp_path, {"index.html": "1"})
    for attempt in ("first", "second"):
        with pytest.raises(ZeroDivisionError) as caught, drafting(tmp_path, []) as draft:
            draft.write("scores.nc", attempt, owner="a")
            raise ZeroDivisionError
    assert str(tmp_path / "unfinished-2") in caught.value.__notes__[0]
    kept = {"unfinished-1/scores.nc": "first", "unfinished-2/scores.nc": "second"}
    assert contents(tmp_path) == {"index.html": "1"} | kept


def test_a_file_that_is_open_elsewhere_costs_nothing_and_does_not_block_the_next_run(tmp_path, monkeypatch):
    run(tmp_path, {"a.html": "1", "index.html": "1"})

    def as_on_windows(source, target):
        if target == tmp_path / "index.html":
            raise PermissionError(13, "Access is denied")
        os.replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"denied: .*index\.html"):
        patch.setattr(Path, "replace", as_on_windows)
        run(tmp_path, {"a.html": "2", "index.html": "2"})
    assert contents(tmp_path / "unfinished-1") == {"a.html": "2", "index.html": "2"}
    run(tmp_path, {"a.html": "3", "index.html": "3"})
    assert contents(tmp_path).items() >= {"a.html": "3", "index.html": "3"}.items()


def test_a_second_run_at_once_is_refused_whatever_its_temporary_folder(
    tmp_path, tmp_path_factory, monkeypatch
):
    with drafting(tmp_path, []) as draft:
        draft.write("index.html", "first", owner="")
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("elsewhere")))
        with pytest.raises(sksim.InputError, match="Another run"):
            run(tmp_path, {"index.html": "second"})
    assert contents(tmp_path) == {"index.html": "first"}


def test_two_steps_that_write_one_name_keep_both(tmp_path):
    with drafting(tmp_path, ["a", "b"]) as draft:
        for stem in "ab":
            with draft.results_of(stem) as folder:
                (folder / "scores.nc").write_text(stem)
    assert contents(tmp_path) == {"scores.nc": "a", "b-scores.nc": "b"}


def test_publishing_replaces_all_that_the_same_notebook_wrote(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    run(tmp_path, {"index.html": "1", "a.html": "pictures", "a.ipynb": "pictures", "trec/run.txt": "names"})
    run(tmp_path, {"index.html": "2", "a.html": "2"}, publish=True)
    assert contents(tmp_path) == {"study.yaml": "mine", "index.html": "2", "a.html": "2"}
    with pytest.raises(sksim.InputError, match="for sharing"):
        run(tmp_path, {"a.ipynb": "pictures"})


@pytest.mark.parametrize("name", ["replay.nc", "b-Copy1.ipynb", ".ipynb_checkpoints/b.ipynb"])
def test_publishing_refuses_a_folder_with_other_files(tmp_path, name):
    run(tmp_path, {"replay.nc": "private"}, stem="b")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / "replay.nc").rename(tmp_path / name)
    with pytest.raises(sksim.InputError, match=name), drafting(tmp_path, ["a"], publish=True):
        pytest.fail("The work must not start")
    assert contents(tmp_path) == {name: "private"}


def test_a_folder_of_the_first_release_can_be_published_again_unless_it_has_leftovers(tmp_path):
    run(tmp_path, {"scores.nc": "1", "replay.nc": "1"})
    record = tmp_path / ".sksim-files.json"
    record.write_text(json.dumps({"published": True, "files": json.loads(record.read_text())["files"]}))
    with pytest.raises(sksim.InputError, match=r"replay\.nc"):
        run(tmp_path, {"scores.nc": "2"}, publish=True)
    (tmp_path / "replay.nc").unlink()
    run(tmp_path, {"scores.nc": "2"}, publish=True)
    assert (tmp_path / "scores.nc").read_text() == "2"


def test_a_path_in_a_result_stops_publishing(tmp_path):
    with (
        pytest.raises(sksim.InputError, match="holds a path") as caught,
        drafting(tmp_path, ["a"], publish=True) as draft,
    ):
        draft.write("table.csv", "/home/someone/photos/1.jpg", owner="a")
        draft.refuse_paths(["/home/someone/photos"])
    assert contents(tmp_path) == {} and str(draft.folder) in caught.value.__notes__[0]
    assert list(contents(draft.folder)) == ["table.csv"]


def test_a_failed_run_for_sharing_leaves_nothing_in_the_shared_folder(tmp_path):
    run(tmp_path, {"index.html": "1"}, publish=True)
    with pytest.raises(ZeroDivisionError), drafting(tmp_path, ["a"], publish=True) as draft:
        draft.write("a.html", "unchecked", owner="a")
        assert contents(tmp_path) == {"index.html": "1"}  # so it holds for a killed run too
        raise ZeroDivisionError
    assert (contents(tmp_path), contents(draft.folder)) == ({"index.html": "1"}, {"a.html": "unchecked"})

    (tmp_path / "unfinished-published-1").mkdir()  # as 0.2.0 left it
    (tmp_path / "unfinished-published-1/a.html").write_text("unchecked")
    with pytest.raises(sksim.InputError, match="may not be fit to share"):
        run(tmp_path, {"index.html": "2"}, publish=True)
