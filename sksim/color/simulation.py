"""The experiment: simulated sketches of many targets, ranked over the whole collection."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from ..data.cache import Cache, code_version, digest
from ..data.errors import InputError, positive, whole_number
from ..data.jobs import run_jobs
from ._engine.positions import standings
from .cube import build_cube
from .grid import N_CIRCLES, SIGMAS, THETA, check_size
from .measures import RECALL_AT, chosen_top_k, measure, position_cap
from .rankers import Ranker, RankerLike, as_ranker
from .search import retrieve
from .signatures import Signatures
from .sketching import ErrorModel, Person, choose_targets, drawing_order, gaussian
from .strategies import STRATEGIES, Strategy, named_strategy


class Experiment(NamedTuple):
    signatures: Signatures
    strategies: list[Strategy]
    sigmas: list[float]
    n_circles: list[int]
    rankers: list[Ranker]
    error: ErrorModel
    n_variations: int
    top_k: int
    theta: float
    seed: int


def simulate(
    signatures: Signatures,
    *,
    strategies: Iterable[str | Strategy] | Mapping[str, str | Strategy] = tuple(STRATEGIES),
    sigmas: Iterable[float] = SIGMAS,
    n_circles: Iterable[int] = N_CIRCLES,
    rankers: Iterable[RankerLike] | Mapping[str, RankerLike] = ("minmax", "idf"),
    n_targets: int = 500,
    n_variations: int = 50,
    top_k: int | None = None,
    theta: float = THETA,
    error: ErrorModel = gaussian,
    seed: int = 0,
    client: Any = None,
) -> xr.Dataset:
    """Simulate people who sketch a known image from memory, and score where the search puts it.

    The defaults are the paper's grid. No value depends on the other cells asked for, or on the number of
    cores or workers. An interrupted call resumes where it stopped.

    Parameters
    ----------
    strategies, rankers
        Names or functions, or a dict of them by label. See `sksim.color.strategies` and `.rankers`.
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
        The error model; see `sksim.color.sketching`.
    client
        A Dask client, to simulate on its workers.

    Returns
    -------
    The cube: ``score``, ``mrr`` and ``recall`` over (strategy, sigma, n_circles, ranker), each with a 95%
    interval in ``…_low`` and ``…_high``; ``target_score``; ``n_targets`` and ``mean_circles``.

    Examples
    --------
    >>> apart = Signatures([[40, 40, 50, 0, 0], [280, 200, 50, 0, 0]], [1, 1], [0, 1, 2])
    >>> simulate(apart, strategies=["Random"], sigmas=[1], n_circles=[1], rankers=["idf"], top_k=10).score.item()
    0.9
    """
    if not isinstance(signatures, Signatures):
        raise InputError(
            f"simulate takes the result of extract_signatures, not a {type(signatures).__name__}."
        )
    by_name = _labelled("strategies", strategies, named_strategy)
    by_ranker = _labelled("rankers", rankers, lambda ranker: (as_ranker(ranker).name, as_ranker(ranker)))
    experiment = Experiment(
        signatures,
        list(by_name.values()),
        list(_labelled("sigmas", sigmas, lambda sigma: (positive("sigma", sigma), None))),
        list(_labelled("n_circles", n_circles, lambda k: (whole_number("n_circles", k), None))),
        list(by_ranker.values()),
        error,
        whole_number("n_variations", n_variations),
        chosen_top_k(top_k, len(signatures)),
        positive("theta", theta, infinite=True),
        whole_number("seed", seed, least=0),
    )
    targets = choose_targets(len(signatures), whole_number("n_targets", n_targets), seed)
    grid = {
        "strategy": list(by_name),
        "sigma": experiment.sigmas,
        "n_circles": experiment.n_circles,
        "ranker": list(by_ranker),
    }
    check_size(math.prod(map(len, grid.values())), len(targets), n_variations, experiment.top_k)
    parameters = {
        "n_images": len(signatures),
        "n_tuples": len(signatures.points),
        "n_targets": int(n_targets),
        "error": getattr(error, "__name__", repr(error)),
        "signatures": signatures.parameters,
    } | {name: getattr(experiment, name) for name in ("n_variations", "top_k", "theta", "seed")}
    records = _run(experiment, targets.tolist(), client)
    return build_cube(records, grid, signatures, targets, parameters)


def _labelled(what: str, items: Any, resolve: Callable[[Any], tuple[Any, Any]]) -> dict:
    if isinstance(items, Mapping):
        pairs = [(str(label), resolve(item)[1]) for label, item in items.items()]
    else:
        pairs = [
            resolve(item)
            for item in (items if np.iterable(items) and not isinstance(items, str) else [items])
        ]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise InputError(
            f"{what} must be one or more, all with different names, not {[p[0] for p in pairs]}."
        )
    return dict(pairs)


def _run(experiment: Experiment, targets: list[int], client: Any) -> np.ndarray:
    """Every target's record, stacked on a last axis. Each is checkpointed until all are there."""
    checkpoints, stamp = Cache("checkpoints"), _stamp(experiment, targets)
    keys = {target: f"{stamp} {target}" for target in targets}
    stored = checkpoints.get(dict.fromkeys(keys.values(), stamp))
    left = [target for target in targets if keys[target] not in stored]
    for target, record in run_jobs(target_record, experiment, left, label="Simulating", client=client):
        stored[keys[target]] = record.tobytes()
        checkpoints.put([(keys[target], stamp, record.tobytes())])
    checkpoints.drop(keys.values())
    return np.stack(
        [np.frombuffer(stored[key]).reshape(_shape(experiment)) for key in keys.values()], axis=-1
    )


