"""The canvas: circles, lines, words and feedback in, photos out."""

import math
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import traitlets
from numpy.typing import ArrayLike

from ...color.extraction import extract_signatures
from ...color.rankers import RANKERS, THETA, Ranker, RankerLike, as_ranker
from ...color.search import DEFAULT_RANKER, SIGMA
from ...color.signatures import Signatures, checked_signatures
from ...color.space import HEIGHT, WIDTH, Circle, to_points
from ...data.collection import Collection
from ...data.inputs.checks import InputError, positive
from ...data.media.images import ImageLike
from ...edges.methods import Index, build_index
from ...edges.sketch import read_sketch
from ...query.explanation import explain_match, shares_fitted
from ...query.search import Searcher
from ..displays import grid_html
from .base import static
from .details import color_match, eoh_match, overlay_match, terms_table
from .screen import ResultsScreen
from .transport import PAGE, as_circles, from_page, to_page

_METHODS = ("best", "eoh", "hog")  # "deep" downloads a model, so it joins the menu only when it is asked for
_SECONDS_TO_EMBED = 0.4  # of one core, for one photo, in float32
_ANY_CIRCLES, _ANY_LINES = [(0.5, 0.5, "gray")], np.eye(32, dtype=bool)


class Canvas(ResultsScreen):
    """Search by circles, lines and words together, and refine the search by picking the closest result.

    Parameters
    ----------
    photos
        What to search, from `open_collection`.
    signatures
        Their signatures. By default those of `extract_signatures`.
    circles, lines, text
        The query to start with, as in `sksim.search`.
    ranker, sigma, theta, method, top_k
        As in `sksim.search`.
    embeddings : "deep" or (photos, length)
        For the feedback to go by, beside colour: the pretrained model's, or your own.

    Attributes
    ----------
    circles, lines, text, feedback, ranker, sigma, theta, method, top_k
        Assign to one, and the canvas searches again. A ranker or method of your own joins its menu.
    results : DataFrame
        What the canvas shows. Assign a table of ``name`` and ``score`` to show that, until the next search.
    selected : str or None
        The name of the result that is explained.

    Examples
    --------
    >>> import sksim
    >>> canvas = Canvas(sksim.open_collection(sksim.demo_folder() / "photos" / "star"), top_k=3)
    >>> canvas.circles = [(0.5, 0.1, "skyblue")]
    >>> first = list(canvas.results.name)
    >>> canvas.feedback = [(first[2], first)]
    >>> set(first) & set(canvas.results.name)
    set()
    """

    _esm = static("dom.js", "kernel.js", "history.js", "circles.js", "lines.js", "results.js", "canvas.js")
    _settable: tuple[str, ...] = (
        *("circles", "lines", "text", "feedback", "ranker", "sigma", "theta", "method"),
        *("top_k", "results", "selected"),
    )

    _parts = traitlets.List(traitlets.Unicode(), ["circles", "lines", "text"]).tag(sync=True)
    _circles = traitlets.List[Any]().tag(sync=True)
    _shares = traitlets.List[Any]().tag(sync=True)  # of the photos that each circle fits
    _page = traitlets.Unicode().tag(sync=True)
    _blank_size = traitlets.Tuple(PAGE).tag(sync=True)
    _text = traitlets.Unicode().tag(sync=True)
    _words_note = traitlets.Unicode().tag(sync=True)
    _ranker = traitlets.Unicode(DEFAULT_RANKER).tag(sync=True)
    _rankers = traitlets.List(traitlets.Unicode(), list(RANKERS)).tag(sync=True)
    _method = traitlets.Unicode(_METHODS[0]).tag(sync=True)
    _methods = traitlets.List(traitlets.Unicode(), list(_METHODS)).tag(sync=True)
    _sigma = traitlets.Float(SIGMA).tag(sync=True)
    _theta = traitlets.Float(THETA, allow_none=True).tag(sync=True)  # JSON has no infinity: that is None
    _unused = traitlets.List(traitlets.Unicode()).tag(sync=True)  # of "sigma" and "theta", by this ranker

    def __init__(
        self,
        photos: Collection,
        signatures: Signatures | None = None,
        *,
        circles: Iterable[Sequence] = (),
        lines: ImageLike | None = None,
        text: str = "",
        ranker: RankerLike = DEFAULT_RANKER,
        sigma: float = SIGMA,
        theta: float = THETA,
        method: Any = "best",
        top_k: int = 12,
        embeddings: ArrayLike | None = None,
    ) -> None:
        signatures = extract_signatures(photos) if signatures is None else signatures
        searcher = Searcher(photos, signatures, embeddings=embeddings)
        self._open(searcher, photos, top_k)
        self.sigma, self.theta, self.ranker, self.method = sigma, theta, ranker, method
        searcher.search(feedback=[(signatures.names[0], [])])  # so that the first pick waits for nothing
        self._words_note = words_note(len(photos))
        self.circles, self.lines, self.text = circles, lines, text

    def _open(self, searcher: Searcher, photos: Any, top_k: int, **traits: Any) -> None:
        self._searcher, self._photos = searcher, photos
        self._ranker_menu = {name: as_ranker(name) for name in RANKERS}
        # Until it is drawn on, a page is searched at its file's own size.
        self._loaded: dict[str, np.ndarray] = {}
        self._method_menu: dict[str, Any] = {name: name for name in _METHODS}
        super().__init__(searcher.pictures, top_k, **traits)
        self.on_msg(self._load_file)

    @property
    def circles(self) -> list[Circle]:
        """(x, y, "#rrggbb") for each circle."""
        return as_circles(self._circles)

    @circles.setter
    def circles(self, circles: Iterable[Sequence]) -> None:
        self._refresh(_circles=as_circles(circles))

    @property
    def lines(self) -> np.ndarray | None:
        """The drawing as uint8 (height, width, 3), or None if there is none. What is assigned is cleaned first."""
        return self._loaded[self._page].copy() if self._page in self._loaded else from_page(self._page)

    @lines.setter
    def lines(self, lines: ImageLike | None) -> None:
        drawing = None if lines is None else read_sketch(lines)
        page = "" if drawing is None else to_page(drawing)
        self._loaded = {} if drawing is None else {page: drawing}
        self._refresh(_page=page)

    @property
    def text(self) -> str:
        """The words."""
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        if not isinstance(text, str | None):
            raise InputError(f"text must be some words in one string, not {text!r}.")
        self._refresh(_text=(text or "").strip())

    @property
    def ranker(self) -> Ranker:
        """What scores the circles."""
        return self._ranker_menu[self._ranker]

    @ranker.setter
    def ranker(self, ranker: RankerLike) -> None:
        chosen = as_ranker(self._ranker_menu.get(ranker, ranker) if isinstance(ranker, str) else ranker)
        self._searcher.search(circles=_ANY_CIRCLES, ranker=chosen)  # so that no circle waits for compiling
        self._ranker_menu[chosen.name] = chosen
        self._refresh(_rankers=list(self._ranker_menu), _ranker=chosen.name)

    @property
    def sigma(self) -> float:
        """The error that the ranker expects of a circle."""
        return self._sigma

    @sigma.setter
    def sigma(self, sigma: float) -> None:
        self._refresh(_sigma=positive("sigma", sigma))

    @property
    def theta(self) -> float:
        """The range within which a circle matches a tuple."""
        return self._theta or math.inf

    @theta.setter
    def theta(self, theta: float) -> None:
        self._refresh(_theta=None if positive("theta", theta, infinite=True) == math.inf else float(theta))

    @property
    def method(self) -> str:
        """The name of what scores the lines."""
        return self._method

    @method.setter
    def method(self, method: Any) -> None:
        is_name = isinstance(method, str)
        chosen = self._method_menu.get(method, method) if is_name else method
        index = build_index(self._photos, chosen)
        index.score([read_sketch(_ANY_LINES)])  # so that no stroke waits for compiling
        label = index.parameters["method"] + ("" if is_name else " (yours)")
        label = method if is_name and method in self._method_menu else label
        self._method_menu[label] = index
        self._refresh(_methods=list(self._method_menu), _method=label)

    @property
    def _index(self) -> Index:
        if isinstance(chosen := self._method_menu[self._method], str):
            self._show_progress(f"Indexing the photos for {chosen}.")
            chosen = self._method_menu[self._method] = build_index(self._photos, chosen)
        return chosen

    def _search(self) -> pd.DataFrame | None:
        self._unused = sorted(
            {"sigma", "theta"} - self.ranker.reads - ({"theta"} if self.ranker.is_formula else set())
        )
        self._shares = (
            shares_fitted(self._searcher.signatures, to_points(self._circles)) if self._circles else []
        )
        has_pick = any(chosen is not None for chosen, _ in self._feedback)
        if not (self._circles or self._page or self._text or has_pick):
            return None
        found = self._searcher.search(
            circles=self._circles,
            lines=self.lines,
            text=self._text,
            feedback=self.feedback,
            top_k=self._top_k,
            ranker=self.ranker,
            sigma=self.sigma,
            theta=self.theta,
            method=self._index if self._page else self._method_menu[self._method],
        )
        if self._text:
            self._words_note = ""
        return found

    def _explain(self, name: str) -> str:
        image, photo = self._pictures.position(name), self._photo(name)
        terms = getattr(self._found, "_terms", {})
        sections = [grid_html([(photo, _caption(photo, self._pictures.path(name)))], width=240)]
        if len(terms) > 1:
            sections.append(terms_table(terms, image, {"circles": self._ranker, "lines": self._method}))
        if self._circles:
            signatures, points = self._searcher.signatures, to_points(self._circles)
            match = explain_match(
                signatures, points, image, ranker=self.ranker, sigma=self.sigma, theta=self.theta
            )
            sections.append(color_match(signatures[image], points, match, is_alone=len(terms) == 1))
        if (lines := self.lines) is not None and photo is not None:
            sketch, parameters = read_sketch(lines), self._index.parameters
            if parameters["method"] == "eoh":
                sections.append(eoh_match(sketch, photo, parameters, self._index.score([sketch])[0, image]))
            else:
                sections.append(overlay_match(sketch, photo, self._method))
        return "".join(sections)

    def _photo(self, name: str) -> np.ndarray | None:
        photos = getattr(self._pictures, "photos", self._pictures)
        return None if photos is None else photos.preview(name, (WIDTH, HEIGHT))

    def _load_file(self, _: object, message: dict[str, str], buffers: list[memoryview]) -> None:
        if not buffers:
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "sketch" + Path(message["name"]).suffix[:10])
            path.write_bytes(buffers[0])
            try:
                self.lines = path
            except InputError as error:
                self.send({"problem": str(error).replace(str(path), message["name"])})


