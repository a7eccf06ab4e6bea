"""Joining the records of several runs into one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ..data.inputs.checks import InputError, several
from ..data.storage.declarations import unit_dims

_OF_EACH_RUN = ("top_k", "chance", "ceiling", "fingerprint", "parameters", "versions")
_MOST_PADDING = 3  # how many times the memory of the runs it may take to line their units up by label


def join(results: Mapping[Any, xr.Dataset], dims: str | Sequence[str]) -> xr.Dataset:
    """One record from those of several runs, with a new dimension for each setting that differs between them.

    Each run's K and provenance become coordinates, as does any other attribute that differs. Units are lined up by
    label, with NaN for those that a run lacks. Where that would more than treble the memory, as with many seeds,
    each run's units fill numbered slots instead, and a coordinate such as ``target_label`` says who they are.

    Parameters
    ----------
    results
        Each run's record, by its setting or by a tuple of settings.
    dims
        The name of each setting.

    Examples
    --------
    >>> runs = {seed: xr.Dataset({"score": ("target", [0.5])}, {"target": [seed]}, {"top_k": 9}) for seed in (0, 1)}
    >>> dict(join(runs, "seed").sizes), join(runs, "seed").top_k.values.tolist()
    ({'seed': 2, 'target': 2}, [9, 9])
    """
    dims = several(dims)
    if not isinstance(results, Mapping):
        raise InputError("Give the results as a dict by setting, such as {0: first, 1: second}.")
    runs = {key if isinstance(key, tuple) else (key,): result for key, result in results.items()}
    if not runs or any(len(key) != len(dims) for key in runs):
        raise InputError(f"Give one or more results, each under a value for each of {', '.join(dims)}.")
    first = next(iter(runs.values()))
    if taken := set(dims) & {*first.variables, *first.dims}:
        raise InputError(f"The results already have {taken.pop()!r}. Give the new dimension another name.")
    promoted = [
        name
        for name, value in first.attrs.items()
        if isinstance(value, str | int | float | np.number)
        and name not in {*dims, *first.variables}
        and (name in _OF_EACH_RUN or any(run.attrs.get(name) != value for run in runs.values()))
    ]
    with_provenance = {
        key: run.assign_coords({name: run.attrs.get(name, np.nan) for name in promoted})
        for key, run in runs.items()
    }
    for dim in unit_dims(first):
        with_provenance = _with_units(with_provenance, dim)
    return _joined(with_provenance, dims)


def _with_units(runs: dict[tuple, xr.Dataset], dim: str) -> dict[tuple, xr.Dataset]:
    """The runs with their units' collection, which will tell them from padding, and in slots if need be."""
    labels = [run.get_index(dim) for run in runs.values() if dim in run.dims]
    n_distinct = labels[0].append(labels[1:]).nunique()
    has_slots = any(f"{dim}_label" in run.coords for run in runs.values())  # from an earlier join
    in_slots = has_slots or n_distinct > _MOST_PADDING * max(map(len, labels))

    def prepared(run: xr.Dataset) -> xr.Dataset:
        if f"{dim}_collection" not in run.coords:
            run = run.assign_coords({f"{dim}_collection": (dim, np.zeros(run.sizes[dim]))})
        if in_slots and f"{dim}_label" not in run.coords:
            slots = (dim, [f"slot {number:05}" for number in range(run.sizes[dim])], {"role": "slot"})
            run = run.assign_coords({f"{dim}_label": (dim, run[dim].values), dim: slots})
        return run

    return {key: prepared(run) if dim in run.dims else run for key, run in runs.items()}


def _joined(runs: dict[tuple, xr.Dataset], dims: list[str]) -> xr.Dataset:
    if not dims:
        return runs[()]
    dim, labels = dims[0], list(dict.fromkeys(key[0] for key in runs))
    parts = [
        _joined({key[1:]: run for key, run in runs.items() if key[0] == label}, dims[1:]) for label in labels
    ]
    joined = xr.concat(
        parts, xr.DataArray(labels, dims=dim), "all", "all", join="outer", combine_attrs="drop_conflicts"
    )
    # What describes a unit in the same way in every run, such as its name, stays one list.
    for name, values in list(joined.coords.items()):
        if dim in values.dims and set(values.dims) - set(dims):
            shared = values.variable.isel({dim: values.variable.notnull().argmax(dim)})
            is_padding = values.variable.isnull() & (not str(name).endswith("_collection"))
            if ((values.variable == shared) | is_padding).all():
                joined = joined.assign_coords({name: shared})
    return joined
