"""Simulated people who take on the tasks of a log, to hold the simulator against what really happened."""

import numpy as np

from ..signatures import Signatures
from ..sketching import Person, Stream, choose_targets, generator
from .errors import PEOPLE
from .log import Log, LoggedSketch


def redraw(log: Log, person: Person, sigma: float, *, repeats: int = 1, seed: int = 0) -> Log:
    """Each sketch drawn anew ``repeats`` times in a row, of a random frame of its target and with as many circles."""
    copies = []
    for position, sketch in enumerate(log.sketches):
        rng = generator(seed, Stream.REDRAW, position)
        for repeat in range(repeats):
            frame, own_seed = int(rng.choice(sketch.frames)), int(rng.integers(2**31))
            (circles,) = person.sketches(log.signatures, frame, sigma=sigma, seed=own_seed)
            copies.append(
                sketch._replace(name=f"{sketch.name}/{repeat}", circles=circles[: len(sketch.circles)])
            )
    return log._replace(sketches=copies)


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
