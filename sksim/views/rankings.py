"""Sketches beside the first photos of one method, or of several."""

from collections.abc import Iterable
from html import escape

import xarray as xr

from ..data.benchmark import Benchmark
from ..data.inputs.checks import InputError, made_by, one_of, several, whole_number
from ..data.tables import wording
from ..edges.sketch import read_sketch
from .blocks import show
from .displays import grid_html

_WIDTH = 128  # pixels of a photo


def side_by_side(
    bench: Benchmark, result: xr.Dataset, sketches: int | str | Iterable[str] = 5, *, top_k: int = 5
) -> None:
    """Show sketches with each method's first photos, the hits marked, from where the methods differ most.

    Published reports leave the pictures out.

    Parameters
    ----------
    result
        From `comparison.compare`. Choose its methods with ``result.sel(system=["best", "eoh"])``. That of
        `evaluate` has one method, and its sketches keep their order.
    sketches
        Their names, or how many to take of those whose AP differs most between the methods.
    top_k
        The photos of each method, up to ten.
    """
    made_by("open_benchmark", "bench", bench, Benchmark)
    if not isinstance(result, xr.Dataset) or not {"ap", "top", "hit"} <= set(result):
        raise InputError("Give what evaluate or comparison.compare returns.")
    if "system" not in result.dims:
        result = result.expand_dims("system") if "system" in result else result.expand_dims(system=[""])
    if others := set(result.ap.dims) - {"system", "query"}:
        raise InputError(f"This holds several runs. Select one, as in result.isel({others.pop()}=0).")
    gaps = (result.ap.max("system") - result.ap.min("system")).to_series().dropna()
    if isinstance(sketches, int):
        gaps = gaps.nlargest(whole_number("sketches", sketches))
    else:
        gaps = gaps[
            [name if name in gaps else one_of("sketch", name, gaps.index) for name in several(sketches)]
        ]
    paths = {query.file.name: query.file.path for query in bench.queries}
    if not set(gaps.index) <= set(paths):
        raise InputError("This result is of another benchmark.")
    first = result.isel(rank=slice(whole_number("top_k", top_k)))
    for name in gaps.sort_values(ascending=False, kind="stable").index:
        sketch = grid_html([(read_sketch(paths[name]), name)], width=_WIDTH)
        rows = [_photos(bench, first.sel(query=name, system=system)) for system in result.system.values]
        layout = "display:flex;flex-wrap:wrap;gap:0 14px;padding-top:8px;border-top:1px solid #8886"
        show(
            f'<div style="{layout}">{sketch}<div style="flex:1 1 240px">{"".join(rows)}</div></div>',
            "pictures",
        )


def _photos(bench: Benchmark, ranking: xr.Dataset) -> str:
    """One method's heading and photos for one sketch."""
    hits = ranking.hit.values.astype(bool)
    captions = [
        f"{'✓' if is_hit else ''}{name}" for name, is_hit in zip(ranking.top.values, hits, strict=True)
    ]
    photos = zip(map(bench.photos.preview, ranking.top.values.tolist()), captions, strict=True)
    heading = f"<strong>{escape(wording.label(ranking.system.item()))}</strong> AP {wording.number(ranking.ap.item())}"
    return f"<div>{heading}</div>{grid_html(photos, width=_WIDTH, marked=hits.nonzero()[0])}"
