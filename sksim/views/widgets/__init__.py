"""The interactive views for JupyterLab. Their JavaScript and CSS are plain files in ``static/``."""

from .canvas import Canvas, ColorCanvas, LineCanvas
from .explorer import CubeExplorer
from .game import FindItGame

__all__ = ["Canvas", "ColorCanvas", "CubeExplorer", "FindItGame", "LineCanvas"]