def _caption(photo: np.ndarray | None, path: str) -> str:
    if photo is not None:
        return "The picture"
    return "The file has been moved or deleted." if path else "No photo was given."


def words_note(n_photos: int) -> str:
    minutes = math.ceil(n_photos * _SECONDS_TO_EMBED / 60)
    return (
        "Words need the deep extra. Their first use downloads a model and runs it on every photo, "
        f"which takes up to {minutes:,} min on one core."
    )


class ColorCanvas(Canvas):
    """A `Canvas` for circles alone, which it also calls ``sketch``. Without ``photos``, it shows signatures."""

    _settable = ("sketch", "circles", "ranker", "sigma", "theta", "feedback", "top_k", "results", "selected")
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
        self._open(Searcher(photos, checked_signatures(signatures)), photos, top_k, _parts=["circles"])
        self.sigma, self.theta, self.ranker, self.circles = sigma, theta, ranker, sketch


class LineCanvas(Canvas):
    """A `Canvas` for lines alone, which it also calls ``sketch``."""

    _settable = ("sketch", "lines", "method", "feedback", "top_k", "results", "selected")
    sketch = Canvas.lines

    def __init__(
        self, photos: Collection, *, sketch: ImageLike | None = None, method: Any = "best", top_k: int = 12
    ) -> None:
        self._open(Searcher(photos), photos, top_k, _parts=["lines"])
        self.method, self.lines = method, sketch
