import pandas as pd
import pytest
from playwright.sync_api import expect

from lab.driver import place, press
from lab.gallery import PHOTOS

pytestmark = pytest.mark.slow
TARGET = "game._game.log.players[game.player.casefold()].showing.target"


def start(tab, path, group):
    """Play until the target is hidden. The game's ``shown`` is then the width of the picture that it showed."""
    guide = {"Draw <b>vivid</b> colours.": "They are rare."}
    tab.show(
        f"game = FindItGame(colors, photos, csv={str(path)!r}, guide={guide}, group={group!r}, seconds=0.5)\ngame"
    )
    game = tab.widget("Find-it game")
    game.evaluate("""(game) => {
      game.addEventListener("load", (event) => (game.shown ??= event.target.naturalWidth), true);
    }""")
    game.get_by_role("button", name="Start").click()
    expect(game.get_by_role("status")).to_contain_text("Draw what you remember")
    return game


def test_a_round_is_played_and_its_rows_are_read_back(tab, tmp_path):
    game = start(tab, tmp_path / "rounds.csv", "informed")
    expect(game.get_by_label("Drawing guide")).to_contain_text("Draw <b>vivid</b> colours.")
    expect(game).to_have_js_property("shown", 320)
    expect(game.locator("img")).to_have_count(0)
    name = tab.value(TARGET)
    _, colour, background = PHOTOS[name]
    place(game, colour, 0.5, 0.55)
    place(game, background, 0.15, 0.2)
    game.get_by_role("button", name="Find it").click()
    expect(game.get_by_role("status")).to_have_text("Position 1 of 6.")
    expect(game).to_contain_text(f"It was {name}.")

    rows = pd.read_csv(tmp_path / "rounds.csv")
    assert list(rows) == ["sketch", "target", "x", "y", "color", "seconds", "group", "player", "ranker"]
    assert rows.color.tolist() == [colour, background]
    assert [*rows.x, *rows.y] == pytest.approx([0.5, 0.15, 0.55, 0.2], abs=0.01)
    [(_, target, seconds, group)] = rows[["sketch", "target", "seconds", "group"]].drop_duplicates().values
    assert (target.lstrip("'"), group) == (name, "informed")
    assert seconds > 0
    assert tab.python("print(sksim.replay(game.csv, colors).position.item())") == "1.0"

    game.get_by_role("button", name="Next round").click()
    expect(game.get_by_role("status")).to_contain_text("Draw what you remember")
    expect(game.locator(".sksim-circle")).to_have_count(0)
    expect(game.get_by_role("button", name="Undo")).to_be_disabled()
    expect(game.get_by_role("button", name="Find it")).to_be_disabled()


def test_the_uninformed_see_no_guide_and_a_failed_save_can_be_repeated(tab, tmp_path):
    path = tmp_path / "rounds.csv"
    game = start(tab, path, "uninformed")
    expect(game).not_to_contain_text("vivid")
    place(game, "#00ff00", 0.5, 0.5)
    path.mkdir()
    game.get_by_role("button", name="Find it").click()
    expect(game.get_by_role("alert")).to_contain_text("not saved yet")
    path.rmdir()
    game.get_by_role("button", name="Find it").click()
    expect(game.get_by_role("button", name="Next round")).to_be_visible()
    assert pd.read_csv(path)[["color", "group"]].values.tolist() == [["#00ff00", "uninformed"]]


def test_a_round_is_skipped_and_the_next_player_gets_the_other_group(tab, tmp_path):
    path = tmp_path / "rounds.csv"
    game, targets = start(tab, path, "informed"), set()
    for number, ending in [(1, "Skip"), (2, "Find it")]:
        expect(game.get_by_role("heading").first).to_contain_text(f"round {number}")
        expect(game.get_by_role("status")).to_contain_text("Draw what you remember")
        targets.add(tab.value(TARGET))
        place(game, "red", 0.25 * number, 0.5)
        press(game, ending)
    assert len(targets) == 2

    first_player = tab.value("game.player")
    game.get_by_label("Name").fill("<b>Second")
    game.get_by_role("button", name="Next player").dblclick()
    expect(game.get_by_role("heading")).to_have_text(["<b>Second"])
    expect(game).not_to_contain_text("vivid")
    press(game, "Start")
    expect(game.get_by_role("status")).to_contain_text("Draw what you remember")
    place(game, "navy", 0.75, 0.5)
    with tab.busy_kernel(tmp_path / "gate"):  # the round waits, and is saved once
        game.get_by_role("button", name="Find it").dblclick()
        expect(game.get_by_text("Waiting for the kernel")).to_be_visible()
    expect(game).to_contain_text("Saved to rounds.csv")
    assert pd.read_csv(path)[["x", "player", "group", "ranker"]].round(2).values.tolist() == [
        [0.5, first_player, "informed", "calibrated"],
        [0.75, "<b>Second", "uninformed", "calibrated"],
    ]


def test_the_photo_is_shown_on_screen(tab, tmp_path):
    guide = {f"Advice {number}.": "" for number in range(25)}
    options = (
        f"csv={str(tmp_path / 'rounds.csv')!r}, guide={guide}, player='Ann', group='informed', seconds=600"
    )
    with tab.window(600, 500):  # the button lies below the stage
        tab.show(f"FindItGame(colors, photos, {options})")
        game = tab.widget("Find-it game")
        start = game.get_by_role("button", name="Start")
        start.evaluate("(button) => button.scrollIntoView({ block: 'start' })")
        start.click()
        expect(game.get_by_alt_text("The photo to remember")).to_be_in_viewport(ratio=0.95)
