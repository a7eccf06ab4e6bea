"""One question of the study, and the stored results that answer it."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import sksim

ROOT = Path(__file__).parents[2]
COLLECTIONS = {
    "paper scale": "paper-scale",
    "Flickr15K": "flickr15k",
    "keyframes": "v3c",
}  # and their folders
INTERVALS = "With 95% confidence intervals."


class Section(NamedTuple):
    question: str
    finding: str
    evidence: str
    chart: Any
    caption: str
    report: str  # below reports/
    paper: str = ""  # what the paper says
    table: pd.DataFrame | None = None
    headline: dict | None = None  # figures that the abstract repeats


@cache
def stored(name):
    return sksim.load(ROOT / "reports" / name)


def require(condition, words):
    """Stop where the results no longer bear out what a sentence says."""
    if not condition:
        raise SystemExit(f"The stored results do not show that {words}. Rewrite that in tools/front_page.")


def higher(tests):
    """Whether each row of `sksim.compare` is significantly above 0."""
    return (tests.p < 0.05) & (tests.difference > 0)
