"""Compiling a ranker's formula into the one loop that both searching and simulating call."""

import ctypes
import hashlib
import threading
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.core.serialize import dumps

from ...data.errors import InputError
from ..rankers import Matches, Ranker
from .index import Index, farthest_distances

TILE = 128  # the loop takes distances in rows of this length, with one circle's figures for each column
NO_MATCH = -(2**31)  # the bits of the float32 −0.0; see `address_of`

_POINTER = numba.types.CPointer(numba.float32)
_CALL = ctypes.PYFUNCTYPE(None, *[ctypes.c_void_p] * 3, ctypes.c_ssize_t)
_compiled: dict[bytes, Any] = {}
_lock = threading.Lock()


def figures_of(
    index: Index, circles: np.ndarray, sigma: Any, theta: float, nearest: np.ndarray, matches: np.ndarray
) -> np.ndarray:
    """The fields of `Matches` for (..., 5) circles, on a new first axis."""
    limit = theta
    if theta == np.inf:
        limit = farthest_distances(index.points, circles.reshape(-1, 5).T.copy()).reshape(nearest.shape)
    idf = np.log(index.images / np.maximum(matches, 1))
    return np.array(np.broadcast_arrays(sigma, theta, limit, nearest, matches, index.images, idf), np.float32)


def address_of(ranker: Ranker) -> int:
    """The C function ``(distances, figures, out, rows)`` for the ranker's formula.

    An infinite distance is a miss, and gives −0.0. That adds nothing, and a sum stays −0.0 only while every
    circle has missed, which tells an image that is not retrieved from one that scores 0.
    """
    # numba freezes the globals that a function reads, so a notebook's changed constant needs a new compile.
    key = hashlib.sha256(dumps(ranker.function)).digest()
    with _lock:
        if key not in _compiled:
            _compiled[key] = _compile(ranker)
        return _compiled[key].address


def apply(address: int, distances: np.ndarray, figures: np.ndarray) -> np.ndarray:
    """What circles with the (figure, ...) figures add at each of the (rows, ...) distances."""
    n = figures[0].size
    columns = np.minimum(np.arange(-(-n // TILE) * TILE), n - 1).reshape(-1, TILE)
    tiles = [
        np.ascontiguousarray(a.reshape(len(a), n)[:, columns].swapaxes(0, 1)) for a in (distances, figures)
    ]
    out = np.hstack([apply_tiled(address, *tile) for tile in zip(*tiles, strict=True)])
    return out[:, :n].reshape(distances.shape)


def apply_tiled(address: int, distances: np.ndarray, figures: np.ndarray) -> np.ndarray:
    """`apply` for (rows, TILE) distances and (figure, TILE) figures."""
    distances, figures = (
        np.ascontiguousarray(distances, np.float32),
        np.ascontiguousarray(figures, np.float32),
    )
    out = np.empty_like(distances)
    _CALL(int(address))(distances.ctypes.data, figures.ctypes.data, out.ctypes.data, len(distances))
    return out


def _compile(ranker: Ranker) -> Any:
    formula = numba.njit(
        getattr(ranker.function, "py_func", ranker.function), error_model="numpy", forceinline=True
    )

    def loop(distances: Any, f: Any, out: Any, rows: int) -> None:
        for start in range(0, rows * TILE, TILE):
            for i in range(TILE):
                circle = Matches(
                    f[i],
                    f[TILE + i],
                    f[2 * TILE + i],
                    f[3 * TILE + i],
                    f[4 * TILE + i],
                    f[5 * TILE + i],
                    f[6 * TILE + i],
                )
                distance = distances[start + i]
                value = np.float32(formula(distance, circle)) + np.float32(0)  # so that a match is never −0.0
                out[start + i] = value if distance < np.inf else np.float32(-0.0)

    try:
        compiled: Any = numba.cfunc(
            numba.void(_POINTER, _POINTER, _POINTER, numba.intp), error_model="numpy"
        )(loop)
    except NumbaError as error:
        raise InputError(
            f"numba cannot compile ranker {ranker.name!r}. Use only arithmetic, `math`, NumPy's functions of "
            f"numbers, and circle.{', .'.join(Matches._fields)}; or write a scorer(circles, signatures)."
        ) from error
    example = np.array(Matches(8, 40, 40, 1, 100, 1000, np.log(10)))
    values = apply(compiled.address, np.linspace(1, 40, 200)[:, None], example[:, None]).ravel()
    if not np.isfinite(values).all() or (np.diff(values) > 1e-5 * np.abs(values).max()).any():
        raise InputError(
            f"Ranker {ranker.name!r} must be finite and must not rise with the distance. "
            "For any other ranker write a scorer(circles, signatures)."
        )
    return compiled
