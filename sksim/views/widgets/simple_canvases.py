"""The canvas with one kind of sketch, as each paper has it."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...color.grid import THETA
from ...color.rankers import RankerLike
from ...color.search import DEFAULT_RANKER, SIGMA
from ...color.signatures import Signatures, checked_signatures
from ...data.collection import Collection
from ...data.images import ImageLike
from ...query.search import Searcher
from .canvas import Canvas

_SHARED = ("sketch", "feedback", "top_k", "results", "selected")


class ColorCanvas(Canvas):
    """A `Canvas` for circles alone, which it also calls ``sketch``.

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

    Examples
    --------
    >>> two = Signatures([[160, 48, 32, 79, -108], [160, 48, 53, 80, 67]], [1, 1], [0, 1, 2], ["sky", "fire"])
    >>> canvas = ColorCanvas(two, ranker="idf")
    >>> canvas.sketch = [(0.5, 0.2, "red")]
    >>> list(canvas.results.name)
    ['fire']
    """

    _settable = (*_SHARED, "circles", "ranker", "sigma", "theta")
    sketch = Canvas.circles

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
        checked_signatures(signatures)
        self._open(Searcher(photos, signatures), photos, top_k, _parts=["circles"])
        self.sigma, self.theta, self.ranker, self.circles = sigma, theta, ranker, sketch


class LineCanvas(Canvas):
    """A `Canvas` for lines alone, which it also calls ``sketch``.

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

    Examples
    --------
    >>> import sksim
    >>> canvas = LineCanvas(sksim.open_collection(sksim.demo_folder() / "photos"))
    >>> canvas.sketch = sksim.demo_folder() / "sketches/star/0008.png"
    >>> canvas.results.name[1].split("/")[0]
    'star'
    """

    _settable = (*_SHARED, "lines", "method")
    sketch = Canvas.lines

    def __init__(
        self, photos: Collection, *, sketch: ImageLike | None = None, method: Any = "best", top_k: int = 12
    ) -> None:
        self._open(Searcher(photos), photos, top_k, _parts=["lines"])
        self.method, self.lines = method, sketch
