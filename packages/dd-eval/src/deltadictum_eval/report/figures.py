"""The figures for a set of runs: by condition, paired by task, and of delivery."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean, median
from typing import TypeVar

from attrs import frozen

from deltadictum_eval.report.statistics import Estimate, bootstrap_mean, wilson
from deltadictum_eval.trial.records import CONDITIONS, QUALITIES
from deltadictum_eval.trial.runs import REQUIREMENT, RESOLVED, Run

Key = TypeVar("Key", bound=Hashable)
Measure = Callable[[Run], float | None]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _requirements(run: Run) -> list[bool | None]:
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
class Difference:
    """`condition` minus `baseline`, for each measure."""

    condition: str
    baseline: str
    measures: dict[str, Estimate | None]


@frozen
class Comparison:
    tasks: int
    conditions: dict[str, ConditionFigures]
    differences: list[Difference]


@frozen
class Delivery:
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


def grouped(runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(groups)


def by_condition(runs: Iterable[Run]) -> dict[str, list[Run]]:
    groups = grouped(runs, lambda run: run.row.condition)
    return {condition: groups[condition] for condition in CONDITIONS if condition in groups}


def compare(runs: Sequence[Run], seed: int) -> Comparison | None:
    """Each condition against `none`, and `dd` against each of the others."""
    groups = by_condition(runs)
    pairs = [(name, "none") for name in CONDITIONS[1:]] + [("dd", b) for b in CONDITIONS[1:-1]]
    differences = [
        Difference(a, b, {n: _paired(groups[a], groups[b], m, seed) for n, m in MEASURES.items()})
        for a, b in pairs
        if a in groups and b in groups
    ]
    figures = {condition: _condition_figures(group) for condition, group in groups.items()}
    return Comparison(len({run.row.task for run in runs}), figures, differences) if runs else None


def _condition_figures(runs: Sequence[Run]) -> ConditionFigures:
    resolved = sum(bool(run.verdicts()[RESOLVED]) for run in runs)
    measures = MEASURES | {question: _verdict(question) for question in QUALITIES}
    means = {name: _mean(map(measure, runs)) for name, measure in measures.items()}
    still_open = sum(_requirements(run).count(None) for run in runs)
    return ConditionFigures(len(runs), resolved, wilson(resolved, len(runs)), means, still_open)


def _paired(ours: list[Run], theirs: list[Run], measure: Measure, seed: int) -> Estimate | None:
    """One difference a task, since its repetitions, and its runs by other models, are not
    independent of each other. Only runs by the same model are set against each other.
    """
    first, second = _cell_means(ours, measure), _cell_means(theirs, measure)
    by_task = defaultdict(list)
    for cell in first.keys() & second.keys():
        by_task[cell[0]].append(first[cell] - second[cell])
    return bootstrap_mean([fmean(each) for each in by_task.values()], seed) if by_task else None


def _cell_means(runs: list[Run], measure: Measure) -> dict[tuple[str, str, str], float]:
    cells = grouped(runs, lambda run: (run.row.task, run.row.model, run.row.effort))
    means = {cell: _mean(map(measure, group)) for cell, group in cells.items()}
    return {cell: mean for cell, mean in means.items() if mean is not None}


def delivery(runs: Sequence[Run]) -> Delivery:
    rows = [run.row for run in runs]
    needed = [arrival for row in rows for arrival in row.arrivals.values()]
    arrived = [arrival for arrival in needed if arrival]
    return Delivery(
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
