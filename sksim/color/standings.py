"""Where a target stands in the ranking for each of its simulated sketches, by the quickest exact way."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ._engine.counting import tree_of
from ._engine.mixtures import mixture_standings
from ._engine.positions import formula_standings
from .measures import Standing, standing
from .rankers import Ranker, bayes, check_theta
from .search import retrieve
from .signatures import Signatures

_AT_ONCE = 256  # variations in one pass over the collection


class _Pass(NamedTuple):
    """Formulas that can be counted together, and the variations to count."""

    rankers: list[int]
    variations: list[int]
    dtype: type


def standings(
    signatures: Signatures,
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    sketches: Sequence[tuple[int, ...]],
    rankers: Sequence[Ranker],
    *,
    theta: float,
    cap: int,
) -> Standing:
    """The target's standing, in the shape (ranker, sketch, variation).

    Where ``better`` reaches the cap, or the target is not retrieved, it is the cap and ``tied`` is 1.

    Parameters
    ----------
    circles : (variations, n, 5)
        Each variation of each circle. Counting is quickest where neighbouring variations are alike.
    sigmas : (variations,)
    sketches
        Each lists some of the n circles.
    """
    theta, tree, shape = check_theta(theta), tree_of(sketches), (len(rankers), len(sketches), len(circles))
    better, tied = np.full(shape, cap, np.int32), np.ones(shape, np.int32)
    for chosen, variations, dtype in _passes(rankers, sigmas, theta):
        space, cells = rankers[chosen[0]], np.ix_(chosen, range(len(sketches)), variations)
        drawn = space.prepared(circles[variations][:, tree.circles])
        formulas = [rankers[r].compiled(dtype) for r in chosen]
        better[cells], tied[cells] = formula_standings(
            signatures, space.scale, target, drawn, sigmas[variations], tree, formulas, theta, cap
        )
    for r, ranker in enumerate(rankers):
        if ranker.function is bayes:
            drawn = ranker.prepared(circles[:, tree.circles])
            better[[r]], tied[[r]] = mixture_standings(
                signatures, ranker.scale, target, drawn, sigmas, tree, cap
            )
        elif not ranker.is_formula:
            for s, v in np.ndindex(shape[1:]):
                found = standing(
                    retrieve(signatures, circles[v, list(sketches[s])], ranker, sigmas[v], theta), target
                )
                if found.better < cap:
                    better[r, s, v], tied[r, s, v] = found
    return Standing(better, tied)


def _passes(rankers: Sequence[Ranker], sigmas: np.ndarray, theta: float) -> Iterator[_Pass]:
    """The formulas' work, grouped by their space and by the precision that they need at each σ."""
    alike: dict[tuple, list[int]] = defaultdict(list)
    for r, ranker in enumerate(rankers):
        if ranker.is_formula:
            alike[ranker.scale, ranker.correct, ranker.has_builtin_function].append(r)
    for chosen in alike.values():
        dtypes = {sigma: rankers[chosen[0]].precision(sigma, theta) for sigma in set(sigmas.tolist())}
        for dtype in dict.fromkeys(dtypes.values()):
            variations = [v for v, sigma in enumerate(sigmas.tolist()) if dtypes[sigma] is dtype]
            for start in range(0, len(variations), _AT_ONCE):
                yield _Pass(chosen, variations[start : start + _AT_ONCE], dtype)
