"""`summarize` and `compare`: from a record's measures for each unit to a table with a row for each cell."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.errors import InputError, unknown
from .intervals import NEGLIGIBLE, Sample, against_zero, holm, jackknife, share_interval, t_interval

# Each dimension of units, and its coordinate that says which units belong together.
UNITS = {"target": "target_source", "query": "label", "sketch": "target"}


def summarize(values: xr.DataArray, *, over: str | None = None, groups: str | None = None) -> pd.DataFrame:
    """The mean of a measure over its units, with a 95% interval, for each cell.

    Units that belong together, such as the keyframes of one video or the sketches of one class, count as one
    independent observation. A single group gives no interval.

    Parameters
    ----------
    values
        A measure for each unit, such as ``cube.target_score`` or ``result.ap``. NaN marks a unit that does not
        count. To average over a dimension as well, pass ``values.mean(dimension)``.
    over
        The dimension of the units, if it is not ``target``, ``query`` or ``sketch``.
    groups
        The coordinate that says which units belong together. By default that is ``target_source`` for targets,
        ``label`` for queries and ``target`` for people's sketches.

    Returns
    -------
    ``mean``, ``low``, ``high`` and the number of units ``n``, indexed by the other dimensions.

    Examples
    --------
    >>> summarize(xr.DataArray([0, 0, 0, 0, 0], dims="query")).round(2)
       mean  low  high  n
    0   0.0  0.0  0.52  5
    """
    record = _record(values, over, groups)
    sample = _sample(record)
    found = jackknife(sample)
    is_share = not ((sample.values < 0) | (sample.values > 1 + NEGLIGIBLE)).any()
    low, high = share_interval(found, sample.values) if is_share else t_interval(found)
    n_units = np.count_nonzero(~np.isnan(sample.values), axis=1)
    return pd.DataFrame({"mean": found.mean, "low": low, "high": high, "n": n_units}, _cells(record))


def mean_variables(values: xr.DataArray, name: str) -> dict[str, tuple]:
    """`summarize` as the variables ``name``, ``name_low`` and ``name_high`` of a record. The units come last."""
    table, columns = summarize(values), {name: "mean", f"{name}_low": "low", f"{name}_high": "high"}
    dims, shape = values.dims[:-1], values.shape[:-1]
    return {key: (dims, table[column].to_numpy().reshape(shape)) for key, column in columns.items()}


def compare(
    values: xr.DataArray,
    along: str | None = None,
    baseline: Any = None,
    *,
    pairs: Iterable[tuple[Any, Any]] | None = None,
    over: str | None = None,
    groups: str | None = None,
) -> pd.DataFrame:
    """Test differences in a measure, paired by unit, with Holm's correction over all rows.

    Two sides are compared on the units that both have. Sides that have different units, such as two
    collections or two groups of people, are compared unpaired, and have no wins or losses.

    Parameters
    ----------
    values, over, groups
        As in `summarize`.
    along
        The dimension whose labels are compared, such as "strategy", or a coordinate that divides the units.
        Without it, ``values`` are differences already, and are tested against 0.
    baseline
        The label that is subtracted from each other one.
    pairs
        (label, baseline) for each comparison. With neither this nor ``baseline``, all pairs are compared.

    Returns
    -------
    The mean ``difference`` with its 95% interval ``low`` to ``high``, the corrected two-sided ``p``, and the
    units that are ``wins``, ``ties`` and ``losses``. The index has the other dimensions, and a level
    ``baseline`` for pairs. The intervals are not corrected.

    Examples
    --------
    >>> scores = xr.DataArray([[0.1, 0.2, 0.3], [0.4, 0.4, 0.7]], {"ranker": ["old", "new"]}, ("ranker", "target"))
    >>> compare(scores, "ranker", baseline="old").round(2)  # doctest: +NORMALIZE_WHITESPACE
            difference   low  high     p  wins  ties  losses
    ranker
    new            0.3  0.05  0.55  0.04     3     0       0
    """
    record = _record(values, over, groups)
    if along is None:
        if baseline is not None or pairs is not None:
            raise InputError("Name the dimension of the labels to compare, as in along='strategy'.")
        return _tests(_cells(record), _sample(record))
    record = _with_dimension(record, along)
    chosen = _chosen_pairs(record.get_index(along), baseline, pairs)
    first = record.sel({along: [label for label, _ in chosen]})
    second = record.sel({along: [label for _, label in chosen]})

    cells = _cells(first)
    if baseline is None:
        cells = pd.MultiIndex.from_frame(
            cells.to_frame().assign(baseline=_cells(second).get_level_values(along))
        )
    ours, theirs = _sample(first), _sample(second)
    differences = ours.values - theirs.values
    units_differ = any({along, record.dims[-1]} <= set(each.dims) for each in values.coords.values())
    if units_differ or (chosen and np.isnan(differences).all()):
        return _tests(cells, ours, theirs)
    return _tests(cells, Sample(differences, ours.groups))


def _tests(cells: pd.Index, sample: Sample, minus: Sample | None = None) -> pd.DataFrame:
    found = jackknife(sample, minus)
    (low, high), p = against_zero(found)
    table = pd.DataFrame({"difference": found.mean, "low": low, "high": high, "p": holm(p)}, cells)
    outcomes = {
        "wins": sample.values >= NEGLIGIBLE,
        "ties": np.abs(sample.values) < NEGLIGIBLE,
        "losses": sample.values <= -NEGLIGIBLE,
    }
    for name, units in outcomes.items():
        table[name] = units.sum(axis=1) if minus is None else np.nan
    return table


def _record(values: xr.DataArray, over: str | None, groups: str | None) -> xr.DataArray:
    """The values with their units last, and each unit's group number as the coordinate ``_group``."""
    if not isinstance(values, xr.DataArray):
        raise InputError(
            f"Give one measure of a record, such as cube.target_score, not a {type(values).__name__}."
        )
    dims = [str(dim) for dim in values.dims]
    over = over or next((dim for dim in UNITS if dim in dims), None)
    if over is None:
        raise InputError(
            f"{values.name or 'The measure'} has no dimension of units ({', '.join(UNITS)}). Give a measure for "
            "each unit, such as cube.target_score, or name the dimension with over=."
        )
    if over not in dims:
        raise unknown("dimension", over, dims)
    if groups and groups not in values.coords:
        raise unknown("coordinate", groups, map(str, values.coords))
    name = groups or UNITS.get(over)
    labels = values[name if name in values.coords else over].variable
    numbers, _ = pd.factorize(labels.values.ravel(), use_na_sentinel=False)
    return values.assign_coords(_group=(labels.dims, numbers.reshape(labels.shape))).transpose(..., over)


