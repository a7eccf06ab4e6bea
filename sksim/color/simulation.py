"""The experiment: simulated sketches of many targets, ranked over the whole collection, as a cube of scores."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from ..data.collection import Collection
from ..data.inputs.checks import InputError, labelled, positive, whole_number
from ..data.storage.declarations import SHARE, with_ceiling
from ..data.storage.store import provenance
from ..stats.records import mean_variables
from .experiment import Experiment, run_experiment
from .measures import RECALL_AT, chance_score, chosen_top_k
from .rankers import THETA, RankerLike, check_theta, rankers_by_name
from .signatures import Signatures, checked_signatures
from .sketching import ErrorModel, Person, check_pixels, choose_targets, gaussian, named_error
from .strategies import STRATEGIES, Strategy, strategies_by_name

SIGMAS = (1.0, 2.0, 4.0, 8.0, 16.0)
N_CIRCLES = (1, 2, 3, 4)
N_TARGETS, N_VARIATIONS = 500, 50
DIMS = ("strategy", "sigma", "n_circles", "ranker")


def simulate(
    signatures: Signatures,
    *,
    strategies: Iterable[str | Strategy] | Mapping[str, str | Strategy] = tuple(STRATEGIES),
    sigmas: Iterable[float] = SIGMAS,
    n_circles: Iterable[int] = N_CIRCLES,
    rankers: Iterable[RankerLike] | Mapping[str, RankerLike] = ("minmax", "idf"),
    n_targets: int = N_TARGETS,
    n_variations: int = N_VARIATIONS,
    top_k: int | None = None,
    theta: float = THETA,
    error: str | ErrorModel = gaussian,
    pixels: Collection | None = None,
    seed: int = 0,
    client: Any = None,
) -> xr.Dataset:
    """Simulate people who sketch a known image from memory, and score where the search puts it.

    The defaults are the paper's grid. No value depends on the other cells asked for, or on the number of
    cores or workers. With built-in rankers, an interrupted call resumes where it stopped.

    Parameters
    ----------
    strategies, rankers
        Names, functions or ``file.py:name``, or a dict of them by label. Beside the paper's strategies there are
        "Distinctive", which knows the collection, and "Striking", a rule that people can follow.
    sigmas
        The sizes of the user's error. A ranker is told the true one.
    n_circles
        The sizes of the sketches.
    n_targets
        How many images to look for. A smaller collection is used whole.
    n_variations
        Sketches for each target and cell. More targets narrow the intervals more cheaply than more variations.
    top_k
        K in the score (K − position) / K. By default min(1000, max(2, ⌈N / 10⌉)).
    theta
        A circle matches an image whose nearest tuple is at most this far.
    error
        The error model: "gaussian", "people" or your own; see `sksim.color.sketching`.
    pixels
        The collection that the signatures come from. People then draw its photos' pixels instead of the stored
        tuples, so that their sketches do not depend on the extractor. Only then do two extractors compare fairly.
    client
        A Dask client, to simulate on its workers.

    Returns
    -------
    The cube. ``target_score``, ``target_mrr`` and ``target_recall`` have each target's measures over (strategy,
    sigma, n_circles, ranker), for `summarize` and `compare`. ``score``, ``mrr`` and ``recall`` are their means,
    with 95% intervals in ``…_low`` and ``…_high``. ``n_targets`` and ``mean_circles`` say what was drawn.

    Examples
    --------
    >>> apart = Signatures([[40, 40, 50, 0, 0], [280, 200, 50, 0, 0]], [1, 1], [0, 1, 2])
    >>> simulate(apart, strategies=["Random"], sigmas=[1], n_circles=[1], rankers=["idf"], top_k=10).score.item()
    0.9
    """
    checked_signatures(signatures)
    if pixels is not None:
        check_pixels(signatures, pixels)
    grid = checked_grid(
        strategies, sigmas, n_circles, rankers, n_targets, n_variations, top_k, theta, error, seed
    )
    error_name, error = named_error(error)
    experiment = Experiment(
        signatures,
        people=[Person(strategy, error, pixels) for strategy in grid["strategy"].values()],
        sigmas=list(grid["sigma"]),
        n_circles=list(grid["n_circles"]),
        rankers=list(grid["ranker"].values()),
        n_variations=int(n_variations),
        top_k=chosen_top_k(top_k, len(signatures)),
        theta=float(theta),
        seed=int(seed),
    )
    targets = choose_targets(len(signatures), n_targets, seed)
    _check_size("cells × targets", math.prod(experiment.shape) * len(targets), 20_000_000)
    records = run_experiment(experiment, targets.tolist(), client)

    parameters = {
        "n_images": len(signatures),
        "n_tuples": len(signatures.points),
        "n_targets": int(n_targets),
        "error": error_name,
        "drawn_from": "tuples" if pixels is None else "pixels",
        "signatures": signatures.parameters,
    } | {name: getattr(experiment, name) for name in ("n_variations", "top_k", "theta", "seed")}
    labels = {dim: list(grid[dim]) for dim in DIMS}
    units = signatures.target_coords(targets, pixels)
    cube = build_cube("scores", records["measures"], labels, signatures, units, parameters)
    drawn = xr.DataArray(records["circles"], dims=(*DIMS, "target")).isel(sigma=0, ranker=0)
    cube["n_targets"] = drawn.count("target").isel(n_circles=0)
    cube["mean_circles"] = drawn.sum("target") / cube.n_targets.where(cube.n_targets > 0)
    return cube


def checked_grid(
    strategies: Any = "Random",
    sigmas: Any = 1,
    n_circles: Any = 1,
    rankers: Any = "idf",
    n_targets: int = 1,
    n_variations: int = 1,
    top_k: int | None = None,
    theta: float = THETA,
    error: str | ErrorModel = gaussian,
    seed: int = 0,
) -> dict[str, dict]:
    """Each of `DIMS` by its labels. It refuses whatever is wrong with `simulate`'s settings, before any work."""
    grid = {
        "strategy": strategies_by_name(strategies),
        "sigma": labelled("sigmas", sigmas, lambda sigma: (positive("sigmas", sigma), None)),
        "n_circles": labelled("n_circles", n_circles, lambda k: (whole_number("n_circles", k), None)),
        "ranker": rankers_by_name(rankers),
    }
    n_cells = math.prod(map(len, grid.values()))
    _check_size("cells × variations", n_cells * whole_number("n_variations", n_variations), 5_000_000)
    _check_size("top_k", chosen_top_k(top_k, n_images=1), 1_000_000)
    whole_number("n_targets", n_targets)
    whole_number("seed", seed, least=0)
    check_theta(theta)
    named_error(error)
    return grid


def _check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"The cube is too large: {what} is {size:,}, and the limit is {limit:,}.")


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
