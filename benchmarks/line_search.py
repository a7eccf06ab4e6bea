"""The accuracy of line search on the public sets, with the half that chose no constant reported apart.

python benchmarks/line_search.py DATA                          hog and best
python benchmarks/line_search.py DATA --methods best deep      which takes hours without a GPU
python benchmarks/line_search.py DATA --tuning --leave-out     best without each step, on the tuning halves
"""

import argparse
import dataclasses
import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from halves import tuning_half

import sksim
from sksim.data.collection import Collection
from sksim.edges.matching.best import best
from sksim.edges.methods import build_index
from sksim.edges.sketch import read_sketch

SETS = {  # the folders of the photos and of any other sketches
    "contours": ("contours", None),
    "qmul-chairs": ("qmul-chairs", None),
    "qmul-shoes": ("qmul-shoes", None),
    "sketchy60": ("sketchy60", None),
    "flickr15k": ("flickr15k", "quickdraw"),
    "flickr15k-originals": ("flickr15k", None),
}
NEVER_TUNED_ON = "flickr15k-originals"
BATCH = 64


def open_set(data, name, most_photos):
    root, sketches = SETS[name]
    bench = sksim.open_benchmark(data / root, sketches and data / sketches)
    return bench if len(bench.photos) <= most_photos else sampled(bench, most_photos)


def sampled(bench, count):
    """The benchmark with a fixed random sample of its photos."""
    names = bench.photos.names
    chosen = set(sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())[:count])
    photos = Collection(
        [file for file in bench.photos.files if file.name in chosen], {}, bench.photos.folders
    )
    positions = {name: i for i, name in enumerate(photos.names)}
    members = {
        label: [positions[names[i]] for i in found if names[i] in chosen]
        for label, found in bench.members.items()
    }
    queries = [query for query in bench.queries if members[query.label]]
    return dataclasses.replace(bench, photos=photos, members=members, queries=queries)


def tuning_sketches(name, bench):
    """The names of the sketches in a set's tuning half."""
    if name == NEVER_TUNED_ON:
        return set()
    units = {query.file.name: Path(query.label).stem for query in bench.queries}
    tuning = tuning_half(name, list(units.values()))
    return {sketch for sketch, unit in units.items() if unit in tuning}


def measures(bench, system, sketches):
    """Each measure of each of the named sketches, which are scored once for both levels of relevance."""
    queries, index = (
        [each for each in bench.queries if each.file.name in sketches],
        build_index(bench.photos, **system),
    )
    scores = {}
    for start in range(0, len(queries), BATCH):
        files = [query.file for query in queries[start : start + BATCH]]
        rows = index.score([read_sketch(file.path) for file in files])
        scores |= {file.name: row for file, row in zip(files, rows, strict=True)}
    found = {}
    for relevance, level in bench.levels.items():
        level = dataclasses.replace(
            level, queries=[each for each in level.queries if each.file.name in scores]
        )
        matrix = np.stack([scores[query.file.name] for query in level.queries])
        result = sksim.evaluate(level, matrix, cutoffs=[1, 10])
        if relevance == "class":
            found |= {"MAP": result.ap, "P@10": result.precision.sel(k=10, drop=True)}
        else:
            found |= {f"acc@{k}": result.accuracy.sel(k=k, drop=True) for k in (1, 10)}
    return found


def cell(values, sketches):
    row = sksim.summarize(values.isel(query=values["query"].isin(list(sketches)).values)).iloc[0]
    return f"{row['mean']:.3f} ({row.low:.3f} to {row.high:.3f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--methods", nargs="+", default=["hog", "best"])
    parser.add_argument("--photos", type=int, default=np.inf, help="search at most so many photos of a set")
    parser.add_argument("--tuning", action="store_true", help="score no sketch of a held-out half")
    parser.add_argument("--leave-out", action="store_true", help="compare best with itself less each step")
    arguments = parser.parse_args()
    systems = {method: {"method": method} for method in arguments.methods}
    if arguments.leave_out:
        systems = {"best": {}} | {
            f"without {step}": {step: False} for step in best.__kwdefaults__ if step != "client"
        }

    for name in arguments.sets:
        bench = open_set(arguments.data, name, arguments.photos)
        everything, tuning = {query.file.name for query in bench.queries}, tuning_sketches(name, bench)
        halves = {"tuning half": tuning}
        if not arguments.tuning:
            halves |= {"held-out half": everything - tuning, "all": everything}
        halves = {half: sketches for half, sketches in halves.items() if sketches}
        if not halves:
            continue
        rows = {
            (measure, label): {half: cell(values, sketches) for half, sketches in halves.items()}
            for label, system in systems.items()
            for measure, values in measures(bench, system, set.union(*halves.values())).items()
        }
        table = pd.DataFrame.from_dict(rows, orient="index").sort_index(level=0, sort_remaining=False)
        print(f"\n{name}: {bench}\n{table.to_string()}", flush=True)


if __name__ == "__main__":
    main()
