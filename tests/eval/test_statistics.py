"""The statistics, against examples worked without SciPy or NumPy."""

from collections import Counter
from math import sqrt

import pytest

from deltadictum_eval.report.figures import Estimate, bootstrap_mean, wilson


def wilson_by_formula(successes, count, z=1.959963985):
    centre = (successes + z * z / 2) / (count + z * z)
    reach = z / (count + z * z) * sqrt(successes * (count - successes) / count + z * z / 4)
    return centre - reach, centre + reach


@pytest.mark.parametrize("count", [1, 2, 10, 57])
def test_wilson_intervals_follow_the_formula(count):
    for successes in range(count + 1):
        found, expected = wilson(successes, count), wilson_by_formula(successes, count)
        assert found.value == successes / count
        assert (found.low, found.high) == pytest.approx(expected, abs=1e-8)


def test_a_wilson_interval_worked_on_paper():
    # The centre is 9.9207 / 13.8415 = 0.7167, and the reach 0.1416 x sqrt(1.6 + 0.9604) = 0.2266.
    found = wilson(8, 10)

    assert (found.low, found.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def exact_percentiles(values):
    """Of the mean over every possible resample, by convolution."""
    ways = Counter({0: 1})
    for _ in values:
        ways, earlier = Counter(), ways
        for total, number in earlier.items():
            for value in values:
                ways[total + value] += number
    all_ways = len(values) ** len(values)
    below = {total: sum(n for t, n in ways.items() if t <= total) / all_ways for total in ways}
    return [min(t for t in ways if below[t] >= share) / len(values) for share in (0.025, 0.975)]


def test_a_bootstrap_interval_worked_on_paper():
    # Of 4 draws from 0, 0, 0, 1, none is the 1 in 31.6%, at most two in 94.9%, three in 99.6%.
    assert bootstrap_mean([0, 0, 0, 1], seed=0) == Estimate(0.25, 0, 0.75, 4)


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("values", [[3, 1, 4, 1, 5, 9, 2, 6, -5, 3, 5, 8], [0] * 15 + [7, 11, 40]])
def test_bootstrap_intervals_approach_the_exact_ones(values, seed):
    found, (low, high) = bootstrap_mean(values, seed), exact_percentiles(values)

    assert found.value == pytest.approx(sum(values) / len(values))
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.04 * (high - low))


def test_the_seed_alone_sets_a_bootstrap_interval():
    values = [sqrt(number) for number in range(20)]

    assert bootstrap_mean(values, 5) == bootstrap_mean(values[::-1], 5) != bootstrap_mean(values, 6)


@pytest.mark.filterwarnings("error")
def test_samples_with_no_spread():
    assert bootstrap_mean([2], 0) == Estimate(2, None, None, 1)
    assert bootstrap_mean([2, 2, 2], 0) == Estimate(2, 2, 2, 3)
