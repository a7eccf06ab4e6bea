"""The cube: a simulation's records for each target, summed up as a labelled xarray dataset."""

from typing import Any

import numpy as np
import xarray as xr

from ..data.store import provenance
from ..stats import mean_interval
from .measures import RECALL_AT, chance_score
from .signatures import Signatures

DIMS = ("strategy", "sigma", "n_circles", "ranker")


def build_cube(
    records: np.ndarray,
    grid: dict[str, Any],
    signatures: Signatures,
    targets: np.ndarray,
    parameters: dict[str, Any],
) -> xr.Dataset:
    """``records`` has the shape (measures and circles drawn, *DIMS, target)."""
    sources, top_k = signatures.groups[targets], parameters["top_k"]
    cube = xr.Dataset(
        coords=grid
        | {
            "at": list(RECALL_AT),
            "target": targets,
            "target_name": (
                "target",
                np.array([signatures.names[target] for target in targets], dtype=object),
            ),
            "target_source": ("target", sources),
        },
        attrs=provenance("scores", parameters, signatures.fingerprint)
        | {"top_k": top_k, "chance": chance_score(len(signatures), top_k), "ceiling": (top_k - 1) / top_k},
    )
    for name, dims, values in [
        ("score", DIMS, records[0]),
        ("mrr", DIMS, records[1]),
        ("recall", (*DIMS, "at"), np.moveaxis(records[2:-1], 0, -2)),
    ]:
        found = mean_interval(values, groups=sources, seed=parameters["seed"])
        for suffix, array in zip(("", "_low", "_high"), found, strict=True):
            cube[name + suffix] = (dims, array)
    cube["target_score"] = ((*DIMS, "target"), records[0])
    drawn = xr.DataArray(records[-1, :, 0, :, 0], dims=("strategy", "n_circles", "target"))
    cube["n_targets"] = drawn.count("target").isel(n_circles=0)
    cube["mean_circles"] = drawn.sum("target") / cube.n_targets.where(cube.n_targets > 0)
    return cube
