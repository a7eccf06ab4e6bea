"""The interactive views for JupyterLab. Their JavaScript and CSS are plain files in ``static/``."""

from .color_canvas import ColorCanvas
from .explorer import CubeExplorer
from .game import FindItGame
from .line_canvas import LineCanvas

__all__ = ["ColorCanvas", "CubeExplorer", "FindItGame", "LineCanvas"]
