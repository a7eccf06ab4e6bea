"""Where a target stands for each of its simulated sketches, under formulas that share one space."""

from collections.abc import Sequence

import numpy as np

from .counting import SketchTree, count, new_tally, standing_of
from .distances import BLOCK, GRID, in_lanes, lookup_within, own_distances, survey, survey_nearby, with_margin
from .formulas import TILE, Formula, figures_of
from .index import index_of
from .interface import Standing, Tuples
from .lanes import LANES


def formula_standings(
    signatures: Tuples,
    scale: tuple[float, ...],
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    tree: SketchTree,
    formulas: Sequence[Formula],
    theta: float,
    cap: int,
) -> Standing:
    """The standing as (formula, sketch, variation), for the tree's (variation, circle, 5) circles, scaled already.

    A first pass finds what the formulas must know of each circle, and the *rivals*: the images that may beat or
    tie the target. A second pass scores those.
    """
    index = index_of(signatures, scale, BLOCK, GRID)
    grouped, sigmas = in_lanes(circles, sigmas)
    own = own_distances(index, grouped, target)
    in_range = np.full_like(own, theta**2)
    matched, close = own <= in_range, np.minimum(with_margin(own), in_range)

    counts_matches = theta < np.inf and any(formula.reads & {"matches", "idf"} for formula in formulas)
    whole_range = lookup_within(index, grouped, in_range, theta)
    found = survey(whole_range, close) if counts_matches else survey_nearby(index, grouped, close, theta)
    figures = figures_of(
        formulas,
        signatures,
        scale,
        grouped.swapaxes(2, 3),
        sigma=sigmas[:, None],
        theta=theta,
        nearest=np.sqrt(found.nearest),
        matches=found.matches if counts_matches else index.images,
    )

    def values_at(squared: np.ndarray) -> np.ndarray:
        distances = np.sqrt(np.where(matched, squared, np.inf))
        return np.stack([formula.at(distances[None], figures)[0] for formula in formulas])

    own_values = values_at(own)
    if all(formula.falls for formula in formulas):
        # An image that is farther than the target from every circle loses to it, provided that the formula has
        # fallen by then and that a miss is worse too. In a group where that is in doubt, every image is a rival.
        has_fallen = (values_at(close) < own_values) | (close == in_range)
        beats_a_miss = (own_values > 0) | (theta == np.inf)
        found.rivals[(matched & ~(has_fallen & beats_a_miss)).any(axis=(0, 2, 3))] = True
    else:
        found.rivals[:] = True

    tally, addresses = new_tally(own_values, tree, cap), np.array([formula.address for formula in formulas])
    tiles = np.ascontiguousarray(np.tile(figures.transpose(1, 2, 0, 3), TILE // LANES))
    failed = count(whole_range, found.rivals, addresses, tiles, tree, tally)
    if failed >= 0:
        raise formulas[failed].not_finite()
    return standing_of(tally, tree, len(circles))
