"""The cube: each measure of a simulation for each cell and target, as a plain xarray Dataset."""

from typing import Any

import numpy as np
import xarray as xr

from ..data.errors import InputError
from ..data.records import SHARE, with_ceiling
from ..data.store import provenance
from ..stats.records import mean_variables
from .measures import RECALL_AT, chance_score
from .signatures import Signatures

DIMS = ("strategy", "sigma", "n_circles", "ranker")


def build_cube(
    kind: str,
    measures: np.ndarray,
    grid: dict[str, list],
    signatures: Signatures,
    targets: dict[str, Any],
    parameters: dict[str, Any],
) -> xr.Dataset:
    """The record of a simulation, with the mean of each measure and its interval.

    ``measures`` has the axes of ``grid``, then the targets, then the measures in the order of `measure`.
    ``targets`` are their coordinates.
    """
    dims, top_k = (*grid, "target"), parameters["top_k"]
    score, mrr, *recall = np.moveaxis(measures, -1, 0)
    cube = xr.Dataset(
        {
            "target_score": (dims, score),
            "target_mrr": (dims, mrr, SHARE),
            "target_recall": ((*grid, "at", "target"), np.stack(recall, axis=-2), SHARE),
        },
        coords=grid | {"at": list(RECALL_AT)} | targets,
        attrs=provenance(kind, parameters, signatures.fingerprint)
        | {
            "top_k": top_k,
            "chance": chance_score(parameters["n_images"], top_k),
            "ceiling": (top_k - 1) / top_k,
        },
    )
    cube = with_ceiling(cube, "target_score", cube.attrs["ceiling"])
    for name in ("score", "mrr", "recall"):
        cube.update(mean_variables(cube[f"target_{name}"], name))
    return cube


def scores_of_one_run(cube: xr.Dataset) -> xr.DataArray:
    """``target_score`` over all of `DIMS` and the targets, also where one label of a dimension was selected."""
    if not isinstance(cube, xr.Dataset) or not {"target_score", *DIMS} <= set(cube.variables):
        raise InputError(
            "This is not a cube of colour sketches. Give what simulate returns, or load scores.nc."
        )
    scores = cube.target_score
    if others := [dim for dim in scores.dims if dim not in (*DIMS, "target")]:
        raise InputError(f"This holds several runs. Select one, as in cube.isel({others[0]}=0).")
    return scores.expand_dims([dim for dim in DIMS if dim not in scores.dims]).transpose(*DIMS, "target")
