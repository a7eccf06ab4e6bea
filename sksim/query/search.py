"""One search over circles, lines, a painting, words and feedback."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..color.extraction import extract_signatures
from ..color.rankers import THETA, RankerLike
from ..color.search import DEFAULT_RANKER, SIGMA, checked_ranking
from ..color.signatures import Signatures, checked_signatures
from ..color.space import to_points
from ..data.collection import Collection
from ..data.inputs.checks import InputError, made_by, whole_number
from ..data.media.images import ImageLike, over_white, read_picture
from ..data.moments import by_moment
from ..data.pictures import Pictures
from ..data.results import result_table
from ..data.storage.cache import digest
from ..edges.matching import pretrained
from ..edges.methods import Index, Method, as_method, build_index
from ..edges.sketch import read_sketch
from ..edges.vectors import Scorer, checked_rows
from .feedback import Feedback, Screen, color_vectors, joint_vectors, pick_evidence, read_feedback
from .fusion import Part, circles_part, in_deviations, in_units
from .painting import painting_scores

_PICKS_KEPT, _SKETCHES_KEPT = 32, 64


class Searcher:
    """A collection, with whatever its searches have built. Nothing is built before a search needs it.

    Parameters
    ----------
    photos
        From `open_collection`. None, beside ``signatures``, allows circles, a painting and feedback only.
    signatures
        By default those of `extract_signatures`.
    embeddings : "deep" or (photos, length)
        For feedback to go by, beside colour: the pretrained model's, or your own in the order of the names.
        A search with words or with ``method="deep"`` needs the model's anyway, and then uses them.
    """

    def __init__(
        self,
        photos: Collection | None,
        signatures: Signatures | None = None,
        *,
        embeddings: ArrayLike | None = None,
    ) -> None:
        self.pictures: Pictures
        if signatures is None:
            self.pictures = made_by("open_collection", "photos", photos, Collection)
        else:
            self.pictures = checked_signatures(signatures)
            if photos is not None:
                signatures.link(photos)
        self._embeddings = embeddings
        self._pick_evidence = lru_cache(_PICKS_KEPT)(self._new_pick_evidence)
        self._kept_circles = lru_cache(_SKETCHES_KEPT)(self._circles_part)
        self._text_scores = lru_cache(1)(self._new_text_scores)
        # The last drawing and its scores, so that dragging a circle costs no line search.
        self._last: dict[str, tuple[Hashable, np.ndarray]] = {}

    def search(
        self,
        *,
        circles: Iterable[Sequence] | None = None,
        lines: ImageLike | None = None,
        painting: ImageLike | None = None,
        text: str | None = None,
        feedback: Feedback | None = None,
        top_k: int = 20,
        ranker: RankerLike = DEFAULT_RANKER,
        sigma: float = SIGMA,
        theta: float = THETA,
        method: Any = "best",
        **options: Any,
    ) -> pd.DataFrame:
        """The photos that best fit all the parts given. The parameters and the table are those of `search`."""
        top_k, ranking = whole_number("top_k", top_k), checked_ranking(ranker, sigma, theta)
        by_lines = as_method(method, **options)
        parts = self._parts(
            [] if circles is None else list(circles), lines, painting, text, ranking, by_lines
        )
        screens = [] if feedback is None else read_feedback(feedback, self.pictures.positions)
        with_model = "words" in parts or by_lines.parameters.get("model") == pretrained.MODEL
        picks = [self._pick_evidence(screen, with_model) for screen in screens if screen.chosen is not None]
        if not parts and not picks:
            raise InputError(
                "The query is empty: give circles, lines, a painting, text, or feedback with a choice."
            )
        is_alone = len(parts) == 1 and not picks
        terms = {kind: part.scores() if is_alone else part.log_odds() for kind, part in parts.items()}
        if picks:
            terms["picks"] = np.sum(picks, axis=0, dtype=float)
        seen = np.zeros(len(self.pictures), bool)
        seen[[position for screen in screens for position in screen.shown]] = True
        scores = by_moment(self.pictures, reduce(np.add, terms.values()), seen)
        return result_table(self.pictures, scores, top_k, terms)

    @cached_property
    def signatures(self) -> Signatures:
        """The signatures that circles, paintings and feedback go by."""
        return self.pictures if isinstance(self.pictures, Signatures) else extract_signatures(self.photos)

    def _parts(
        self,
        circles: list[Sequence],
        lines: ImageLike | None,
        painting: ImageLike | None,
        text: str | None,
        ranking: tuple,
        method: Method,
    ) -> dict[str, Part]:
        # Bad input is refused before the photos are read, which may take minutes.
        points = to_points(circles) if circles else None
        drawing = None if lines is None else self._read_lines(lines)
        colours = None if painting is None else np.asarray(over_white(read_picture(painting, "painting")))
        if not isinstance(text, str | None):
            raise InputError(f"text must be some words in one string, not {text!r}.")
        parts = {}
        if text and text.strip():  # first, as it may lack its extra
            told = self._text_scores(text)
            parts["words"] = Part(lambda: told, lambda: in_units("text", told))
        if points is not None:
            # Paging and picking repeat the circles. A user's own ranker may have been edited since.
            part_for = self._kept_circles if ranking[0].identity else self._circles_part
            parts["circles"] = part_for(tuple(map(tuple, points.tolist())), ranking)
        if drawing is not None:
            parts["lines"] = self._lines_part(drawing, build_index(self.photos, method))
        if colours is not None:
            painted = painting_scores(self.signatures, colours)
            parts["painting"] = Part(lambda: painted, lambda: in_deviations("painting", painted))
        return parts

    def _circles_part(self, points: tuple, ranking: tuple) -> Part:
        return circles_part(self.signatures, np.array(points, np.float32), ranking)

    def _lines_part(self, drawing: np.ndarray, index: Index) -> Part:
        def scores(scorer: Scorer) -> np.ndarray:
            return self._unless_as_before("scores", (digest(drawing), scorer), lambda: scorer([drawing])[0])

        def log_odds() -> np.ndarray:
            if index.closeness:
                return in_units(index.parameters["method"], scores(index.closeness))
            return in_deviations("lines", scores(index.score))

        return Part(lambda: scores(index.score), log_odds)

    def _read_lines(self, lines: ImageLike) -> np.ndarray:
        if not isinstance(lines, np.ndarray):
            return read_sketch(lines)
        return self._unless_as_before("drawing", digest(lines), lambda: read_sketch(lines))

    def _unless_as_before(self, kind: str, key: Hashable, compute: Callable[[], np.ndarray]) -> np.ndarray:
        last = self._last.get(kind)
        if not last or last[0] != key:
            last = self._last[kind] = key, compute()
        return last[1]

    def _new_text_scores(self, text: str) -> np.ndarray:
        words = pretrained.text_embedding(text)
        return self._model_embeddings @ words

    def _new_pick_evidence(self, screen: Screen, with_model: bool) -> np.ndarray:
        with_embeddings = with_model or self._embeddings is not None
        return pick_evidence(self._joint_vectors if with_embeddings else self._color_vectors, screen)

    @cached_property
    def _color_vectors(self) -> np.ndarray:
        return color_vectors(self.signatures)

    @cached_property
    def _joint_vectors(self) -> np.ndarray:
        return joint_vectors(self._color_vectors, self._feedback_embeddings())

    def _feedback_embeddings(self) -> np.ndarray:
        given = self._embeddings
        if given is None or (isinstance(given, str) and given == "deep"):
            return self._model_embeddings
        return checked_rows("embeddings", given, self.pictures.names)

    @cached_property
    def _model_embeddings(self) -> np.ndarray:
        return pretrained.photo_embeddings(self.photos)

    @cached_property
    def photos(self) -> Collection:
        """The collection that lines and words go by."""
        photos = self.pictures.photos if isinstance(self.pictures, Signatures) else self.pictures
        if not isinstance(photos, Collection) or (
            photos is not self.pictures and photos.names != self.pictures.names
        ):
            raise InputError(
                "Lines and words need the photos themselves, the same ones as the signatures are of."
            )
        return photos


def search(
    photos: Collection,
    *,
    circles: Iterable[Sequence] | None = None,
    lines: ImageLike | None = None,
    painting: ImageLike | None = None,
    text: str | None = None,
    feedback: Feedback | None = None,
    top_k: int = 20,
    ranker: RankerLike = DEFAULT_RANKER,
    sigma: float = SIGMA,
    theta: float = THETA,
    method: Any = "best",
    **options: Any,
) -> pd.DataFrame:
    """The photos that best fit any one or more of circles, lines, a painting, words and feedback.

    Each part's scores become log-odds, which are added. Of a stretch of video that
    fits, only the best keyframe is listed. The collection keeps its `Searcher` for the next call.

    Parameters
    ----------
    photos
        From `open_collection`.
    circles
        (x, y, colour) for each, as in `search_color`.
    lines
        A line drawing, as an image file or array. See `read_sketch`.
    painting
        A colour painting or an example photo, as a file or array. White areas count as unpainted.
    text
        Words. They need the ``deep`` extra; the first use downloads a model and runs it on every photo.
    feedback
        For each screen so far, (the name of the closest photo, the names shown). With None for the closest,
        the screen is only passed over. No photo that was shown is listed again.
    top_k
        The most results to give.
    ranker, sigma, theta
        For the circles, as in `search_color`.
    method, **options
        For the lines, as in `search_edges`.

    Returns
    -------
    A table of ``name``, ``score``, ``path`` and ``time`` (NaN for a photo) by rank, with ``video`` if there are
    keyframes. The score is the part's own if there is only one, and otherwise log-odds up to a constant.

    Examples
    --------
    >>> import sksim
    >>> photos = sksim.open_collection(sksim.demo_folder() / "photos" / "star")
    >>> sky = [(0.5, 0.1, "skyblue")]
    >>> first = search(photos, circles=sky, top_k=12)
    >>> second = search(photos, circles=sky, feedback=[(first.name[3], first.name)], top_k=12)
    >>> set(first.name) & set(second.name)
    set()
    """
    searcher = made_by("open_collection", "photos", photos, Collection).derived(
        "searcher", lambda: Searcher(photos)
    )
    return searcher.search(
        circles=circles,
        lines=lines,
        painting=painting,
        text=text,
        feedback=feedback,
        top_k=top_k,
        ranker=ranker,
        sigma=sigma,
        theta=theta,
        method=method,
        **options,
    )
