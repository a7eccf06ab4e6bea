"""The colour canvas: circles in, photos out."""

import inspect
import math
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import traitlets

from ...color.grid import THETA
from ...color.rankers import RANKERS, Ranker, RankerLike, as_ranker
from ...color.search import DEFAULT_RANKER, SIGMA, explain_match, search_color
from ...color.signatures import Signatures
from ...color.space import Circle, to_points
from ...data.collection import Collection
from ...data.errors import positive
from .base import Canvas, static
from .circles import as_circles
from .details import color_match
from .previews import color_previews


class ColorCanvas(Canvas):
    """Search by placing coloured circles. The results follow the pointer.

    Parameters
    ----------
    signatures
        What to search.
    photos
        Their collection. Without it, results are drawn from their signatures.
    sketch
        (x, y, colour) circles to start with.
    ranker, sigma, theta, top_k
        As in `search_color`.

    Attributes
    ----------
    sketch, ranker, theta
        Assign to one, and the canvas searches again. A ranker of your own joins the menu.
    results : DataFrame
        What the canvas shows. Assign a table of ``name`` and ``score`` to show that, until the next search.
    selected : str or None
        The name of the result whose matches are shown.

    Examples
    --------
    >>> two = Signatures([[160, 48, 32, 79, -108], [160, 48, 53, 80, 67]], [1, 1], [0, 1, 2], ["sky", "fire"])
    >>> canvas = ColorCanvas(two, ranker="idf")
    >>> canvas.sketch = [(0.5, 0.2, "red")]
    >>> list(canvas.results.name)
    ['fire']
    """

    _esm = static("dom.js", "results.js", "circles.js", "color.js")

    _circles = traitlets.List[Any]().tag(sync=True)
    _theta = traitlets.Float(THETA, allow_none=True).tag(sync=True)  # JSON has no infinity: that is None
    _theta_note = traitlets.Unicode().tag(sync=True)  # why θ cannot be changed

    def __init__(
        self,
        signatures: Signatures,
        photos: Collection | None = None,
        *,
        sketch: Iterable[Sequence] = (),
        ranker: RankerLike = DEFAULT_RANKER,
        sigma: float = SIGMA,
        theta: float = THETA,
        top_k: int = 12,
    ) -> None:
        self._signatures, self._sigma = signatures, positive("sigma", sigma)
        super().__init__(color_previews(signatures, photos).prepared(), top_k, dict(RANKERS))
        self.ranker, self.theta, self.sketch = ranker, theta, sketch

    @property
    def sketch(self) -> list[Circle]:
        return as_circles(self._circles)

    @sketch.setter
    def sketch(self, circles: Iterable[Sequence]) -> None:
        self._circles = as_circles(circles)
        self._refresh()

    @property
    def ranker(self) -> Ranker:
        return self._menu[self._choice]

    @ranker.setter
    def ranker(self, ranker: RankerLike) -> None:
        chosen = self._menu.get(ranker) if isinstance(ranker, str) else None
        chosen = chosen or as_ranker(ranker)
        # This compiles the ranker and builds its index, so that the first circle does not wait for them.
        search_color(self._signatures, [(0.5, 0.5, "gray")], ranker=chosen)
        self._choose(chosen.name, chosen)
        self._refresh()

    @property
    def theta(self) -> float:
        return self._theta or math.inf

    @theta.setter
    def theta(self, theta: float) -> None:
        self._theta = None if positive("theta", theta, infinite=True) == math.inf else float(theta)
        self._refresh()

    @property
    def _options(self) -> dict[str, Any]:
        return {"ranker": self.ranker, "sigma": self._sigma, "theta": self.theta}

    def _search(self) -> pd.DataFrame | None:
        self._theta_note = _why_theta_is_fixed(self.ranker)
        if not self._circles:
            return None
        return search_color(self._signatures, self._circles, top_k=self._top_k, **self._options)

    def _explain(self, name: str) -> str:
        if not self._circles:
            return ""
        image, circles = self._previews.position(name), to_points(self._circles)
        match = explain_match(self._signatures, circles, image, **self._options)
        return color_match(self._previews.large(name), self._signatures[image], circles, match)


def _why_theta_is_fixed(ranker: Ranker) -> str:
    return "" if ranker.is_formula or "theta" in inspect.signature(ranker.function).parameters else "not used"
