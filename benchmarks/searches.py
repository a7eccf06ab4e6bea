"""One search with warm caches: from Python on 1,000 and on 14,660 photos, and as a whole process."""

import random
import subprocess
import sys
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from timing import data, median_seconds

import sksim

_FLIPS = cycle([np.fliplr, np.asarray])


def search_anew(photos, query):
    """A search keeps the scores of earlier sketches, so the circles move and every second drawing is mirrored."""
    if "circles" in query:
        query = query | {
            "circles": [(x + random.random() / 10, y, colour) for x, y, colour in query["circles"]]
        }
    lines = {"lines": next(_FLIPS)(sksim.read_image(query["lines"]))} if "lines" in query else {}
    return sksim.search(photos, **query | lines)


if __name__ == "__main__":
    sketch, painting = data("flickr15k/sketches/1/sail.png"), min(data("sketchy20/photos").rglob("*.jpg"))
    circles = [(0.5, 0.2, "#3a7bd5"), (0.5, 0.9, "green")]
    for folder in ("photos1k", "flickr15k/images"):
        photos = sksim.open_collection(data(folder))
        shown = sksim.search(photos, circles=circles, top_k=12).name
        queries = {
            "circles": {"circles": circles},
            "lines": {"lines": sketch},
            "a painting": {"painting": painting},
            "circles, lines and feedback": {
                "circles": circles,
                "lines": sketch,
                "feedback": [(shown[3], shown)],
            },
        }
        for name, query in queries.items():
            search = partial(search_anew, photos, query)
            search()
            print(f"{len(photos):,} photos, {name}: {1000 * median_seconds(search, 15):.0f} ms")

    command = Path(sys.executable).with_name("sksim")
    commands = {
        "import sksim": [sys.executable, "-c", "import sksim"],
        "sksim --help": [command, "--help"],
        "sksim search --circle": [command, "search", *photos.folders, "--circle", "0.5,0.2,#3a7bd5"],
        "sksim search SKETCH": [command, "search", *photos.folders, sketch],
    }
    for name, arguments in commands.items():
        run = partial(subprocess.run, arguments, check=True, capture_output=True)
        run()
        print(f"{name}: {median_seconds(run, 3):.2f} s")
