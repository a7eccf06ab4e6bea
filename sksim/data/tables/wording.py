"""Numbers and names as words. Sentences, tables and charts all round through `number`, so they agree."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..inputs.checks import InputError

DIGITS = 3
SIGNIFICANCE = 0.05
HIGHER, LOWER, NOT_SIGNIFICANT = "higher than", "lower than", "not significantly different from"
_TITLES = {"sigma": "σ", "theta": "θ", "n_circles": "circles", "n_sketches": "sketches", "system": "method"}
_TITLES |= {"merge_distance": "merge distance", "position_weight": "position weight"}


def number(value: float, digits: int = DIGITS, *, signed: bool = False) -> str:
    """A measured value, or a dash where there is none."""
    if np.isnan(value):
        return "–"
    if digits == DIGITS and 0.00005 <= abs(value) < 0.0005:  # would read as 0, though a test may show it
        digits += 1
    return f"{value:{'+' if signed else ''}z,.{digits}f}".replace("-", "−")


def p_value(p: float, digits: int = DIGITS) -> str:
    """Such as "0.021", or "< 0.001"."""
    return f"< {number(10**-digits, digits)}" if p < 10**-digits else number(p, digits)


def interval(row: Any, digits: int = DIGITS) -> str:
    """A row of `sksim.summarize` or `sksim.compare`, or a table of one row, as its value and 95% interval.

    Examples
    --------
    >>> interval({"difference": 0.031, "low": -0.002, "high": 0.064})
    '+0.031 (−0.002 to 0.064)'
    """
    row = _one(row)
    is_difference = "difference" in row
    value = number(row["difference" if is_difference else "mean"], digits, signed=is_difference)
    if np.isnan(row.get("low", np.nan)):
        return value
    return f"{value} ({number(row['low'], digits)} to {number(row['high'], digits)})"


def verdict(row: Any) -> str:
    """A row of `sksim.compare` in words: "higher than", "lower than" or "not significantly different from"."""
    row = _one(row)
    if not row["p"] < SIGNIFICANCE:
        return NOT_SIGNIFICANT
    return HIGHER if row["difference"] > 0 else LOWER


def listed(items: Iterable[Any], last: str = "and") -> str:
    """Labels or phrases as a list in a sentence. A table gives each row's label with its `interval`.

    Examples
    --------
    >>> listed([4.0, 8.0, float("inf")])
    '4, 8 and ∞'
    """
    if hasattr(items, "iterrows"):
        items = [f"{label(name)} {interval(row)}" for name, row in items.iterrows()]
    words = [label(item) for item in items]
    if len(words) < 2:
        return "".join(words) or "none"
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def label(value: Any) -> str:
    """A name or a setting as text. A setting is not rounded."""
    if isinstance(value, float | np.floating):
        return f"{value:.10g}".replace("inf", "∞").replace("-", "−")
    return str(value)


def title(dimension: Any) -> str:
    """What a dimension is called in a chart or a table."""
    return _TITLES.get(dimension, str(dimension))


def _one(row: Any) -> Any:
    if getattr(row, "ndim", 1) == 2:  # a table
        if len(row) != 1:
            raise InputError(f"Give one row of the table, as table.loc[label] does, and not {len(row):,}.")
        (row,) = row.to_dict("records")
    return row._asdict() if isinstance(row, tuple) else row  # type: ignore[attr-defined]
