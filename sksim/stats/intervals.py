"""95% intervals and p-values for means over units that come in independent groups.

Standard errors come from the jackknife that leaves out one group at a time. With one unit in each group, the
results are those of Student's t-test.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

TAIL = 0.025  # of a 95% interval, on each side
NEGLIGIBLE = 1e-12  # a spread or a difference below this is rounding error
_FEW = 5  # units between 0 and 1, up to which a measure counts as hit or miss


class Sample(NamedTuple):
    """The units of several cells. Both arrays have the shape (cells, units)."""

    values: np.ndarray  # NaN where a unit does not count
    groups: np.ndarray  # each unit's group, numbered from 0


class Estimate(NamedTuple):
    """One value for each cell."""

    mean: np.ndarray
    error: np.ndarray  # the standard error, NaN for fewer than two groups
    n_groups: np.ndarray


class Interval(NamedTuple):
    low: np.ndarray
    high: np.ndarray


@np.errstate(divide="ignore", invalid="ignore")
def jackknife(sample: Sample, minus: Sample | None = None) -> Estimate:
    """The sample's mean, or its difference from the mean of another sample that may share some of its groups."""
    width = 1 + max(each.groups.max(initial=0) for each in (sample, minus or sample))
    mean, shifts, present = _leave_one_out(sample, width)
    n_groups = present.sum(axis=1)
    if minus is not None:
        other_mean, other_shifts, other_present = _leave_one_out(minus, width)
        mean, shifts, present = mean - other_mean, shifts - other_shifts, present | other_present
        n_groups = np.minimum(n_groups, other_present.sum(axis=1))
    n_left_out = present.sum(axis=1)
    centred = shifts - (shifts.sum(axis=1) / n_left_out)[:, None]
    variance = (n_left_out - 1) / n_left_out * np.sum(centred**2, axis=1, where=present)
    return Estimate(mean, np.where(n_groups > 1, np.sqrt(variance), np.nan), n_groups)


def _leave_one_out(sample: Sample, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's mean; how far it moves without each group; and whether the cell has that group."""
    n_cells, counted = len(sample.values), ~np.isnan(sample.values)
    slots = (sample.groups + width * np.arange(n_cells)[:, None])[counted]
    sums = np.bincount(slots, sample.values[counted], n_cells * width).reshape(n_cells, width)
    counts = np.bincount(slots, minlength=n_cells * width).reshape(n_cells, width)
    total = counts.sum(axis=1, keepdims=True)
    mean = sums.sum(axis=1, keepdims=True) / total
    return mean[:, 0], (counts * mean - sums) / (total - counts), counts > 0


def t_interval(found: Estimate) -> Interval:
    reach = _t(found.n_groups) * found.error
    return Interval(found.mean - reach, found.mean + reach)


@np.errstate(divide="ignore", invalid="ignore")
def share_interval(found: Estimate, values: np.ndarray) -> Interval:
    """The interval of a measure between 0 and 1.

    Student's t claims too much for hits and misses, so they get the Clopper-Pearson interval at the effective
    sample size (Korn and Graubard). Where all groups agree, a share of unseen groups may still be anything.
    """
    mean, n_units = found.mean, np.count_nonzero(~np.isnan(values), axis=1)
    effective = np.minimum(1 + mean * (1 - mean) / found.error**2, n_units)
    effective *= (_t(n_units) / _t(found.n_groups)) ** 2
    hits, misses = mean * effective, (1 - mean) * effective
    binomial = special.betaincinv(hits, misses + 1, TAIL), special.betaincinv(hits + 1, misses, 1 - TAIL)
    unseen = _unseen_share(found.n_groups)
    unanimous = mean * (1 - unseen), mean + unseen * (1 - mean)

    n_between = np.count_nonzero((values > 0) & (values < 1), axis=1)
    is_hit_or_miss = n_between <= np.minimum(_FEW, n_units / 2)
    ends = np.where(is_hit_or_miss, binomial, np.clip(t_interval(found), 0, 1))
    return Interval(*np.where(found.error < NEGLIGIBLE, unanimous, ends))


@np.errstate(divide="ignore", invalid="ignore")
def against_zero(found: Estimate) -> tuple[Interval, np.ndarray]:
    """The interval of a difference, and its two-sided p-value. That is below 0.05 where the interval excludes 0.

    Where all groups show the same difference there is no spread to go by, and the sign test decides.
    """
    size, is_unanimous = np.abs(found.mean), found.error < NEGLIGIBLE
    by_t = 2 * special.stdtr(found.n_groups - 1.0, -size / found.error)
    by_sign = np.where(size < NEGLIGIBLE, 1.0, 0.5 ** (found.n_groups - 1.0))
    reach = _unseen_share(found.n_groups) * np.where(size < NEGLIGIBLE, 1, 2 * size)
    ends = np.where(is_unanimous, (found.mean - reach, found.mean + reach), t_interval(found))
    return Interval(*ends), np.where(is_unanimous, by_sign, by_t)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values. NaN, a test that was not possible, stays out of it."""
    n_tests = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values, kind="stable")[:n_tests]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(n_tests, 0, -1))
    return np.minimum(adjusted, 1.0)


def _t(n: np.ndarray) -> np.ndarray:
    return special.stdtrit(n - 1.0, 1 - TAIL)


def _unseen_share(n_groups: np.ndarray) -> np.ndarray:
    """How common a kind of group can be and still be missing from a sample of this size."""
    return 1 - TAIL ** (1 / n_groups)
