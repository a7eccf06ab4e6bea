"""`summarize` and `compare`: from a record's measures for each unit to a table with a row for each cell."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data.inputs.checks import InputError, unknown
from .design import UNSAMPLED, Design, Names, Side
from .intervals import NEGLIGIBLE, Finding, holm, mean_of, paired_test, unpaired_test
from .variance import side_by_side

_COLUMNS = ["difference", "low", "high", "p", "wins", "ties", "losses", "n", "n_groups"]


def summarize(
    values: xr.DataArray, *, over: Names = None, groups: Names = None, bounds: Sequence[float] | None = None
) -> pd.DataFrame:
    """The mean of a measure over its units, with a 95% interval, for each cell.

    Units that belong together, such as the keyframes of one video or the sketches of one class, count as one
    independent observation. A single group gives no interval.

    Parameters
    ----------
    values
        A measure for each unit, such as ``cube.target_score`` or ``result.ap``. NaN marks a unit that does not
        count. To average over a dimension as well, pass ``values.mean(dimension)``.
    over
        The dimension of the units, if it is not ``target``, ``query`` or ``sketch``. Several, such as
        ``["seed", "target"]``, pool the units of joined runs.
    groups
        One or more coordinates that say which units belong together. By default those that the record marks:
        ``target_source`` for targets, ``label`` for queries, and ``target`` and ``player`` for people's sketches.
    bounds
        The least and the most that a value can be. By default those that the measure carries.

    Returns
    -------
    ``mean``, ``low``, ``high`` and the number of units ``n``, indexed by the other dimensions.

    Examples
    --------
    >>> summarize(xr.DataArray([0, 0, 0, 0, 0], dims="query")).round(2)
       mean  low  high  n
    0   0.0  0.0  0.52  5
    """
    design = Design(values, over, groups, bounds)
    sample, _, limits = design.side()
    found, n_units = mean_of(sample, limits), _count(sample.values)
    return pd.DataFrame(
        {"mean": found.value, "low": found.low, "high": found.high, "n": n_units}, design.cells()
    )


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
    over: Names = None,
    groups: Names = None,
    bounds: Sequence[float] | None = None,
) -> pd.DataFrame:
    """Test differences in a measure, with Holm's correction over all rows.

    Units that both sides sampled are paired, and count only if both have a value. Units that one side alone
    sampled count too, unpaired: those of another seed, another collection or another group of people.

    Parameters
    ----------
    values, over, groups, bounds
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
    The ``difference`` in the mean with its 95% interval ``low`` to ``high``; the corrected two-sided ``p``; the
    paired units that are ``wins``, ``ties`` and ``losses``; and the ``n`` units and ``n_groups`` groups that the
    row rests on. The index has the other dimensions, and a level ``baseline`` for pairs. The intervals are not
    corrected.

    Examples
    --------
    >>> scores = xr.DataArray([[0.1, 0.2, 0.3], [0.4, 0.4, 0.7]], {"ranker": ["old", "new"]}, ("ranker", "target"))
    >>> compare(scores, "ranker", baseline="old").round(2)  # doctest: +NORMALIZE_WHITESPACE
            difference   low  high     p  wins  ties  losses  n  n_groups
    ranker
    new            0.3  0.05  0.55  0.04     3     0       0  3         3
    """
    design = Design(values, over, groups, bounds, of_differences=along is None)
    if along is None:
        if baseline is not None or pairs is not None:
            raise InputError("Name the dimension of the labels to compare, as in along='strategy'.")
        sample, _, limits = design.side()
        rows = _rows(paired_test(sample, limits), sample.values, _count(sample.values))
        return _table(rows, design.cells())

    labels, side_of = _sides(design, along)
    chosen = _chosen_pairs(labels, baseline, pairs)
    dims = design.cell_dims if along in design.cell_dims else [*design.cell_dims, along]
    levels = [[label for label, _ in chosen] if dim == along else values.get_index(dim) for dim in dims]
    cells = pd.MultiIndex.from_product(levels, names=dims)
    # A pair is tested in all of its cells at once. The table has the order of the dimensions.
    pair_of = np.indices(tuple(map(len, levels)))[dims.index(along)].ravel()
    rows = np.empty((len(cells), len(_COLUMNS)))
    for number, (label, other) in enumerate(chosen):
        rows[pair_of == number] = _compared(side_of(label), side_of(other))
    index = cells.to_frame(index=False)
    if baseline is None:
        index["baseline"] = [chosen[number][1] for number in pair_of]
    return _table(rows, index.set_index(list(index)).index)


def _compared(first: Side, second: Side) -> np.ndarray:
    """A row of the table for each cell of the two sides."""
    units = np.hsplit(side_by_side([first.units, second.units]), 2)
    opposite, is_shared = _at_units(second, units[1], units[0])
    differences = first.sample.values - opposite
    n_paired = _count(differences)
    first = _without(first, is_shared & np.isnan(opposite), n_paired)
    opposite, is_shared = _at_units(first, units[0], units[1])
    second = _without(second, is_shared & np.isnan(opposite), n_paired)

    n_units = _count(first.sample.values) + _count(second.sample.values) - n_paired
    is_paired, found = (n_paired == n_units) & (n_units > 0), np.empty((len(Finding._fields), len(n_units)))
    if is_paired.any():
        paired = Side(
            first.sample._replace(values=differences), first.units, first.bounds.less(second.bounds)
        )
        sample, _, bounds = paired.rows(is_paired)
        found[:, is_paired] = paired_test(sample, bounds)
    if not is_paired.all():
        sides = first.rows(~is_paired), second.rows(~is_paired)
        found[:, ~is_paired] = unpaired_test([side.sample for side in sides], [side.bounds for side in sides])
    return _rows(Finding(*found), differences, n_units)


def _at_units(side: Side, own: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The side's values at other units, and whether it sampled them. Units are numbered alike within a row."""
    n_cells, width = len(side.sample.values), own.shape[1] + wanted.shape[1]
    values, sampled = np.full((n_cells, width), np.nan), np.zeros((n_cells, width), bool)
    np.put_along_axis(values, own, side.sample.values, axis=1)
    np.put_along_axis(sampled, own, side.units != UNSAMPLED, axis=1)
    return np.take_along_axis(values, wanted, axis=1), np.take_along_axis(sampled, wanted, axis=1)


