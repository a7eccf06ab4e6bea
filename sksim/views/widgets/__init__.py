"""The interactive views for JupyterLab. Their JavaScript and CSS are plain files in ``static/``."""

from .canvas import Canvas
from .explorer import CubeExplorer
from .game import FindItGame
from .simple_canvases import ColorCanvas, LineCanvas

__all__ = ["Canvas", "ColorCanvas", "CubeExplorer", "FindItGame", "LineCanvas"]
