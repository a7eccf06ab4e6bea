"""Tables as CSV, Markdown and LaTeX, in which names stay text."""

import csv
import numbers
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from ..inputs.checks import InputError

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # at the start of a row, these two would become arguments of the line break before it
    "*": "{*}",
    "−": "$-$",
    "×": r"$\times$",
    "σ": r"$\sigma$",
    "θ": r"$\theta$",
    "∞": r"$\infty$",
}


@dataclass(frozen=True)
class Entry:
    """A value that is set for print."""

    text: str
    is_bold: bool = False
    marks: str = ""  # raised, after the text


def as_table(table: object) -> pd.DataFrame:
    """A DataFrame, or a Series as its one column."""
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise InputError(f"Give a table, such as summarize or compare makes, not a {type(table).__name__}.")
    return pd.DataFrame(table)


def to_csv(table: pd.DataFrame) -> str:
    """CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: object) -> object:
        return (
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
        )

    table = _flat(table).map(inert).rename(columns=inert)
    return table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def to_markdown(table: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """A pipe table, with the notes below it.

    Examples
    --------
    >>> print(to_markdown(pd.DataFrame({"name": ["a|b"], "AP": [0.25]})), end="")
    | name | AP |
    | :-- | --: |
    | a\\|b | 0.250 |
    """
    (header, *body), numeric = _cells(table, _Markup(_markdown_text, "**{}**", "<sup>{}</sup>"))
    rule = ["--:" if is_number else ":--" for is_number in numeric]
    below = f"\n{_markdown_text(' '.join(notes))}\n" if notes else ""
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body)) + below


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", text)


def to_latex(table: pd.DataFrame, notes: Sequence[str] = ()) -> str:
    """A ``tabular`` with the rules of the booktabs package, and a row of headers for each level of the columns."""
    columns = _with_index(table).columns
    (_, *body), numeric = _cells(table, _Markup(_latex_text, r"\textbf{{{}}}", r"\textsuperscript{{{}}}"))
    names = [list(name) if isinstance(name, tuple) else [name] for name in columns]
    for name in names[: len(columns) - table.shape[1]]:  # the index's names go into the lowest row
        name.reverse()
    lines = [
        rf"\begin{{tabular}}{{{''.join('r' if is_number else 'l' for is_number in numeric)}}}",
        r"\toprule",
    ]
    for level in range(1, columns.nlevels):
        lines += _latex_groups([name[:level] for name in names])
    lines += [_latex_row([_latex_text(_label(name[-1])) for name in names]), r"\midrule"]
    lines += [*map(_latex_row, body), r"\bottomrule"]
    lines += [
        _latex_row([rf"\multicolumn{{{len(names)}}}{{l}}{{\footnotesize {_latex_text(note)}}}"])
        for note in notes
    ]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _latex_groups(groups: list[list]) -> list[str]:
    """A row with a heading over each run of columns that are in the same group, and the rules below them."""
    cells, rules, first = [], [], 1
    for group, members in groupby(groups):
        width, heading = len(list(members)), _latex_text(_label(group[-1]))
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{heading}}}")
        if heading:
            rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        first += width
    return [_latex_row(cells), " ".join(rules)]


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(str.maketrans(_LATEX)))


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=isinstance(table.index, pd.RangeIndex) and table.index.name is None)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """The index as the first columns, and one name for each column."""
    table = _with_index(table)
    names = [name if isinstance(name, tuple) else [name] for name in table.columns]
    return table.set_axis([" ".join(map(_label, name)).strip() for name in names], axis=1)


def _label(value: object) -> str:
    """A name or a setting, on one line. It is not rounded, as a measured value is."""
    return f"{value:.10g}" if isinstance(value, float) else re.sub(r"[\s\x00-\x1f]+", " ", str(value))


class _Markup(NamedTuple):
    escape: Callable[[str], str]
    bold: str
    raised: str


def _cells(table: pd.DataFrame, markup: _Markup) -> tuple[list[list[str]], list[bool]]:
    """The header and the rows as text on one line, and whether each column holds numbers."""

    def text(cell: object) -> str:
        if isinstance(cell, Entry):
            value = (markup.bold if cell.is_bold else "{}").format(markup.escape(cell.text))
            return value + (markup.raised.format(markup.escape(cell.marks)) if cell.marks else "")
        if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
            return "" if pd.isna(cell) else f"{cell:.1e}" if 0 < abs(float(cell)) < 0.0005 else f"{cell:.3f}"
        return "" if cell is None else markup.escape(_label(cell))

    flat = _flat(table)
    n_levels = flat.shape[1] - table.shape[1]
    rows = [(*map(_label, row[:n_levels]), *row[n_levels:]) for row in flat.itertuples(index=False)]
    return [list(map(text, row)) for row in [flat.columns, *rows]], [
        dtype.kind in "iuf" for dtype in flat.dtypes
    ]
