import pandas as pd
import pytest
from playwright.sync_api import expect

from lab.driver import stroke
from lab.gallery import PHOTOS


def start(tab, path, group):
    """Play until the target is hidden. The game's ``shown`` is then the width of the picture that it showed."""
    guide = {"Draw <b>vivid</b> colours.": "They are rare."}
    tab.show(
        f"game = FindItGame(colors, photos, csv={str(path)!r}, guide={guide}, group={group!r}, seconds=1)\ngame"
    )
    game = tab.widget("Find-it game")
    game.evaluate("""(game) => {
      game.addEventListener("load", (event) => (game.shown ??= event.target.naturalWidth), true);
    }""")
    game.get_by_role("button", name="Start").click()
    expect(game.get_by_role("status")).to_contain_text("Draw what you remember")
    return game


def draw(game, colour, x, y):
    game.get_by_label("Colour", exact=True).fill(colour)
    stroke(game.get_by_label("Sketch"), [(x, y)])


def test_a_round_is_played_and_its_rows_are_read_back(tab, tmp_path):
    game = start(tab, tmp_path / "rounds.csv", "informed")
    expect(game.get_by_label("Drawing guide")).to_contain_text("Draw <b>vivid</b> colours.")
    expect(game).to_have_js_property("shown", 320)
    expect(game.locator("img")).to_have_count(0)
    name = tab.python("print(colors.names[game._target])")
    _, colour, background = PHOTOS[name]
    draw(game, colour, 0.5, 0.55)
    draw(game, background, 0.15, 0.2)
    game.get_by_role("button", name="Find it").click()
    expect(game.get_by_role("status")).to_have_text("Position 1 of 6.")
    expect(game).to_contain_text(f"It was {name}.")

    rows = pd.read_csv(tmp_path / "rounds.csv")
    assert list(rows) == ["sketch", "target", "x", "y", "color", "seconds", "group"]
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
    draw(game, "#00ff00", 0.5, 0.5)
    path.mkdir()
    game.get_by_role("button", name="Find it").click()
    expect(game.get_by_role("alert")).to_contain_text("not saved yet")
    path.rmdir()
    game.get_by_role("button", name="Find it").click()
    expect(game.get_by_role("button", name="Next round")).to_be_visible()
    assert pd.read_csv(path)[["color", "group"]].values.tolist() == [["#00ff00", "uninformed"]]
