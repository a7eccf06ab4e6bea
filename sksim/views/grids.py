"""Rows of small pictures with captions."""

import base64
import io
from collections.abc import Iterable
from html import escape

import numpy as np
from PIL import Image

from .blocks import show

Picture = np.ndarray | Image.Image


def thumbnail(picture: Picture, width: int = 160) -> str:
    """The picture as a JPEG data URI that fits ``width`` × ¾ ``width``. It is made from pixels alone: no EXIF."""
    pixels = np.asarray(picture)
    image = Image.fromarray(pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels).convert("RGB")
    image.thumbnail((width, width * 3 // 4))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=88)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def grid_html(items: Iterable[tuple[Picture, str]], *, width: int = 140, marked: Iterable[int] = ()) -> str:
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


def pictures(
    items: Iterable[tuple[Picture, str]],
    caption: str = "",
    *,
    title: str = "",
    width: int = 140,
    marked: Iterable[int] = (),
) -> None:
    """Show (picture, caption) pairs in rows. Published reports leave them out."""
    above = f"<p><strong>{escape(title)}</strong></p>" if title else ""
    below = f'<p class="caption">{escape(caption)}</p>' if caption else ""
    show(above + grid_html(items, width=width, marked=marked) + below, "pictures")
