"""The line canvas: strokes in, photos out."""

import base64
import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import traitlets
from PIL import Image, ImageOps

from ...data.collection import Collection
from ...data.errors import InputError
from ...edges.methods import Index, build_index
from ...edges.search import search_edges
from ...edges.sketch import Sketch, read_sketch
from .base import Canvas, static
from .details import edge_match
from .previews import Previews

PAGE = (480, 360)
_OFFERED = ("best", "eoh", "hog")  # "deep" downloads a model, so it joins the menu only when it is asked for
_PNG = "data:image/png;base64,"


class LineCanvas(Canvas):
    """Search by drawing lines with a mouse, a finger or a stylus. The results follow each stroke.

    Parameters
    ----------
    photos
        What to search.
    sketch
        An image file or array to start with; see `read_sketch`.
    method
        Anything that `build_index` takes. For a method with options, pass the index that it gives.
    top_k
        How many results to show.

    Attributes
    ----------
    sketch : uint8 (H, W, 3) array, or None for an empty page
        Assign a file, an array or None, and the canvas searches again.
    method
        Assign to it, and the method joins the menu.
    results : DataFrame
        What the canvas shows. Assign a table of ``name`` and ``score`` to show that, until the next search.
    selected : str or None
        The name of the result whose edges and histograms are shown.

    Examples
    --------
    >>> import sksim
    >>> canvas = LineCanvas(sksim.open_collection(sksim.demo_folder() / "photos"))
    >>> canvas.sketch = sksim.demo_folder() / "sketches/star/0008.png"
    >>> canvas.results.name[1].split("/")[0]
    'star'
    """

    _esm = static("dom.js", "results.js", "line.js")

    _page = traitlets.Unicode().tag(sync=True)  # a PNG data URI, or "" for an empty page
    _blank_size = traitlets.Tuple(PAGE).tag(sync=True)

    def __init__(
        self, photos: Collection, *, sketch: Sketch | None = None, method: Any = "best", top_k: int = 12
    ) -> None:
        self._photos, index = photos, build_index(photos, method)
        super().__init__(Previews(photos).prepared(), top_k, {name: name for name in _OFFERED})
        self.on_msg(self._load_file)
        self.method, self.sketch = method if isinstance(method, str) else index, sketch

    @property
    def sketch(self) -> np.ndarray | None:
        if not self._page:
            return None
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(self._page[len(_PNG) :]))).convert("RGB"))

    @sketch.setter
    def sketch(self, sketch: Sketch | None) -> None:
        self._page = "" if sketch is None else _as_page(read_sketch(sketch))
        self._refresh()

    @property
    def method(self) -> str:
        return self._choice

    @method.setter
    def method(self, method: Any) -> None:
        is_name = isinstance(method, str)
        index = build_index(self._photos, self._menu.get(method, method) if is_name else method)
        index.score([read_sketch(np.eye(32, dtype=bool))])  # so that the first stroke waits for no compiling
        label = index.parameters["method"] + ("" if is_name else " (yours)")
        self._choose(method if is_name and method in self._menu else label, index)
        self._refresh()

    @property
    def _index(self) -> Index:
        return build_index(self._photos, self._menu[self._choice])

    def _search(self) -> pd.DataFrame | None:
        index, sketch = self._index, self.sketch
        return None if sketch is None else search_edges(self._photos, sketch, top_k=self._top_k, method=index)

    def _explain(self, name: str) -> str:
        if (sketch := self.sketch) is None:
            return ""
        return edge_match(read_sketch(sketch), self._previews.large(name), self._index.parameters)

    def _load_file(self, _: object, message: dict[str, str], buffers: list[memoryview]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "sketch")
            path.write_bytes(buffers[0])
            try:
                self.sketch = path
            except InputError as error:
                self.send({"problem": str(error).replace(str(path), message["name"])})


def _as_page(sketch: np.ndarray) -> str:
    """The sketch at the page's size. It keeps its own proportions, to which the page adapts."""
    picture, buffer = Image.fromarray(sketch), io.BytesIO()
    scale = min(PAGE[0] / picture.width, PAGE[1] / picture.height)
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    page = picture.resize(size, Image.Resampling.BILINEAR)
    if scale < 1:  # thin strokes fade as they shrink
        page = ImageOps.autocontrast(page, preserve_tone=True)
    page.save(buffer, "PNG")
    return _PNG + base64.b64encode(buffer.getvalue()).decode()
