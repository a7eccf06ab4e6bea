"""Means with intervals, and paired tests, for any record of measures by unit."""

from .joining import join
from .old import estimate, holm, mean_interval  # noqa: F401
from .records import compare, summarize

__all__ = ["compare", "join", "summarize"]
