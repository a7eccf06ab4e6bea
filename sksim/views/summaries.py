"""How collections, signatures, benchmarks and search results display in a notebook."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..color.signatures import Signatures
from ..data.collection import Collection
from ..data.images import read_image
from .blocks import wrapped
from .color_pictures import draw
from .grids import Picture, grid_html
from .previews import SMALL, Previews

if TYPE_CHECKING:
    from ..data.benchmark import Benchmark

_SAMPLES, _MOST_RESULTS, _WIDTH = 6, 24, 120


def collection_html(photos: Collection) -> str:
    """Its size, and a few pictures from all over it."""
    previews, names = Previews(photos), [photos.names[i] for i in _spread(len(photos))]
    return _summary(repr(photos), [(previews.large(name, SMALL), name) for name in names])


def signatures_html(signatures: Signatures) -> str:
    """Their size, and a few of them as discs."""
    return _summary(
        repr(signatures), [(draw(signatures[i]), signatures.names[i]) for i in _spread(len(signatures))]
    )


def benchmark_html(bench: "Benchmark") -> str:
    """Its size, and for a few classes a sketch over a photo that it should find."""
    by_class, previews = (
        list({query.label: query for query in bench.queries}.values()),
        Previews(bench.photos),
    )
    queries = [by_class[i] for i in _spread(len(by_class))]
    names = [bench.photos.names[bench.members[query.label][0]] for query in queries]
    return _summary(
        repr(bench),
        [(read_image(query.file.path, at_least=SMALL), f"Class {query.label}") for query in queries],
        [(previews.large(name, SMALL), name) for name in names],
    )


def results_html(results: pd.DataFrame, source: Collection | Signatures, table: str) -> str:
    """The first results as pictures, over their ``table`` as HTML."""
    if results.empty:
        return _summary("No picture matches this sketch.")
    previews, shown = Previews(source), results[:_MOST_RESULTS]
    pictures: list[tuple[Picture, str]] = [
        (previews.large(name, SMALL), f"{rank}. {name} ({score:z.3f})")
        for rank, name, score in shown[["name", "score"]].itertuples()
    ]
    lead = f"The best {len(results):,} of {len(source):,} pictures, with their scores"
    lead += f". The first {len(shown)} are shown." if len(shown) < len(results) else ""
    return _summary(lead, pictures) + wrapped(f"<details><summary>As a table</summary>{table}</details>")


def _summary(lead: str, *rows: list[tuple[Picture, str]]) -> str:
    return wrapped(f"<p>{escape(lead)}</p>" + "".join(grid_html(row, width=_WIDTH) for row in rows))


def _spread(count: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, _SAMPLES)).astype(int).tolist()
