"""The parameter batch: one papermill execution for each setting, joined into one cube."""

import json
import tempfile
from itertools import product
from pathlib import Path
from typing import cast

import xarray as xr

from ..color.settings import SETTINGS
from ..data import store
from ..data.errors import InputError
from ..data.jobs import run_jobs
from .execution import execute
from .inputs import Study
from .run import plain

NOTEBOOK = Path(__file__).with_name("one_setting.ipynb")


def run_batch(study: Study) -> xr.Dataset:
    """The cube of `simulate` with the further dimensions theta, merge_distance and position_weight.

    It also has ``tuples`` an image, ``pixel_score`` (see `sksim.color.settings.pixel_scores`) and, where the
    study has a log of ``people``, ``people_score``.
    """
    if study.signatures:
        raise InputError(
            "The parameter batch extracts signatures anew, so it needs photos, not saved signatures."
        )
    if min(study.n_targets, len(study.collection)) < 4:
        raise InputError(
            "The parameter batch needs at least 4 targets: half to choose by, and half to report on."
        )
    settings = list(product(study.thetas, study.merge_distances, study.position_weights))

    def one(folder: Path, setting: tuple[float, float, float]) -> xr.Dataset:
        values, out = dict(zip(SETTINGS, setting, strict=True)), folder / str(settings.index(setting))
        execute(NOTEBOOK, plain(dict(study) | values | {"out": out}))
        return store.load(out / "scores.nc")

    with tempfile.TemporaryDirectory() as folder:
        # θ changes slowest, so that two executions at once seldom extract the same signatures.
        cubes = dict(run_jobs(one, Path(folder), settings, label="Settings"))
    first = cubes[settings[0]]
    made = store.parameters_of(first) | study.pick("thetas", "merge_distances", "position_weights")
    made = {name: value for name, value in made.items() if name not in ("theta", "n_tuples", "signatures")}
    placed = [
        cube.expand_dims({name: [value] for name, value in zip(SETTINGS, setting, strict=True)})
        for setting, cube in cubes.items()
    ]
    joined = xr.combine_by_coords(
        placed, coords="minimal", compat="equals", join="exact", combine_attrs="drop"
    )
    return cast(xr.Dataset, joined).assign_attrs(first.attrs, kind="settings", parameters=json.dumps(made))
