"""The paper's experiment: EOH at every grid and number of bins, on all the data and on its halves."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits

from ..data.benchmark import Benchmark
from ..data.errors import InputError
from ..data.jobs import run_jobs
from ..data.store import provenance
from .eoh import SIGMA, THRESHOLDS, check_setting, edge_pixels, histograms, photo_edges
from .evaluation import Result, mean_of, query_coords
from .measures import average_precision, chance_ap, precision_at, ranking, tie_breakers
from .paper import BINS, BLOCKS
from .sketch import read_queries
from .split import Halves, split_in_halves
from .vectors import unit

_MEASURES = ("ap", "precision_at_5", "hit_at_1", "half_ap", "nearest_sketch")
_BATCH = 512  # photos whose histograms are in memory at once


class _Shared(NamedTuple):
    photos: list[np.ndarray]
    sketches: list[np.ndarray]
    labels: np.ndarray
    relevant: np.ndarray
    ties: np.ndarray
    halves: Halves


def sweep_eoh(
    bench: Benchmark,
    *,
    blocks: Sequence[int] = BLOCKS,
    bins: Sequence[int] = BINS,
    seed: int = 0,
    client: Any = None,
) -> Result:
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
    >>> sweep_eoh(sksim.open_benchmark(sksim.demo_folder()), blocks=[4, 8], bins=[4, 6, 8]).map.shape
    (2, 3)
    """
    blocks, bins = (list(dict.fromkeys(np.atleast_1d(values).tolist())) for values in (blocks, bins))
    if not blocks or not bins:
        raise InputError("blocks and bins each need at least one value.")
    for setting in product(blocks, bins):
        check_setting(*setting)
    sketches = [edge_pixels(sketch) for sketch in read_queries(bench)]
    labels = np.array([query.label for query in bench.queries])
    ties, halves = tie_breakers(bench.relevant.shape, seed), split_in_halves(bench, seed=seed)
    shared = _Shared(photo_edges(bench.photos, client), sketches, labels, bench.relevant, ties, halves)
    settings = [*product(blocks, bins, ["angle"]), *product(blocks, [5], ["masks"])]
    with threadpool_limits(1, "blas"):  # the jobs use every core already
        found = dict(run_jobs(_measure, shared, settings, label="Sweeping EOH"))

    variables: dict[str, Any] = {"chance": ("query", chance_ap(bench.relevant))}
    for i, measure in enumerate(_MEASURES):
        by_angle = [[found[grid, count, "angle"][i] for count in bins] for grid in blocks]
        by_mask = [found[grid, 5, "masks"][i] for grid in blocks]
        variables[measure] = xr.DataArray(by_angle, dims=("blocks", "bins", "query"))
        variables[f"{measure}_masks"] = xr.DataArray(by_mask, dims=("blocks", "query"))
    parameters = {"blocks": blocks, "bins": bins, "seed": int(seed), "sigma": SIGMA, "thresholds": THRESHOLDS}
    return Result(
        variables | mean_of(variables["ap"], "map") | mean_of(variables["ap_masks"], "map_masks"),
        query_coords(bench) | {"blocks": blocks, "bins": bins, "half": ("query", halves.queries)},
        provenance("eoh sweep", parameters | {"split": halves.how}, bench.fingerprint),
    )


def _measure(shared: _Shared, setting: tuple[int, int, str]) -> list[np.ndarray]:
    """Each of `_MEASURES` for each query."""
    photos, sketches, labels, relevant, ties, halves = shared
    queries = unit(histograms(sketches, *setting))
    batches = (photos[start : start + _BATCH] for start in range(0, len(photos), _BATCH))
    order = ranking(np.hstack([queries @ unit(histograms(batch, *setting)).T for batch in batches]), ties)
    hits = np.take_along_axis(relevant, order, axis=1)

    half_ap, nearest_sketch = np.full((2, len(queries)), np.nan)
    train, test = halves.queries == "train", halves.queries == "test"
    if test.any():
        for among, photos_of_half in ((train, ~halves.test_photos), (test, halves.test_photos)):
            half_ap[among] = average_precision(
                hits[among][photos_of_half[order[among]]].reshape(among.sum(), -1)
            )
        alike = queries[test] @ queries[train].T
        nearest = ranking(alike, tie_breakers(alike.shape, 0))[:, 0]
        nearest_sketch[test] = labels[train][nearest] == labels[test]
    return [average_precision(hits), precision_at(hits, 5), precision_at(hits, 1), half_ap, nearest_sketch]
