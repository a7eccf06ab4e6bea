"""Rankings and relevance judgements as the files that trec_eval and ir-measures read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..data.benchmark import Benchmark
from ..data.inputs.checks import whole_number
from ..data.storage.store import replacing
from .evaluation import rank_photos


def write_qrels(bench: Benchmark, path: str | Path) -> None:
    """Write a line ``sketch 0 photo 1`` for each relevant pair.

    Names are percent-encoded, as the format has no room for spaces; `urllib.parse.unquote` restores them.
    """
    sketches, photos = _identifiers(bench)
    _write(
        path,
        (
            f"{sketch} 0 {photos[photo]} 1\n"
            for sketch, query in zip(sketches, bench.queries, strict=True)
            for photo in bench.members[query.label]
        ),
    )


def write_run(
    bench: Benchmark,
    path: str | Path,
    method: Any = "best",
    *,
    seed: int = 0,
    depth: int | None = None,
    **options: Any,
) -> None:
    """Write the rankings that `evaluate` measures, as lines ``sketch Q0 photo rank score method``.

    The scores count down from the number of photos, because trec_eval would break ties by name.

    Parameters
    ----------
    depth
        The most photos for each sketch. Only the default, all of them, gives the AP of `evaluate`.
    """
    depth = None if depth is None else whole_number("depth", depth)
    rankings, parameters = rank_photos(bench, method, seed, options)
    (sketches, photos), tag = _identifiers(bench), quote(parameters["method"])
    _write(
        path,
        (
            f"{sketch} Q0 {photos[photo]} {before + 1} {len(photos) - before} {tag}\n"
            for sketch, ranking in zip(sketches, rankings, strict=True)
            for before, photo in enumerate(ranking[:depth].tolist())
        ),
    )


def _identifiers(bench: Benchmark) -> tuple[list[str], list[str]]:
    return [quote(query.file.name) for query in bench.queries], list(map(quote, bench.photos.names))


def _write(path: str | Path, lines: Iterable[str]) -> None:
    with replacing(path) as temporary, open(temporary, "w", encoding="ascii", newline="\n") as file:
        file.writelines(lines)
