import numpy as np
import pytest
import scipy.stats
import statsmodels.api as sm
import xarray as xr
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import sksim


def record(values, labels=None):
    """Rows are systems a, b, …, and columns are sketches with these classes."""
    values = np.atleast_2d(values)
    coords = {"system": list("abcdef")[: len(values)]}
    if labels is not None:
        coords["label"] = ("query", labels)
    return xr.DataArray(values, coords, ("system", "query"))


def test_independent_units_get_students_t_with_holms_correction():
    values = np.random.default_rng(0).normal([[0], [0.1], [0.3], [0.5]], 0.3, (4, 17))
    table = sksim.summarize(record(values))
    assert list(table.columns) == ["mean", "low", "high", "n"]
    oracle = scipy.stats.ttest_1samp(values, 0, axis=1).confidence_interval()
    np.testing.assert_allclose([table.low, table.high], oracle)

    tests = sksim.compare(record(values), "system", baseline="a")
    assert list(tests.columns) == [
        "difference",
        "low",
        "high",
        "p",
        "wins",
        "ties",
        "losses",
        "n",
        "n_groups",
    ]
    oracle = scipy.stats.ttest_rel(values[1:], values[:1], axis=1)
    np.testing.assert_allclose([tests.low, tests.high], oracle.confidence_interval())
    np.testing.assert_allclose(tests.p, multipletests(oracle.pvalue, method="holm")[1])
    assert tests.wins.to_dict() == dict(zip("bcd", (values[1:] > values[0]).sum(axis=1), strict=True))


def test_groups_of_one_size_get_the_cluster_robust_interval():
    rng, labels = np.random.default_rng(1), np.repeat(np.arange(8), 5)
    values = rng.normal(size=8)[labels] + rng.normal(size=40)
    fit = sm.OLS(values, np.ones(40)).fit(cov_type="cluster", cov_kwds={"groups": labels}, use_t=True)
    row = sksim.summarize(record(values, labels)).loc["a"]
    np.testing.assert_allclose([row.low, row.high], fit.conf_int()[0])
    assert row.n == 40


@pytest.mark.parametrize("as_hits", [False, True])
def test_intervals_cover_the_truth_for_groups_of_unequal_size(as_hits):
    rng, labels = np.random.default_rng(2), np.repeat(np.arange(12), np.arange(12) + 1)
    chances = rng.beta(2, 5, (2000, 12))[:, labels]
    values = rng.random(chances.shape) < chances if as_hits else chances
    table = sksim.summarize(xr.DataArray(values, {"label": ("query", labels)}, ("trial", "query")))
    assert 0.93 <= np.mean((table.low <= 2 / 7) & (table.high >= 2 / 7)) <= 0.99


@pytest.mark.parametrize("hits", range(6))
def test_hits_and_misses_get_the_exact_binomial_interval(hits):
    row = sksim.summarize(record(np.arange(5) < hits)).loc["a"]
    np.testing.assert_allclose([row.low, row.high], proportion_confint(hits, 5, method="beta"))


def test_no_spread_is_no_certainty():
    few, many = (sksim.compare(record([[0.5] * n, [0.25] * n]), "system", "b").loc["a"] for n in (5, 6))
    assert (few.p, many.p) == tuple(scipy.stats.binomtest(n, n).pvalue for n in (5, 6))
    assert few.low < 0 < many.low
    same = sksim.compare(record([[0] * 5] * 2), "system", "b").loc["a"]
    assert (same.p, same.ties) == (1, 5) and same.low < 0 < same.high


def test_missing_units_drop_out_and_one_group_has_no_interval():
    table = sksim.summarize(record([[0.2, np.nan, 0.4], [0.5, 0.7, np.nan], [np.nan] * 3], ["x", "x", "y"]))
    np.testing.assert_allclose(table["mean"], [0.3, 0.6, np.nan])
    assert table.low.isna().tolist() == [False, True, True]
    tests = sksim.compare(record([[0.2, np.nan, 0.4], [0.5, 0.7, np.nan]]), "system", "a").loc["b"]
    assert tests.difference == pytest.approx(0.3) and np.isnan(tests.p)


def test_pairs_and_further_dimensions_label_the_rows():
    values = record(np.random.default_rng(3).random((3, 9))) * xr.DataArray([1, 2], {"sigma": [4, 8]})
    every = sksim.compare(values, "system")
    assert every.index.names == ["system", "sigma", "baseline"] and len(every) == 6
    expected = float((values.sel(system="b") - values.sel(system="c")).sel(sigma=8).mean())
    assert every.difference["b", 8, "c"] == pytest.approx(expected)
    assert sksim.compare(values, "system", pairs=[("c", "b")]).difference["c", 8, "b"] == pytest.approx(
        -expected
    )
    assert sksim.compare(values.sel(system=["a"]), "system", "a").empty


def test_sides_with_different_units_are_compared_unpaired():
    values, side = np.random.default_rng(4).normal(size=60), np.repeat(["x", "y"], 30)
    row = sksim.compare(record(values).assign_coords(group=("query", side)), "group", "y").iloc[0]
    oracle = scipy.stats.ttest_ind(values[:30], values[30:], equal_var=False).confidence_interval()
    np.testing.assert_allclose([row.low, row.high], oracle, atol=0.025)
    assert np.isnan(row.wins)


def test_mistakes_are_named():
    values = record(np.ones((2, 3)))
    for call, message in [
        (lambda: sksim.summarize(values.mean("query")), "no dimension of units"),
        (lambda: sksim.summarize(values.to_dataset(name="ap")), "one measure"),
        (lambda: sksim.compare(values, "sistem"), "Did you mean 'system'"),
        (lambda: sksim.compare(values, "system", "A"), "Did you mean 'a'"),
    ]:
        with pytest.raises(sksim.InputError, match=message):
            call()


