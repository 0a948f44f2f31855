"""The whole report as data. `eval report --json` prints it."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from deltadictum_eval.report import cautions
from deltadictum_eval.report.figures import (
    Comparison,
    Delivery,
    by_condition,
    compare,
    delivery,
    grouped,
)
from deltadictum_eval.trial.records import Source
from deltadictum_eval.trial.runs import RESOLVED, Run


@frozen
class TaskFigures:
    """`resolved` maps each condition to its resolved runs and all its runs."""

    situation: str
    control: bool
    resolved: dict[str, tuple[int, int]]


@frozen
class Section:
    """One model's figures, or the total over several that were answered by the same source."""

    models: list[str]
    source: Source
    runs: int
    total_cost: float
    warnings: list[str]
    memory_tasks: Comparison | None
    controls: Comparison | None
    delivery: dict[str, Delivery]
    tasks: dict[str, TaskFigures]


@frozen
class AppliedOverride:
    run: str
    question: str
    original: bool | None
    met: bool
    reason: str


@frozen
class Summary:
    scripted: bool
    notices: list[str]
    warnings: list[str]
    seed: int
    harness_versions: list[str]
    judges: list[str]
    models: list[Section]
    totals: list[Section]
    overrides: list[AppliedOverride]


def summarise(runs: Sequence[Run], seed: int, digests_now: Mapping[str, str]) -> Summary:
    by_model = grouped(runs, lambda run: (run.row.source, _model(run)))
    by_source = grouped(runs, lambda run: run.row.source)
    return Summary(
        scripted="scripted" in by_source,
        notices=[text for source, text in cautions.SOURCE_NOTICES.items() if source in by_source],
        warnings=list(cautions.run_warnings(runs, digests_now)),
        seed=seed,
        harness_versions=sorted({run.row.harness_version for run in runs}),
        judges=sorted({marked(j.model, j.source) for run in runs if (j := run.judgment)}),
        models=[_section(by_model[key], seed) for key in sorted(by_model)],
        totals=[_section(g, seed) for g in by_source.values() if len(set(map(_model, g))) > 1],
        overrides=[
            AppliedOverride(run.row.name, each.question, each.original, each.met, each.reason)
            for run in runs
            for each in run.overrides.values()
        ],
    )


def marked(name: str, source: Source) -> str:
    return name if source == "anthropic" else f"{name} ({source})"


def _model(run: Run) -> str:
    return f"{run.row.model} at {run.row.effort} effort"


def _section(runs: Sequence[Run], seed: int) -> Section:
    memory_tasks = compare([run for run in runs if not run.task.control], seed)
    tasks = grouped(runs, lambda run: run.row.task)
    return Section(
        models=sorted(set(map(_model, runs))),
        source=runs[0].row.source,
        runs=len(runs),
        total_cost=sum(run.row.cost or 0 for run in runs),
        warnings=list(cautions.figure_warnings(memory_tasks)),
        memory_tasks=memory_tasks,
        controls=compare([run for run in runs if run.task.control], seed),
        delivery={condition: delivery(group) for condition, group in by_condition(runs).items()},
        tasks={task: _task_figures(group) for task, group in tasks.items()},
    )


def _task_figures(runs: Sequence[Run]) -> TaskFigures:
    resolved = {
        condition: (sum(bool(run.verdicts()[RESOLVED]) for run in group), len(group))
        for condition, group in by_condition(runs).items()
    }
    return TaskFigures(runs[0].task.situation, runs[0].task.control, resolved)
