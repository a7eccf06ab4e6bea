"""Sentences and tables. Whatever they are given is shown as text, never read as markup."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
from IPython.display import display

# The classes keep JupyterLab from typesetting a name with dollar signs in it.
_WRAPPER = '<div class="sksim tex2jax_ignore mathjax_ignore">{}</div>'


def wrapped(html: str) -> str:
    return _WRAPPER.format(html)


def show(html: str, role: str, plain: str = "") -> None:
    """Display HTML. The role tells the report what it is: "text", "finding" or "pictures"."""
    display({"text/html": wrapped(html), "text/plain": plain or role}, metadata={"sksim": role}, raw=True)


def say(text: str, *, lead: str = "") -> None:
    """Show a paragraph, after a few words in bold."""
    show(_paragraph(lead, text), "text", f"{lead} {text}".strip())


def finding(lead: str, text: str = "") -> None:
    """Show a paragraph that the index page repeats: the result in a few words, then its figures."""
    show(_paragraph(lead, text), "finding", f"{lead} {text}".strip())


def table(frame: pd.DataFrame, caption: str = "", *, digits: int = 3, folded: bool = False) -> None:
    """Show a table. Its index is shown if it has a name. A folded table opens with a click on its caption."""
    flat = frame.reset_index() if any(frame.index.names) else frame
    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in flat.dtypes]

    def row(tag: str, cells: Any) -> str:
        sides = ["right" if is_number else "left" for is_number in numeric]
        pairs = zip(cells, sides, strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:{side}">{_text(c, digits)}</{tag}>' for c, side in pairs)
            + "</tr>"
        )

    body = "".join(row("td", cells) for cells in flat.itertuples(index=False))
    html = f"<table><thead>{row('th', flat.columns)}</thead><tbody>{body}</tbody></table>"
    if folded:
        html = f"<details><summary>{escape(caption)}</summary>{html}</details>"
    elif caption:
        html = f'<p class="caption">{escape(caption)}</p>{html}'
    show(html, "text", flat.to_string(index=False))


def skipped_files(skipped: Mapping[str, str]) -> None:
    """Count and list the files that a collection left out, if there are any."""
    if skipped:
        count = "1 file was" if len(skipped) == 1 else f"{len(skipped):,} files were"
        listing = pd.DataFrame({"file": list(skipped), "reason": list(skipped.values())})
        table(listing, f"{count} skipped", folded=len(skipped) > 5)


def _paragraph(lead: str, text: str) -> str:
    bold = f"<strong>{_html(lead)}</strong> " if lead else ""
    return f"<p>{bold}{_html(text)}</p>"


def _html(text: str) -> str:
    """Text with its line breaks, and with none inside "σ = 8"."""
    return escape(text).replace(" = ", "&nbsp;=&nbsp;").replace("\n", "<br>")


def _text(value: Any, digits: int) -> str:
    if isinstance(value, float):
        return "–" if pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "−")
    return _html(" ".join(map(str, value)) if isinstance(value, tuple) else str(value))
