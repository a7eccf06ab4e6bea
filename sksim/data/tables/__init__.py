"""Tables and numbers as text."""

from .printing import export_table

__all__ = ["export_table"]
