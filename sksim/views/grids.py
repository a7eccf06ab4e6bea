"""Rows of small pictures with captions."""

from collections.abc import Iterable
from html import escape

from ..data.pictures import Picture, grid_html
from .blocks import show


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
