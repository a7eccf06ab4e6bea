"""Tables as CSV, Markdown and LaTeX, in which names stay text."""

import csv
import numbers
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from .errors import look_up
from .store import replacing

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
}


def export_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write a table as CSV, Markdown or LaTeX, by the suffix of ``path``: ``.csv``, ``.md`` or ``.tex``.

    A named index becomes the first columns. Only CSV keeps every digit.
    """
    text = look_up("table format", Path(path).suffix, FORMATS)(table)
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def to_csv(table: pd.DataFrame) -> str:
    """CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: object) -> object:
        return (
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
        )

    table = _flat(table).map(inert).rename(columns=inert)
    return table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def to_markdown(table: pd.DataFrame) -> str:
    """A pipe table.

    Examples
    --------
    >>> print(to_markdown(pd.DataFrame({"name": ["a|b"], "AP": [0.25]})), end="")
    | name | AP |
    | :-- | --: |
    | a\\|b | 0.250 |
    """
    (header, *body), numeric = _cells(table, lambda text: re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", text))
    rule = ["--:" if is_number else ":--" for is_number in numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def to_latex(table: pd.DataFrame) -> str:
    """A ``tabular`` with the rules of the booktabs package."""
    rows, numeric = _cells(table, lambda text: re.sub("-(?=-)", "-{}", text.translate(str.maketrans(_LATEX))))
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    columns = "".join("r" if is_number else "l" for is_number in numeric)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


FORMATS = {".csv": to_csv, ".md": to_markdown, ".tex": to_latex}


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=isinstance(table.index, pd.RangeIndex) and table.index.name is None)


def _cells(table: pd.DataFrame, escape: Callable[[str], str]) -> tuple[list[list[str]], list[bool]]:
    """The header and the rows as text on one line, and whether each column holds numbers."""

    def text(cell: object) -> str:
        if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
            return "" if pd.isna(cell) else f"{cell:.1e}" if 0 < abs(float(cell)) < 0.0005 else f"{cell:.3f}"
        return "" if cell is None else escape(re.sub(r"[\s\x00-\x1f]+", " ", str(cell)))

    table = _flat(table)
    rows = [table.columns, *table.itertuples(index=False)]
    return [list(map(text, row)) for row in rows], [dtype.kind in "iuf" for dtype in table.dtypes]
