"""How long `sksim game` takes to answer 30 scripted players who never pause, on the Flickr15K photos."""

import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from timing import data

PLAYERS = 30
CIRCLES = [[0.2 * number, 0.5, "#c62f26"] for number in range(1, 5)]


def play(link, name):
    """The seconds that each answer took."""
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    view, waits = json.load(opener.open(link + "state")), []
    while view["phase"] != "done":
        step = {"look": "hide", "draw": "finish"}.get(view["phase"], "start")
        message = {"step": step, "turn": view["turn"], "name": name, "time": time.time(), "circles": CIRCLES}
        start = time.perf_counter()
        view = json.load(opener.open(link + "state", json.dumps(message).encode()))
        waits.append(time.perf_counter() - start)
    return waits


def main():
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("sksim"), "game", data("flickr15k/images")]
        with subprocess.Popen(
            [*command, "--log", f"{folder}/log.csv", "--port=0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                link = next(line.strip() for line in server.stdout if line.startswith("http"))
                with ThreadPoolExecutor(PLAYERS) as pool:
                    waits = np.concatenate(list(pool.map(play, [link] * PLAYERS, map(str, range(PLAYERS)))))
            finally:
                server.terminate()
    print(
        f"{len(waits):,} answers: median {1e3 * np.median(waits):.0f} ms, longest {1e3 * waits.max():.0f} ms"
    )


if __name__ == "__main__":
    main()
