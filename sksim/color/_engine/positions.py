"""Where a target stands for each of its simulated sketches, under formulas that share one space."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from .counting import Chains, count, new_tally, standing_of
from .distances import BLOCK, GRID, in_lanes, lookup_within, own_distances, survey, with_margin
from .formulas import TILE, Formula, figures_of
from .index import index_of
from .interface import Standing, Tuples
from .lanes import LANES

# From this θ / σ on, IDF all but always cancels. To leave it out where it only sometimes does would let the
# rounding in one cell of the cube depend on which other sketches are asked for.
_SMALL_ERROR = 10


def formula_standings(
    signatures: Tuples,
    scale: tuple[float, ...],
    target: int,
    circles: np.ndarray,
    sigmas: np.ndarray,
    chains: Chains,
    formulas: Sequence[Formula],
    theta: float,
    cap: int,
) -> Standing:
    """The standing as (formula, sketch, variation), for the chains' (variation, circle, 5) circles, scaled already.

    A first pass finds what the formulas must know of each circle, and the *rivals*: the images that may beat or
    tie the target. A second pass scores those.
    """
    index = index_of(signatures, scale, BLOCK, GRID)
    grouped, sigmas = in_lanes(circles, sigmas)
    own = own_distances(index, grouped, target)
    in_range = np.full_like(own, theta**2)
    matched, close = own <= in_range, np.minimum(with_margin(own), in_range)

    figures_for = partial(
        figures_of, formulas, signatures, scale, grouped.swapaxes(2, 3), sigma=sigmas[:, None], theta=theta
    )
    counted = np.zeros(sigmas.shape, bool)  # the lanes whose matches matter
    for formula in formulas:
        if theta < np.inf and formula.reads & {"matches", "idf"}:
            without_idf = figures_for(nearest=np.zeros_like(own), matches=index.images)
            counted |= (sigmas * _SMALL_ERROR > theta) | ~_idf_cancels(formula, without_idf, own, chains)
    found = survey(index, grouped, close, theta, counted.any(axis=1))
    matches = np.where(counted[:, None], found.matches, index.images)
    figures = figures_for(nearest=np.sqrt(found.nearest), matches=matches)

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

    tally, addresses = new_tally(own_values, chains, cap), np.array([formula.address for formula in formulas])
    tiles = np.ascontiguousarray(np.tile(figures.transpose(1, 2, 0, 3), TILE // LANES))
    failed = count(
        lookup_within(index, grouped, in_range, theta), found.rivals, addresses, tiles, chains, tally
    )
    if failed >= 0:
        raise formulas[failed].not_finite()
    return standing_of(tally, chains, len(circles))


def _idf_cancels(formula: Formula, figures: np.ndarray, own: np.ndarray, chains: Chains) -> np.ndarray:
    """For each (group, lane), whether an image must match every circle of a sketch to reach the target.

    A built-in formula only adds its IDF, so all those images then gain the same by it.
    """
    if not formula.falls:
        return np.array(False)
    most, reached = formula.at(np.sqrt([np.zeros_like(own), own]), figures)
    largest_losses = np.sort(most - reached, axis=1)[:, -np.diff(chains.starts).max() :]
    return largest_losses.sum(axis=1) < most.min(axis=1)
