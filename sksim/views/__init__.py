"""What notebooks show: sentences, tables, Altair charts and pictures.

``say``, ``finding``, ``table``, ``figure`` and ``pictures`` display at once, like ``print``. Only what the first
four show goes into a published report.
"""

from .blocks import finding, say, skipped_files, table
from .charts import figure, setup
from .grids import pictures

__all__ = [
    "figure",
    "finding",
    "pictures",
    "say",
    "setup",
    "skipped_files",
    "table",
]
