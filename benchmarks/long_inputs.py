"""How the fits to a log, and reading a list of labels, grow at ten times the size."""

import tempfile
from pathlib import Path

import numpy as np
from timing import data, peak_gigabytes, seconds

import sksim
from sksim.color.people.errors import PEOPLE
from sksim.color.people.log import Log, LoggedSketch
from sksim.color.people.prediction import redraw
from sksim.color.sketching import Person
from sksim.data.labels import read_list


def simulated_log(signatures, n_targets, frames):
    """Ten sketches of three circles for each target, which is a run of ``frames`` images."""
    sketches = [
        LoggedSketch(f"{target} {i}", str(target), np.arange(frames) + target * frames, np.zeros((3, 5)))
        for target in range(n_targets)
        for i in range(10)
    ]
    return redraw(Log(signatures, sketches), Person(error=PEOPLE), PEOPLE.sigma)


def read_labels(n_classes):
    """Each class has the same 50 file names."""
    names = [f"class{label}/{number}.jpg" for label in range(n_classes) for number in range(50)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "list.txt")).write_text(
            "".join(f"{Path(name).parent} {name}\n" for name in names)
        )
        return read_list(path, names, "photo", {})


if __name__ == "__main__":
    signatures = sksim.extract_signatures(sksim.open_collection(data("flickr15k/images")))
    work = {
        "fit_error, 50 sketches of videos with {} keyframes": (
            60,
            lambda n: sksim.fit_error(simulated_log(signatures, 5, n)),
        ),
        "calibrate, {} targets": (15, lambda n: sksim.calibrate(simulated_log(signatures, n, 1))),
        "a list of {} classes": (100, read_labels),
    }
    for name, (size, run) in work.items():
        run(size // 3)  # compiles
        small, large = (seconds(lambda n=n, run=run: run(n)) for n in (size, 10 * size))
        print(
            f"{name.format(10 * size)}: {large:.1f} s, {large / small:.1f} times a tenth of that", flush=True
        )
    print(f"peak memory of all: {peak_gigabytes():.2f} GB")
