"""Scores or embeddings that were computed elsewhere, as arrays or as .npy files."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..data.benchmark import Benchmark
from ..data.errors import InputError, existing_file
from .vectors import unit

_ORDER = "Rows follow bench.queries for sketches, and bench.photos.names for photos."


def array_files(method: Any) -> list[Path]:
    """The files that a method such as "scores.npy" or "sketches.npy+photos.npy" names. Other methods name none."""
    if not isinstance(method, str | Path) or not str(method).strip().lower().endswith(".npy"):
        return []
    return [Path(name).expanduser() for name in re.split(r"(?i)(?<=\.npy)\s*\+\s*", str(method).strip())]


def is_precomputed(method: Any) -> bool:
    """Whether a method is arrays or their files, and not a way of describing pictures."""
    return bool(array_files(method)) or hasattr(method, "__array__") or type(method) in (tuple, list)


def parts_of(method: Any) -> list:
    """A precomputed method's arrays or files."""
    return array_files(method) or (list(method) if isinstance(method, tuple | list) else [method])


def read_arrays(method: Any) -> list[np.ndarray]:
    """One array of scores, or two of embeddings. Files are mapped, not loaded."""
    if len(parts := parts_of(method)) not in (1, 2):
        raise InputError("Give one array of scores, or two of embeddings: the sketches', then the photos'.")
    return [_as_array(part) for part in parts]


class Precomputed:
    """A score matrix, or the embeddings of sketches and photos, checked against a benchmark."""

    def __init__(self, bench: Benchmark, method: Any) -> None:
        self.arrays = read_arrays(method)
        self.name = "scores" if len(self.arrays) == 1 else "embeddings"
        self._check_shapes(bench)
        rows = [query.file for query in bench.queries]
        row_of = {
            file: i for i, file in enumerate(rows if len(self.arrays[0]) == len(rows) else bench.sketches)
        }
        self.rows = [row_of[file] for file in rows]

    def scores(self, batch_size: int) -> Iterator[np.ndarray]:
        """The scores of the benchmark's queries, a batch at a time."""
        photos = _directions(self.arrays[1]) if self.name == "embeddings" else None
        for start in range(0, len(self.rows), batch_size):
            batch = self.arrays[0][self.rows[start : start + batch_size]]
            yield batch if photos is None else _directions(batch) @ photos.T

    def parameters(self) -> dict[str, str]:
        """What a result records: the kind of arrays, and a hash of their values."""
        content = hashlib.sha256()
        for array in self.arrays:
            for row in array:
                content.update(row.tobytes())
        return {"method": self.name, "sha256": content.hexdigest()}

    def _check_shapes(self, bench: Benchmark) -> None:
        n_queries, n_photos, first = len(bench.queries), len(bench.photos), self.arrays[0]
        width = first.shape[1] if first.ndim == 2 and first.shape[1] else "length"
        wanted = [(n_queries, n_photos)] if self.name == "scores" else [(n_queries, width), (n_photos, width)]
        found = [array.shape for array in self.arrays]
        with_left_out = [(len(bench.sketches), wanted[0][1]), *wanted[1:]]
        if found not in (wanted, with_left_out):
            raise InputError(
                f"The {self.name} have the shape {_shapes(found)}, but this benchmark needs {_shapes(wanted)}. {_ORDER}"
            )


def _shapes(shapes: list) -> str:
    return " and ".join(str(shape).replace("'", "") for shape in shapes)


def _as_array(part: Any) -> np.ndarray:
    array = _load(existing_file(part)) if isinstance(part, str | Path) else np.asarray(part)
    if array.dtype.kind not in "biuf":
        raise InputError(f"Scores and embeddings must be numbers, not {array.dtype}.")
    return array


def _load(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path.name} is not one array of numbers, as numpy.save writes it: {error}"
        ) from None


def _directions(embeddings: np.ndarray) -> np.ndarray:
    if not np.isfinite(embeddings).all():
        raise InputError("The embeddings must be finite, but they hold NaN or infinity.")
    return unit(embeddings)
