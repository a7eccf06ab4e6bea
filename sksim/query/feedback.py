"""Relevance feedback: what it says of the target that a person picked one photo among those shown."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..color.signatures import Signatures
from ..color.space import HEIGHT, WIDTH
from ..data.inputs.checks import InputError
from ..edges.matching.whitening import whitening
from ..edges.vectors import unit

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


# The centres of the histogram's bins on each axis.
_X, _Y = np.array([1, 3, 5, 7]) * WIDTH / 8, np.array([1, 3, 5, 7]) * HEIGHT / 8
_L, _A, _B = (15, 50, 85), (-20, 0, 25), (-25, 0, 30)
_AXES, _SHRINKAGE = 64, 100.0
_BATCH = 2048  # images


def joint_vectors(colours: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Unit vectors whose cosine is the mean of the cosines in `color_vectors` and in the embeddings."""
    return unit(np.hstack([colours, decorrelated(unit(embeddings))]))


def decorrelated(rows: np.ndarray) -> np.ndarray:
    """Unit vectors on the principal axes of the rows, so that unrelated photos have a cosine near 0."""
    return whitening(rows, _AXES, _SHRINKAGE)(rows)


def color_vectors(signatures: Signatures) -> np.ndarray:
    """A unit vector for each signature, from the square roots of a soft histogram over position and colour."""
    bounds = [*range(0, len(signatures), _BATCH), len(signatures)]
    return decorrelated(np.vstack([_root_histograms(signatures, *batch) for batch in pairwise(bounds)]))


def _root_histograms(signatures: Signatures, first: int, end: int) -> np.ndarray:
    offsets = signatures.offsets[first : end + 1]
    tuples = slice(offsets[0], offsets[-1])
    shares = np.ones((tuples.stop - tuples.start, 1), np.float32)
    for values, centres in zip(signatures.points[tuples].T, (_X, _Y, _L, _A, _B), strict=True):
        on_axis = np.column_stack([np.interp(values, centres, bin_) for bin_ in np.eye(len(centres))])
        shares = (shares[:, :, None] * on_axis[:, None].astype(np.float32)).reshape(len(shares), -1)
    weights = sparse.csr_array((signatures.weights[tuples], np.arange(len(shares)), offsets - offsets[0]))
    return unit(np.sqrt(weights @ shares)).astype(np.float16)
