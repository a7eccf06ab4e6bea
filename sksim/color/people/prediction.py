"""Simulated people who take on the tasks of a log, to hold the simulator against what really happened."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..signatures import Signatures
from ..sketching import Person, Stream, choose_targets, generator
from ..space import AXES
from .errors import PEOPLE
from .log import Log, LoggedSketch


def redraw(log: Log, person: Person, sigma: float, *, repeats: int = 1, seed: int = 0) -> Log:
    """Each sketch drawn anew ``repeats`` times in a row, of a random frame of its target and with as many circles."""
    return _redrawn(log, dict.fromkeys(range(len(log.sketches)), (person, sigma)), repeats, seed)


def redraw_held_out(
    log: Log, fit: Callable[[Log], tuple[Person, float]], *, repeats: int = 1, seed: int = 0
) -> Log:
    """`redraw`, each target by the person and at the σ that ``fit`` finds in the other targets' sketches."""
    people: dict[int, tuple[Person, float]] = {}
    for fold in log.folds():
        people |= dict.fromkeys(fold.held.tolist(), fit(fold.others))
    return _redrawn(log, people, repeats, seed)


def example_log(signatures: Signatures, *, n_targets: int = 6, each: int = 12, seed: int = 0) -> Log:
    """A log of simulated people who err as `PEOPLE` do, with ``each`` sketches of 1 to 5 circles for a target."""
    rng = generator(seed, Stream.EXAMPLE_LOG)
    tasks = [
        LoggedSketch(
            name=f"{target}/{number}",
            target=signatures.names[target],
            frames=np.array([target]),
            circles=np.zeros((rng.integers(1, 6), 5)),
        )
        for target in choose_targets(len(signatures), n_targets, seed)
        for number in range(each)
    ]
    return redraw(Log(signatures, tasks), Person(error=PEOPLE), PEOPLE.sigma, seed=seed)


def apparent_errors(log: Log) -> pd.DataFrame:
    """Each circle less its nearest tuple, on each axis and as a ``distance``, in the frame that fits best.

    The nearest tuple need not be the one that was meant, so these understate the errors. They are for comparing
    people with simulations that are measured in the same way.
    """
    targets = {name: log.signatures.take(frames.tolist()) for name, frames in log.frames_by_target.items()}
    errors = np.concatenate([_to_nearest(sketch.circles, targets[sketch.target]) for sketch in log.sketches])
    return pd.DataFrame(errors, columns=list(AXES)).assign(distance=np.linalg.norm(errors, axis=1))


def _to_nearest(circles: np.ndarray, frames: Signatures) -> np.ndarray:
    squared = cdist(circles, frames.points, "sqeuclidean")
    by_frame = np.minimum.reduceat(squared, frames.offsets[:-1], axis=1).sum(axis=0)
    points = frames[int(by_frame.argmin())].points
    return circles - points[cdist(circles, points).argmin(axis=1)]


def _redrawn(log: Log, people: dict[int, tuple[Person, float]], repeats: int, seed: int) -> Log:
    """``people`` has the person and the σ for each sketch, by its position."""

    def copies(position: int, sketch: LoggedSketch) -> Iterator[LoggedSketch]:
        (person, sigma), rng = people[position], generator(seed, Stream.REDRAW, position)
        for repeat in range(repeats):
            frame, own_seed = int(rng.choice(sketch.frames)), int(rng.integers(2**31))
            (circles,) = person.sketches(log.signatures, frame, sigma=sigma, seed=own_seed)
            yield sketch._replace(name=f"{sketch.name}/{repeat}", circles=circles[: len(sketch.circles)])

    return log._replace(sketches=[copy for each in enumerate(log.sketches) for copy in copies(*each)])
