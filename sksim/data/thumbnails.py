"""Pictures as HTML, for whatever displays in a notebook. Captions are shown as text, never read as markup."""

import base64
import io
from collections.abc import Iterable
from html import escape

import numpy as np
from PIL import Image

Picture = np.ndarray | Image.Image | None  # None stands for a file that has gone, and shows as grey

SMALL = (160, 120)
_SAMPLES = 6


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


def summary_html(lead: str, *rows: Iterable[tuple[Picture, str]]) -> str:
    """A sentence over rows of (picture, caption) pairs."""
    return wrapped(f"<p>{escape(lead)}</p>" + "".join(map(grid_html, rows)))


def samples(count: int) -> list[int]:
    """A few positions, spread evenly over ``count`` items."""
    return np.linspace(0, count - 1, min(count, _SAMPLES)).astype(int).tolist()
