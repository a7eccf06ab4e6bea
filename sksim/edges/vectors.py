"""Descriptors as rows of a matrix."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..data.inputs.arrays import labels_of, numbers_of, order_of
from ..data.inputs.checks import InputError
from ..data.labels import finder_of

Scorer = Callable[[Sequence[np.ndarray]], np.ndarray]


class Scorers(NamedTuple):
    """A method whose ranking has steps in it, beside a smooth score of how close each photo is to the sketch."""

    score: Scorer
    closeness: Scorer | None


def unit(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1, so that dot products are cosines. A row of zeros stays so."""
    rows = np.asarray(rows, np.float32)
    return rows / np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows)), np.float32(1e-20))[..., None]


def checked_rows(name: str, given: ArrayLike, photos: list[str]) -> np.ndarray:
    """A user's vectors as an array, in the order of the photos' names, if there is a finite one for each."""
    rows, n_photos = numbers_of(given), len(photos)
    if order := order_of(labels_of(given, 0), finder_of(photos), "photos"):
        rows = rows[order]
    fits = rows.dtype.kind in "biuf" and rows.ndim == 2 and len(rows) == n_photos and rows.size
    if not fits or not np.isfinite(rows.astype(np.float32, copy=False)).all():
        found = repr(given) if isinstance(given, str) else f"{rows.dtype} of shape {rows.shape}"
        raise InputError(
            f"{name} must have a row of finite numbers for each of the {n_photos:,} photos, in the order of "
            f"photos.names, not {found}."
        )
    return rows


def by_cosine(rows: Any, describe: Callable[[Sequence[np.ndarray]], Any]) -> Scorer:
    length = len(rows[0])

    def matrix(vectors: Any) -> np.ndarray:
        if other := {len(vector) for vector in vectors} - {length}:
            raise InputError(
                f"A descriptor must have one length, but it gave {length} and {other.pop()} numbers."
            )
        return unit(vectors)

    photos = matrix(rows)
    return lambda sketches: matrix(describe(sketches)) @ photos.T
