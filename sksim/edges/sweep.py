"""The paper's experiment: EOH at every grid and number of bins, on all the data and on its halves."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits

from ..data.benchmark import Benchmark
from ..data.inputs.checks import InputError, made_by, whole_number
from ..data.jobs import run_jobs
from ..data.storage.declarations import SHARE, with_ceiling
from ..data.storage.store import provenance
from ..stats.records import mean_variables
from .canny import SIGMA, THRESHOLDS
from .eoh import MASKS, check_setting, edge_pixels, histograms, photo_edges
from .evaluation import query_record
from .measures import average_precision, precision_at, rankings, ranks_of
from .paper import BINS, BLOCKS
from .sketch import read_queries
from .vectors import unit

_MEASURES = ("ap", "precision_at_5", "hit_at_1", "half_ap", "nearest_sketch")
_BATCH = 512  # sketches, and photos, whose histograms are in memory at once
_SKETCHERS = 10  # Flickr15K's
_FEWEST = 10  # sketches that can be split


class Halves(NamedTuple):
    queries: np.ndarray  # "train", "test", or "" for a sketch that is in neither half
    test_photos: np.ndarray  # booleans; the other photos are for training
    how: str  # "by sketcher", "within each class", "with their photos", or "" for too few sketches


class _Setting(NamedTuple):
    blocks: int
    bins: int = len(MASKS)
    orientation: str = "masks"


class _Shared(NamedTuple):
    bench: Benchmark
    photos: list[np.ndarray]  # the edge pixels of each
    sketches: list[np.ndarray]
    halves: Halves
    seed: int


def sweep_eoh(
    bench: Benchmark,
    *,
    blocks: Sequence[int] = BLOCKS,
    bins: Sequence[int] = BINS,
    seed: int = 0,
    client: Any = None,
) -> xr.Dataset:
    """Evaluate EOH for each grid and number of bins, and in the five-mask reading for each grid.

    Each picture's edges are found once.

    Parameters
    ----------
    seed
        Orders photos whose scores are equal, and splits the data; see `split_in_halves`.
    client
        A Dask client, to find the photos' edges on its workers.

    Returns
    -------
    A Dataset of ``map`` (blocks, bins) with its 95% interval ``map_low``, ``map_high``, and by query:

    - ``ap``, ``precision_at_5`` and ``hit_at_1`` over all photos, and the AP of a random order, ``chance``
    - ``half_ap``: AP among the photos of the query's own ``half``, "train" or "test" (NaN where it is "")
    - ``nearest_sketch``: whether the training sketch most like a test sketch is of its class (else NaN)

    ``map_masks`` (blocks,), ``ap_masks`` and so on hold the same for the mask reading.

    Examples
    --------
    >>> import sksim
    >>> sweep_eoh(sksim.open_benchmark(sksim.demo_folder()), blocks=[4, 8], bins=[4, 6, 8])["map"].shape
    (2, 3)
    """
    made_by("open_benchmark", "bench", bench, Benchmark)
    blocks, bins = checked_settings(blocks, bins)
    settings = [_Setting(*each, "angle") for each in product(blocks, bins)] + list(map(_Setting, blocks))
    seed = whole_number("seed", seed, least=0)
    sketches = [edge_pixels(sketch) for sketch in read_queries(bench)]
    halves = split_in_halves(bench, seed=seed)
    shared = _Shared(bench, photo_edges(bench.photos, client), sketches, halves, seed)
    with threadpool_limits(1, "blas"):  # the jobs use every core already
        found = dict(run_jobs(_measure, shared, settings, label="Sweeping EOH"))

    sweep = query_record(bench).assign_coords(blocks=blocks, bins=bins, half=("query", halves.queries))
    for name in _MEASURES:
        by_angle = [[found[_Setting(grid, count, "angle")][name] for count in bins] for grid in blocks]
        sweep[name] = ("blocks", "bins", "query"), by_angle, SHARE
        sweep[f"{name}_masks"] = ("blocks", "query"), [found[_Setting(grid)][name] for grid in blocks], SHARE
    most_of_five = [min(len(bench.members[query.label]) / 5, 1) for query in bench.queries]
    for name in ("precision_at_5", "precision_at_5_masks"):
        sweep = with_ceiling(sweep, name, ("query", most_of_five))
    parameters = {"blocks": blocks, "bins": bins, "seed": seed, "sigma": SIGMA, "thresholds": THRESHOLDS}
    parameters |= {"split": halves.how, "relevance": bench.relevance}
    return sweep.assign(
        mean_variables(sweep.ap, "map") | mean_variables(sweep.ap_masks, "map_masks")
    ).assign_attrs(provenance("eoh sweep", parameters, bench.fingerprint))


def checked_settings(blocks: Sequence[int], bins: Sequence[int]) -> tuple[list[int], list[int]]:
    """The distinct grids and numbers of bins, if EOH can make them all."""
    grids, counts = (list(dict.fromkeys(np.atleast_1d(values).tolist())) for values in (blocks, bins))
    if not grids or not counts:
        raise InputError("blocks and bins each need at least one value.")
    for setting in product(grids, counts):
        check_setting(*setting)
    return grids, counts


def _measure(shared: _Shared, setting: _Setting) -> dict[str, np.ndarray]:
    """Each of `_MEASURES` for each query."""
    found = {name: np.full(len(shared.sketches), np.nan) for name in _MEASURES}
    ranked = rankings(_cosines(shared.sketches, shared.photos, setting), shared.seed)
    for i, (query, half, ranking) in enumerate(
        zip(shared.bench.queries, shared.halves.queries, ranked, strict=True)
    ):
        relevant = shared.bench.relevant_to(query)
        ranks = ranks_of(relevant, ranking)
        found["ap"][i] = average_precision(ranks)
        found["hit_at_1"][i], found["precision_at_5"][i] = precision_at(ranks, [1, 5])
        if half:
            in_half = shared.halves.test_photos[ranking] == (half == "test")
            found["half_ap"][i] = average_precision(ranks_of(relevant, ranking[in_half]))
    if shared.bench.relevance == "class":
        train, test = (np.flatnonzero(shared.halves.queries == half) for half in ("train", "test"))
        alike = _cosines([shared.sketches[i] for i in test], [shared.sketches[i] for i in train], setting)
        for i, ranking in zip(test.tolist(), rankings(alike, 0), strict=True):
            nearest = shared.bench.queries[train[ranking[0]]]
            found["nearest_sketch"][i] = nearest.label == shared.bench.queries[i].label
    return found


def _cosines(sketches: list[np.ndarray], others: list[np.ndarray], setting: _Setting) -> Iterator[np.ndarray]:
    """For each sketch, the cosines of its histogram with those of the other pictures."""

    def described(edges: list[np.ndarray]) -> Iterator[np.ndarray]:
        for start in range(0, len(edges), _BATCH):
            yield unit(histograms(edges[start : start + _BATCH], *setting))

    for queries in described(sketches):
        yield from np.hstack([queries @ batch.T for batch in described(others)])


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
