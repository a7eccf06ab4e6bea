"""How well one method ranks a benchmark's photos for its sketches."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from ..data.benchmark import Benchmark
from ..data.inputs.checks import InputError, made_by, several, whole_number
from ..data.storage.declarations import SHARE, unit_coords, with_ceiling
from ..data.storage.store import provenance
from ..stats.records import mean_variables
from . import measures
from .methods import as_method, build_index
from .sketch import read_queries

CUTOFFS = (1, 5, 10, 20, 100)
RECALLS = np.arange(21) / 20
_SHOWN = 10  # photos of each ranking
_BATCH_SKETCHES, _BATCH_SCORES = 64, 4_000_000  # the most that are in memory at once


class Ranked(NamedTuple):
    """One method's rankings of a benchmark, which are computed as they are read."""

    rankings: Iterator[np.ndarray]  # for each query, the photos' positions in rank order
    parameters: dict[str, Any]


class _Outcome(NamedTuple):
    """What is kept of one ranking."""

    ranks: np.ndarray  # of the relevant photos
    top: np.ndarray
    hit: np.ndarray


def evaluate(
    bench: Benchmark, method: Any = "best", *, cutoffs: Iterable[int] = CUTOFFS, seed: int = 0, **options: Any
) -> xr.Dataset:
    """Rank all of a benchmark's photos for each of its sketches, and measure the rankings.

    Parameters
    ----------
    method, **options
        As in `build_index`, or what your own model computed: an array (sketches, photos) of scores, the higher
        the better, or a pair of embeddings (sketches, photos), which are compared by cosine. Sketches are in the
        order of ``bench.queries``, and photos in that of ``bench.photos.names``. "scores.npy" and
        "sketches.npy+photos.npy" name such arrays in files.
    cutoffs
        The values of k.
    seed
        Orders photos whose scores are equal.

    Returns
    -------
    A Dataset with these measures for each ``query``:

    - ``ap``: average precision over the whole ranking, and ``chance``, that of a random order
    - ``reciprocal_rank`` of the first relevant photo
    - ``accuracy`` (k), whether a relevant photo is among the first k, and ``precision`` (k)
    - ``ap_at_k`` (k, convention), divided by all R relevant photos ("trec_eval"), by min(k, R) ("min_k"), or by
      those among the first k ("found")
    - ``curve`` (recall), the interpolated precision
    - ``top`` (rank): the first photos' names, and ``hit``, whether each is relevant

    ``result["map"]`` and ``result["mrr"]`` are the means of the first two, with 95% intervals in ``map_low``,
    ``map_high``, ``mrr_low`` and ``mrr_high``. `sksim.summarize` gives the mean of any measure.

    Examples
    --------
    >>> import sksim
    >>> bench = sksim.open_benchmark(sksim.demo_folder(), relevance="instance")
    >>> result = evaluate(bench, method=bench.relevant, cutoffs=[1, 10])
    >>> result.accuracy.shape, float(result["mrr"])
    ((120, 2), 1.0)
    """
    return evaluate_levels([bench], method, cutoffs=cutoffs, seed=seed, **options)[0]


def evaluate_levels(
    levels: list[Benchmark], method: Any = "best", *, cutoffs: Iterable[int], seed: int, **options: Any
) -> list[xr.Dataset]:
    """`evaluate` on benchmarks that have the same photos and sketches, with one ranking of each sketch."""
    if not (ks := sorted({whole_number("A cutoff", k) for k in several(cutoffs)})):
        raise InputError("cutoffs needs at least one value.")
    ranked = rank_photos(levels[0], method, seed, options)
    outcomes: dict[Benchmark, list[_Outcome]] = {level: [] for level in levels}
    for i, ranking in enumerate(ranked.rankings):
        for level in levels:
            relevant, top = level.relevant_to(level.queries[i]), ranking[:_SHOWN].copy()
            outcomes[level].append(_Outcome(measures.ranks_of(relevant, ranking), top, relevant[top]))
    return [_record(level, outcomes[level], ks, ranked.parameters) for level in levels]


def _record(bench: Benchmark, outcomes: list[_Outcome], ks: list[int], parameters: dict) -> xr.Dataset:
    ranks = [outcome.ranks for outcome in outcomes]
    top = [[bench.photos.names[photo] for photo in outcome.top] for outcome in outcomes]
    result = query_record(bench).assign(
        ap=("query", [measures.average_precision(each) for each in ranks], SHARE),
        reciprocal_rank=("query", [1 / each[0] for each in ranks], SHARE),
        accuracy=(("query", "k"), [[float(each[0] <= k) for k in ks] for each in ranks], SHARE),
        curve=(("query", "recall"), [measures.precision_curve(each, RECALLS) for each in ranks], SHARE),
        top=(("query", "rank"), top),
        hit=(("query", "rank"), [outcome.hit for outcome in outcomes]),
    )
    perfect = [np.arange(len(each)) + 1 for each in ranks]
    for name, dims, at_k in [
        ("precision", ("query", "k"), measures.precision_at),
        ("ap_at_k", ("query", "k", "convention"), measures.average_precision_at),
    ]:
        found, ceiling = ([[at_k(each, k) for k in ks] for each in rows] for rows in (ranks, perfect))
        result = with_ceiling(result.assign({name: (dims, found)}), name, (dims, ceiling))
    result = result.assign_coords(
        k=ks, convention=list(measures.CONVENTIONS), recall=RECALLS, rank=np.arange(len(top[0])) + 1
    )
    return result.assign(
        mean_variables(result.ap, "map") | mean_variables(result.reciprocal_rank, "mrr")
    ).assign_attrs(provenance("evaluation", parameters | {"relevance": bench.relevance}, bench.fingerprint))


def rank_photos(bench: Benchmark, method: Any, seed: int, options: dict[str, Any]) -> Ranked:
    """Score a batch of sketches at a time, so that memory does not grow with their number."""
    made_by("open_benchmark", "bench", bench, Benchmark)
    seed = whole_number("seed", seed, least=0)
    size = max(1, min(_BATCH_SKETCHES, _BATCH_SCORES // len(bench.photos)))
    client = options.pop("client", None)
    if (method := as_method(method, **options)).arrays:
        batches, parameters = method.arrays.scores(bench, size), method.arrays.parameters()
    else:
        index = build_index(bench.photos, method, client=client)
        sketches = read_queries(bench)
        batches = (index.score(list(islice(sketches, size))) for _ in range(0, len(bench.queries), size))
        parameters = index.parameters
    return Ranked(measures.rankings(_rows(bench, batches), seed), parameters | {"seed": seed})


def _rows(bench: Benchmark, batches: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    rows = (row for batch in batches for row in batch)
    for query, row in zip(bench.queries, rows, strict=True):
        if row.shape != (len(bench.photos),) or np.isnan(row).any():
            raise InputError(f"The sketch {query.file.name} needs a score for each photo, none of them NaN.")
        yield row


def query_record(bench: Benchmark) -> xr.Dataset:
    """The name, label and sketcher of each query, with the AP of a random order."""
    labels = [query.label for query in bench.queries]
    chance = measures.chance_ap([len(bench.members[label]) for label in labels], len(bench.photos))
    coords = unit_coords(
        "query", [query.file.name for query in bench.queries], bench.identity, {"label": labels}
    )
    coords["sketcher"] = ("query", [query.sketcher for query in bench.queries])
    return xr.Dataset({"chance": ("query", chance, SHARE)}, coords)