def _without(side: Side, dropped: np.ndarray, n_paired: np.ndarray) -> Side:
    """The side less some units. Where no unit has a value on both sides, they are two samples, and stay whole."""
    values = np.where(dropped & (n_paired > 0)[:, None], np.nan, side.sample.values)
    return side._replace(sample=side.sample._replace(values=values))


def _rows(found: Finding, differences: np.ndarray, n_units: np.ndarray) -> np.ndarray:
    outcomes = differences >= NEGLIGIBLE, np.abs(differences) < NEGLIGIBLE, differences <= -NEGLIGIBLE
    counts = np.where(_count(differences) > 0, np.sum(outcomes, axis=2), np.nan)
    return np.column_stack([found.value, found.low, found.high, found.p, *counts, n_units, found.n_groups])


def _table(rows: np.ndarray, cells: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame(rows, cells, _COLUMNS)
    counts = [name for name in _COLUMNS[_COLUMNS.index("wins") :] if table[name].notna().all()]
    return table.assign(p=holm(table.p.to_numpy())).astype(dict.fromkeys(counts, int))


def _count(values: np.ndarray) -> np.ndarray:
    return np.count_nonzero(~np.isnan(values), axis=1)


def _sides(design: Design, along: str) -> tuple[pd.Index, Callable[[Any], Side]]:
    """The labels of a dimension, or of a coordinate that divides the units, and the side that each stands for."""
    if along in design.cell_dims:
        labels = design.values.get_index(along)
        return labels, lambda label: design.side({along: labels.get_loc(label)})
    dividing = [str(name) for name, each in design.values.coords.items() if design.over[-1] in each.dims]
    if along not in dividing:
        raise unknown("dimension to compare along", along, design.cell_dims + dividing)
    sides = design.values[along].variable
    labels = pd.Index(sides.values.ravel(), name=along).dropna().unique().sort_values()
    return labels.drop("", errors="ignore"), lambda label: design.side(members=sides == label)


def _chosen_pairs(labels: pd.Index, baseline: Any, pairs: Iterable[tuple] | None) -> list[tuple]:
    if baseline is not None and pairs is not None:
        raise InputError("Give a baseline or pairs, not both.")
    if not labels.is_unique:
        raise InputError(
            f"{labels.name} has {labels[labels.duplicated()][0]!r} twice. Give each its own label."
        )
    if baseline is not None:
        named, chosen = [baseline], [(label, baseline) for label in labels if label != baseline]
    else:
        chosen = list(combinations(labels, 2) if pairs is None else pairs)
        named = [label for pair in chosen for label in pair]
    for label in named:
        if label not in labels:
            raise unknown(str(labels.name), label, map(str, labels))
    for label, other in chosen:
        if label == other:
            raise InputError(f"{label!r} cannot be compared with itself.")
    return chosen