def _with_dimension(record: xr.DataArray, along: str) -> xr.DataArray:
    """The record with ``along`` as a dimension. A coordinate of the units becomes one, by masking the others."""
    *dims, unit = record.dims
    if along in dims:
        return record
    dividing = [name for name, each in record.coords.items() if each.dims == (unit,) and name != "_group"]
    if along not in dividing:
        raise unknown("dimension to compare along", along, map(str, dims + dividing))
    sides = record[along].values
    labels = np.unique(sides)
    members = xr.DataArray(labels[:, None] == sides, {along: labels}, (along, unit))
    return record.drop_vars(along).where(members).transpose(..., unit)


def _chosen_pairs(labels: pd.Index, baseline: Any, pairs: Iterable[tuple] | None) -> list[tuple]:
    if baseline is not None and pairs is not None:
        raise InputError("Give a baseline or pairs, not both.")
    if baseline is not None:
        named, chosen = [baseline], [(label, baseline) for label in labels if label != baseline]
    else:
        chosen = list(combinations(labels, 2) if pairs is None else pairs)
        named = [label for pair in chosen for label in pair]
    for label in named:
        if label not in labels:
            raise unknown(str(labels.name), label, map(str, labels))
    return chosen


def _sample(record: xr.DataArray) -> Sample:
    shape = (int(np.prod(record.shape[:-1])), record.shape[-1])
    groups = record["_group"].variable.set_dims(dict(record.sizes))
    return Sample(record.values.astype(float).reshape(shape), groups.values.reshape(shape))


def _cells(record: xr.DataArray) -> pd.Index:
    """The labels of each cell, in the order of `_sample`."""
    if record.ndim == 1:
        return pd.RangeIndex(1)
    return record.isel({record.dims[-1]: 0}).coords.to_index()
