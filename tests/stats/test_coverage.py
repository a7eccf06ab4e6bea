"""Intervals cover the truth and tests keep their level, in every design. Each trial is a cell."""

from itertools import product

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import sksim

pytestmark = pytest.mark.slow
TRIALS = 2000
SIZES = {
    "3 units": [1] * 3,
    "10 units": [1] * 10,
    "50 units": [1] * 50,
    "500 units": [1] * 500,
    "3 groups": [20] * 3,
    "14 groups": [8] * 14,
    "3 lopsided": [2, 10, 60],
    "12 lopsided": range(1, 13),
    "one giant": [200] + [5] * 12,
    "2 videos among photos": [200, 200] + [1] * 100,
    "500 lopsided": np.maximum(100 // np.arange(1, 501), 1),
}
CEILING = 0.12
# Each measure is its distribution's quantile at a standard normal, so that its true mean is known in any design.
MEASURES = {
    "normal": (lambda z: 3 * z, 0, None),
    "hits": (lambda z: z > stats.norm.isf(0.4), 0.4, (0, 1)),
    "rare hits": (lambda z: z > stats.norm.isf(0.03), 0.03, (0, 1)),
    "few hits": (lambda z: z > stats.norm.isf(0.11), 0.11, (0, 1)),
    "skewed share": (lambda z: stats.norm.cdf(z) ** 4, 0.2, (0, 1)),
    "mostly at a low ceiling": (
        lambda z: CEILING * np.minimum(stats.norm.cdf(z) / 0.1, 1),
        CEILING * 0.95,
        (0, CEILING),
    ),
}


def latent(rng, correlation, *groupings):
    """Standard normals, of whose variance the groups explain this share."""
    effects = sum(rng.normal(size=(TRIALS, groups.max() + 1))[:, groups] for groups in groupings)
    own = rng.normal(size=effects.shape)
    return np.sqrt(correlation / len(groupings)) * effects + np.sqrt(1 - correlation) * own


def groups_of(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def record(values, bounds, **coords):
    attrs = {"value_range": bounds or (-np.inf, np.inf)}
    coords = {name: ("sketch", labels) for name, labels in coords.items()}
    return xr.DataArray(values.astype(float), coords, ("trial", "sketch"), attrs=attrs)


def check(table, truth, bounds):
    """For a true difference of 0, an interval that misses it is a false positive."""
    assert ((table.low <= truth) & (truth <= table.high)).mean() >= 0.92
    if bounds:
        least = -bounds[1] if "difference" in table else 0
        assert least <= table.low.min() and table.high.max() <= bounds[1]


def designs(names=SIZES):
    def wrap(test):
        cases = [
            (sizes, measure, correlation)
            for sizes, measure, correlation in product(names, MEASURES, (0, 0.3, 0.9))
            if correlation == 0 or max(SIZES[sizes]) > 1
        ]
        return pytest.mark.parametrize(("sizes", "measure", "correlation"), cases)(test)

    return wrap


@designs()
def test_a_mean(sizes, measure, correlation):
    rng, groups, (values_of, truth, bounds) = (
        np.random.default_rng(0),
        groups_of(SIZES[sizes]),
        MEASURES[measure],
    )
    values = record(values_of(latent(rng, correlation, groups)), bounds, target=groups)
    check(sksim.summarize(values), truth, bounds)


@designs()
def test_paired_sides(sizes, measure, correlation):
    rng, groups, (values_of, _, bounds) = np.random.default_rng(1), groups_of(SIZES[sizes]), MEASURES[measure]
    shared = latent(rng, correlation, groups)
    sides = [values_of(0.8 * shared + 0.6 * latent(rng, correlation, groups)) for _ in "ab"]
    values = xr.concat([record(side, bounds, target=groups) for side in sides], "side")
    check(sksim.compare(values, "side"), 0, bounds)


@pytest.mark.parametrize(
    ("n", "wins", "losses"), list(product((10, 50, 100, 500), (0.02, 0.07, 0.3), (0, 0.01)))
)
def test_rare_wins_and_losses(n, wins, losses):
    draws = np.random.default_rng(2).random((TRIALS, n))
    values = xr.concat([record(draws < wins, (0, 1)), record(draws > 1 - losses, (0, 1))], "side")
    check(sksim.compare(values, "side"), wins - losses, (0, 1))


@designs(["3 units", "10 units", "3 groups", "12 lopsided", "2 videos among photos"])
@pytest.mark.parametrize("other", [[1] * 200, None])
def test_unpaired_sides(sizes, measure, correlation, other):
    rng, (values_of, _, bounds) = np.random.default_rng(3), MEASURES[measure]
    groups = groups_of([*SIZES[sizes], *(other or SIZES[sizes])])
    side = groups >= len(SIZES[sizes])
    values = record(values_of(latent(rng, correlation, groups)), bounds, target=groups, side=side)
    check(sksim.compare(values, "side"), 0, bounds)


@pytest.mark.parametrize(("n", "overlap"), [(6, 3), (40, 2), (40, 20), (40, 38), (300, 30)])
@pytest.mark.parametrize("group_size", [1, 3])
@pytest.mark.parametrize("measure", MEASURES)
def test_partly_paired_runs(n, overlap, group_size, measure):
    rng, (values_of, _, bounds) = np.random.default_rng(4), MEASURES[measure]
    groups = np.arange((2 * n - overlap) * group_size) // group_size
    shared, runs = latent(rng, 0.5, groups), {}
    for seed, part in enumerate([slice(None, n * group_size), slice(-n * group_size, None)]):
        values = values_of(0.96 * shared + 0.28 * rng.normal(size=shared.shape))
        whole = record(values, bounds, sketch=np.arange(len(groups)), target=groups)
        runs[seed] = whole.isel(sketch=part).to_dataset(name="score")
    check(sksim.compare(sksim.join(runs, "seed").score, "seed"), 0, bounds)


@pytest.mark.parametrize(("n_players", "n_targets"), [(6, 3), (6, 30), (20, 10), (60, 4)])
@pytest.mark.parametrize("correlation", [0, 0.7])
@pytest.mark.parametrize("measure", MEASURES)
def test_crossed_players_and_targets(n_players, n_targets, correlation, measure):
    rng, (values_of, truth, bounds) = np.random.default_rng(5), MEASURES[measure]
    player, target = np.divmod(np.arange(n_players * n_targets), n_targets)
    values = values_of(latent(rng, correlation, player, target))
    played = record(values, bounds, player=player, target=target, group=player % 2)
    check(sksim.summarize(played), truth, bounds)
    check(sksim.compare(played, "group"), 0, bounds)
