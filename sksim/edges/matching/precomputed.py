"""Scores or embeddings that were computed elsewhere, as arrays or as .npy files."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...data.benchmark import Benchmark
from ...data.inputs.checks import InputError, existing_file
from ..vectors import unit

_ORDER = "Rows follow bench.queries for sketches, and bench.photos.names for photos."


class Precomputed:
    """One array of scores, or two of embeddings. Files are mapped, not loaded."""

    def __init__(self, parts: list) -> None:
        if len(parts) > 2:
            raise InputError(
                "Give one array of scores, or two of embeddings: the sketches', then the photos'."
            )
        self.arrays = [_as_array(part) for part in parts]
        self.kind = "scores" if len(parts) == 1 else "embeddings"
        files = [Path(part).name for part in parts if isinstance(part, str | Path)]
        self.label = "+".join(files) if len(files) == len(parts) else self.kind

    def scores(self, bench: Benchmark, batch_size: int) -> Iterator[np.ndarray]:
        """The scores of the benchmark's queries, a batch at a time."""
        self._check_shapes(bench)
        files = [query.file for query in bench.queries]
        row_of = {
            file: i for i, file in enumerate(files if len(self.arrays[0]) == len(files) else bench.sketches)
        }
        rows = [row_of[file] for file in files]
        photos = _directions(self.arrays[1]) if self.kind == "embeddings" else None
        for start in range(0, len(rows), batch_size):
            batch = self.arrays[0][rows[start : start + batch_size]]
            yield batch if photos is None else _directions(batch) @ photos.T

    def parameters(self) -> dict[str, str]:
        """What a result records: the kind of arrays, and a hash of their values."""
        content = hashlib.sha256()
        for array in self.arrays:
            for row in array:
                content.update(row.tobytes())
        return {"method": self.kind, "sha256": content.hexdigest()}

    def _check_shapes(self, bench: Benchmark) -> None:
        n_queries, n_photos, first = len(bench.queries), len(bench.photos), self.arrays[0]
        width = first.shape[1] if first.ndim == 2 and first.shape[1] else "length"
        wanted = [(n_queries, n_photos)] if self.kind == "scores" else [(n_queries, width), (n_photos, width)]
        found = [array.shape for array in self.arrays]
        with_left_out = [(len(bench.sketches), wanted[0][1]), *wanted[1:]]
        if found not in (wanted, with_left_out):
            raise InputError(
                f"The {self.kind} have the shape {_shapes(found)}, but this benchmark needs {_shapes(wanted)}. {_ORDER}"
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
