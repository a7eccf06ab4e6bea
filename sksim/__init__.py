"""A reproducible study of image search by colour sketch and by line sketch.

The public names are listed in ``__init__.pyi``. They load on first use, so that importing the package is instant.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
