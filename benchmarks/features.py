"""The features that no other benchmark times, each at its usual size and at ten times that."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from long_inputs import simulated_log
from timing import data, seconds

import sksim
from sksim import views
from sksim.color.people import simulated_scores, study_power

RNG = np.random.default_rng(0)


def record(n_targets, first=0):
    """Scores in the 600 cells of the default cube, for targets in groups of five."""
    targets = first + np.arange(n_targets)
    coords = {"strategy": range(15), "cell": range(40), "target": targets}
    scores = xr.DataArray(RNG.random((15, 40, n_targets)), coords)
    return scores.assign_coords(video=("target", targets // 5, {"role": "group"}))


def crossed(n_players):
    """Ten rounds for each player of two groups."""
    player, target = np.indices((n_players, 10)).reshape(2, -1)
    coords = {"player": ("sketch", player), "target": ("sketch", target), "group": ("sketch", player % 2)}
    scores = xr.DataArray(RNG.random(len(player)), coords, "sketch")
    return partial(sksim.compare, scores, "group", groups=["player", "target"])


def svg(n_strokes, folder):
    lines = "".join(f'<path d="M{x} {y}l20 9"/>' for x, y in RNG.integers(0, 380, (n_strokes, 2)))
    (path := folder / "strokes.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="400" stroke="black">{lines}</svg>'
    )
    return partial(sksim.read_sketch, path)


def labelled_scores(n_sketches):
    bench = sksim.open_benchmark(sksim.demo_folder(sketches=n_sketches))
    rows, columns = [query.file.name for query in bench.queries][::-1], bench.photos.names[::-1]
    return partial(sksim.evaluate, bench, pd.DataFrame(RNG.random((len(rows), len(columns))), rows, columns))


def features(photos, colors, folder):
    """For each feature its usual size, and a function from a size to the work."""
    pools = [simulated_scores(colors, "Random", n, n_targets=40) for n in (4, 2)]

    def replay(ranker):
        return 15, lambda n: partial(sksim.replay, simulated_log(colors, n, 1), colors, ranker=ranker)

    def export(n):
        scores = record(50).isel(cell=slice(n))
        tests = sksim.compare(scores, "strategy")
        return partial(sksim.export_table, sksim.summarize(scores), folder / "table.tex", tests=tests)

    def of_images(work):
        return 1400, lambda n: partial(work, colors.take(list(range(n))))

    return {
        "summarize, 600 cells of {} targets": (500, lambda n: partial(sksim.summarize, record(n))),
        "compare, 560 cells of {} targets": (500, lambda n: partial(sksim.compare, record(n), "strategy", 0)),
        "compare, {} players crossed with targets": (40, crossed),
        "join, {} runs of other targets": (
            5,
            lambda n: partial(
                sksim.join, {i: record(100, 100 * i).to_dataset(name="a") for i in range(n)}, "seed"
            ),
        ),
        "export_table with all pairs' tests, {} cells of each strategy": (4, export),
        "a chart of {} cells of each strategy": (
            4,
            lambda n: views.dots(sksim.summarize(record(50).isel(cell=slice(n)))).to_dict,
        ),
        "read_sketch, an SVG of {} strokes": (50, partial(svg, folder=folder)),
        "evaluate, a labelled table for {} sketches": (120, labelled_scores),
        "simulate Distinctive, {} images": of_images(
            partial(sksim.simulate, strategies="Distinctive", sigmas=16)
        ),
        "drawing_guide, {} images": of_images(sksim.drawing_guide),
        "simulate_sessions, {} targets": (
            20,
            lambda n: partial(sksim.simulate_sessions, photos, n_targets=n),
        ),
        **{
            f"replay with {name}, {{}} targets": replay(name)
            for name in ("idf", "idf_l1", "idf_weighted", "bayes")
        },
        "simulated_scores, {} targets": (
            20,
            lambda n: partial(simulated_scores, colors, "Striking", 4, n_targets=n),
        ),
        "study_power, {} players": (
            40,
            lambda n: partial(study_power, *pools, players=n, rounds=10, trials=100),
        ),
    }


if __name__ == "__main__":
    photos = sksim.open_collection(data("flickr15k/images"))
    with tempfile.TemporaryDirectory() as folder:
        for name, (size, work) in features(photos, sksim.extract_signatures(photos), Path(folder)).items():
            work(size)()  # compiles, and fills the caches
            usual, large = seconds(work(size)), seconds(work(10 * size))
            print(
                f"{name.format(size)}: {usual:.2f} s, and {large / usual:.1f}× that for ten times as many",
                flush=True,
            )
