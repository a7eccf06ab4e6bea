"""How collections and results display in a notebook. Captions are shown as text, never read as markup."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
import pandas as pd
from PIL import Image

from ..color.signatures import Signatures
from ..data.benchmark import Benchmark
from ..data.pictures import SMALL, Pictures
from ..data.results import Results
from ..edges.sketch import read_sketch
from .illustrations import draw

Picture = np.ndarray | Image.Image | None  # None stands for a file that has gone, and shows as grey

_SAMPLES, _MOST_RESULTS = 6, 24


def thumbnail(picture: Picture, width: int = SMALL[0]) -> str:
    """The picture as a JPEG data URI that fits ``width`` × ¾ ``width``. It is made from pixels alone: no EXIF."""
    pixels = np.full((3, 4), 200, np.uint8) if picture is None else np.asarray(picture)
    image = Image.fromarray(pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels).convert("RGB")
    image.thumbnail((width, width * 3 // 4))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=88)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def grid_html(items: Iterable[tuple[Picture, str]], *, width: int = 120, marked: Iterable[int] = ()) -> str:
    """HTML for (picture, caption) pairs. The pictures at the ``marked`` positions get a frame."""
    framed = set(marked)
    cells = [
        f'<div style="display:inline-block;vertical-align:top;width:{width}px;margin:4px 10px 6px 0">'
        f'<img src="{thumbnail(picture, width * 3 // 2)}" alt="{escape(caption)}" width="{width}" '
        f'height="{width * 3 // 4}" style="object-fit:contain;display:block;margin:0 0 4px;'
        f'outline:{"3px solid #d55e00" if i in framed else "1px solid #8886"}">'
        f'<div style="font-size:12px;line-height:1.3;overflow-wrap:anywhere">{escape(caption)}</div></div>'
        for i, (picture, caption) in enumerate(items)
    ]
    return f"<div>{''.join(cells)}</div>"


def wrapped(html: str) -> str:
    """HTML in which JupyterLab does not typeset a name with dollar signs in it."""
    return f'<div class="sksim tex2jax_ignore mathjax_ignore">{html}</div>'


def html_of(thing: Pictures | Benchmark | Results) -> str | None:
    """A sentence over a few pictures."""
    if isinstance(thing, Results):
        return _results(thing)
    if isinstance(thing, Pictures):
        picture = (lambda i: draw(thing[i])) if isinstance(thing, Signatures) else thing.preview
        return _summary(repr(thing), [(picture(i), thing.names[i]) for i in _samples(range(len(thing)))])
    queries = _samples(list({query.label: query for query in thing.queries}.values()))
    names = [thing.photos.names[thing.members[query.label][0]] for query in queries]
    sketches = [(read_sketch(query.file.path), query.file.name) for query in queries]
    return _summary(repr(thing), sketches, [(thing.photos.preview(name), name) for name in names])


def _results(found: Results) -> str | None:
    table, source = pd.DataFrame._repr_html_(found), found._source
    if source is None or not {"name", "score"} <= set(found.columns):
        return table
    if found.empty:
        return _summary("No picture matches this sketch.")
    pictures = [
        (source.preview(name), f"{rank}. {name} ({score:z.3f})")
        for rank, name, score in found[["name", "score"]].head(_MOST_RESULTS).itertuples()
    ]
    lead = f"The best {len(found):,} of {len(source):,} pictures, with their scores"
    if len(found) > _MOST_RESULTS:
        lead += f". The first {_MOST_RESULTS} are shown."
    return _summary(lead, pictures) + wrapped(f"<details><summary>As a table</summary>{table}</details>")


def _summary(lead: str, *rows: Iterable[tuple[Picture, str]]) -> str:
    return wrapped(f"<p>{escape(lead)}</p>" + "".join(map(grid_html, rows)))


def _samples(items: Sequence) -> list:
    """A few of the items, spread evenly."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(len(items), _SAMPLES)).astype(int)]
