"""Sentences, tables and rows of pictures. Whatever they are given is shown as text, never read as markup."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd
from IPython.display import display

from ..data.tables import as_table
from ..data.thumbnails import Picture, grid_html, wrapped
from ..stats import wording


def show(html: str, role: str, plain: str = "") -> None:
    """Display HTML. The role tells the report what it is: "text", "finding", "advice" or "pictures"."""
    display({"text/html": wrapped(html), "text/plain": plain or role}, metadata={"sksim": role}, raw=True)


def say(text: str, *, lead: str = "") -> None:
    """Show a paragraph, after a few words in bold."""
    show(_paragraph(lead, text), "text", f"{lead} {text}".strip())


def finding(lead: str, text: str = "", *, advice: bool = False) -> None:
    """Show a paragraph that the index page repeats: the result in a few words, then its figures.

    With ``advice``, it says how to draw, and comes first there.
    """
    show(_paragraph(lead, text), "advice" if advice else "finding", f"{lead} {text}".strip())


def table(
    frame: pd.DataFrame, caption: str = "", *, digits: int = wording.DIGITS, folded: bool = False
) -> None:
    """Show a table. Its index is shown if it has a name. A folded table opens with a click on its caption."""
    frame = as_table(frame)
    levels = frame.index.to_frame(index=False) if any(frame.index.names) else pd.DataFrame()
    columns = [(name, values.map(wording.label), "left") for name, values in levels.items()]
    for name, values in frame.items():
        side = "right" if pd.api.types.is_numeric_dtype(values) else "left"
        columns.append((name, [_cell(value, name, digits) for value in values], side))
    names, texts, sides = zip(*columns, strict=True)

    def row(tag: str, cells: Any) -> str:
        pairs = zip(cells, sides, strict=True)
        html = "".join(f'<{tag} style="text-align:{side}">{_html(cell)}</{tag}>' for cell, side in pairs)
        return f"<tr>{html}</tr>"

    header, body = [_heading(name) for name in names], list(zip(*texts, strict=True))
    html = f"<table><thead>{row('th', header)}</thead><tbody>{''.join(row('td', r) for r in body)}</tbody></table>"
    if folded:
        html = f"<details><summary>{escape(caption)}</summary>{html}</details>"
    elif caption:
        html = f'<p class="caption">{escape(caption)}</p>{html}'
    show(html, "text", "\n".join([caption, *(" | ".join(cells) for cells in [header, *body])]).strip())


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


def skipped_files(skipped: Mapping[str, str]) -> None:
    """Count and list the files that a collection left out, if there are any."""
    if skipped:
        count = "1 file was" if len(skipped) == 1 else f"{len(skipped):,} files were"
        listing = pd.DataFrame({"file": list(skipped), "reason": list(skipped.values())})
        table(listing, f"{count} skipped or cut short", folded=len(skipped) > 5)


def _paragraph(lead: str, text: str) -> str:
    bold = f"<strong>{_html(lead)}</strong> " if lead else ""
    return f"<p>{bold}{_html(text)}</p>"


def _html(text: str) -> str:
    """Text with its line breaks, and with none inside "σ = 8"."""
    return escape(text).replace(" = ", "&nbsp;=&nbsp;").replace("\n", "<br>")


def _heading(name: Any) -> str:
    parts = name if isinstance(name, tuple) else [name]
    return " ".join(wording.title(wording.label(part)) for part in parts)


def _cell(value: Any, column: Any, digits: int) -> str:
    if not isinstance(value, float):
        return str(value)
    if column == "p" and value < 10**-digits:
        return f"< {wording.number(10**-digits, digits)}"
    return wording.number(value, digits)
