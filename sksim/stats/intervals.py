"""95% intervals and p-values, from a sample's variance and its measure's bounds.

Each grouping of the units gives an interval, and the most cautious one counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from .variance import Estimate, Groups, Sample, estimates, pooled

TAIL = 0.025  # of a 95% interval, on each side
NEGLIGIBLE = 1e-12  # a spread or a difference below this is rounding error


class Bounds(NamedTuple):
    """The least and the most that a value can be, for each cell. Either may be infinite."""

    least: np.ndarray
    most: np.ndarray

    def less(self, other: "Bounds") -> "Bounds":
        """The bounds of a difference."""
        return Bounds(self.least - other.most, self.most - other.least)


class Finding(NamedTuple):
    """One value for each cell."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray  # two-sided, against 0; NaN for a mean
    n_groups: np.ndarray


@np.errstate(divide="ignore", invalid="ignore")
def mean_of(sample: Sample, bounds: Bounds) -> Finding:
    """The mean with Student's interval or, between two bounds, with Korn and Graubard's."""
    span, findings = bounds.most - bounds.least, []
    for (groups,), (variance, df), n_groups in estimates([sample]):
        mean, reach = groups.mean, _t(df) * np.sqrt(variance)
        shares = _korn_graubard(np.clip((mean - bounds.least) / span, 0, 1), variance / span**2, df)
        low, high = np.where(np.isfinite(span), bounds.least + span * shares, (mean - reach, mean + reach))
        down, up = _unseen(groups, bounds, ordinary=0)
        low, high = np.minimum(low, mean - down), np.maximum(high, mean + up)
        findings.append(Finding(mean, low, high, np.full(len(mean), np.nan), n_groups))
    return _most_cautious(findings, bounds)


@np.errstate(divide="ignore", invalid="ignore")
def paired_test(differences: Sample, bounds: Bounds) -> Finding:
    """Student's test of differences that have these bounds. Where all groups show the same one, the sign test."""
    findings = []
    for estimate in estimates([differences]):
        (groups,), size = estimate.sides, np.abs(estimate.sides[0].mean)
        # An unseen win may be as large as the largest loss, and the other way round. With neither, it may be any.
        largest = np.abs(groups.means).max(axis=1, initial=0)
        possible = Bounds(*np.where(largest < NEGLIGIBLE, bounds, (-largest, largest)))
        found = _t_test(groups.mean, estimate, *_unseen(groups, possible))
        reach = 2 * size * _unseen_share(estimate.n_groups)
        by_sign = found._replace(
            low=found.value - reach, high=found.value + reach, p=0.5 ** (estimate.n_groups - 1.0)
        )
        is_unanimous = (estimate.spread.variance < NEGLIGIBLE**2) & (size >= NEGLIGIBLE)
        findings.append(Finding(*np.where(is_unanimous, by_sign, found)))
    return _most_cautious(findings, bounds)


@np.errstate(divide="ignore", invalid="ignore")
def unpaired_test(samples: Sequence[Sample], bounds: Sequence[Bounds]) -> Finding:
    """Welch's test of the first mean less the second. Units and groups that both sides have count as such.

    A bounded measure is often skewed, so that a small side with a low mean has too low a variance as well. It must
    therefore pass Student's test too, which for sides of one size is never the stricter.
    """
    limits, findings = bounds[0].less(bounds[1]), []
    for estimate in estimates(samples):
        first, second = estimate.sides
        (first_down, first_up), (second_down, second_up) = map(_unseen, estimate.sides, bounds)
        down, up = np.hypot(first_down, second_up), np.hypot(first_up, second_down)
        welch = _t_test(first.mean - second.mean, estimate, down, up)
        student = _t_test(welch.value, pooled(estimate), down, up)
        findings += [welch, Finding(*np.where(np.isfinite(limits.most - limits.least), student, welch))]
    return _most_cautious(findings, limits)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values. NaN, a test that was not possible, stays out of it."""
    n_tests = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values, kind="stable")[:n_tests]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(n_tests, 0, -1))
    return np.minimum(adjusted, 1.0)


def _t_test(difference: np.ndarray, estimate: Estimate, down: np.ndarray, up: np.ndarray) -> Finding:
    """Each end reaches further by what may be `_unseen`. p is below 0.05 where the interval excludes 0."""
    variance, df = estimate.spread
    t = _t(df)
    below, above = np.hypot(t * np.sqrt(variance), [down, up])
    toward_zero = np.where(difference > 0, below, above)
    size = np.where(np.abs(difference) < NEGLIGIBLE, 0, np.abs(difference))
    p = 2 * special.stdtr(df, -t * size / np.maximum(toward_zero, NEGLIGIBLE))
    return Finding(difference, difference - below, difference + above, p, estimate.n_groups)


def _korn_graubard(mean: np.ndarray, variance: np.ndarray, df: np.ndarray) -> np.ndarray:
    """The Clopper-Pearson interval for as many hits and misses as would have this mean and variance."""
    trials = 1 + mean * (1 - mean) / variance
    trials *= np.minimum(_t(np.maximum(trials - 1, 1)) / _t(df), 1) ** 2
    hits, misses = mean * trials, (1 - mean) * trials
    ends = special.betaincinv(hits, misses + 1, TAIL), special.betaincinv(hits + 1, misses, 1 - TAIL)
    return np.where(variance < NEGLIGIBLE**2, mean, ends)


def _unseen(groups: Groups, bounds: Bounds, ordinary: float = 0.5) -> np.ndarray:
    """How far down and up the mean would move with groups of a kind that the sample may have missed.

    Where groups pile up at their lowest or highest value, as with rare hits, their spread says little of the rest.
    The allowance grows from nothing, for an ``ordinary`` share of them in that pile, to its whole size for all.
    """
    present = groups.weights > 0
    extremes = np.array([groups.means, -groups.means])
    extremes -= extremes.min(axis=2, initial=np.inf, where=present, keepdims=True)
    pile = np.count_nonzero(present & (extremes < NEGLIGIBLE), axis=2).max(axis=0) / present.sum(axis=1)
    room = np.where(np.isfinite(bounds), np.abs(np.array(bounds) - groups.mean), 0)
    return np.maximum(pile - ordinary, 0) / (1 - ordinary) * _unseen_share(groups.effective_number) * room


def _unseen_share(n_groups: np.ndarray) -> np.ndarray:
    """How common a kind of group can be and still be missing from a sample of this size."""
    return 1 - TAIL ** (1 / n_groups)


def _most_cautious(findings: list[Finding], bounds: Bounds) -> Finding:
    """The widest ends and the greatest p. A grouping that puts all units together is passed over."""
    values, lows, highs, ps, counts = np.array(findings).swapaxes(0, 1)
    divides = counts > 1
    low = np.maximum(lows.min(axis=0, initial=np.inf, where=divides), bounds.least)
    high = np.minimum(highs.max(axis=0, initial=-np.inf, where=divides), bounds.most)
    p = ps.max(axis=0, initial=0, where=divides)
    n_groups = np.where(divides, counts, counts.max(axis=0)).min(axis=0).astype(int)
    # Without spread or bounds there is nothing to go by.
    low, high, p = np.where(high - low > NEGLIGIBLE, (low, high, p), np.nan)
    return Finding(values[0], low, high, p, n_groups)


def _t(df: np.ndarray) -> np.ndarray:
    return special.stdtrit(df, 1 - TAIL)
