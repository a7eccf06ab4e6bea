"""Several methods on one benchmark: quality, paired tests and time."""

import time
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .. import stats
from ..data.benchmark import Benchmark
from ..data.collection import Collection
from ..data.inputs.checks import InputError
from ..data.storage.cache import empty_cache
from ..data.storage.store import parameters_of, provenance
from .evaluation import CUTOFFS, evaluate_levels
from .methods import Methods, build_index, methods_by_name
from .search import search_edges
from .sketch import read_sketch

_TIMED_PHOTOS, _TIMED_SKETCHES = 500, 9


def compare(
    bench: Benchmark, methods: Methods, *, cutoffs: Iterable[int] = CUTOFFS, seed: int = 0
) -> xr.Dataset:
    """`evaluate` for each method, joined along a dimension ``system`` (in ``sel``, "method" is taken).

    Examples
    --------
    >>> import sksim
    >>> methods = {"chance": "chance", "coarse": {"method": "eoh", "blocks": 4}}
    >>> compare(sksim.open_benchmark(sksim.demo_folder()), methods).ap.shape
    (2, 120)
    """
    return _compare([bench], methods, cutoffs, seed)[bench.relevance]


def compare_levels(
    bench: Benchmark, methods: Methods, *, cutoffs: Iterable[int] = CUTOFFS, seed: int = 0
) -> dict[str, xr.Dataset]:
    """`compare` for each of ``bench.levels``: "class", "instance" or both."""
    levels = list(bench.levels.values())
    if len({tuple(query.file for query in level.queries) for level in levels}) == 1:
        return _compare(levels, methods, cutoffs, seed)
    return {level.relevance: compare(level, methods, cutoffs=cutoffs, seed=seed) for level in levels}


def _compare(levels: list[Benchmark], methods: Methods, cutoffs: Any, seed: int) -> dict[str, xr.Dataset]:
    if not (methods := methods_by_name(methods)):
        raise InputError("Give at least one method to compare.")
    results = {}
    for label in sorted(methods, key=lambda label: not methods[label].arrays):  # a wrong shape fails early
        try:
            results[label] = evaluate_levels(levels, methods[label], cutoffs=cutoffs, seed=seed)
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
    joined = {}
    for i, level in enumerate(levels):
        runs = {label: results[label][i].drop_attrs(deep=False) for label in methods}
        parameters = {label: parameters_of(results[label][i]) for label in methods}
        about = provenance("comparison", parameters, level.fingerprint)
        joined[level.relevance] = stats.join(runs, "system").assign_attrs(about)
    return joined


def paired_tests(result: xr.Dataset, *, baseline: str | None = None) -> pd.DataFrame:
    """`sksim.compare` of the methods' AP as columns: each ``method`` against the ``baseline``, or all pairs."""
    tests = stats.compare(result.ap, along="system", baseline=baseline).reset_index()
    if baseline is not None:
        tests.insert(1, "baseline", baseline)
    return tests.rename(columns={"system": "method"})


def timings(bench: Benchmark, methods: Methods) -> pd.DataFrame:
    """What each method takes on this machine. Scores and embeddings that were computed elsewhere have no row.

    Returns
    -------
    By ``system``: the seconds to ``index`` a seeded sample of that many ``photos`` from an empty cache, and the
    median milliseconds of a ``search`` over the whole collection.
    """
    rng, photos, rows = np.random.default_rng(0), bench.photos, {}
    paths = set(photos.paths)
    readable = [file for file in photos.files if file.path in paths]
    sample = [readable[i] for i in rng.permutation(len(readable))[:_TIMED_PHOTOS]]
    sketches = [read_sketch(query.file.path) for query in bench.queries[:_TIMED_SKETCHES]]
    for label, method in methods_by_name(methods).items():
        if method.arrays:
            continue
        index = build_index(photos, method)
        with empty_cache():  # which would hold a model's output for these sketches
            search = np.median([_seconds(search_edges, photos, sketch, method=index) for sketch in sketches])
        indexing = np.nan
        if method.build and not method.parameters.get("embeddings"):  # those fit no sample
            # A built-in's index may have come from the cache. A first round then loads its code and models.
            for files in [sample[:1], sample] if method.is_built_in else [sample]:
                with empty_cache():
                    indexing = _seconds(build_index, Collection(files, {}, photos.folders), method)
        rows[label] = [len(sample), indexing, 1000 * search]
    return pd.DataFrame.from_dict(rows, "index", columns=["photos", "index", "search"]).rename_axis("system")


def _seconds(function: Any, *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start
