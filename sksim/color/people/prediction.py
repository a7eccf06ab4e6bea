"""Simulated people who take on the tasks of a log, to hold the simulator against what really happened."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import xarray as xr

from ..rankers import RankerLike
from ..signatures import Signatures
from ..sketching import ErrorModel, drawing_order, gaussian
from ..space import AXES
from ..strategies import named_strategy
from .errors import HumanError
from .fitting import Person
from .log import Log, Sketch
from .replay import replay

EXAMPLE = Person(HumanError((26, 22, 12, 14, 14), bias=(0, 0, 6, 0, 0), gain=1.5, stray=0.15))


def redraw(log: Log, person: Person | float, *, repeats: int = 1, seed: int = 0) -> Log:
    """Each sketch drawn anew ``repeats`` times, of a random frame of its target and with as many circles.

    ``person`` may be a σ, for the paper's person: `Random` with one Gaussian error.
    """
    error: ErrorModel
    if isinstance(person, Person):
        error, sigma, strategy, focus = person.error, person.error.sigma, person.strategy, person.focus
    else:
        error, sigma, strategy, focus = gaussian, person, "Random", 1.0
    sketches, rng = [], np.random.default_rng([seed, 3])
    for sketch in log.sketches:
        for repeat in range(repeats):
            frame = int(rng.choice(sketch.frames))
            points = log.signatures[frame].points
            size = min(len(sketch.circles), len(points))
            order = drawing_order(
                log.signatures, frame, named_strategy(strategy)[1], int(rng.integers(2**31))
            )
            picks = list(dict.fromkeys([*order[: rng.binomial(size, focus)], *rng.permutation(len(points))]))
            circles = error(points[picks[:size]].astype(float), sigma, rng).astype(np.float32)
            sketches.append(sketch._replace(name=f"{sketch.name}/{repeat}", circles=circles))
    return Log(log.signatures, sketches)


def redraw_held_out(
    log: Log, fit: Callable[[Log], Person | float], *, repeats: int = 1, seed: int = 0
) -> Log:
    """`redraw`, each target by the person that ``fit`` finds in the other targets' sketches."""
    drawn: dict[int, list[Sketch]] = {}
    for fold, (others, held) in enumerate(log.folds()):
        new = redraw(log.take(held), fit(others), repeats=repeats, seed=seed * 100 + fold).sketches
        drawn |= {position: new[i * repeats : (i + 1) * repeats] for i, position in enumerate(held)}
    return Log(log.signatures, [sketch for position in sorted(drawn) for sketch in drawn[position]])


def predicted(redrawn: Log, observed: xr.Dataset, *, ranker: RankerLike = "idf") -> xr.Dataset:
    """A replay like ``observed``, with the mean ``score`` and ``recall`` of each sketch's repeats."""
    result = replay(redrawn, redrawn.signatures, ranker=ranker, top_k=observed.top_k)
    like = observed[["score", "recall"]]
    return like.copy(
        data={
            name: result[name].values.reshape(len(a), -1, *a.shape[1:]).mean(axis=1)
            for name, a in like.items()
        }
    )


def example_log(
    signatures: Signatures, person: Person = EXAMPLE, *, n_targets: int = 6, each: int = 12, seed: int = 0
) -> Log:
    """A log of simulated people, with ``each`` sketches of 1 to 5 circles for each of some random images."""
    rng = np.random.default_rng([seed, 4])
    tasks = [
        Sketch(
            f"{target}/{i}", signatures.names[target], np.array([target]), np.zeros((rng.integers(1, 6), 5))
        )
        for target in rng.permutation(len(signatures))[:n_targets]
        for i in range(each)
    ]
    return redraw(Log(signatures, tasks), person, seed=seed)


def apparent_errors(log: Log) -> pd.DataFrame:
    """Each circle less its nearest tuple, on each axis and as a ``distance``, in the frame that fits best.

    The nearest tuple need not be the one that was meant, so these understate the errors. They are for comparing
    people with simulations that are measured in the same way.
    """
    rows = []
    for sketch in log.sketches:
        options = []
        for frame in sketch.frames:
            gaps = sketch.circles[:, None] - log.signatures[frame].points
            options.append(gaps[np.arange(len(gaps)), (gaps**2).sum(axis=2).argmin(axis=1)])
        rows.append(min(options, key=lambda gaps: (gaps**2).sum()))
    errors = np.concatenate(rows)
    return pd.DataFrame(errors, columns=list(AXES)).assign(distance=np.linalg.norm(errors, axis=1))
