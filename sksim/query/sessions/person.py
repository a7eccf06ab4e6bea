"""One simulated session: a person refines a search, screen after screen, until the target is shown."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...color.signatures import Signature, Signatures
from ...color.sketching import Person
from ...color.space import HEIGHT, WIDTH, Circle, to_circles, to_points
from ..feedback import Feedback
from ..search import Searcher

_CANDIDATES = 50  # the leading photos, which the next circle should tell apart
_PLACES = np.array([(x, y) for y in range(20, HEIGHT, 40) for x in range(20, WIDTH, 40)], np.float32)
_REACH = 30.0  # about how far off people place a circle


def most_telling_place(
    searcher: Searcher, circles: Sequence[Circle], feedback: Feedback
) -> tuple[float, float]:
    """The (x, y) on an 8 × 6 grid where the colours of the query's leading photos vary most.

    A place that is the nearest to one of the circles is passed over while another is free.
    """
    leading = searcher.search(circles=circles, feedback=feedback, top_k=_CANDIDATES).name
    colours = [_colours_around(searcher.signatures[name]) for name in leading]
    variance = np.var(colours, axis=0).sum(axis=1) if colours else np.zeros(len(_PLACES))
    circles_there = np.bincount(_squared_distances(to_points(circles)).argmin(axis=0), minlength=len(_PLACES))
    x, y = _PLACES[np.lexsort((-variance, circles_there))[0]].tolist()
    return x / WIDTH, y / HEIGHT


def _colours_around(signature: Signature) -> np.ndarray:
    """(places, 3): the mean Lab colour of the tuples near each place."""
    near = np.exp(-_squared_distances(signature.points) / (2 * _REACH**2), dtype=float) * signature.weights
    return near @ signature.points[:, 2:] / (near.sum(axis=1, keepdims=True) + 1e-300)


def _squared_distances(points: np.ndarray) -> np.ndarray:
    return (_PLACES[:, :1] - points[:, 0]) ** 2 + (_PLACES[:, 1:] - points[:, 1]) ** 2


_RECALLED = 1024  # circles, so that one lies within a few pixels of any place


class Policy(NamedTuple):
    """What a person does after each screen that lacks the target, beside passing over it."""

    adds_circle: bool = False
    follows_mark: bool = False  # the search says where the circle goes
    picks: bool = False


POLICIES: dict[str, Policy] = {
    "page": Policy(),
    "add_circle": Policy(adds_circle=True),
    "marked_circle": Policy(adds_circle=True, follows_mark=True),
    "pick_similar": Policy(picks=True),
    "add_and_pick": Policy(adds_circle=True, picks=True),
}


class Memory(NamedTuple):
    """What a person recalls of a photo. It is drawn once, so every policy meets the same person."""

    circles: np.ndarray  # (n, 5): random pixels, as the person would draw them
    likeness: np.ndarray  # (N,): how like the photo each other one seems

    def circle(self, number: int) -> Circle:
        """The circle that they draw as their ``number``-th, wherever they like."""
        return to_circles(self.circles[number % len(self.circles)])[0]

    def circle_at(self, x: float, y: float) -> Circle:
        """The colour that they would put at this place. It has all the errors of a circle placed freely."""
        nearest = np.linalg.norm(self.circles[:, :2] - (x * WIDTH, y * HEIGHT), axis=1).argmin()
        _, _, colour = self.circle(int(nearest))
        return x, y, colour


def recall(
    person: Person,
    signatures: Signatures,
    photo: int,
    vectors: np.ndarray,
    noise: float,
    rng: np.random.Generator,
) -> Memory:
    """A memory of one photo. ``noise`` is in standard deviations of its cosines with all the ``vectors``."""
    sigma, seed = person.error.sigma, int(rng.integers(2**31))  # type: ignore[attr-defined]
    (circles,) = person._replace(n_pixels=_RECALLED).sketches(signatures, photo, sigma=sigma, seed=seed)
    cosines = vectors @ vectors[photo]
    return Memory(circles, cosines + noise * cosines.std() * rng.standard_normal(len(cosines)))


def play(
    searcher: Searcher,
    policy: Policy,
    memory: Memory,
    sketch: Sequence[Circle],
    targets: np.ndarray,
    *,
    rounds: int,
    screen: int,
) -> float:
    """The number of the first screen that shows one of the ``targets``, or infinity if none of ``rounds`` does."""
    circles = list(sketch)
    feedback: list[tuple[str | None, list[str]]] = []
    for number in range(1, rounds + 1):
        names = _full_screen(searcher, circles, feedback, screen)
        shown = [searcher.pictures.position(name) for name in names]
        if np.isin(shown, targets).any():
            return number
        chosen = names[memory.likeness[shown].argmax()] if policy.picks and names else None
        feedback.append((chosen, names))
        if policy.follows_mark:
            circles.append(memory.circle_at(*most_telling_place(searcher, circles, feedback)))
        elif policy.adds_circle:
            circles.append(memory.circle(len(circles)))
    return np.inf


def _full_screen(searcher: Searcher, circles: list[Circle], feedback: list, size: int) -> list[str]:
    """The next pictures. The search lists each moment once, and only what matches, so it may be asked again.

    Once nothing more matches, the person browses the rest in a fixed random order.
    """
    names: list[str] = []
    while len(names) < size:
        passed = [*feedback, (None, names)]
        more = list(searcher.search(circles=circles, feedback=passed, top_k=size - len(names)).name)
        if not more:
            seen, everything = {name for _, shown in passed for name in shown}, searcher.pictures.names
            shuffled = (everything[i] for i in np.random.default_rng(0).permutation(len(everything)))
            return names + list(islice((name for name in shuffled if name not in seen), size - len(names)))
        names += more
    return names
