"""How well one method ranks a benchmark's photos for its sketches."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import xarray as xr

from ..data.benchmark import Benchmark
from ..data.errors import InputError
from ..data.store import provenance
from ..stats import mean_interval
from .measures import average_precision, chance_ap, precision_at, precision_curve, ranking, tie_breakers
from .methods import build_index
from .sketch import read_queries

CUTOFFS = (1, 5, 10, 20, 100)
RECALLS = np.arange(21) / 20
_SHOWN = 10

T = TypeVar("T", xr.DataArray, xr.Dataset)


class Result(xr.Dataset):
    """A Dataset whose ``.map`` is the mean average precision, in place of xarray's method of that name."""

    __slots__ = ()

    @property
    def map(self) -> xr.DataArray:  # type: ignore[override]
        return self["map"]


def evaluate(bench: Benchmark, method: Any = "best", *, seed: int = 0, **options: Any) -> Result:
    """Rank all of a benchmark's photos for each of its sketches, and measure the rankings.

    Parameters
    ----------
    method, **options
        As in `build_index`. No method sees a label.
    seed
        Orders photos whose scores are equal.

    Returns
    -------
    A Dataset of

    - ``ap`` (query): average precision over the whole ranking, and ``chance``, that of a random order
    - ``map``, ``map_low``, ``map_high``: its mean, with a 95% interval over the sketches
    - ``precision`` (query, k) and ``curve`` (query, recall), the interpolated precision
    - ``top`` (query, rank): the first photos' names, and ``hit``, whether each is relevant

    Examples
    --------
    >>> import sksim
    >>> result = evaluate(sksim.open_benchmark(sksim.demo_folder()), method="eoh", blocks=8, bins=8)
    >>> result.ap.shape, bool(result.map > result.chance.mean())
    ((120,), True)
    """
    order, parameters = rank_photos(bench, method, seed, options)
    hits = np.take_along_axis(bench.relevant, order, axis=1)
    ap = xr.DataArray(average_precision(hits), dims="query")
    return Result(
        {
            "ap": ap,
            **mean_of(ap, "map"),
            "chance": ("query", chance_ap(bench.relevant)),
            "precision": (("query", "k"), np.transpose([precision_at(hits, k) for k in CUTOFFS])),
            "curve": (("query", "recall"), precision_curve(hits, RECALLS)),
            "top": (("query", "rank"), np.array(bench.photos.names)[order[:, :_SHOWN]]),
            "hit": (("query", "rank"), hits[:, :_SHOWN].copy()),
        },
        query_coords(bench)
        | {"k": list(CUTOFFS), "recall": RECALLS, "rank": np.arange(hits.shape[1])[:_SHOWN] + 1},
        provenance("evaluation", parameters, bench.fingerprint),
    )


def rank_photos(bench: Benchmark, method: Any, seed: int, options: dict[str, Any]) -> tuple[np.ndarray, dict]:
    """The photos' positions in rank order for each query, and the parameters that gave them."""
    sketches = read_queries(bench)
    index = build_index(bench.photos, method, **options)
    scores = index.score(sketches)
    if scores.shape != bench.relevant.shape or np.isnan(scores).any():
        raise InputError(f"A method must give {bench.relevant.shape} scores, none of them NaN.")
    return ranking(scores, tie_breakers(scores.shape, seed)), index.parameters | {"seed": int(seed)}


def query_coords(bench: Benchmark) -> dict[str, Any]:
    """The name, class and sketcher of each query."""
    files, labels, sketchers = zip(*bench.queries, strict=True)
    names = [file.name for file in files]
    return {"query": names, "label": ("query", list(labels)), "sketcher": ("query", list(sketchers))}


def mean_of(values: xr.DataArray, name: str) -> dict[str, xr.DataArray]:
    """The mean over the queries as ``name``, with its 95% interval as ``name_low`` and ``name_high``."""
    found = xr.apply_ufunc(mean_interval, values, input_core_dims=[["query"]], output_core_dims=[[], [], []])
    return dict(zip((name, f"{name}_low", f"{name}_high"), found, strict=True))


def mean_table(values: xr.DataArray) -> pd.DataFrame:
    """`mean_of` as a table of ``mean``, ``low``, ``high`` and ``sketches``, by the other dimensions."""
    columns = dict(zip(("mean", "low", "high"), mean_of(values, "").values(), strict=True))
    table = xr.Dataset(columns | {"sketches": values.count("query")}).reset_coords(drop=True)
    return table.to_dataframe([dim for dim in values.dims if dim != "query"])


def stacked(parts: Mapping[str, T], dim: str) -> T:
    """The parts along a new dimension, labelled by their keys."""
    return xr.concat(list(parts.values()), dim).assign_coords({dim: list(parts)})
