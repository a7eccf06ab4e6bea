"""Intervals and paired tests, shared by both studies.

The last axis of every input holds the units that are resampled: targets or queries. NaN marks a unit that
does not count. Units with the same ``groups`` label, such as crops of one photo, are resampled as one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

RESAMPLES = 2000


class Estimate(NamedTuple):
    """A mean with its bootstrap standard error, from ``units`` independent units."""

    mean: np.ndarray
    error: np.ndarray
    units: np.ndarray

    def interval(self, level: ArrayLike = 0.95) -> tuple[np.ndarray, np.ndarray]:
        """mean ± t × error, with Student's t for units − 1 degrees of freedom. NaN for a single unit."""
        half = special.stdtrit(self.units - 1.0, (1 + np.asarray(level)) / 2) * self.error
        return self.mean - half, self.mean + half

    def p_value(self, null: float = 0.0) -> np.ndarray:
        """The two-sided p-value of "the mean is ``null``": below 0.05 just where `interval` excludes it."""
        with np.errstate(divide="ignore", invalid="ignore"):
            p = 2 * special.stdtr(self.units - 1.0, -np.abs(self.mean - null) / self.error)
        return np.where(np.isnan(p), 1.0, p)


def estimate(values: ArrayLike, *, groups: ArrayLike | None = None, seed: int = 0) -> Estimate:
    """The mean over the last axis, with its standard error over bootstrap resamples of the units.

    For a paired comparison, pass the differences: a unit that either side lacks is NaN and drops out.

    Examples
    --------
    >>> float(estimate([0.2, 0.4, float("nan"), 0.6]).mean.round(3))
    0.4
    """
    table = np.asarray(values, dtype=float)
    shape, table = table.shape[:-1], table.reshape(-1, table.shape[-1])
    group = np.arange(table.shape[1]) if groups is None else np.unique(groups, return_inverse=True)[1]
    n_groups = group.max() + 1
    sums, counts = np.zeros((2, n_groups, len(table)))
    np.add.at(sums, group, np.nan_to_num(table).T)
    np.add.at(counts, group, ~np.isnan(table).T)
    units = (counts > 0).sum(axis=0)
    rng = np.random.default_rng(seed)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = sums.sum(axis=0) / counts.sum(axis=0)
        squares, usable = np.zeros((2, len(table)))
        for _ in range(RESAMPLES // 200):
            weights = rng.multinomial(n_groups, np.full(n_groups, 1 / n_groups), 200).astype(float)
            deviation = (weights @ sums) / (weights @ counts) - mean
            squares += np.nansum(deviation**2, axis=0)
            usable += np.isfinite(deviation).sum(axis=0)
        error = np.sqrt(squares / usable * units / (units - 1))  # the bootstrap alone is short by that factor
    return Estimate(mean.reshape(shape), error.reshape(shape), units.reshape(shape))


def mean_interval(
    values: ArrayLike, *, groups: ArrayLike | None = None, seed: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(mean, low, high) of a measure that lies in 0..1, with a 95% interval."""
    found = estimate(values, groups=groups, seed=seed)
    low, high = found.interval()
    return found.mean, np.clip(low, 0, 1), np.clip(high, 0, 1)


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)
