"""One simulated session: a person refines a search, screen after screen, until the target is shown."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np

from ...color.signatures import Signatures
from ...color.space import HEIGHT, WIDTH, Circle, to_circles
from ...data.inputs.checks import InputError
from .person import Memory

System = Callable[[list[Circle], list, int], Any]  # (circles, feedback, top_k) -> names, or a table with them


class Session:
    """What a policy sees and changes. It can ask the person, but it does not know the target.

    Attributes
    ----------
    circles
        The query's (x, y, colour) circles, as a list to change.
    screen
        The names that were just shown.
    feedback
        For each screen so far, (the name that was picked or None, the names shown).
    signatures
        The collection's.
    """

    def __init__(
        self, system: System, signatures: Signatures, memory: Memory, sketch: Iterable[Circle]
    ) -> None:
        self.circles, self.signatures = list(sketch), signatures
        self.screen: list[str] = []
        self.feedback: list[tuple[str | None, list[str]]] = []
        self._system, self._memory, self._drawn = system, memory, len(self.circles)

    def another_circle(self) -> Circle:
        """The next circle that the person would draw, wherever they like."""
        self._drawn += 1
        return to_circles(self._memory.circles[(self._drawn - 1) % len(self._memory.circles)])[0]

    def circle_at(self, x: float, y: float) -> Circle:
        """The colour that they would put at this place. It has all the errors of a circle placed freely."""
        nearest = np.linalg.norm(self._memory.circles[:, :2] - (x * WIDTH, y * HEIGHT), axis=1).argmin()
        return x, y, to_circles(self._memory.circles[nearest])[0][2]

    def closest(self) -> str:
        """The name on the screen that seems to them most like the target."""
        return max(self.screen, key=lambda name: self._memory.likeness[self.signatures.position(name)])

    def pick(self, name: str) -> None:
        """Tell the system that this one is the closest on the screen."""
        self.feedback[-1] = name, self.screen

    def leading(self, count: int, passed: Iterable[str] = ()) -> list[str]:
        """The system's first names for the present query, less those that were shown or ``passed``."""
        feedback = [*self.feedback, (None, list(passed))] if passed else self.feedback
        seen = {name for _, shown in feedback for name in shown}
        names = self._ask(feedback, count)
        if seen.intersection(names):  # it does not leave them out itself
            names = self._ask(feedback, count + len(seen))
        return [name for name in names if name not in seen][:count]

    def show(self, size: int) -> None:
        """Fill the next screen. A system may list fewer than it is asked for, so it is asked again.

        Once it lists nothing more, the person browses the rest in a fixed random order.
        """
        names: list[str] = []
        while len(names) < size and (more := self.leading(size - len(names), names)):
            names += more
        if len(names) < size:
            seen = {*names, *(name for _, shown in self.feedback for name in shown)}
            everything = self.signatures.names
            shuffled = (everything[i] for i in np.random.default_rng(0).permutation(len(everything)))
            names += islice((name for name in shuffled if name not in seen), size - len(names))
        self.screen = names
        self.feedback.append((None, names))

    def _ask(self, feedback: list, count: int) -> list[str]:
        given = self._system(list(self.circles), [(chosen, list(shown)) for chosen, shown in feedback], count)
        names = list(dict.fromkeys(given["name"] if hasattr(given, "columns") else given))
        if strangers := [name for name in names if name not in self.signatures.positions]:
            raise InputError(f"A system must give names from photos.names, not {strangers[0]!r}.")
        return names


def play(
    session: Session, policy: Callable[[Session], None], targets: set[str], rounds: int, size: int
) -> float:
    """The number of the first screen that shows one of the ``targets``, or infinity if none of ``rounds`` does."""
    for number in range(1, rounds + 1):
        session.show(size)
        if targets.intersection(session.screen):
            return number
        policy(session)
    return np.inf
