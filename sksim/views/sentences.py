"""The parts of a sentence about a table."""

from ..data.tables.wording import interval, label, listed, number, verdict

__all__ = ["interval", "label", "listed", "number", "verdict"]
