"""The tables of `summarize` and `compare`, set for a paper."""

from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from ..inputs.checks import InputError, look_up, unknown
from ..storage.store import replacing
from . import wording
from .formats import Entry, as_table, to_csv, to_latex, to_markdown

_FORMATS: dict[str, Any] = {".csv": to_csv, ".md": to_markdown, ".tex": to_latex}
_IN_THE_CELL = ("low", "high")
_NOT_PRINTED = ("wins", "ties", "losses", "n", "n_groups")
_NARROW = 0.04  # an interval below this width needs a third digit

Labels = dict[Any, Any]  # of one cell, by level


def export_table(
    table: pd.DataFrame,
    path: str | Path,
    *,
    tests: pd.DataFrame | None = None,
    along: str | None = None,
    lowest_is_best: bool = False,
) -> None:
    """Write a table as CSV, Markdown or LaTeX, by the suffix of ``path``: ``.csv``, ``.md`` or ``.tex``.

    CSV keeps every column and digit. In the others, a mean or difference shares a cell with its interval, the best
    mean is in bold, and a significant difference has a mark. ``table.unstack("ranker")`` makes a level into columns.

    Parameters
    ----------
    tests
        `compare` of the same values. Against a baseline, a mean that differs significantly gets a star. For
        pairs, each label gets a letter, and a mean has the letters of those that it beats significantly.
    along
        The level whose labels compete. By default it is the index's first.
    """
    write, table = look_up("table format", Path(path).suffix, _FORMATS), as_table(table)
    columns = set(table.columns.get_level_values(0))
    if write is not to_csv and columns & {"mean", "difference"} and columns >= {*_IN_THE_CELL}:
        text = write(*_printable(table, tests, along or table.index.names[0], -1 if lowest_is_best else 1))
    else:
        text = write(table)
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def _printable(
    table: pd.DataFrame, tests: pd.DataFrame | None, along: Any, sign: int
) -> tuple[pd.DataFrame, list[str]]:
    """The table with an `Entry` for each value, and the notes that explain it."""
    measure = "difference" if "difference" in table else "mean"
    values, lows, highs = (np.ravel(table[name]).astype(float) for name in (measure, *_IN_THE_CELL))
    cells, notes = _cells(table, measure), ["Brackets are 95% confidence intervals."]
    is_best, marks = np.zeros(len(cells), bool), [""] * len(cells)
    if measure == "mean" and len(cells) > 1:
        if along not in cells[0]:
            raise unknown("level", along, map(str, cells[0]))
        others = [repr([label for level, label in cell.items() if level != along]) for cell in cells]
        printed = pd.Series(sign * values.round(wording.DIGITS))
        is_best = (printed == printed.groupby(others).transform("max")).to_numpy()
        notes[0] += " The best is in bold."
    if "p" in table:
        marks = ["*" if p < wording.SIGNIFICANCE else "" for p in np.ravel(table["p"])]
        notes.append("* Significant (p < 0.05, with Holm's correction).")
    elif tests is not None and "baseline" in tests.index.names:
        letters = _letters(cells, tests, along)
        marks = _beaten(cells, tests, along, letters, sign)
        notes.append("Letters: significantly better than these (p < 0.05, Holm).")
        axis = "index" if along in table.index.names else "columns"
        lettered = {label: f"({letter}) {wording.label(label)}" for label, letter in letters.items()}
        table = table.rename(lettered, axis=axis, level=along)
    elif tests is not None:
        starred = _significant(tests, cells).index.to_frame().to_dict("records")
        marks = ["*" if cell in starred else "" for cell in cells]
        notes.append("* Differs significantly from the baseline (p < 0.05, Holm).")

    digits = wording.DIGITS if (highs - lows < _NARROW).any() else wording.DIGITS - 1
    texts = [_text(*each, digits, measure == "difference") for each in zip(values, lows, highs, strict=True)]
    entries = np.array([Entry(*each) for each in zip(texts, is_best, marks, strict=True)])
    return _with_entries(table, measure, entries), notes


def _cells(table: pd.DataFrame, measure: str) -> list[Labels]:
    """The labels of each of the measure's values, row by row."""
    rows = table.index.to_frame().set_axis(table.index.names, axis=1).to_dict("records")
    columns = table[measure].columns.to_frame().to_dict("records") if table.columns.nlevels > 1 else [{}]
    return [row | column for row, column in product(rows, columns)]


def _significant(tests: pd.DataFrame, cells: list[Labels]) -> pd.DataFrame:
    levels = set(tests.index.names) - {"baseline"}
    if not {"difference", "p"} <= set(tests.columns) or levels != set(cells[0]):
        raise InputError("tests must be what compare gives for the same values as the table, not unstacked.")
    return tests[tests.p < wording.SIGNIFICANCE]


def _letters(cells: list[Labels], tests: pd.DataFrame, along: Any) -> dict[Any, str]:
    labels = list(dict.fromkeys(cell.get(along) for cell in cells))
    if not set(tests.index.unique("baseline")) <= set(labels):
        raise InputError(
            f"The tests do not compare the table's labels of {along}. Name their level in `along`."
        )
    if len(labels) > len(ascii_lowercase):
        raise InputError("There are more labels than letters. Compare them with one baseline.")
    return dict(zip(labels, ascii_lowercase, strict=False))


def _beaten(
    cells: list[Labels], tests: pd.DataFrame, along: Any, letters: dict[Any, str], sign: int
) -> list[str]:
    """For each cell, the letters of the labels that it beats significantly."""
    wins, significant = [], _significant(tests, cells)
    for test, difference in zip(
        significant.index.to_frame().to_dict("records"), significant.difference, strict=True
    ):
        pair = test[along], test.pop("baseline")
        winner, loser = pair if sign * difference > 0 else pair[::-1]
        wins.append((test | {along: winner}, letters.get(loser, "")))
    return ["".join(sorted(letter for winner, letter in wins if winner == cell)) for cell in cells]


def _text(value: float, low: float, high: float, digits: int, signed: bool) -> str:
    text = wording.number(value, signed=signed)
    return (
        text if np.isnan(low) else f"{text} [{wording.number(low, digits)}, {wording.number(high, digits)}]"
    )


def _with_entries(table: pd.DataFrame, measure: str, entries: np.ndarray) -> pd.DataFrame:
    printed, kinds = table.copy(), table.columns.get_level_values(0)
    for place, column in zip(
        np.flatnonzero(kinds == measure), entries.reshape(len(table), -1).T, strict=True
    ):
        printed.isetitem(place, column)
    for place in np.flatnonzero(kinds == "p"):
        printed.isetitem(place, [wording.p_value(p) for p in table.iloc[:, place]])
    printed = printed.loc[:, ~kinds.isin([*_IN_THE_CELL, *_NOT_PRINTED])]
    is_all_one_measure = printed.columns.nlevels > 1 and len(printed.columns.unique(0)) == 1
    printed = printed.droplevel(0, axis=1) if is_all_one_measure else printed
    return printed.rename_axis(index=lambda name: name and wording.title(name))
