"""Against published worked examples, and against scipy's and statsmodels' own tests."""

import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

from irg_bench.compare.analysis.differences import corrected, differences, targets_needed
from irg_bench.compare.analysis.estimates import mean, ratio, welch

# Student's (1908) extra hours of sleep under two drugs, for ten patients.
FIRST = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
SECOND = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
# Darwin's differences in height between crossed and self-fertilised maize, in eighths of an inch.
MAIZE = np.array([49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48], float)


def one_category(values):
    return np.zeros(len(values), int)


def test_a_paired_interval_matches_students_sleep_data():
    (found,) = differences([SECOND - FIRST], one_category(FIRST))
    assert found.estimate.value == pytest.approx(1.58)
    assert found.estimate.ci95 == pytest.approx((0.7001142, 2.4598858))
    assert found.p == pytest.approx(2 / 2**9)  # nine differences are positive, and one is 0


def test_two_groups_are_contrasted_by_welchs_test():
    found = welch([FIRST, SECOND], [1, -1])
    assert found.freedom == pytest.approx(17.776, abs=1e-3)
    assert found.p == pytest.approx(0.07939, abs=1e-5)
    assert found.estimate.ci95 == pytest.approx((-3.3654832, 0.2054832))


def test_the_permutation_test_finds_fishers_answer_for_darwins_maize():
    (found,) = differences([MAIZE], one_category(MAIZE))
    assert found.p == pytest.approx(1726 / 32768, abs=0.007)


def test_a_family_gets_the_p_values_that_scipy_gives_each_member():
    strata = np.repeat([0, 1], [3, 7])
    family = [FIRST, SECOND - 1, SECOND - FIRST]

    def balanced(values, axis):
        return (values[..., :3].mean(axis) + values[..., 3:].mean(axis)) / 2

    for values, found in zip(family, differences(family, strata), strict=True):
        alone = stats.permutation_test((values,), balanced, permutation_type="samples")
        assert (found.estimate.value, found.p) == pytest.approx((alone.statistic, alone.pvalue))


def test_correction_steps_down_and_passes_over_missing_tests():
    step = 1 - 0.97**2
    assert corrected([0.04, None, 0.01, 0.03]) == pytest.approx([step, None, 1 - 0.99**3, step])


@pytest.mark.slow
def test_one_null_difference_in_twenty_is_called_significant():
    rng = np.random.default_rng(0)
    strata = np.repeat(range(7), [2, 3, 4, 5, 6, 7, 8])
    found = differences(list(rng.normal(0, 1 + strata, (400, 35))), strata)
    assert 0.025 < np.mean([difference.p < 0.05 for difference in found]) < 0.075
    assert not any(difference.sign for difference in found)


def test_a_difference_is_not_clear_while_its_interval_holds_zero():
    (found,) = differences([np.r_[[0.1] * 9, 40]], np.zeros(10, int))
    assert (found.p, found.sign) == (pytest.approx(2 / 2**10), 0)


def test_a_differences_interval_ends_where_scores_do():
    (found,) = differences([np.array([-100.0, -100.0, -40.0])], np.zeros(3, int))
    assert found.estimate.ci95[0] == -100


def test_a_share_never_seen_is_not_called_certain():
    assert ratio(np.zeros(4), np.ones(4), np.zeros(4, int)).ci95 is None


@pytest.mark.slow
def test_a_large_family_can_still_reach_significance():
    rng = np.random.default_rng(0)
    family = [rng.normal(2, 1, 35), *rng.normal(0, 1, (599, 35))]
    assert [d.sign for d in differences(family, one_category(family[0]))] == [1] + [0] * 599


@pytest.mark.parametrize("size", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("alpha", [0.05, 0.005])
def test_targets_needed_match_the_power_of_a_t_test(size, alpha):
    exact = TTestPower().solve_power(size, alpha=alpha, power=0.8)
    assert targets_needed(-size * 7, 7, alpha) == pytest.approx(math.ceil(exact), abs=1)


def test_no_difference_and_one_target_promise_nothing():
    none, single = differences([np.zeros(8), np.r_[5.0, [math.nan] * 7]], np.zeros(8, int))
    assert (none.p, none.targets_needed, none.sign) == (1, None, 0)
    assert (single.estimate.ci95, single.p, single.targets_needed) == (None, None, None)


def test_categories_count_equally_and_gaps_are_not_zeros():
    assert mean(np.array([10, 20, 30, math.nan, 80]), np.array([0, 0, 0, 1, 1])).value == 50


def test_a_targets_turns_are_not_counted_as_independent():
    lost = np.array([0.0, 1.0] * 5)
    once, often = (ratio(lost * n, np.full(10, n), one_category(lost)) for n in (1.0, 9.0))
    assert often.value == pytest.approx(0.5)
    assert often.ci95 == pytest.approx(once.ci95)