def _stamp(experiment: Experiment, targets: list[int]) -> str:
    """Identifies an experiment. Users' functions have no lasting identity, so they count by what they do."""
    signatures, strategies, sigmas, _, rankers, error, _, _, theta, seed = experiment
    samples = targets[:: len(targets) // 20 + 1]
    orders = [
        drawing_order(signatures, target, strategy, seed) for target in samples for strategy in strategies
    ]
    drawn = [
        Person(error=error).draw(signatures[target], target, seed, sigma, 2)
        for target in samples
        for sigma in sigmas
    ]
    some = signatures.take([*samples, *range(min(len(signatures), 500))])
    scores = [
        retrieve(some, drawn[i][0, :4], r, sigma, theta) for i, sigma in enumerate(sigmas) for r in rankers
    ]
    return digest(
        code_version(), signatures.fingerprint, experiment[2:4], experiment[6:], orders, *drawn, *scores
    )


def _shape(experiment: Experiment) -> tuple[int, ...]:
    grid = experiment.strategies, experiment.sigmas, experiment.n_circles, experiment.rankers
    return (3 + len(RECALL_AT), *(len(axis) for axis in grid))


def target_record(experiment: Experiment, target: int) -> np.ndarray:
    """The measures and then the circles drawn, over (strategy, σ, size, ranker). NaN where nothing is on offer."""
    signatures, strategies, sigmas, n_circles, rankers, error, n_variations, top_k, theta, seed = experiment
    orders = [drawing_order(signatures, target, strategy, seed) for strategy in strategies]
    sketches = sorted({order[:k] for order in orders for k in n_circles if order})
    record = np.full(_shape(experiment), np.nan)
    if not sketches:
        return record
    circles = np.concatenate(
        [Person(error=error).draw(signatures[target], target, seed, s, n_variations) for s in sigmas]
    )
    each_sigma = np.repeat(sigmas, n_variations)
    found = standings(
        signatures, target, circles, each_sigma, sketches, rankers, theta=theta, cap=position_cap(top_k)
    )
    values = measure(*found, top_k).reshape(-1, len(rankers), len(sketches), len(sigmas), n_variations)
    means = np.ascontiguousarray(values).mean(axis=-1)
    for i, order in enumerate(orders):
        for j, k in enumerate(n_circles if order else []):
            record[:-1, i, :, j] = means[:, :, sketches.index(order[:k])].swapaxes(1, 2)
            record[-1, i, :, j] = len(order[:k])
    return record
