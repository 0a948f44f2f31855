"""A trial's figures with 95% intervals: by condition, paired by task, and of delivery."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean, median
from typing import TypeVar

import numpy
from attrs import frozen
from scipy import stats

from deltadictum_eval.trial.records import CONDITIONS, QUALITIES
from deltadictum_eval.trial.results import REQUIREMENT, RESOLVED, TrialRun

_RESAMPLES = 10_000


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
        (sample,), numpy.mean, n_resamples=_RESAMPLES, method="percentile", rng=generator
    ).confidence_interval
    return Estimate(mean, float(interval.low), float(interval.high), len(sample))


Key = TypeVar("Key", bound=Hashable)
Measure = Callable[[TrialRun], float | None]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _requirements(run: TrialRun) -> list[bool | None]:
    return [met for key, met in run.verdicts().items() if key.startswith(REQUIREMENT)]


def _verdict(question: str) -> Measure:
    return lambda run: run.verdicts().get(question)


MEASURES: dict[str, Measure] = {
    "resolved": _verdict(RESOLVED),
    "requirements": lambda run: _mean(_requirements(run)),
    "quality": lambda run: _mean(run.verdicts().get(question) for question in QUALITIES),
    "peak_context": lambda run: run.row.peak_context,
    "seconds": lambda run: run.row.seconds,
    "cost": lambda run: run.row.cost,
}


@frozen
class ConditionFigures:
    """`means` are over the runs for which a measure is known."""

    runs: int
    resolved: int
    resolution: Estimate
    means: dict[str, float | None]
    open_requirements: int


@frozen
class PairedDifference:
    """`condition` minus `baseline`, for each measure."""

    condition: str
    baseline: str
    measures: dict[str, Estimate | None]


@frozen
class Comparison:
    tasks: int
    conditions: dict[str, ConditionFigures]
    differences: list[PairedDifference]


@frozen
class DeliveryFigures:
    """`needed` counts each key memory of each run."""

    runs: int
    needed: int
    arrived: int
    before_first_edit: int
    median_calls_before: float | None
    mean_other_memories: float
    mean_hook_tokens: float
    runs_reading_guide: int
    held_calls: int
    refused_calls: int


def grouped(runs: Iterable[TrialRun], key: Callable[[TrialRun], Key]) -> dict[Key, list[TrialRun]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(groups)


def by_condition(runs: Iterable[TrialRun]) -> dict[str, list[TrialRun]]:
    groups = grouped(runs, lambda run: run.row.condition)
    return {condition: groups[condition] for condition in CONDITIONS if condition in groups}


def compare(runs: Sequence[TrialRun], seed: int) -> Comparison | None:
    """`dd` against `inline`, each condition against `none`, then `dd` against the others."""
    groups = by_condition(runs)
    pairs = [("dd", "inline")]  # First, since `inline` is what a team has before DD.
    pairs += [(name, "none") for name in CONDITIONS[1:]] + [("dd", b) for b in CONDITIONS[1:-1]]
    differences = [
        PairedDifference(
            a, b, {n: _paired(groups[a], groups[b], m, seed) for n, m in MEASURES.items()}
        )
        for a, b in dict.fromkeys(pairs)
        if a in groups and b in groups
    ]
    figures = {condition: _condition_figures(group) for condition, group in groups.items()}
    return Comparison(len({run.row.task for run in runs}), figures, differences) if runs else None


def _condition_figures(runs: Sequence[TrialRun]) -> ConditionFigures:
    resolved = sum(bool(run.verdicts()[RESOLVED]) for run in runs)
    measures = MEASURES | {question: _verdict(question) for question in QUALITIES}
    means = {name: _mean(map(measure, runs)) for name, measure in measures.items()}
    still_open = sum(_requirements(run).count(None) for run in runs)
    return ConditionFigures(len(runs), resolved, wilson(resolved, len(runs)), means, still_open)


def _paired(
    ours: list[TrialRun], theirs: list[TrialRun], measure: Measure, seed: int
) -> Estimate | None:
    """The mean difference, with one observation for each task.

    A task's repetitions are not independent. Only runs by the same model are compared.
    """
    first, second = _cell_means(ours, measure), _cell_means(theirs, measure)
    by_task = defaultdict(list)
    for cell in first.keys() & second.keys():
        by_task[cell[0]].append(first[cell] - second[cell])
    return bootstrap_mean([fmean(each) for each in by_task.values()], seed) if by_task else None


def _cell_means(runs: list[TrialRun], measure: Measure) -> dict[tuple[str, str, str], float]:
    cells = grouped(runs, lambda run: (run.row.task, run.row.model, run.row.effort))
    means = {cell: _mean(map(measure, group)) for cell, group in cells.items()}
    return {cell: mean for cell, mean in means.items() if mean is not None}


def delivery(runs: Sequence[TrialRun]) -> DeliveryFigures:
    rows = [run.row for run in runs]
    needed = [arrival for row in rows for arrival in row.arrivals.values()]
    arrived = [arrival for arrival in needed if arrival]
    return DeliveryFigures(
        runs=len(rows),
        needed=len(needed),
        arrived=len(arrived),
        before_first_edit=sum(arrival.before_first_edit for arrival in arrived),
        median_calls_before=median(arrival.calls for arrival in arrived) if arrived else None,
        mean_other_memories=fmean(len(row.other_arrivals) for row in rows),
        mean_hook_tokens=fmean(row.hook_tokens for row in rows),
        runs_reading_guide=sum(row.guide_reads > 0 for row in rows),
        held_calls=sum(row.held_calls for row in rows),
        refused_calls=sum(len(row.refused) for row in rows),
    )
