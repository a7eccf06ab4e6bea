"""Downloads, from git repositories that the tests make in place of the public ones."""

import json
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import sksim
from sksim.cli import main
from sksim.datasets import catalogue, flickr15k, photos, viret
from sksim.datasets.sources import Source


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def sksim_(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def v3c(tmp_path, monkeypatch):
    """Makes the set v3c one of two keyframes, whose repository has since moved on. It gives that repository."""
    repository = tmp_path / "host/owner/frames"
    (repository / "public/thumbs").mkdir(parents=True)
    for name in ("v00002_s00004(f1-f9)_f00000442.jpg", "v00007_s00001(f1-f9)_f00000003.jpg"):
        Image.new("RGB", (320, 180), "red").save(repository / "public/thumbs" / name)
    git(repository, "init", "--quiet")
    git(repository, "add", ".")
    git(repository, "commit", "--quiet", "-m", "frames")
    source = Source("owner/frames", git(repository, "rev-parse", "HEAD"), photos.V3C.paths)
    git(repository, "rm", "--quiet", "-r", "public")
    git(repository, "commit", "--quiet", "-m", "gone")

    (tmp_path / ".gitconfig").write_text(
        f'[url "{(tmp_path / "host").as_uri()}/"]\ninsteadOf = https://github.com/\n'
        "[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    monkeypatch.setenv("HOME", str(tmp_path))  # for git before 2.32
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("SKSIM_DATA", str(tmp_path / "data"))
    monkeypatch.setitem(catalogue.SETS, "v3c", catalogue.SETS["v3c"]._replace(files=2, inputs=(source,)))
    return repository


def test_a_set_is_listed_downloaded_at_its_commit_and_named(v3c, tmp_path):
    assert "v3c (about 30 MB to download)" in sksim_("data").output
    with pytest.raises(sksim.InputError, match="run: sksim data v3c"):
        sksim.open_study({"photos": "data:v3c"})
    assert not (tmp_path / "data").exists()

    assert sksim_("data", "V3C").stdout == f"{tmp_path / 'data/v3c'}\n"
    frames = sksim.open_study({"photos": "data:v3c"}).collection
    assert frames.names == ["00002/s00004_f00000442.jpg", "00007/s00001_f00000003.jpg"]
    assert frames.read(0).shape == (90, 160, 3)
    v3c.rename(tmp_path / "elsewhere")
    assert sksim_("data", "v3c").exit_code == 0
    assert "v3c (ready)" in sksim_("data").output


@pytest.mark.parametrize("step", ["download", "preparing"])
def test_an_interrupt_leaves_no_set_and_the_next_run_finishes_it(v3c, tmp_path, monkeypatch, step):
    run, save = subprocess.run, photos.save_as_jpeg

    def until_checkout(command, **options):
        if "checkout" in command:
            raise KeyboardInterrupt
        return run(command, **options)

    def one_photo(targets, **options):
        save(dict(list(targets.items())[:1]), **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(
            *(
                (subprocess, "run", until_checkout)
                if step == "download"
                else (photos, "save_as_jpeg", one_photo)
            )
        )
        assert sksim_("data", "v3c").exit_code == 130
    assert not (tmp_path / "data/v3c").exists()
    if step == "preparing":  # the finished download serves again
        v3c.rename(tmp_path / "elsewhere")
    assert len(sksim.open_collection(sksim_("data", "v3c").stdout.strip())) == 2
    assert not list((tmp_path / "data").glob("*.partial"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repository": "owner/other"}, "may have changed or gone"),
        ({"commit": "1" * 40}, "may have changed or gone"),
        ({"paths": ("moved/*.jpg",)}, "has no moved/*.jpg"),
        ({"paths": ("public/thumbs/v00002*",)}, "should have 2 files, but its sources gave 1"),
    ],
)
def test_a_changed_source_gets_one_line(v3c, tmp_path, monkeypatch, change, message):
    entry = catalogue.SETS["v3c"]
    monkeypatch.setitem(catalogue.SETS, "v3c", entry._replace(inputs=(entry.inputs[0]._replace(**change),)))
    _, error = sksim_("data", "v3c").stderr.splitlines()
    assert message in error
    assert not (tmp_path / "data/v3c").exists()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content) if isinstance(content, str) else content.save(path)


def test_flickr15k_is_a_benchmark_with_names_and_corrections(tmp_path):
    for name in ("bird/100598", "London_eye/1047159", "bird/5"):
        write(tmp_path / f"app/SIBR/images/{name}.png", Image.new("RGB", (9, 9)))
    write(tmp_path / "labels/dir/flickr15k/dataset.txt", "/a b/9/100598.jpg\t9\n/a b/26/5.jpg\t26\n")
    folders = [tmp_path / name for name in ("app", "labels", "2", "3", "4", "5")]
    for folder, source in zip(folders, flickr15k.SOURCES, strict=True):
        for path in source.paths:
            if path.endswith(".png") and "*" not in path:
                write(folder / path, Image.new("RGB", (9, 9)))
    flickr15k.prepare_flickr15k(tmp_path / "out", *folders)
    assert (
        tmp_path / "out/list_images.txt"
    ).read_text() == "round thing\tLondon_eye/1047159.jpg\nbird\tbird/5.jpg\n"
    assert len(list((tmp_path / "out/sketches").rglob("*.png"))) == 17


def test_every_second_recognised_drawing_is_centred_on_its_page(tmp_path):
    corner = [[[10, 10, 70], [20, 50, 50], [0, 1, 2]]]
    rows = [json.dumps({"key_id": str(key), "recognized": key != 1, "drawing": corner}) for key in range(5)]
    for path in flickr15k.QUICKDRAW.paths:
        write(tmp_path / path, "\n".join(rows))
    flickr15k.prepare_quickdraw(tmp_path, tmp_path)
    assert sorted(path.name for path in (tmp_path / "horse").iterdir()) == ["0.png", "3.png"]
    ink = np.argwhere(~np.asarray(Image.open(tmp_path / "horse/0.png")))
    np.testing.assert_allclose([ink.min(axis=0), ink.max(axis=0)], [[125, 50], [275, 350]], atol=1)


def test_a_sketch_is_the_last_canvas_before_the_accepted_answer(tmp_path):
    def canvas(second, *circles):
        points = "".join(f"{{XY[{place}], RGB[255,0,16]}}, " for place in circles)
        return f"INFO:  2017-11-23-11:00:{second} (SketchCanvas): Color sketch model changed: n color points: {points}"

    def answer(second, frame):
        return f"INFO:  2017-11-23-11:00:{second} (SubmitWindow): frame submitted: (Video:52, Number:{frame})"

    logs = tmp_path / "Logs/2017-11-23 - DOD MFF"
    task = "#TASK_STARTED: 2017-11-23 11:00:10\nwhen\t 6364\t 52\t 700\t 82\ttrue\n#TASK_ENDED: 2017-11-23 11:00:50\n"
    write(logs / "SERVER/first/Tasks/finished1.txt", task)
    write(logs / "SERVER/first/Tasks/finished2.txt", "")
    write(tmp_path / "EvaluationServer/ExampleData/10s/10s-00052.wmv", "clip")
    events = [
        canvas(11, "0,11,0,22"),
        answer(12, 5),
        canvas(13, "0,25,0,75", "0,0,793412"),
        canvas(14),
        answer(15, 700),
    ]
    write(logs / "01/ViretTool_a.txt", "\n".join([*events, canvas(16, "0,99,0,99")]))
    write(logs / "02/ViretTool_a.txt", "\n".join([canvas("09", "0,11,0,11"), canvas(51, "0,11,0,11")]))
    viret.prepare_people(tmp_path, tmp_path)
    assert (tmp_path / "sketches.csv").read_text().splitlines()[1:] == [
        "s001,clip052.wmv,0.25,0.75,#ff0010",
        "s001,clip052.wmv,0.0,0.7934,#ff0010",
    ]
