"""The variance of a mean, or of a difference of two, over units that come in independent groups.

It is the cluster-robust estimate CR2 with the degrees of freedom of Bell and McCaffrey (2002). With one unit in each
group, that is Student's t-test for one mean and Welch's for two. Arrays have a row for each cell.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

# Within a group, in the working model. At 0, two long videos among photos get 86% coverage; at 1, intervals for
# groups of mixed sizes are half as wide again as they need be. For groups of one size it makes no difference.
_CORRELATION = 0.05


class Sample(NamedTuple):
    """The units of several cells. An array that is the same for all cells may have a single row."""

    values: np.ndarray  # (cells, units), NaN where a unit does not count
    groupings: list[np.ndarray]  # for each way of belonging together, each unit's group


class Groups(NamedTuple):
    """A sample's groups under one grouping. The arrays are (cells, groups), and 0 for a group that is absent."""

    sizes: np.ndarray  # in units
    weights: np.ndarray  # each group's share of the units
    means: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return (self.sizes * self.means).sum(axis=1) / self.sizes.sum(axis=1)

    @property
    def effective_number(self) -> np.ndarray:
        """How many groups of equal size would weigh as much, by Kish's formula."""
        return 1 / (self.weights**2).sum(axis=1)


class Spread(NamedTuple):
    variance: np.ndarray  # NaN where a side has fewer than two groups
    df: np.ndarray


class Estimate(NamedTuple):
    """What one grouping says."""

    sides: list[Groups]
    spread: Spread
    n_groups: np.ndarray


def estimates(samples: Sequence[Sample]) -> Iterator[Estimate]:
    """For each grouping, the spread of one sample's mean, or of the first mean less the second.

    Where groupings cross, as players and targets do, each of the others adds the variance that it has beyond that
    of the two together (Cameron, Gelbach and Miller, 2011).
    """
    groupings = [side_by_side(codes) for codes in zip(*(sample.groupings for sample in samples), strict=True)]
    groups = [_grouped(samples, codes) for codes in groupings]
    spreads = list(map(_spread, groups))
    for codes, sides, own in zip(groupings, groups, spreads, strict=True):
        variance, parts = own.variance, [own]
        for other_codes, other in zip(groupings, spreads, strict=True):
            if other is not own:
                both = _spread(_grouped(samples, renumbered(codes * codes.shape[1] + other_codes)))
                excess = np.fmax(other.variance - both.variance, 0)
                variance = variance + excess
                parts.append(Spread(excess, other.df))
        n_groups = np.count_nonzero(sum(side.weights for side in sides), axis=1)
        yield Estimate(sides, Spread(variance, _satterthwaite(parts)), n_groups)


def pooled(estimate: Estimate) -> Estimate:
    """The estimate for two sides if their groups vary alike, as Student's test has it."""
    variances, dfs = np.array([_spread([side]) for side in estimate.sides]).swapaxes(0, 1)
    sizes = np.array([side.effective_number for side in estimate.sides])
    of_a_group = (variances * sizes * dfs).sum(axis=0) / dfs.sum(axis=0)
    change = (of_a_group / sizes - variances).sum(axis=0)
    return estimate._replace(spread=Spread(np.maximum(estimate.spread.variance + change, 0), dfs.sum(axis=0)))


def side_by_side(codes: Sequence[np.ndarray]) -> np.ndarray:
    """The labels of several samples' units in one array, `renumbered`."""
    rows = max(map(len, codes))
    return renumbered(np.hstack([np.broadcast_to(each, (rows, each.shape[1])) for each in codes]))


def renumbered(codes: np.ndarray) -> np.ndarray:
    """Each row's distinct numbers as 0, 1, 2, …, so that no table is wider than the row."""
    order = np.argsort(codes, axis=1, kind="stable")
    rising = np.take_along_axis(codes, order, axis=1)
    numbers = np.empty(codes.shape, np.int64)
    np.put_along_axis(numbers, order, np.cumsum(np.diff(rising, prepend=rising[:, :1]) > 0, axis=1), axis=1)
    return numbers


def _grouped(samples: Sequence[Sample], codes: np.ndarray) -> list[Groups]:
    """Each sample's groups, for the ``codes`` of all samples side by side."""
    n_cells, width, sides = len(samples[0].values), codes.max(initial=0) + 1, []
    for sample, own_codes in zip(samples, np.hsplit(codes, len(samples)), strict=True):
        counted = ~np.isnan(sample.values)
        slots = (own_codes + width * np.arange(n_cells)[:, None])[counted]
        sums = np.bincount(slots, sample.values[counted], n_cells * width).reshape(n_cells, width)
        counts = np.bincount(slots, minlength=n_cells * width).reshape(n_cells, width)
        total = counts.sum(axis=1, keepdims=True)
        sides.append(Groups(counts, counts / np.maximum(total, 1), sums / np.maximum(counts, 1)))
    return sides


def _spread(sides: list[Groups]) -> Spread:
    if len(sides) == 1:
        scores, df = _corrected(sides[0])
        return Spread((scores**2).sum(axis=1), df)
    (first, first_df), (second, second_df) = map(_corrected, sides)
    in_first, in_second = (side.weights > 0 for side in sides)
    squares, parts = (first - second) ** 2, []
    # Groups that both sides have vary less than the others, so each kind is a part with its own degrees of freedom.
    for kind in (in_first & ~in_second, ~in_first & in_second, in_first & in_second):
        shares = [(side.weights**2).sum(axis=1, where=kind) * side.effective_number for side in sides]
        dfs = np.array([first_df * shares[0], second_df * shares[1]])
        parts.append(Spread(squares.sum(axis=1, where=kind), dfs.min(axis=0, initial=np.inf, where=dfs > 0)))
    return Spread(squares.sum(axis=1), _satterthwaite(parts))


def _corrected(groups: Groups) -> tuple[np.ndarray, np.ndarray]:
    """Each group's part in the error of the mean, by CR2, and Bell and McCaffrey's degrees of freedom."""
    weights, working = groups.weights, _CORRELATION + (1 - _CORRELATION) / np.maximum(groups.sizes, 1)
    of_mean = (weights**2 * working).sum(axis=1)
    # In the working model, the residuals of groups g and h have the covariance [g = h] working + offsets g and h.
    offsets = of_mean[:, None] / 2 - weights * working
    has_two = np.count_nonzero(weights, axis=1, keepdims=True) > 1
    factors = np.where(has_two, weights**2 * working / (working + 2 * offsets), np.nan)
    diagonal = (factors**2 * working * (working + 4 * offsets)).sum(axis=1)
    crossed = factors.sum(axis=1) * (factors * offsets**2).sum(axis=1) + (factors * offsets).sum(axis=1) ** 2
    return np.sqrt(factors) * (groups.means - groups.mean[:, None]), of_mean**2 / (diagonal + 2 * crossed)


def _satterthwaite(parts: list[Spread]) -> np.ndarray:
    """The degrees of freedom of a sum of independent variances. Where all are 0, the least of theirs."""
    variances, dfs = np.array(parts).swapaxes(0, 1)
    pooled = variances.sum(axis=0) ** 2 / np.nansum(variances**2 / dfs, axis=0)
    return np.maximum(np.where(variances.any(axis=0), pooled, np.fmin.reduce(dfs)), 1)
