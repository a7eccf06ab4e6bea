import json
import os
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw

import sksim
from sksim.cli import main

RED = ("--circle", "0.5,0.5,red")


def search(*arguments):
    return CliRunner().invoke(main, ["search", *map(str, arguments)], catch_exceptions=False)


def listed(*arguments):
    return [Path(line.split("\t")[2]).name for line in search(*arguments).stdout.splitlines()]


def draw(path, colour, *, disc):
    picture = Image.new("RGB", (160, 120), "silver" if colour else "white")
    style = {"fill": colour} if colour else {"outline": "black", "width": 2}
    if disc:
        ImageDraw.Draw(picture).ellipse((40, 20, 120, 100), **style)
    else:
        ImageDraw.Draw(picture).polygon([(30, 100), (80, 15), (130, 100)], **style)
    picture.save(path)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for colour in ("red", "navy"):
        Path(colour).mkdir()
        draw(f"{colour}/{colour} disc.png", colour, disc=True)
        draw(f"{colour}/{colour} peak.png", colour, disc=False)
    draw("ring.png", None, disc=True)
    draw("painted.png", "darkblue", disc=False)


def test_printed_paths_open_for_several_folders_and_files():
    result = search("painted.png", "red", "navy", *RED, "--ranker", "bayes")
    paths = [Path(line.split("\t")[2]) for line in result.stdout.splitlines()]
    assert len(paths) == 5
    assert all(path.is_absolute() and path.is_file() for path in paths)


def test_a_last_file_is_the_sketch_alone_and_beside_circles():
    assert sorted(listed("red", "navy", "ring.png", "--method", "eoh")[:2]) == [
        "navy disc.png",
        "red disc.png",
    ]
    both = listed("red", "navy", "ring.png", *RED, "--method", "eoh")
    assert both[0] == "red disc.png"
    assert both == listed("red", "navy", "--lines", "ring.png", *RED, "--method", "eoh")


def test_a_last_picture_is_lines_whatever_it_shows_and_the_command_says_so():
    assert listed("red", "navy", "painted.png") == listed("red", "navy", "--lines", "painted.png")
    assert "use --painting" in search("red", "navy", "painted.png").stderr


def test_json_is_the_table_and_serves_as_feedback():
    first = search("red", "navy", "--painting", "painted.png", "--json", "--top-k", 1).stdout
    [row] = json.loads(first)
    expected = sksim.search(sksim.open_collection(["red", "navy"]), painting="painted.png").loc[1]
    assert row == {"rank": 1, **expected.to_dict(), "time": None}
    Path("first.json").write_text(first, encoding="utf-16")  # as PowerShell redirects
    rest = listed("red", "navy", "--feedback", "first.json", 1)
    assert (rest[0], len(rest)) == ("navy disc.png", 3)
    assert (
        listed("red", "navy", "--painting", "painted.png", "--feedback", "first.json", 0)[0]
        != "navy peak.png"
    )


def test_a_video_gives_its_file_and_one_time_for_a_shot():
    with av.open("film.mp4", "w") as film:
        stream = film.add_stream("mpeg4", rate=1, width=64, height=48)
        for colour in ["blue"] * 3 + ["red"] * 9:
            film.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 48), colour))))
        film.mux(stream.encode())
    [line] = search("film.mp4", *RED, "--every", 5).stdout.splitlines()
    _, _, path, time = line.split("\t")
    assert (path, time in ("5", "10")) == (str(Path("film.mp4").resolve()), True)


def test_a_name_in_another_encoding_still_opens():
    name = os.fsdecode(b"red/caf\xe9.png")
    Image.new("RGB", (40, 30), "lime").save(name)
    query = ("red", "--circle", "0.5,0.5,lime", "--top-k", 1)
    assert os.path.samefile(search(*query).stdout_bytes.rstrip().split(b"\t")[2], name)
    assert os.path.samefile(json.loads(search(*query, "--json").stdout)[0]["path"], name)


@pytest.mark.parametrize("name", ["sheet.png", "sheet.JPG"])
def test_the_contact_sheet_shows_the_results_in_order_and_replaces_only_itself(name):
    for colour, expected in [("red", (255, 0, 0)), ("navy", (0, 0, 128))]:
        assert search("red", "navy", "--circle", f"0.5,0.6,{colour}", "--sheet", name).exit_code == 0
        assert np.allclose(sksim.read_image(name)[120, 132], expected, atol=8)
    before = Path("ring.png").read_bytes()
    assert "not a contact sheet" in search("red", *RED, "--sheet", "ring.png").stderr
    assert Path("ring.png").read_bytes() == before


def test_no_match_is_an_empty_list():
    result = search("navy", "--circle", "0,0,lime", "--ranker", "idf", "--json", "--sheet", "sheet.png")
    assert (json.loads(result.stdout), result.stderr, result.exit_code) == ([], "No photo matches.\n", 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("red", "Say what to find"),
        ("red navy", "Say what to find"),
        ("red ring.png --ranker idf", "--ranker goes with circles"),
        ("red --painting painted.png --method eoh", "--method goes with lines"),
        ("red --feedback ring.png 1", "does not hold the output"),
        ("red ring.png --sheet sheet.gif", "must end in"),
        ("red ring.png --every 0", "every must be"),
        ("red missing.png --circle 0,0,red", "missing.png"),
    ],
)
def test_bad_arguments_get_one_message(arguments, message):
    result = search(*arguments.split())
    [line] = result.stderr.splitlines()
    assert (result.exit_code, message in line) == (1, True)
