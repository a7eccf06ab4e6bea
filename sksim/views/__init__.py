"""What notebooks show: sentences, tables, Altair charts and pictures. No statistic is computed here.

``say``, ``finding``, ``table``, ``figure`` and ``pictures`` display at once, like ``print``. Only what the first
four show goes into a published report.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
