"""Sentences, tables and rows of pictures. Whatever they are given is shown as text, never read as markup."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd
from IPython.display import display

from ..data.storage.cache import digest
from ..data.tables import wording
from ..data.tables.formats import as_table
from .displays import Picture, grid_html, wrapped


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
    has_index = any(frame.index.names)
    texts = frame.apply(lambda column: column.map(lambda value: _cell(value, column.name, digits)))
    labels = frame.index.to_frame(index=False).map(wording.label) if has_index else pd.DataFrame()
    texts = pd.concat([labels, texts.set_axis(map(_heading, frame), axis=1).reset_index(drop=True)], axis=1)
    texts = texts.rename(columns=wording.title)
    numeric = [False] * len(labels.columns) + list(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    sides = [
        {"selector": f".col{column}", "props": f"text-align: {'right' if is_number else 'left'}"}
        for column, is_number in enumerate(numeric)
    ]
    styled = texts.style.format(as_html).format_index(as_html, axis="columns").hide().set_table_styles(sides)
    html = styled.set_uuid(digest(numeric)).to_html()
    if folded:
        html = f"<details><summary>{escape(caption)}</summary>{html}</details>"
    elif caption:
        html = f'<p class="caption">{escape(caption)}</p>{html}'
    show(
        html,
        "text",
        "\n".join([caption, *(" | ".join(row) for row in [texts.columns, *texts.values])]).strip(),
    )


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
    bold = f"<strong>{as_html(lead)}</strong> " if lead else ""
    return f"<p>{bold}{as_html(text)}</p>"


def as_html(text: str) -> str:
    """Text with its line breaks, and with none inside "σ = 8"."""
    return escape(text).replace(" = ", "&nbsp;=&nbsp;").replace("\n", "<br>")


def _heading(name: Any) -> str:
    parts = name if isinstance(name, tuple) else [name]
    return " ".join(wording.title(wording.label(part)) for part in parts)


def _cell(value: Any, column: Any, digits: int) -> str:
    if not isinstance(value, float):
        return str(value)
    return wording.p_value(value, digits) if column == "p" else wording.number(value, digits)
