"""The paper's protocol: half of the sketches and photos for choosing a setting, and half for testing it."""

from typing import NamedTuple

import numpy as np

from ..data.benchmark import Benchmark

_SKETCHERS = 10  # Flickr15K's
_FEWEST = 10


class Halves(NamedTuple):
    queries: np.ndarray  # "train", "test", or "" for a sketch that is in neither half
    test_photos: np.ndarray  # booleans; the other photos are for training
    how: str  # "by sketcher", "within each class", "with their photos", or "" for too few sketches


def split_in_halves(bench: Benchmark, *, seed: int = 0) -> Halves:
    """Halve each class's photos, and the sketches: by sketcher if all ten are there, else by class too.

    A sketch takes part if its class has sketches and photos in both halves. At instance level, each sketch goes
    with its photo. Unless at least ten sketches take part, and at least half of all, nothing is split.
    """
    rng = np.random.default_rng(seed)
    labels = np.array([query.label for query in bench.queries])
    classes = np.full(len(bench.photos), -1)
    for number, members in enumerate(bench.members.values()):
        classes[members] = number if bench.relevance == "class" else 0  # else half of the sought photos
    test_photos = _every_other(classes, rng)
    share_in_test = np.array([test_photos[bench.members[label]].mean() for label in labels])

    sketchers, sketcher = np.unique([query.sketcher for query in bench.queries], return_inverse=True)
    if bench.relevance == "instance":
        how, test = "with their photos", share_in_test == 1
    elif len(sketchers) >= _SKETCHERS:
        how, test = "by sketcher", _every_other(np.zeros(len(sketchers)), rng)[sketcher]
    else:
        how, test = "within each class", _every_other(labels, rng)
    usable = np.full(len(labels), test.any() and not test.all())
    if bench.relevance == "class":
        usable &= np.isin(labels, labels[test]) & np.isin(labels, labels[~test])
        usable &= (share_in_test > 0) & (share_in_test < 1)
    if usable.sum() < max(_FEWEST, len(labels) / 2):
        how, usable = "", np.zeros_like(usable)
    return Halves(np.where(usable, np.where(test, "test", "train"), ""), test_photos, how)


def _every_other(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random half of each group."""
    chosen = np.zeros(len(groups), bool)
    chosen[np.lexsort((rng.random(len(groups)), groups))[1::2]] = True
    return chosen
