"""Several methods on one benchmark: quality, paired tests and time."""

import time
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.benchmark import Benchmark
from ..data.cache import empty_cache
from ..data.collection import Collection
from ..data.errors import unknown
from ..data.store import parameters_of, provenance
from ..stats import estimate, holm
from .audit import stacked
from .evaluation import evaluate
from .methods import build_index
from .search import search_edges
from .sketch import read_sketch

Methods = Mapping[str, Any]  # a label for each method, or for a dict of `evaluate`'s arguments

# The options of `best`, in the order in which they are added.
STEPS = {
    "strength": "edge strength",
    "crop": "cropping",
    "mirror": "mirror matching",
    "windows": "windows",
    "foreground": "foreground",
    "whiten": "whitening",
    "hubs": "hub handicap",
    "diffusion": "diffusion",
}
BUILD_UP = {
    "eoh": "eoh",
    "soft colour histograms": dict.fromkeys(STEPS, False),
    **{f"+ {step}": dict.fromkeys(list(STEPS)[i + 1 :], False) for i, step in enumerate(STEPS.values())},
}
LEAVE_OUT = {"best": "best"} | {f"without {step}": {option: False} for option, step in STEPS.items()}

_TIMED_PHOTOS, _TIMED_SKETCHES = 500, 9


def compare(bench: Benchmark, methods: Methods, *, seed: int = 0) -> xr.Dataset:
    """`evaluate` for each method, joined along a dimension ``system`` (in ``sel``, "method" is taken).

    Examples
    --------
    >>> import sksim
    >>> methods = {"chance": "chance", "coarse": {"method": "eoh", "blocks": 4}}
    >>> compare(sksim.open_benchmark(sksim.demo_folder()), methods).ap.shape
    (2, 120)
    """
    results = {label: evaluate(bench, seed=seed, **arguments_of(method)) for label, method in methods.items()}
    joined = stacked(results, "system")
    parameters = {label: parameters_of(result) for label, result in results.items()}
    return xr.Dataset(joined.data_vars, attrs=provenance("comparison", parameters, bench.fingerprint))


def arguments_of(method: Any) -> dict[str, Any]:
    """One value of `Methods` as keyword arguments."""
    return dict(method) if isinstance(method, Mapping) else {"method": method}


def paired_tests(result: xr.Dataset, *, baseline: str | None = None, in_turn: bool = False) -> pd.DataFrame:
    """Tests of the difference in AP on the same sketches.

    Parameters
    ----------
    baseline
        Set every other method against this one.
    in_turn
        Set each method against the one before it.

    Returns
    -------
    For each pair: the mean ``difference`` with its 95% interval, the two-sided ``p`` after Holm's correction
    over all the pairs, and the sketches on which the method ``wins``, ``ties`` and ``loses``.
    """
    names = result.system.values.tolist()
    if baseline not in names and not (baseline is None and in_turn):
        raise unknown("baseline", baseline, names)
    pairs = [(name, baseline) for name in names if baseline and name != baseline]
    pairs += [
        (name, before) for before, name in pairwise(names) if in_turn and baseline not in (before, name)
    ]
    labels = pd.DataFrame(pairs, columns=["method", "baseline"])
    gains = np.subtract(*(result.ap.sel(system=list(labels[side])).values for side in labels))
    found = estimate(gains)
    low, high = found.interval()
    counts = {"wins": gains > 0, "ties": gains == 0, "loses": gains < 0}
    return labels.assign(
        difference=found.mean,
        low=low,
        high=high,
        p=holm(found.p_value()),
        **{name: each.sum(axis=1) for name, each in counts.items()},
    )


def by_tuning(ap: xr.DataArray, tuned_classes: Iterable[object]) -> xr.DataArray:
    """AP along a new dimension ``classes``: those tuned on, the others, and all; NaN outside them."""
    tuned = ap.label.isin(list(map(str, tuned_classes)))
    parts = {"tuned-on classes": tuned, "other classes": ~tuned} if tuned.any() else {}
    parts = {name: among for name, among in (parts | {"all classes": tuned | ~tuned}).items() if among.any()}
    return stacked({name: ap.where(among) for name, among in parts.items()}, "classes")


def timings(bench: Benchmark, methods: Methods) -> pd.DataFrame:
    """What each method takes on this machine.

    Returns
    -------
    By method: the seconds to ``index`` a seeded sample of that many ``photos`` from an empty cache, and the
    median milliseconds of a ``search`` over the whole collection.
    """
    rng, photos, rows = np.random.default_rng(0), bench.photos, {}
    readable = [file for file in photos.files if file.name not in photos.skipped]
    sample = [readable[i] for i in rng.permutation(len(readable))[:_TIMED_PHOTOS]]
    sketches = [read_sketch(query.file.path) for query in bench.queries[:_TIMED_SKETCHES]]
    for label, method in methods.items():
        arguments = arguments_of(method)
        index = build_index(photos, **arguments)
        search = np.median([_seconds(search_edges, photos, sketch, method=index) for sketch in sketches])
        indexing = np.nan
        if "embeddings" not in arguments:  # those were made elsewhere, and for all the photos
            for files in (sample[:1], sample):  # the first round loads code and models
                with empty_cache():
                    indexing = _seconds(build_index, Collection(files, {}, photos.folders), **arguments)
        rows[label] = {"photos": len(sample), "index": indexing, "search": 1000 * search}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def _seconds(function: Any, *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start
