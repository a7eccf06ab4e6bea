"""The experiment: simulated sketches of many targets, ranked over the whole collection."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import xarray as xr

from ..data.collection import Collection
from ..data.errors import InputError, positive, several, whole_number
from .cube import DIMS, build_cube
from .experiment import Experiment, run_experiment
from .grid import N_CIRCLES, N_TARGETS, N_VARIATIONS, SIGMAS, THETA, check_size
from .measures import chosen_top_k
from .rankers import Ranker, RankerLike, as_ranker
from .signatures import Signatures, checked_signatures
from .sketching import ErrorModel, Person, check_pixels, choose_targets, gaussian, named_error
from .strategies import STRATEGIES, Strategy, named_strategy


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
        Names, functions or ``file.py:name``, or a dict of them by label. See `sksim.color.strategies` and
        `.rankers`.
    sigmas
        The sizes of the user's error. A ranker is told the true one.
    n_circles
        The sizes of the sketches.
    n_targets
        How many images to look for. A smaller collection is used whole.
    n_variations
        Sketches for each target and cell.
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
    by_strategy = labelled("strategies", strategies, named_strategy)
    by_ranker = labelled("rankers", rankers, named_ranker)
    error_name, error = named_error(error)
    experiment = Experiment(
        signatures,
        people=[Person(strategy, error, pixels) for strategy in by_strategy.values()],
        sigmas=list(labelled("sigmas", sigmas, lambda sigma: (positive("sigma", sigma), None))),
        n_circles=list(labelled("n_circles", n_circles, lambda k: (whole_number("n_circles", k), None))),
        rankers=list(by_ranker.values()),
        n_variations=whole_number("n_variations", n_variations),
        top_k=chosen_top_k(top_k, len(signatures)),
        theta=positive("theta", theta, infinite=True),
        seed=whole_number("seed", seed, least=0),
    )
    targets = choose_targets(len(signatures), whole_number("n_targets", n_targets), seed)
    check_size(math.prod(experiment.shape), len(targets), n_variations, experiment.top_k)
    records = run_experiment(experiment, targets.tolist(), client)

    labels = [list(by_strategy), experiment.sigmas, experiment.n_circles, list(by_ranker)]
    parameters = {
        "n_images": len(signatures),
        "n_tuples": len(signatures.points),
        "n_targets": int(n_targets),
        "error": error_name,
        "drawn_from": "tuples" if pixels is None else "pixels",
        "signatures": signatures.parameters,
    } | {name: getattr(experiment, name) for name in ("n_variations", "top_k", "theta", "seed")}
    grid: dict[str, Any] = dict(zip(DIMS, labels, strict=True))
    units = signatures.target_coords(targets, pixels)
    cube = build_cube("scores", records["measures"], grid, signatures, units, parameters)
    drawn = xr.DataArray(records["circles"], dims=(*DIMS, "target")).isel(sigma=0, ranker=0)
    cube["n_targets"] = drawn.count("target").isel(n_circles=0)
    cube["mean_circles"] = drawn.sum("target") / cube.n_targets.where(cube.n_targets > 0)
    return cube


def named_ranker(ranker: RankerLike) -> tuple[str, Ranker]:
    """(name, ranker) for anything that `as_ranker` takes."""
    found = as_ranker(ranker)
    return found.name, found


def labelled(what: str, items: Any, resolve: Callable[[Any], tuple[Any, Any]]) -> dict:
    """One item, several or a dict of them, by distinct labels. ``resolve`` gives an item's (label, value)."""
    if isinstance(items, Mapping):
        pairs = [(str(label), resolve(item)[1]) for label, item in items.items()]
    else:
        pairs = [resolve(item) for item in several(items)]
    if not pairs or len(dict(pairs)) < len(pairs):
        names = [label for label, _ in pairs]
        raise InputError(f"{what} must be one or more, all with different names, not {names}.")
    return dict(pairs)
