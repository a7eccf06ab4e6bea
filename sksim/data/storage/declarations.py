"""What a record declares of itself: its measures' bounds, who its units are, and which of them belong together.

Whoever makes a record says so with these functions, and `sksim.stats` reads it.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import xarray as xr

# The dimensions of units, each with the coordinates that group them even where they are not marked.
UNITS = {"target": ("target_source",), "query": ("label",), "sketch": ("target", "player")}
GROUP = {"role": "group"}  # the attributes of a coordinate that says which units belong together
SHARE = {"value_range": [0.0, 1.0]}  # the attributes of a measure from 0 to 1
PLACE = {"value_range": [1.0, np.inf]}  # and of a position in a list


def unit_coords(dim: str, labels: ArrayLike, collection: str, groups: Mapping[str, Any]) -> dict[str, Any]:
    """The coordinates of units with these labels, from the ``collection`` with this hash."""
    of_each = np.full(np.shape(labels), collection_number(collection))
    marked = {name: (dim, values, GROUP) for name, values in groups.items()}
    return {dim: labels, f"{dim}_collection": (dim, of_each)} | marked


def collection_number(collection: str) -> float:
    """A hash as a float, so that it is NaN for a unit that a joined run did not sample."""
    return float(int(collection[:12], 16))


def with_ceiling(record: "xr.Dataset", measure: str, ceiling: Any) -> "xr.Dataset":
    """The record with the most that a share can be, as a number or as an array over some of its dimensions.

    It is a coordinate, so that it follows the measure through selecting and joining.
    """
    name = f"{measure}_ceiling"
    record = record.assign({measure: record[measure].assign_attrs(SHARE, bounded_by=name)})
    return record.assign_coords({name: ceiling})


def unit_dims(record: "xr.Dataset | xr.DataArray") -> list[str]:
    """The record's dimensions of units."""
    declared = [str(dim) for dim in record.dims if f"{dim}_collection" in record.coords]
    return list(dict.fromkeys([*(dim for dim in UNITS if dim in record.dims), *declared]))
