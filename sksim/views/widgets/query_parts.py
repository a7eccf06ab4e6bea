"""What the canvas needs to know about its ranker, its page of lines and its words."""

import inspect
import math
from functools import lru_cache

import numpy as np

from ...color._engine.matches import EXAMPLE
from ...color.rankers import Ranker
from ...edges.methods import Index, Scorer
from .sketches import from_page

_SECONDS_TO_EMBED = 0.4  # of one core, for one photo, in float32


def bound_to_page(index: Index, page: str) -> Index:
    """An index that gives the scores of this page, whatever sketch it is asked about.

    A search cleans its sketch, and could take strokes for ruling or the paper's edge. The page is searched as the
    user sees it, and only once while circles are dragged over it.
    """
    return index._replace(score=lambda _: _page_scores(index.score, page))


@lru_cache(1)
def _page_scores(score: Scorer, page: str) -> np.ndarray:
    return score([np.asarray(from_page(page))])


def unused_settings(ranker: Ranker) -> list[str]:
    """Those of σ and θ that make no difference to this ranker."""
    if not ranker.is_formula:
        return [
            name for name in ("sigma", "theta") if name not in inspect.signature(ranker.function).parameters
        ]
    adds = [[ranker.function(d, EXAMPLE._replace(sigma=sigma)) for d in (2, 10, 35)] for sigma in (4, 32)]
    return ["sigma"] if adds[0] == adds[1] else []


def words_note(n_photos: int) -> str:
    minutes = math.ceil(n_photos * _SECONDS_TO_EMBED / 60)
    return (
        "Words need the deep extra. Their first use downloads a model and runs it on every photo, "
        f"which takes up to {minutes:,} min on one core."
    )
