"""Scores or embeddings that were computed elsewhere, as arrays or as .npy files."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...data.benchmark import Benchmark
from ...data.inputs.arrays import labels_of, numbers_of, order_of
from ...data.inputs.checks import InputError, existing_file
from ...data.labels import finder_of
from ..vectors import unit

_ORDER = "Without labels, rows follow bench.queries for sketches, and bench.photos.names for photos."


class Precomputed:
    """One array of scores, or two of embeddings. Files are mapped, not loaded."""

    def __init__(self, parts: list) -> None:
        if len(parts) > 2:
            raise InputError(
                "Give one array of scores, or two of embeddings: the sketches', then the photos'."
            )
        self.arrays = [_as_array(part) for part in parts]
        self.kind = "scores" if len(parts) == 1 else "embeddings"
        self.labels = labels_of(parts[0], 0), labels_of(parts[-1], 1 if self.kind == "scores" else 0)
        files = [Path(part).name for part in parts if isinstance(part, str | Path)]
        self.label = "+".join(files) if len(files) == len(parts) else self.kind

    def scores(self, bench: Benchmark, batch_size: int) -> Iterator[np.ndarray]:
        """The scores of the benchmark's queries, a batch at a time."""
        rows, columns = self._orders(bench)
        photos = _directions(self.arrays[1][columns]) if self.kind == "embeddings" else None
        for start in range(0, len(rows), batch_size):
            batch = self.arrays[0][rows[start : start + batch_size]]
            yield batch[:, columns] if photos is None else _directions(batch) @ photos.T

    def parameters(self) -> dict[str, str]:
        """What a result records: the kind of arrays, and a hash of their values."""
        content = hashlib.sha256()
        for array in self.arrays:
            for row in array:
                content.update(row.tobytes())
        if any(self.labels):
            content.update(repr(self.labels).encode())
        return {"method": self.kind, "sha256": content.hexdigest()}

    def _orders(self, bench: Benchmark) -> tuple[list[int], list[int]]:
        """Where each query and each photo is in the arrays: by its label, or without labels by its position."""
        queries, n_photos = [query.file.name for query in bench.queries], len(bench.photos)
        rows = order_of(self.labels[0], finder_of(queries), "sketches")
        columns = order_of(self.labels[1], finder_of(bench.photos.names), "photos")
        first = self.arrays[0]
        listed = (
            [file.name for file in bench.sketches] if first.shape[:1] == (len(bench.sketches),) else queries
        )
        n_rows = len(self.labels[0] if rows else listed)
        n_columns = len(self.labels[1]) if columns else n_photos
        width = first.shape[1] if first.ndim == 2 and first.shape[1] else "length"
        wanted = [(n_rows, n_columns)] if self.kind == "scores" else [(n_rows, width), (n_columns, width)]
        if (found := [array.shape for array in self.arrays]) != wanted:
            raise InputError(
                f"The {self.kind} have the shape {_shapes(found)}, but this benchmark needs {_shapes(wanted)}. {_ORDER}"
            )
        row_of = {name: row for row, name in enumerate(listed)}
        return rows or [row_of[name] for name in queries], columns or list(range(n_photos))


def _shapes(shapes: list) -> str:
    return " and ".join(str(shape).replace("'", "") for shape in shapes)


def _as_array(part: Any) -> np.ndarray:
    array = _load(existing_file(part)) if isinstance(part, str | Path) else numbers_of(part)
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
