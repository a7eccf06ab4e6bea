"""The widgets' Python side. tests/lab drives them in a browser."""

import json
import math
import pickle
import re
import subprocess
import sys
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lab.gallery import FORMULA, MARKUP, PHOTOS, picture, write_gallery
from PIL import Image

import sksim
from sksim import InputError
from sksim.color.rankers import RANKERS, Ranker, bayes
from sksim.color.space import mosaic
from sksim.edges.methods import build_index
from sksim.views.displays import thumbnail
from sksim.views.illustrations import draw
from sksim.views.widgets import Canvas, ColorCanvas, CubeExplorer, FindItGame, LineCanvas

RED = [(0.5, 0.5, "#c62f26")]
STAR = np.asarray(picture("star", outline="black", width=2))


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return sksim.open_collection(write_gallery(tmp_path_factory.mktemp("gallery")))


@pytest.fixture(scope="module")
def colors(photos):
    return sksim.extract_signatures(photos)


def shown(canvas):
    return [result["name"] for result in canvas._answer["found"]]


@pytest.mark.parametrize("ranker", RANKERS)
def test_the_colour_canvas_shows_what_the_search_finds(colors, photos, ranker):
    canvas = ColorCanvas(colors, photos, ranker=ranker, theta=90, top_k=3)
    canvas.sketch = [(0.5, 0.5, "red"), (0.1, 0.1, "skyblue")]
    assert canvas.sketch == [(0.5, 0.5, "#ff0000"), (0.1, 0.1, "#87ceeb")]
    expected = sksim.search_color(colors, canvas.sketch, ranker=ranker, theta=90, top_k=3)
    pd.testing.assert_frame_equal(canvas.results, expected)
    assert shown(canvas) == list(expected.name)
    canvas.selected = "star.png"
    assert canvas._detail["html"].count("<tr>") == 3


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("sketch", [(2, 0.5, "red")], "fractions"),
        ("sketch", [(0.5, 0.5, "rde")], "Unknown colour"),
        ("sketch", None, "list of"),
        ("ranker", "minmx", "Did you mean 'minmax'"),
        ("theta", 0, "above 0"),
        ("sigma", -1, "above 0"),
        ("top_k", 0, "at least 1"),
        ("sigam", 64, "cannot be set on a ColorCanvas"),
        ("text", "a boat", "cannot be set on a ColorCanvas"),
        ("feedback", [("absent.png", [])], "no picture here"),
        ("selected", "absent.png", "no picture named"),
        ("results", ["star.png"], "name and score"),
        ("results", pd.DataFrame({"name": ["absent.png"], "score": [1]}), "no picture named"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(colors, name, value, message):
    canvas = ColorCanvas(colors, sketch=RED)
    before = canvas.get_state()
    with pytest.raises(InputError, match=message):
        setattr(canvas, name, value)
    assert canvas.get_state() == before


def test_wrong_arguments_are_named(colors, photos, small_demo):
    with pytest.raises(InputError, match="signatures must be"):
        ColorCanvas(photos, colors)
    with pytest.raises(InputError, match="other photos"):
        ColorCanvas(colors, sksim.open_collection(small_demo / "photos/star"))
    with pytest.raises(InputError, match="photos must be"):
        LineCanvas(colors)


def test_results_can_be_set_and_observed(colors, photos):
    canvas, seen = ColorCanvas(colors, photos), []
    canvas.observe(lambda change: seen.append(change.new.name.iloc[0]), "results")
    canvas.results = pd.DataFrame({"name": ["tower.png", "disc.png"], "score": [2, 1]})
    assert shown(canvas) == ["tower.png", "disc.png"]
    canvas.sketch = RED
    assert seen == ["tower.png", "star.png"]


def test_a_setting_that_the_ranker_ignores_is_marked(colors):
    canvas = ColorCanvas(colors, ranker=Ranker(bayes, "mine"), theta=math.inf)
    assert (canvas._rankers[-1], canvas._unused) == ("mine", ["theta"])
    for ranker in RANKERS:
        canvas.ranker = ranker
        assert ("sigma" in canvas._unused) == (ranker in ("minmax", "calibrated"))
    assert canvas.theta == math.inf


def test_each_setting_changes_the_search(colors, photos):
    canvas = Canvas(photos, circles=RED, lines=STAR)
    query = {"circles": RED, "lines": canvas.lines, "top_k": 12}
    changes = {
        "ranker": "bayes",
        "sigma": 64,
        "method": "eoh",
        "feedback": [("disc.png", [MARKUP])],
        "top_k": 2,
    }
    for name, value in changes.items():
        before, query[name] = canvas.results, value
        setattr(canvas, name, value)
        pd.testing.assert_frame_equal(canvas.results, sksim.search(photos, **query))
        assert not canvas.results.equals(before)


def test_the_explanation_has_the_rankers_own_distance():
    black = sksim.Signatures([[100, 100, 0, 0, 0]], [1], [0, 1], ["a"])
    canvas = ColorCanvas(black, sketch=[(130 / 320, 140 / 240, "black")], theta=100)
    for ranker, distance in {"idf": 50, "idf_l1": (30 + 40) / 5**0.5}.items():
        canvas.ranker, canvas.selected = ranker, "a"
        assert f"<td>{distance:.1f}</td>" in canvas._detail["html"]


def test_a_click_on_a_result_starts_no_search(colors):
    canvas = ColorCanvas(colors, sketch=RED)
    canvas.results = pd.DataFrame({"name": ["tower.png"], "score": [1]})
    canvas.set_state({"_asked": 1, "selected": "tower.png"})
    assert (shown(canvas), canvas._detail["name"], canvas._answered) == (["tower.png"], "tower.png", 1)


@pytest.mark.parametrize(
    ("seconds", "time"),
    [(0, "0:00"), (10, "0:10"), (59.97, "0:59.97"), (59.999, "1:00"), (3723.25, "1:02:03.25")],
)
def test_a_keyframes_caption(seconds, time):
    name = f"a/b/clip#1.mp4#t={seconds}"
    keyframe = sksim.Signatures([[1] * 5], [1], [0, 1], [name], videos=["a/b/clip#1.mp4"], times=[seconds])
    assert keyframe.caption(name) == ("a/b/clip#1.mp4", time)


def test_an_error_in_a_users_ranker_is_shown_until_it_is_over(colors):
    def fragile(circles, signatures):
        return np.ones(len(signatures)) * (1 / (len(circles) - 2))

    canvas = ColorCanvas(colors, ranker=fragile, sketch=RED * 2)
    assert "ZeroDivisionError" in canvas._answer["problem"]
    canvas.sketch = RED
    assert (canvas._answer["problem"], len(canvas.results)) == ("", 6)


def test_the_line_canvas_takes_any_method(photos):
    def darkness(image):
        return 255.0 - image[::40, ::40, 0].ravel()

    canvas = LineCanvas(photos, sketch=STAR)
    assert (canvas.method, shown(canvas)[0]) == ("best", "star.png")
    for method in [build_index(photos, "eoh", blocks=3, orientation="masks"), darkness, "chance"]:
        canvas.method, canvas.selected = method, "star.png"
        pd.testing.assert_frame_equal(
            canvas.results, sksim.search_edges(photos, canvas.sketch, method=method)
        )
    assert canvas._methods == ["best", "eoh", "hog", "eoh (yours)", "darkness (yours)", "chance"]
    canvas.method = "eoh (yours)"
    assert "3 × 3 cells counts its edge pixels in 5 bins" in canvas._detail["html"]
    with pytest.raises(InputError, match="blank"):
        canvas.sketch = np.ones((9, 9))
    canvas.sketch = None
    assert (canvas.sketch, len(canvas.results), canvas._detail) == (None, 0, {})


def test_thin_strokes_of_a_large_file_survive(photos):
    canvas = LineCanvas(
        photos, sketch=np.asarray(picture("house", (8000, 6000), outline="black").convert("L"))
    )
    assert shown(canvas)[0] == "house.png"


def step(game, kind, **more):
    game._handle_custom_msg({"step": kind, "turn": game._round["turn"], **more}, [])


def play(game, circles, seconds=2.5):
    step(game, "start")
    step(game, "hide", time=10)
    turn = game._round["turn"]
    for _ in range(2):  # a double click
        step(game, "finish", turn=turn, time=10 + seconds, circles=circles)


def test_players_fill_both_groups_evenly_and_keep_theirs(colors, photos, tmp_path):
    options = {"csv": tmp_path / "rounds.csv", "guide": {"Secret.": ""}, "seed": 1}
    game = FindItGame(colors, photos, player="=First", group="informed", **options)
    for _ in range(6):
        play(game, RED)
        step(game, "player", name=" ")
    rows = pd.read_csv(game.csv)
    assert (rows.player.nunique(), rows.target.nunique()) == (6, 1)
    assert [set(rows.group[i : i + 2]) for i in (0, 2, 4)] == [{"informed", "uninformed"}] * 3

    again = FindItGame(colors, photos, player="=FIRST ", **options)
    assert (again.player, again.group) == ("=First", "informed")
    play(again, RED)
    assert pd.read_csv(game.csv).target.nunique() == 2  # not the photo that they have seen
    with pytest.raises(InputError, match="has played in the informed group"):
        again.next_player("=First", "uninformed")


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_log_of_the_first_release_gains_columns_and_loses_nothing(
    colors, photos, tmp_path, start, line_end
):
    lines = [
        "sketch,target,x,y,color,seconds,group",
        '"a","star.png",0.5,0.25,"#ff0000",3.5,"informed"',
        f'"b","\'{FORMULA}",0.1234,1.0,"#00ff00",12.0,"uninformed"',
    ]
    path = tmp_path / "rounds.csv"
    path.write_bytes((start + line_end.join(lines)).encode())
    path.chmod(0o600)
    before = pd.read_csv(path)
    play(FindItGame(colors, photos, csv=path, player="p", ranker="idf"), RED)
    play(FindItGame(colors, photos, csv=path, player="q", ranker=Ranker(bayes, "idf")), RED)
    after = pd.read_csv(path).fillna("")
    pd.testing.assert_frame_equal(after[before.columns][:2], before)
    assert after[["player", "ranker"]].values.tolist() == [["", ""], ["", ""], ["p", "idf"], ["q", ""]]
    assert sksim.replay(path, colors).sizes["sketch"] == 4
    assert (path.stat().st_mode & 0o777, sorted(tmp_path.glob("[!.]*"))) == (
        0o600,
        [path, path.with_suffix(".events.csv")],
    )


def test_twenty_games_that_open_at_once_fill_both_groups(colors, photos, tmp_path):
    games = [
        FindItGame(colors, photos, csv=tmp_path / "rounds.csv", guide={"Secret.": ""}) for _ in range(20)
    ]
    assert [game.group for game in games].count("informed") == 10


def test_whoever_saw_the_guide_stays_informed_and_a_restart_goes_on_with_the_round(colors, photos, tmp_path):
    options = {"csv": tmp_path / "rounds.csv", "guide": {"Secret.": ""}, "group": "informed", "rounds": 3}
    game = FindItGame(colors, photos, **options, player="Ann")  # who plays no round
    step(game, "start", name="Bob")
    assert (game.player, game.group) == ("Bob", "uninformed")
    step(game, "skip")
    step(game, "hide", time=0)

    again = FindItGame(colors, photos, **options, seconds=0.001)
    assert (again._round["name"], "Secret" in str(again.get_state())) == ("Bob", False)
    step(again, "start", name="Bob")
    assert (again.group, again._round["round"], again._round["phase"]) == (
        "uninformed",
        "round 1 of 3",
        "draw",
    )
    again.next_player("ann")
    assert again.group == "informed"
    with pytest.raises(InputError, match="3 rounds, not 4"):
        FindItGame(colors, photos, **options | {"rounds": 4})


def test_a_round_is_saved_once_though_its_ranker_fails(colors, photos, tmp_path):
    def fragile(circles, signatures):
        return np.ones(len(signatures)) * (1 / (len(circles) - 2))

    game = FindItGame(colors, photos, csv=tmp_path / "rounds.csv", ranker=fragile)
    play(game, RED * 2)
    assert "ZeroDivisionError" in game._round["problem"]
    assert len(pd.read_csv(game.csv)) == 2


def test_games_append_to_one_file(colors, photos, tmp_path):
    path = tmp_path / "new/rounds.csv"
    for group in ("informed", "uninformed"):
        game = FindItGame(colors, photos, csv=path, guide={"Secret.": ""}, group=group, seed=1)
        assert "Secret" not in str(game.get_state())  # nobody has joined
        for _ in PHOTOS:
            play(game, RED * 2)
        assert ("Secret" in str(game.get_state())) == (group == "informed")
        path.write_text(path.read_text().rstrip("\n"))
    rows = pd.read_csv(path)
    assert (len(rows), rows.sketch.nunique(), set(rows.seconds)) == (24, 12, {2.5})
    informed, uninformed = (part.target.tolist() for _, part in rows.groupby("group"))
    assert informed == uninformed
    assert set(informed) == set(PHOTOS) - {FORMULA} | {f"'{FORMULA}"}
    assert sksim.replay(path, colors).sizes["sketch"] == 12


def test_the_browser_learns_the_targets_name_only_at_the_end(colors, photos, tmp_path):
    game = FindItGame(colors.take([colors.names.index("star.png")]), photos, csv=tmp_path / "rounds.csv")
    step(game, "start")
    assert "star.png" not in str(game.get_state())
    step(game, "hide", time=0)
    assert "data:image" not in str(game._round)


def test_ties_and_misses_are_told(colors, photos, tmp_path):
    twins = colors.take([colors.names.index("star.png")] * 2)
    game = FindItGame(twins, photos, csv=tmp_path / "rounds.csv", ranker="idf")
    play(game, RED)
    assert game._round["verdict"] == "Tied for positions 1 to 2 of 2."
    play(game, [(0.5, 0.5, "lime")])
    assert game._round["verdict"].startswith("Not found")


def test_the_game_writes_into_no_collection_and_no_other_file(colors, photos, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    for options, message in [
        ({"csv": photos.folders[0] / "rounds.csv"}, "never writes into a collection"),
        ({"csv": tmp_path / "mine.csv"}, "does not have the columns"),
        ({"csv": tmp_path / "new.csv", "group": "informed"}, "needs a guide"),
        ({"csv": tmp_path / "new.csv", "group": "informd"}, "Did you mean"),
    ]:
        with pytest.raises(InputError, match=message):
            FindItGame(colors, photos, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]


def test_the_explorer_shows_only_sketches_that_were_simulated(colors):
    def backwards(points, weights, shuffled):
        return shuffled[::-1]

    def shifted(points, sigma, rng):
        return points + sigma * rng.uniform(size=points.shape)

    options = {"n_variations": 4, "error": shifted, "seed": 3}
    cube = sksim.simulate(
        colors, strategies=[backwards], sigmas=[8], n_circles=[2], rankers=["idf"], **options
    )
    for arguments, hint in [
        ({}, "Pass the cube’s signatures"),
        ({"signatures": colors}, "Pass strategies="),
        ({"signatures": colors, "strategies": {"backwards": backwards}}, "Pass error=shifted"),
    ]:
        detail = CubeExplorer(cube, **arguments)._detail
        assert hint in detail
        assert "Sketch 1" not in detail
    explorer = CubeExplorer(cube.sel(sigma=8), colors, strategies={"backwards": backwards}, error=shifted)
    hardest = int(cube.target_score.idxmin("target").item())
    sketch = sksim.simulated_sketches(colors, hardest, strategy=backwards, sigma=8, n_circles=2, **options)[0]
    assert thumbnail(draw(circles=sketch), 150) in explorer._detail
    assert escape(MARKUP) in explorer._detail
    assert MARKUP not in explorer._detail
    with pytest.raises(InputError, match="Unknown sigma 3"):
        explorer.cell = {"sigma": 3}
    with pytest.raises(InputError, match="other signatures"):
        CubeExplorer(cube, colors.take([0, 1]))


@pytest.mark.parametrize("error", ["gaussian", "people"])
@pytest.mark.parametrize("from_pixels", [False, True])
def test_the_explorer_shows_the_very_sketches_that_were_ranked(colors, photos, error, from_pixels):
    ranked = []

    def recording(circles, signatures):
        ranked.append(circles)
        return np.zeros(len(signatures))

    one_sketch = {
        "strategies": ["Random"],
        "sigmas": [8],
        "n_circles": [1],
        "n_targets": 1,
        "n_variations": 1,
    }
    pixels = photos if from_pixels else None
    cube = sksim.simulate(colors, **one_sketch, rankers=[recording], error=error, pixels=pixels)
    assert thumbnail(draw(circles=ranked[0]), 150) in CubeExplorer(cube, colors, photos)._detail
    assert ("Pass the photos" in CubeExplorer(cube, colors.replace())._detail) == from_pixels


def test_the_explorers_charts_show_a_planted_cell(colors):
    cube = sksim.simulate(colors, strategies=["Bor&Cen", "Random"], n_variations=1, top_k=7)
    cell = {"strategy": "Bor&Cen", "sigma": 8, "n_circles": 3, "ranker": "minmax"}
    cube.target_score.loc[cell] = [0, 0.05, 0.35, 0.35, 0.95, 1]
    explorer = CubeExplorer(cube)
    explorer.cell = cell
    assert re.findall(r'data-count="(\d*)"', explorer._charts) == ["2", "", "", "2", *[""] * 5, "2"]
    chosen = re.findall(r'aria-label="([^"]*): (\S+) [^"]*" aria-pressed="true"', explorer._charts)
    assert chosen == [("strategy Bor&amp;Cen", "0.450"), ("sigma 8, n_circles 3", "0.450")]
    explorer.cell = {"n_circles": 1}
    assert "strategy Bor" not in explorer._charts


def test_the_explorer_is_light_and_opens_any_single_run(colors, photos):
    cube = sksim.simulate(colors, n_variations=2, rankers=["idf"])
    assert len(json.dumps(CubeExplorer(cube, colors, photos).get_state())) < 150_000
    assert "Hardest" in CubeExplorer(Path(__file__).parents[1] / "data/format_1/scores.nc")._detail
    assert "nan" not in CubeExplorer(cube.isel(target=[0]))._charts.replace("Dominant", "")
    with pytest.raises(InputError, match=r"cube.isel\(seed=0\)"):
        CubeExplorer(cube.expand_dims(seed=[0, 1]))


def test_things_display_as_pictures_with_names_as_text(colors, photos, small_demo):
    found = sksim.search_color(colors, RED, theta=math.inf)
    for thing in (photos, colors, found, sksim.search_edges(photos, STAR)):
        html = thing._repr_html_()
        assert html.count('<img src="data:') == html.count("<img") == 6
        assert escape(MARKUP) in html
    assert sksim.open_benchmark(small_demo)._repr_html_().count("<img") == 12
    assert "No picture matches" in sksim.search_color(colors, RED, theta=0.001)._repr_html_()


def test_results_stay_a_plain_table(colors):
    found = sksim.search_color(colors, RED)
    assert isinstance(found, pd.DataFrame)
    assert type(found.describe()) is pd.DataFrame
    copy = pickle.loads(pickle.dumps(found))
    assert copy.equals(found)
    assert "<img" not in copy._repr_html_()


@pytest.mark.slow
def test_searching_loads_no_view():
    code = (
        "import sksim, sys; sksim.search_color(sksim.Signatures([[1] * 5], [1], [0, 1]), [(0, 0, 'black')]);"
        "print([name for name in sys.modules if name.startswith(('sksim.views', 'altair', 'IPython'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_mosaic_has_each_tuples_colour_at_its_place():
    halves = sksim.Signatures([[80, 120, 0, 0, 0], [240, 120, 100, 0, 0]], [1, 1], [0, 2])
    pixels = mosaic(halves.points, (160, 120))
    assert (pixels[:, :78].max(), pixels[:, 82:].min()) == (0, 255)


def test_a_lost_file_breaks_nothing_and_its_working_copy_is_not_shown(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(300, 400, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    photos = sksim.open_collection(tmp_path)
    assert photos.preview("noise.png") is not None
    (tmp_path / "noise.png").unlink()
    assert photos.preview("noise.png") is None
    assert photos.preview("noise.png", (640, 480)) is None
    assert photos._repr_html_().count("<img") == 1
