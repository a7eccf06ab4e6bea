"""Reading a measure's design from what its record declares: its bounds, its units, and their groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..data.inputs.checks import InputError, several, unknown
from ..data.storage.declarations import GROUP, UNITS, unit_dims
from .intervals import Bounds
from .variance import Sample

Names = str | Sequence[str] | None

UNSAMPLED = -1  # in the place of a unit's number
_ROUNDING = 1e-6  # by which a value may pass its bound, as in float32


class Side(NamedTuple):
    """Some cells of a measure, as arrays with a row for each."""

    sample: Sample
    units: np.ndarray  # a number for each unit, the same wherever it occurs
    bounds: Bounds

    def rows(self, chosen: np.ndarray) -> "Side":
        def cut(array: np.ndarray) -> np.ndarray:
            return array[chosen] if len(array) == len(chosen) else array

        sample = Sample(self.sample.values[chosen], list(map(cut, self.sample.groupings)))
        return Side(sample, cut(self.units), Bounds(*map(cut, self.bounds)))


class Design:
    """A measure with its units last. ``over``, ``groups`` and ``bounds`` are as in `summarize`."""

    def __init__(
        self,
        values: xr.DataArray,
        over: Names,
        groups: Names,
        bounds: Sequence[float] | None,
        *,
        of_differences: bool = False,
    ) -> None:
        if not isinstance(values, xr.DataArray):
            raise InputError(
                f"Give one measure of a record, such as cube.target_score, not a {type(values).__name__}."
            )
        self.over = _dimensions_of_units(values, over)
        self.values = values = values.transpose(..., *self.over).astype(float)
        self.cell_dims = [str(dim) for dim in values.dims if dim not in self.over]
        dim = self.over[-1]
        collection = _present(values, [f"{dim}_collection"])
        who = [*collection, _labels(values, dim), *_present(values, [f"{dim}_name"])]
        units = _numbered([*who, *(values[other].variable for other in self.over[:-1])])
        self._units = units.where(collection[0].notnull(), UNSAMPLED) if collection else units
        names = _grouping_names(values, dim) if groups is None else several(groups)
        ways = [[*collection, _labels(values, name)] for name in names] or [who]
        self._groupings = list(map(_numbered, ways))
        self._bounds = _bounds(values, bounds, of_differences)

    def cells(self) -> pd.Index:
        """The labels of the cells, in the order of the rows."""
        if not self.cell_dims:
            return pd.RangeIndex(1)
        return self.values.count(self.over).coords.to_index()

    def side(self, place: dict[str, int] | None = None, members: xr.Variable | None = None) -> Side:
        """All cells, or those at this position on a dimension, or with only the units that are ``members``."""
        values, units = self.values.variable.isel(place), self._units
        if members is not None:
            values, units = values.where(members), units.where(members, UNSAMPLED)
        n_units = int(np.prod([values.sizes[dim] for dim in self.over]))

        def flat(array: xr.Variable) -> np.ndarray:
            array = array.isel(place, missing_dims="ignore")
            dims = self.over if set(array.dims) <= set(self.over) else values.dims
            whole = array.set_dims({dim: values.sizes[dim] for dim in dims})
            return whole.values.reshape(int(np.prod(whole.shape[: -len(self.over)])), n_units)

        rows = flat(values)
        # Where each unit has its own bounds, the widest hold for the mean of other units like them.
        least, most = (np.broadcast_to(flat(end), rows.shape) for end in self._bounds)
        counted = ~np.isnan(rows)
        bounds = Bounds(
            least.min(axis=1, initial=np.inf, where=counted), most.max(axis=1, initial=-np.inf, where=counted)
        )
        return Side(Sample(rows, list(map(flat, self._groupings))), flat(units), bounds)


def _dimensions_of_units(values: xr.DataArray, over: Names) -> list[str]:
    """The dimensions that a mean runs over, with that of the units themselves last."""
    dims, declared = [str(dim) for dim in values.dims], unit_dims(values)
    chosen = declared[:1] if over is None else several(over)
    if not chosen:
        raise InputError(
            f"{values.name or 'The measure'} has no dimension of units ({', '.join(UNITS)}). Give a measure for "
            "each unit, such as cube.target_score, or name the dimension with over=."
        )
    for dim in chosen:
        if dim not in dims:
            raise unknown("dimension", dim, dims)
    return sorted(chosen, key=lambda dim: dim in declared)


def _present(values: xr.DataArray, names: list[str]) -> list[xr.Variable]:
    return [values[name].variable for name in names if name in values.coords]


def _labels(values: xr.DataArray, name: str) -> xr.Variable:
    """A coordinate. For a dimension that `join` filled with slots, the labels of the units in them."""
    if name not in (*values.coords, *values.dims):
        raise unknown("coordinate", name, map(str, values.coords))
    if values[name].attrs.get("role") != "slot":
        return values[name].variable
    if f"{name}_label" not in values.coords:
        raise InputError(
            f"These values mix runs that sampled other units, slot by slot. To pool such runs, name their "
            f"dimension as in over=['seed', '{name}']. To subtract them, use compare with along=."
        )
    return values[f"{name}_label"].variable


def _grouping_names(values: xr.DataArray, dim: str) -> list[str]:
    return [
        str(name)
        for name, each in values.coords.items()
        if dim in each.dims and (GROUP.items() <= each.attrs.items() or name in UNITS.get(dim, ()))
    ]


def _numbered(labels: list[xr.Variable]) -> xr.Variable:
    """A number for each combination of the labels."""
    numbers = xr.Variable((), 0)
    for each in labels:
        codes, distinct = pd.factorize(each.values.ravel(), use_na_sentinel=False)
        numbers = numbers * len(distinct) + xr.Variable(each.dims, codes.reshape(each.shape))
        numbers = numbers.copy(data=pd.factorize(numbers.values.ravel())[0].reshape(numbers.shape))
    return numbers


def _bounds(values: xr.DataArray, given: Sequence[float] | None, of_differences: bool) -> list[xr.Variable]:
    """The bounds that are given, or else the tightest of the measure's own that its values keep to.

    xarray hands attributes on through arithmetic, after which they may no longer hold. Values without bounds are
    taken for shares if they can be: the opposite mistake would give no hit in ten an interval of no width.
    """

    def fits(least: xr.Variable, most: xr.Variable) -> bool:
        return not ((values.variable < least - _ROUNDING) | (values.variable > most + _ROUNDING)).any()

    if given is not None:
        if np.shape(given) != (2,) or not given[0] < given[1]:
            raise InputError(f"bounds must be the least and the most that a value can be, not {given!r}.")
        ends = [xr.Variable((), float(end)) for end in given]
        if not fits(*ends):
            raise InputError(f"Some values lie outside the bounds {given[0]:g} to {given[1]:g}.")
        return ends
    least, most = (xr.Variable((), float(end)) for end in values.attrs.get("value_range", (0.0, 1.0)))
    ceilings = [ceiling.fillna(most) for ceiling in _present(values, [values.attrs.get("bounded_by", "")])]
    for top in (*ceilings, most):
        ends = [least - top, top - least] if of_differences else [least, top]
        if fits(*ends):
            return ends
    return [xr.Variable((), -np.inf), xr.Variable((), np.inf)]
