"""Descriptors as rows of a matrix."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data.inputs.checks import InputError

Scorer = Callable[[Sequence[np.ndarray]], np.ndarray]


def unit(rows: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1, so that dot products are cosines. A row of zeros stays so."""
    rows = np.asarray(rows, np.float32)
    return rows / np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows)), np.float32(1e-20))[..., None]


def checked_rows(name: str, given: ArrayLike, n_photos: int) -> np.ndarray:
    """A user's vectors as an array, if there is a finite one for each photo."""
    rows = np.asarray(given)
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