def sides(first, second, **attrs):
    side = np.repeat(["x", "y"], [len(first), len(second)])
    return xr.DataArray(np.r_[first, second], {"group": ("sketch", side)}, "sketch", attrs=attrs)


@pytest.mark.parametrize(("n_other", "scale"), [(5, 0.05), (5, 3), (12, 3)])
def test_unpaired_sides_get_welchs_test(n_other, scale):
    rng = np.random.default_rng(5)
    first, second = rng.normal(0.6, scale, 5), rng.normal(0.4, 2 * scale, n_other)
    row = sksim.compare(sides(first, second), "group", "y").iloc[0]
    oracle = scipy.stats.ttest_ind(first, second, equal_var=False)
    np.testing.assert_allclose([row.low, row.high, row.p], [*oracle.confidence_interval(), oracle.pvalue])
    assert (row.n, row.n_groups) == (5 + n_other, 5 + n_other)


def test_no_hit_in_ten_is_no_evidence_against_a_tenth():
    row = sksim.compare(sides([0] * 10, [1] * 20 + [0] * 180), "group", "y").iloc[0]
    assert row.p == pytest.approx(scipy.stats.fisher_exact([[0, 10], [20, 180]]).pvalue, abs=0.1)
    assert row.low < -0.1 and row.high > 0.15


def test_a_difference_stays_within_its_bounds():
    played = sides([0.2, 0.9], [0.1, 0.6], value_range=[0, 0.95])
    assert sksim.compare(played, "group")[["low", "high"]].values.tolist() == [[-0.95, 0.95]]


def test_lopsided_groups_get_cr2_and_bell_and_mccaffreys_degrees_of_freedom():
    rng, labels = np.random.default_rng(6), np.repeat(np.arange(5), [1, 2, 3, 9, 20])
    values, n = 5 * rng.normal(size=35), 35
    member = np.eye(5)[labels]
    working = 0.05 * member @ member.T + 0.95 * np.eye(n)
    to_residual = member.T @ (np.eye(n) - 1 / n) / n  # each group's part in the error of the mean
    wanted = np.diag(member.T @ working @ member) / n**2
    corrected = to_residual * np.sqrt(wanted / np.diag(to_residual @ working @ to_residual.T))[:, None]
    eigenvalues = np.linalg.eigvalsh(corrected @ working @ corrected.T)
    df, error = eigenvalues.sum() ** 2 / (eigenvalues**2).sum(), np.linalg.norm(corrected @ values)
    row = sksim.summarize(record(values, labels)).loc["a"]
    np.testing.assert_allclose([row.low, row.high], scipy.stats.t.interval(0.95, df, values.mean(), error))


def test_an_interval_is_scaled_to_its_bounds():
    shares = np.random.default_rng(7).random((2, 9)) ** [[1], [0]]
    whole = sksim.summarize(record(shares))[["low", "high"]]
    for scaled in (
        sksim.summarize(record(0.12 * shares), bounds=(0, 0.12)),
        sksim.summarize(record(0.12 * shares).assign_attrs(value_range=[0, 0.12])),
    ):
        np.testing.assert_allclose(scaled[["low", "high"]], 0.12 * whole)
    with pytest.raises(sksim.InputError, match="outside the bounds"):
        sksim.summarize(record(shares), bounds=(0, 0.5))


def test_bounds_that_arithmetic_has_outdated_are_not_used():
    values = record(np.random.default_rng(8).random(9)).assign_attrs(value_range=[0, 1])
    row = sksim.summarize(100 * values).iloc[0]
    np.testing.assert_allclose(
        [row.low, row.high], scipy.stats.ttest_1samp(100 * values[0], 0).confidence_interval()
    )


def test_the_measures_of_a_perfect_search_end_at_what_they_can_reach(small_demo):
    bench = sksim.open_benchmark(small_demo)
    result = sksim.evaluate(bench, bench.relevant)  # 20 relevant photos in each of 12 classes
    unseen = 0.025 ** (1 / 12)
    for values, ceiling in [
        (result.precision.sel(k=100), 0.2),
        (result.ap_at_k.sel(k=1, convention="trec_eval"), 0.05),
    ]:
        np.testing.assert_allclose(sksim.summarize(values).iloc[0, :3], np.array([1, unseen, 1]) * ceiling)

    apart = sksim.Signatures([[100 * i, 0, 0, 0, 0] for i in range(12)], np.ones(12), range(13))
    cube = sksim.simulate(apart, strategies="Random", sigmas=1, n_circles=1, rankers="idf", top_k=3)
    assert (cube.score_low.item(), cube.score_high.item()) == pytest.approx((2 / 3 * unseen, 2 / 3))


def test_a_marked_coordinate_groups_the_units_and_one_that_is_constant_does_not():
    values = record(3 * np.random.default_rng(9).normal(size=12), np.arange(12) // 2)
    by_day = values.assign_coords(day=("query", np.arange(12) // 6, {"role": "group"}))
    assert sksim.summarize(by_day).equals(sksim.summarize(by_day, groups=["label", "day"]))
    assert sksim.compare(by_day).n_groups.item() == 2
    assert sksim.summarize(by_day[:, :6]).equals(sksim.summarize(values[:, :6]))


def test_a_label_is_not_compared_with_itself():
    with pytest.raises(sksim.InputError, match="with itself"):
        sksim.compare(record(np.eye(2)), "system", pairs=[("a", "a")])
