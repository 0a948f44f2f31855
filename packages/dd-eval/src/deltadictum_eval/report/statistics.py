"""Estimates with 95% intervals."""

from collections.abc import Sequence

import numpy
from attrs import frozen
from scipy import stats

RESAMPLES = 10_000


@frozen
class Estimate:
    """`count` is how many observations there were; one is too few for a bootstrap interval."""

    value: float
    low: float | None
    high: float | None
    count: int


def wilson(successes: int, count: int) -> Estimate:
    interval = stats.binomtest(successes, count).proportion_ci(method="wilson")
    return Estimate(successes / count, float(interval.low), float(interval.high), count)


def bootstrap_mean(values: Sequence[float], seed: int) -> Estimate:
    """The mean with its percentile interval. The order of `values` makes no difference."""
    sample = numpy.sort(numpy.array(values, dtype=float))
    mean = float(sample.mean())
    if len(sample) < 2:
        return Estimate(mean, None, None, len(sample))
    generator = numpy.random.default_rng(seed)
    interval = stats.bootstrap(
        (sample,), numpy.mean, n_resamples=RESAMPLES, method="percentile", rng=generator
    ).confidence_interval
    return Estimate(mean, float(interval.low), float(interval.high), len(sample))
