"""The work of a simulation: each target's sketches, their measures, and checkpoints to resume from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.jobs import run_jobs
from ..data.storage.cache import Cache, digest
from ._engine.counting import Standing, chains_of
from ._engine.mixtures import mixture_standings
from ._engine.positions import formula_standings
from .measures import N_MEASURES, measure, position_cap, standing
from .rankers import Ranker, bayes, check_theta
from .search import retrieve
from .signatures import Signatures
from .sketching import Person

# What one cell keeps of one target: the mean of each measure over the variations, and the circles drawn.
RECORD = np.dtype([("measures", float, N_MEASURES), ("circles", float)])


class Experiment(NamedTuple):
    signatures: Signatures
    people: list[Person]  # one for each strategy; all look and err alike
    sigmas: list[float]
    n_circles: list[int]
    rankers: list[Ranker]
    n_variations: int
    top_k: int
    theta: float
    seed: int

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.people), len(self.sigmas), len(self.n_circles), len(self.rankers)


class Drawing(NamedTuple):
    """Everything that is drawn of one target."""

    orders: list[tuple[int, ...]]  # of each strategy
    circles: np.ndarray  # (σ × variations, points, 5)

    @property
    def fingerprint(self) -> bytes:
        return digest(self.orders, self.circles).encode()


def run_experiment(experiment: Experiment, targets: list[int], client: Any) -> np.ndarray:
    """A `RECORD` for each (strategy, σ, size, ranker, target).

    A checkpoint is reused only if the target is drawn again exactly as it was. Nothing can show that a user's own
    ranker is still the same, so with one there are no checkpoints.
    """
    resumable = all(ranker.identity for ranker in experiment.rankers)
    checkpoints, stamp = Cache("checkpoints"), _stamp(experiment)
    keys = {target: f"{stamp} {target}" for target in targets}
    stored = checkpoints.get(dict.fromkeys(keys.values(), stamp)) if resumable else {}
    records = {}
    for target, key in keys.items():
        drawn_then, _, saved = stored.get(key, b"").partition(b" ")
        if saved and drawn_then == _drawing(experiment, target).fingerprint:
            records[target] = np.frombuffer(saved, RECORD).reshape(experiment.shape)

    left = [target for target in targets if target not in records]
    for target, (drawn, record) in run_jobs(
        target_record, experiment, left, label="Simulating", client=client
    ):
        records[target] = record
        if resumable:
            checkpoints.put([(keys[target], stamp, drawn + b" " + records[target].tobytes())])
    checkpoints.drop(keys.values())
    return np.stack([records[target] for target in targets], axis=-1)


def target_record(experiment: Experiment, target: int) -> tuple[bytes, np.ndarray]:
    """The fingerprint of what is drawn, and a `RECORD` for each cell: NaN where a strategy draws nothing."""
    drawing, record = _drawing(experiment, target), np.full(experiment.shape, np.nan, RECORD)
    sketches = sorted({order[:k] for order in drawing.orders for k in experiment.n_circles if order})
    if not sketches:
        return drawing.fingerprint, record
    found = standings(
        experiment.signatures,
        target,
        drawing.circles,
        np.repeat(experiment.sigmas, experiment.n_variations),
        sketches,
        experiment.rankers,
        theta=experiment.theta,
        cap=position_cap(experiment.top_k),
    )
    each = measure(found.better, found.tied, experiment.top_k)
    by_sigma = np.ascontiguousarray(each).reshape(*each.shape[:-1], len(experiment.sigmas), -1)
    means = by_sigma.mean(axis=-1).transpose(2, 3, 1, 0)  # (sketch, σ, ranker, measure)
    for strategy, order in enumerate(drawing.orders):
        for size, k in enumerate(experiment.n_circles if order else []):
            record["measures"][strategy, :, size] = means[sketches.index(order[:k])]
            record["circles"][strategy, :, size] = len(order[:k])
    return drawing.fingerprint, record


def _drawing(experiment: Experiment, target: int) -> Drawing:
    anyone, seed = experiment.people[0], experiment.seed
    seen = anyone.look(experiment.signatures, target, seed)
    circles = [anyone.draw(seen, target, seed, sigma, experiment.n_variations) for sigma in experiment.sigmas]
    return Drawing(
        [person.order(seen, experiment.signatures, target, seed) for person in experiment.people],
        np.concatenate(circles),
    )


def _stamp(experiment: Experiment) -> str:
    """All that a record depends on, besides what is drawn."""
    settings = experiment._asdict() | {
        "signatures": experiment.signatures.fingerprint,
        "people": experiment.shape,
        "rankers": [ranker.identity for ranker in experiment.rankers],
    }
    return digest(repr(settings))


_AT_ONCE = 256  # variations in one pass over the collection


class _Pass(NamedTuple):
    """Formulas that can be counted together, and the variations to count."""

    rankers: list[int]
    variations: list[int]
    dtype: type


def standings(
    signatures: Signatures,
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    sketches: Sequence[tuple[int, ...]],
    rankers: Sequence[Ranker],
    *,
    theta: float,
    cap: int,
) -> Standing:
    """The target's standing, in the shape (ranker, sketch, variation).

    Where ``better`` reaches the cap, or the target is not retrieved, it is the cap and ``tied`` is 1.

    Parameters
    ----------
    circles : (variations, n, 5)
        Each variation of each circle. Counting is quickest where neighbouring variations are alike.
    sigmas : (variations,)
    sketches
        Each lists some of the n circles.
    """
    theta, chains, shape = (
        check_theta(theta),
        chains_of(sketches),
        (len(rankers), len(sketches), len(circles)),
    )
    better, tied = np.full(shape, cap, np.int32), np.ones(shape, np.int32)
    for chosen, variations, dtype in _passes(rankers, sigmas, theta):
        space, cells = rankers[chosen[0]], np.ix_(chosen, range(len(sketches)), variations)
        drawn = space.prepared(circles[variations][:, chains.circles])
        formulas = [rankers[r].compiled(dtype) for r in chosen]
        better[cells], tied[cells] = formula_standings(
            signatures, space.scale, target, drawn, sigmas[variations], chains, formulas, theta, cap
        )
    for r, ranker in enumerate(rankers):
        if ranker.function is bayes:
            drawn = ranker.prepared(circles[:, chains.circles])
            better[[r]], tied[[r]] = mixture_standings(
                signatures, ranker.scale, target, drawn, sigmas, chains, cap
            )
        elif not ranker.is_formula:
            for s, v in np.ndindex(shape[1:]):
                found = standing(
                    retrieve(signatures, circles[v, list(sketches[s])], ranker, sigmas[v], theta), target
                )
                if found.better < cap:
                    better[r, s, v], tied[r, s, v] = found
    return Standing(better, tied)


def _passes(rankers: Sequence[Ranker], sigmas: np.ndarray, theta: float) -> Iterator[_Pass]:
    """The formulas' work, grouped by their space and by the precision that they need at each σ."""
    alike: dict[tuple, list[int]] = defaultdict(list)
    for r, ranker in enumerate(rankers):
        if ranker.is_formula:
            alike[ranker.scale, ranker.correct, ranker.is_built_in].append(r)
    hardest_first = np.argsort(-sigmas, kind="stable").tolist()  # lanes left over then go to the easiest
    for chosen in alike.values():
        dtypes = {sigma: rankers[chosen[0]].precision(sigma, theta) for sigma in set(sigmas.tolist())}
        for dtype in dict.fromkeys(dtypes.values()):
            variations = [v for v in hardest_first if dtypes[sigmas[v]] is dtype]
            for start in range(0, len(variations), _AT_ONCE):
                yield _Pass(chosen, variations[start : start + _AT_ONCE], dtype)
