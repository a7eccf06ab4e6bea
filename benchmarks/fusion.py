"""The weights of a query's parts, and what circles add to a line sketch.

python benchmarks/fusion.py DATA --fit     the weights of sksim/query/fusion.py, from the tuning halves
python benchmarks/fusion.py DATA           acc@1 and acc@10 with the shipped weights

The sketches are real. The circles are random pixels of the sketched photo, with the error that was fitted to people.
The words are the name of its class. The weights are those under which the targets are likeliest, with each set
counting alike.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from line_search import BATCH, cell, open_set, tuning_sketches
from scipy.optimize import minimize
from scipy.special import log_softmax

import sksim
from sksim.color.people import PEOPLE
from sksim.color.sketching import Person
from sksim.data.moments import standardised, without_misses
from sksim.edges.matching import pretrained
from sksim.query import fusion

SETS = ["sketchy60", "qmul-shoes", "qmul-chairs"]
SIZES = [1, 2, 4, 8]


class Queries:
    """A set's sketches, or those of its tuning half, each with circles and words for the same photo."""

    def __init__(self, data, name, only_tuning):
        self.bench = open_set(data, name, np.inf)
        self.photos, self.tuning = self.bench.photos, tuning_sketches(name, self.bench)
        queries = self.bench.levels["instance"].queries
        self.numbers = [
            i for i, each in enumerate(queries) if each.file.name in self.tuning or not only_tuning
        ]
        self.targets = [self.photos.position(queries[i].label) for i in self.numbers]
        self.sketches = [sksim.read_sketch(queries[i].file.path) for i in self.numbers]
        self.signatures, person = (
            sksim.extract_signatures(self.photos),
            Person(error=PEOPLE, photos=self.photos),
        )
        self.circles = [
            person.sketches(self.signatures, target, sigma=PEOPLE.sigma, seed=number)[0]
            for number, target in zip(self.numbers, self.targets, strict=True)
        ]

    def by_circles(self, size):
        return [
            sksim.score_images(self.signatures, each[:size], ranker="calibrated") for each in self.circles
        ]

    def by_lines(self, scorer):
        starts = range(0, len(self.sketches), BATCH)
        return np.vstack([scorer(self.sketches[start : start + BATCH]) for start in starts])

    def by_words(self):
        classes = [self.bench.queries[i].label.replace("_", " ") for i in self.numbers]
        words = {name: pretrained.text_embedding(name) for name in set(classes)}
        return np.array([words[name] for name in classes]) @ pretrained.photo_embeddings(self.photos).T


def fit(problems):
    """The weights for (targets, parts' scores) of each problem, by a conditional logit."""
    problems = [(targets, np.array(parts, np.float32)) for targets, parts in problems]
    scale = np.mean([parts.std(axis=2).mean(axis=1) for _, parts in problems], axis=0)

    def loss(weights):
        total, slope = 0, 0
        for targets, parts in problems:
            own = np.arange(len(targets)), targets
            log_chances = log_softmax(np.tensordot((weights / scale).astype(np.float32), parts, 1), axis=1)
            total -= log_chances[own].mean()
            slope += ((parts * np.exp(log_chances)).sum(axis=2) - parts[:, *own]).mean(axis=1)
        return total, slope / scale

    return (minimize(loss, np.ones(len(scale)), jac=True, tol=1e-2).x / scale).round(1)


def print_weights(sets, methods):
    def each_row(function, rows):
        return np.array([function(row) for row in rows])

    calibrated = {(s, k): k * each_row(without_misses, s.by_circles(k)) for s in sets for k in SIZES}
    for method in methods:
        lines = {s: s.by_lines(sksim.build_index(s.photos, method).closeness) for s in sets}
        print(
            f"per unit of {method} and circles:",
            fit((s.targets, [lines[s], c]) for (s, _), c in calibrated.items()),
        )
        if method == "deep":
            s = sets[0]
            print(
                "per unit of text, beside circles:", fit([(s.targets, [s.by_words(), calibrated[s, 2]])])[0]
            )
    hog = {s: each_row(standardised, s.by_lines(sksim.build_index(s.photos, "hog").score)) for s in sets}
    print("per deviation of hog:", fit((s.targets, [hog[s], c]) for (s, _), c in calibrated.items())[0])


def print_accuracies(name, queries, method):
    index, level = sksim.build_index(queries.photos, method), queries.bench.levels["instance"]
    lines = np.array([fusion.in_units(method, row) for row in queries.by_lines(index.closeness)])
    scores = {"lines alone": queries.by_lines(index.score)}
    for size in SIZES:
        circles = np.array([size * fusion.in_units("circles", row) for row in queries.by_circles(size)])
        scores |= {f"{size} circles alone": circles, f"lines and {size}": lines + circles}
    everything = {query.file.name for query in level.queries}
    halves, rows = {"held-out half": everything - queries.tuning, "all": everything}, {}
    for label, matrix in scores.items():
        accuracy = sksim.evaluate(level, matrix, cutoffs=[1, 10]).accuracy
        rows[label] = {
            (half, f"acc@{k}"): cell(accuracy.sel(k=k, drop=True), names)
            for half, names in halves.items()
            for k in (1, 10)
        }
    print(f"\n{name}, {method}\n{pd.DataFrame.from_dict(rows, orient='index').to_string()}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--methods", nargs="+", default=["best"], choices=["best", "deep"])
    arguments = parser.parse_args()
    sets = {name: Queries(arguments.data, name, only_tuning=arguments.fit) for name in SETS}
    if arguments.fit:
        return print_weights(list(sets.values()), arguments.methods)
    for method in arguments.methods:
        for name, queries in sets.items():
            print_accuracies(name, queries, method)


if __name__ == "__main__":
    main()
