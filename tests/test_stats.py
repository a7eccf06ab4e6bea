import numpy as np
import pytest
import scipy.stats

from sksim import stats


def test_intervals_and_p_values_agree_with_students_t():
    values = np.random.default_rng(0).normal(0.1, 0.3, (5, 17))
    found, oracle = stats.estimate(values), scipy.stats.ttest_1samp(values, 0, axis=1)
    np.testing.assert_allclose(found.interval(), oracle.confidence_interval(), atol=0.01)
    np.testing.assert_allclose(found.p_value(), oracle.pvalue, atol=0.03)


def test_intervals_cover_the_truth_95_times_in_100():
    _, low, high = stats.mean_interval(np.random.default_rng(1).beta(2, 5, (2000, 40)))
    assert np.mean((low <= 2 / 7) & (high >= 2 / 7)) == pytest.approx(0.95, abs=0.015)


def test_copies_of_a_unit_do_not_narrow_the_interval():
    values = np.random.default_rng(2).random(30)
    copies = stats.mean_interval(np.repeat(values, 9), groups=np.repeat(np.arange(30), 9))
    np.testing.assert_allclose(copies, stats.mean_interval(values))


def test_missing_units_drop_out_and_one_unit_has_no_interval():
    mean, low, _ = stats.mean_interval([[0.2, np.nan, 0.4], [np.nan, 0.7, np.nan], [np.nan] * 3])
    np.testing.assert_allclose(mean, [0.3, 0.7, np.nan])
    assert np.isnan(low).tolist() == [False, True, True]
    assert stats.estimate([0.7]).p_value() == stats.estimate([0, 0, 0]).p_value() == 1


def test_holm_worked_out_by_hand():
    assert stats.holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
