"""`sksim game` as a real process on loopback, with scripted players."""

import json
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

import pandas as pd
import pytest

import sksim
from sksim.color.people import study_rounds

pytestmark = pytest.mark.slow
ROUNDS = 4


class Server:
    def __init__(self, photos, folder, *flags):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.log = folder / "rounds.csv"
        (folder / "guide.txt").write_text("Draw <b>vivid</b> colours.\n")
        (folder / "intro.txt").write_text("I <i>agree</i>.\nSecond line.")
        options = {"log": self.log, "rounds": ROUNDS, "port": port}
        options |= {name: folder / f"{name}.txt" for name in ("guide", "intro")}
        self.command = [Path(sys.executable).with_name("sksim"), "game", photos, *flags]
        self.command += [f"--{name}={value}" for name, value in options.items()]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, text=True)
        self.link = next(line.strip() for line in self.process.stdout if line.startswith("http://127.0.0.1:"))

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve(small_demo, tmp_path):
    servers = []
    yield lambda *flags: servers.append(Server(small_demo / "photos", tmp_path, *flags)) or servers[-1]
    for server in servers:
        server.kill()


class Browser:
    """Keeps its cookie, and repeats a request until it is answered, as the page does."""

    def __init__(self, link):
        self.link, self.seen = link, []
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )

    def ask(self, message=None):
        body = message and json.dumps(message).encode()
        for _ in range(1200):
            try:
                self.seen.append(json.load(self.opener.open(self.link + "state", body)))
                return self.seen[-1]
            except HTTPError:
                raise
            except (OSError, HTTPException):
                time.sleep(0.1)
        raise TimeoutError

    def twice(self, view, step, **more):
        message = {"step": step, "turn": view["turn"], "time": time.time(), **more}
        return [self.ask(message) for _ in range(2)][-1]


def test_thirty_players_survive_reloads_double_clicks_and_a_killed_server(serve, small_demo):
    server, midway = serve(), threading.Event()

    def play(number):
        browser = Browser(server.link)
        view = browser.twice(browser.ask(), "start", name=f"=P, {number}")
        while view["phase"] != "done":
            if view["phase"] == "ready":
                view = browser.twice(view, "start")
            elif view["round"].startswith("round 2") and number % 10 == 0:
                view = browser.twice(view, "skip")
            else:
                browser.twice(view, "hide")
                view = browser.twice(browser.ask(), "finish", circles=[[number / 30, 0.5, "#ff0000"]] * 2)
            if view["round"].startswith("round 2"):
                midway.set()
        return browser.seen

    with ThreadPoolExecutor(30) as pool:
        playing, link = [pool.submit(play, number) for number in range(30)], server.link
        assert midway.wait(120)
        server.kill()
        server.start()
        seen = [json.dumps(each.result()) for each in playing]
    assert server.link == link

    signatures = sksim.extract_signatures(sksim.open_collection(small_demo / "photos"))
    rounds = study_rounds(server.log, signatures)
    assert rounds.groupby("group").player.nunique().tolist() == [15, 15]
    assert (len(rounds), rounds.target.nunique()) == (30 * ROUNDS, ROUNDS)
    assert not rounds.duplicated(["player", "target"]).any()
    assert rounds.points.map(len).value_counts().to_dict() == {2: 30 * ROUNDS - 3, 0: 3}
    assert rounds.groupby("player").target.agg(tuple).nunique() > 5  # each has their own order
    groups = rounds.groupby("player").group.first()
    for number, views in enumerate(seen):
        assert ("vivid" in views) == (groups[f"=P, {number}"] == "informed")
        assert ".jpg" not in views


def test_a_player_gets_nothing_beyond_their_turn(serve):
    server = serve()
    ann, other = Browser(server.link), Browser(server.link)
    assert not ann.ask()["guide"]
    view = ann.twice(ann.ask(), "start", name="Ann")
    assert view["picture"].startswith("data:image/jpeg")
    assert "picture" not in ann.twice(view, "hide")
    assert ann.twice(view, "start", name="Ann again")["player"] == "Ann"
    assert "taken" in other.twice(other.ask(), "start", name="ANN")["problem"]
    assert "60 letters" in other.twice(other.ask(), "start", name="a" * 61)["problem"]
    for circles in ([], [[0.5, 0.5, "nocolour"]], [[0.5, 0.5, "red"]] * 101, [[9e99, 0, "red"]]):
        assert "not saved" in ann.twice(view, "finish", circles=circles)["problem"]

    root = server.link.rstrip("/").rpartition("/")[0]
    for address, body in [
        (f"{root}/", None),
        (f"{root}/state", None),
        (f"{server.link}rounds.csv", None),
        (f"{server.link}state", b"[1]"),
        (f"{server.link}state", b" " * 20_000 + b"{}"),
    ]:
        with pytest.raises((HTTPError, ConnectionError)):
            ann.opener.open(address, body)
    assert ann.ask()["phase"] == "draw"


def test_it_is_played_on_a_phone(serve, chromium):
    from lab.driver import press
    from playwright.sync_api import expect, sync_playwright

    server = serve("--seconds=1")

    def play():
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
            page.goto(server.link)
            expect(page.get_by_text("I <i>agree</i>.")).to_be_visible()
            page.get_by_label("Name").fill("<b>Ann")
            page.get_by_role("button", name="Start").dblclick()
            expect(page.get_by_alt_text("The photo to remember")).to_be_in_viewport(
                ratio=0.95, timeout=20_000
            )
            for number in range(ROUNDS + 1):
                expect(page.get_by_role("status")).to_contain_text("Draw what", timeout=20_000)
                if number == 1:
                    page.reload()
                    expect(page.get_by_role("heading", level=4).first).to_have_text(
                        f"<b>Ann, round 1 of {ROUNDS}"
                    )
                page.get_by_label("red", exact=True).tap()
                page.locator(".sksim-sheet").tap()
                assert page.evaluate("document.documentElement.scrollWidth") <= 360
                press(page, "Find it")
                expect(page.get_by_role("status")).to_contain_text("of 240.", timeout=20_000)
                if number < ROUNDS:
                    press(page, "Next round")
            expect(page.get_by_text("last round")).to_be_visible()

    with ThreadPoolExecutor(1) as thread:  # JupyterLab's tests may have a browser open in this one
        thread.submit(play).result()
    rows = pd.read_csv(server.log)
    assert rows[["player", "color", "x"]].round(1).values.tolist() == [["<b>Ann", "#c62f26", 0.5]] * ROUNDS
