"""Compiling a ranker's formula into the one loop that both searching and simulating call."""

import ctypes
import inspect
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core.errors import NumbaError

from ...data.inputs.checks import InputError
from ...data.inputs.snapshots import jitted, snapshot
from .farthest import farthest_distances
from .interface import EXAMPLE, Matches, Tuples

TILE = 128  # the loop takes distances in rows of this length, with one circle's figures for each column
MISS = -0.0  # adds nothing, and a sum stays −0.0 only while every circle has missed

_CALL = ctypes.PYFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 3, ctypes.c_ssize_t)
_loops: dict[Hashable, Any] = {}
_lock = threading.Lock()


class Formula(NamedTuple):
    """A compiled formula.

    At ``address`` is the C function ``(distances, figures, out, rows)``. An infinite distance gives `MISS`. It
    returns how many of the other values are not finite.
    """

    name: str
    address: int
    dtype: type  # of the figures and the values; distances are always float32
    falls: bool  # whether it is known never to rise with the distance
    reads: frozenset[str]  # the fields of `Matches` that it may read

    def at(self, distances: np.ndarray, figures: np.ndarray) -> np.ndarray:
        """What circles with the (figure, ...) figures add at each of the (rows, ...) distances."""
        n = figures[0].size
        distances_by_row, figures_by_row = distances.reshape(-1, n), figures.reshape(-1, n)
        tiles = padded(n, TILE)
        values = [self.at_tiles(distances_by_row[:, tile], figures_by_row[:, tile]) for tile in tiles]
        return np.hstack(values)[:, :n].reshape(distances.shape)

    def at_tiles(self, distances: np.ndarray, figures: np.ndarray) -> np.ndarray:
        """`at` for (rows, TILE) distances and (figure, TILE) figures."""
        distances = np.ascontiguousarray(distances, np.float32)
        figures = np.ascontiguousarray(figures, self.dtype)
        out: np.ndarray = np.empty(distances.shape, self.dtype)
        if _CALL(self.address)(distances.ctypes.data, figures.ctypes.data, out.ctypes.data, len(distances)):
            raise self.not_finite()
        return out

    def not_finite(self) -> InputError:
        return InputError(
            f"Ranker {self.name!r} must be finite, and gives NaN or infinity at a distance between 0 and theta. "
            "Look for a division by 0, or the root or logarithm of a negative number."
        )


def compiled(function: Callable, name: str, dtype: type, *, falls: bool, reads: frozenset[str]) -> Formula:
    """The formula as it is now, compiled once."""
    key = (snapshot(function), dtype)
    with _lock:
        if key not in _loops:
            _loops[key] = _compile(function, name, dtype)
    return Formula(name, _loops[key].address, dtype, falls, reads)


def padded(n: int, width: int) -> np.ndarray:
    """The numbers below n in rows of ``width``. The last one repeats to fill the last row."""
    return np.minimum(np.arange(-(-n // width) * width), n - 1).reshape(-1, width)


def figures_of(
    formulas: Sequence[Formula],
    signatures: Tuples,
    scale: tuple[float, ...],
    circles: np.ndarray,
    *,
    sigma: Any,
    theta: float,
    nearest: np.ndarray,
    matches: Any,
) -> np.ndarray:
    """The fields of `Matches` for (..., 5) circles, on a new first axis."""
    limit = theta = np.sqrt(np.float32(theta**2))  # rounded as the distances are, so that none exceeds it
    if theta == np.inf and any("limit" in formula.reads for formula in formulas):
        limit = farthest_distances(signatures, scale, circles.reshape(-1, 5)).reshape(nearest.shape)
    idf = np.log(len(signatures) / np.maximum(matches, 1))
    figures = Matches(sigma, theta, limit, nearest, matches, len(signatures), idf)  # type: ignore[arg-type]
    return np.array(np.broadcast_arrays(*figures), formulas[0].dtype)


def _compile(function: Callable, name: str, dtype: Any) -> Any:
    formula, n_figures = jitted(function, {}), len(Matches._fields)

    def loop(distances: Any, figures: Any, out: Any, rows: int) -> Any:
        f, not_finite = numba.carray(figures, (n_figures, TILE)), np.int32(0)
        for start in range(0, rows * TILE, TILE):
            for i in range(TILE):
                distance = dtype(distances[start + i])
                circle = Matches(f[0, i], f[1, i], f[2, i], f[3, i], f[4, i], f[5, i], f[6, i])
                value = dtype(formula(distance, circle)) + dtype(0)  # which turns a −0.0 into 0.0
                value = value if distance < np.inf else dtype(MISS)
                out[start + i] = value
                not_finite = np.int32(not_finite + (not abs(value) < dtype(np.inf)))
        return not_finite

    advice = (
        f"numba cannot compile ranker {name!r}. Write a function that uses only arithmetic, `math`, NumPy's "
        f"functions of numbers, and circle.{', .'.join(Matches._fields)}; or write a scorer(circles, signatures)."
    )
    if not inspect.isfunction(getattr(function, "py_func", function)):
        raise InputError(advice)
    distances, values = numba.types.CPointer(numba.float32), numba.types.CPointer(numba.from_dtype(dtype))
    try:
        found: Any = numba.cfunc(numba.int32(distances, values, values, numba.intp), error_model="numpy")(
            loop
        )
    except (NumbaError, numba.core.errors.UnsupportedBytecodeError) as error:
        raise InputError(advice) from error
    _check_sign(found.address, name, dtype)
    return found


def _check_sign(address: int, name: str, dtype: Any) -> None:
    """Refuse a formula that only ever rises: its author took it for a cost."""
    distances = np.linspace(EXAMPLE.nearest, EXAMPLE.theta, TILE, dtype=np.float32)
    figures, values = np.repeat(np.array(EXAMPLE, dtype), TILE), np.empty(TILE, dtype)
    not_finite = _CALL(address)(distances.ctypes.data, figures.ctypes.data, values.ctypes.data, 1)
    if not not_finite and (np.diff(values) >= 0).all() and values[-1] > values[0]:
        raise InputError(
            f"Ranker {name!r} must not rise with the distance, since a higher score is better. Change its sign."
        )
