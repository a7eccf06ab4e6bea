"""Reading an EOH sweep as the paper would, and asking which measure its "MAP" can have been."""

import numpy as np
import pandas as pd
import xarray as xr

from ..stats import estimate, summarize
from .paper import TABLE_1

READINGS = {
    "MAP": "ap",
    "P@5": "precision_at_5",
    "hit at 1": "hit_at_1",
    "nearest training sketch": "nearest_sketch",
}
MASKS = "masks"


def mean_table(values: xr.DataArray) -> pd.DataFrame:
    """`sksim.summarize`, with the number of sketches under that name."""
    return summarize(values).rename(columns={"n": "sketches"})


def stacked(parts: dict, dim: str) -> xr.DataArray:
    """The parts along a new dimension, labelled by their keys."""
    return xr.concat(list(parts.values()), dim).assign_coords({dim: list(parts)})


def by_setting(sweep: xr.Dataset, measure: str = "ap") -> xr.DataArray:
    """A measure by (blocks, bins, query), with the bins as text and the mask reading as the last of them."""
    angles = sweep[measure].assign_coords(bins=sweep.bins.astype(str))
    return xr.concat([angles, sweep[f"{measure}_masks"].expand_dims(bins=[MASKS], axis=1)], "bins")


def train_and_test(sweep: xr.Dataset) -> pd.DataFrame:
    """The setting that is best on the training half, and its MAP on each half and on everything.

    Where the sketches are too few to split, the table is empty.
    """
    train, test = (by_setting(sweep, "half_ap").where(sweep.half == half) for half in ("train", "test"))
    if train.isnull().all():
        return pd.DataFrame()
    chosen = train.mean("query").argmax(...)
    parts = {"training half": train, "test half": test, "all sketches and photos": by_setting(sweep)}
    values = stacked({name: part.isel(chosen) for name, part in parts.items()}, "data")
    return mean_table(values).assign(blocks=values.blocks.item(), bins=values.bins.item())


def readings(sweep: xr.Dataset, *, bins: int = 8) -> xr.DataArray:
    """Each candidate for the paper's measure that these sketches allow, by (reading, blocks, query)."""
    found = sweep[list(READINGS.values())].sel(bins=bins).to_dataarray("reading")
    return found.assign_coords(reading=list(READINGS)).dropna("reading", how="all")


def fit_to_paper(sweep: xr.Dataset, *, bins: int = 8) -> pd.DataFrame:
    """How each reading agrees with the paper's Table 1, over the grids that the sweep shares with it.

    Returns
    -------
    For each reading, the closest first: its ``mean`` over those grids with a 95% interval, the ``paper``'s,
    the root-mean-square ``gap``, and whether it ``fits``, which is when the interval holds the paper's mean.
    The table is empty if no grid is shared.
    """
    if not (shared := [blocks for blocks in TABLE_1 if blocks in sweep.blocks]):
        return pd.DataFrame()
    ours = readings(sweep, bins=bins).sel(blocks=shared)
    paper = np.array([TABLE_1[blocks] for blocks in shared])
    table = mean_table(ours.mean("blocks")).assign(paper=paper.mean())
    table["gap"] = np.sqrt(np.mean((estimate(ours).mean - paper) ** 2, axis=1))
    table["fits"] = (table.low <= table.paper) & (table.paper <= table.high)
    return table.sort_values("gap")
