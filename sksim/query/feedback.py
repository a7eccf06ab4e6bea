"""Relevance feedback: what it says of the target that a person picked one photo among those shown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..data.errors import InputError

TEMPERATURE = 0.35  # a photo whose cosine with the target is higher by this is picked e times as often

Feedback = Iterable[tuple[str | None, Iterable[str]]]


class Screen(NamedTuple):
    """The positions of the photos that were shown together, and of the one picked as the closest, if any."""

    chosen: int | None
    shown: tuple[int, ...]


def read_feedback(feedback: Feedback, positions: Mapping[str, int]) -> list[Screen]:
    """The screens for (chosen name or None, shown names) pairs. A chosen photo counts as shown."""
    screens = []
    for entry in feedback:
        if isinstance(entry, str) or not isinstance(entry, Sequence) or len(entry) != 2:
            raise InputError(f"feedback is a list of (chosen name, shown names) pairs, and has {entry!r}.")
        chosen, shown = entry
        if isinstance(shown, str) or not isinstance(shown, Iterable):
            raise InputError(f"The shown names in feedback must be a list, not {shown!r}.")
        names = list(shown) if chosen is None else [*shown, chosen]
        for name in names:
            if not isinstance(name, str) or name not in positions:
                raise InputError(f"The feedback names {name!r}, but no picture here has that name.")
        shown_positions = tuple(sorted({positions[name] for name in names}))
        screens.append(Screen(None if chosen is None else positions[chosen], shown_positions))
    return screens


def pick_evidence(vectors: np.ndarray, screen: Screen) -> np.ndarray:
    """For each photo, the log-probability of this pick if that photo is the target.

    The person picks by a softmax of the cosines with the target, as in PicHunter. A photo with a cosine of 0,
    which is the collection's mean, always competes, so that a pick from a screen of one says something too.
    """
    likeness = vectors[list(screen.shown)] @ vectors.T / np.float32(TEMPERATURE)
    return likeness[screen.shown.index(screen.chosen)] - np.log1p(np.exp(likeness).sum(axis=0))
