"""Means with intervals, and paired tests, for any record of measures by unit."""

from .joining import join
from .records import compare, summarize

__all__ = ["compare", "join", "summarize"]
