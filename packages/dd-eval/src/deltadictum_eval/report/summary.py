"""The whole report as data, with its warnings. `eval report --json` prints it."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve, frozen

from deltadictum_core.api.system import count
from deltadictum_eval.report.figures import (
    Comparison,
    DeliveryFigures,
    by_condition,
    compare,
    delivery,
    grouped,
)
from deltadictum_eval.trial.records import FailedAttempt, Source
from deltadictum_eval.trial.results import RESOLVED, TrialRun


@frozen
class TaskFigures:
    """`resolved` maps each condition to its resolved runs and all its runs."""

    situation: str
    control: bool
    resolved: dict[str, tuple[int, int]]


@frozen
class ReportSection:
    """One model's figures, or the total over several that were answered by the same source."""

    models: list[str]
    source: Source
    runs: int
    total_cost: float
    warnings: list[str]
    memory_tasks: Comparison | None
    controls: Comparison | None
    delivery: dict[str, DeliveryFigures]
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
    models: list[ReportSection]
    totals: list[ReportSection]
    overrides: list[AppliedOverride]


def summarise(runs: Sequence[TrialRun], seed: int, digests_now: Mapping[str, str]) -> Summary:
    by_model = grouped(runs, lambda run: (run.row.source, _model(run)))
    by_source = grouped(runs, lambda run: run.row.source)
    return Summary(
        scripted="scripted" in by_source,
        notices=[text for source, text in SOURCE_NOTICES.items() if source in by_source],
        warnings=list(run_warnings(runs, digests_now)),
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


def _model(run: TrialRun) -> str:
    return f"{run.row.model} at {run.row.effort} effort"


def _section(runs: Sequence[TrialRun], seed: int) -> ReportSection:
    memory_tasks = compare([run for run in runs if not run.task.control], seed)
    tasks = grouped(runs, lambda run: run.row.task)
    return ReportSection(
        models=sorted(set(map(_model, runs))),
        source=runs[0].row.source,
        runs=len(runs),
        total_cost=sum(run.row.cost or 0 for run in runs),
        warnings=list(figure_warnings(memory_tasks)),
        memory_tasks=memory_tasks,
        controls=compare([run for run in runs if run.task.control], seed),
        delivery={condition: delivery(group) for condition, group in by_condition(runs).items()},
        tasks={task: _task_figures(group) for task, group in tasks.items()},
    )


def _task_figures(runs: Sequence[TrialRun]) -> TaskFigures:
    resolved = {
        condition: (sum(bool(run.verdicts()[RESOLVED]) for run in group), len(group))
        for condition, group in by_condition(runs).items()
    }
    return TaskFigures(runs[0].task.situation, runs[0].task.control, resolved)


_CEILING = 0.9
_FEW_TASKS = 10
SOURCE_NOTICES: dict[Source, str] = {
    "scripted": (
        "SCRIPTED MODEL. A script played the model's part. These figures test the machinery, "
        "and are no evidence that DD helps an agent."
    ),
    "unverified": (
        "UNVERIFIED MODEL. Claude Code did not confirm that Anthropic answered these runs, so "
        "they may be scripted. Trust the figures only if you know what was behind the endpoint."
    ),
}


def figure_warnings(memory_tasks: Comparison | None) -> Iterator[str]:
    if memory_tasks is None:
        return
    rates = {name: each.resolution.value for name, each in memory_tasks.conditions.items()}
    at_ceiling = [name for name, rate in rates.items() if rate >= _CEILING]
    if "none" in at_ceiling or len(at_ceiling) >= min(2, len(rates)):
        yield (
            f"Results sit at the ceiling: {', '.join(at_ceiling)} resolved at least {_CEILING:.0%} "
            "of the memory tasks' runs, which leaves no room to show a gain over that. "
            "Choose harder tasks with `deltadictum eval calibrate`."
        )
    if memory_tasks.tasks < _FEW_TASKS:
        yield (
            f"With {count(memory_tasks.tasks, 'memory task')}, bootstrap intervals are too "
            f"narrow: do not rely on them below {_FEW_TASKS} tasks."
        )


def run_warnings(runs: Sequence[TrialRun], digests_now: Mapping[str, str]) -> Iterator[str]:
    """`digests_now` holds the tasks as they are today, where the suite can still be read."""
    yield from _changed_tasks(runs, digests_now)
    yield from _gaps(runs)
    if unjudged := sum(run.judgment is None for run in runs):
        yield f"{count(unjudged, 'run')} not judged yet: run `deltadictum eval judge`."
    judgments = [run.judgment for run in runs if run.judgment]
    for source in SOURCE_NOTICES:
        if doubtful := sum(judgment.source == source for judgment in judgments):
            yield f"The judge of {count(doubtful, 'run')} was {source}."
    if flipped := sum(run.outcome.resolved != run.row.outcome.resolved for run in runs):
        yield f"A recheck changed the resolution of {count(flipped, 'run')}; rows keep the first."
    if cut := sum(run.row.ended != "completed" for run in runs):
        yield f"Out of turns or time, and scored on the work done so far: {count(cut, 'run')}."
    if unpriced := sum(run.row.cost is None for run in runs):
        yield f"The costs leave out {count(unpriced, 'run')} that had to be killed."
    yield from _failed_attempts(runs)


def _failed_attempts(runs: Sequence[TrialRun]) -> Iterator[str]:
    failed = [
        each for folder in {run.results for run in runs} for each in folder.read(FailedAttempt)
    ]
    if spoilt := [each for each in failed if each.stage == "run"]:
        yield (
            f"No figure includes the {count(len(spoilt), 'attempt')} that a limit or a harness "
            f"error ended, at a cost of ${sum(each.cost for each in spoilt):.2f}: see errors.jsonl."
        )


def _changed_tasks(runs: Sequence[TrialRun], digests_now: Mapping[str, str]) -> Iterator[str]:
    since_calibration: set[str] = set()
    since_run: set[str] = set()
    for run in runs:
        name = run.row.task
        checked = run.recheck.digest if run.recheck else run.task.digest
        if {run.task.digest, checked} != {run.trial.selection.get(name, checked)}:
            (since_calibration if run.trial.selection else since_run).add(name)
        if digests_now.get(name, checked) != checked:
            since_run.add(name)
    if since_calibration:
        yield f"Changed since calibration: {', '.join(sorted(since_calibration))}."
    if since_run:
        yield f"Changed since they were run: {', '.join(sorted(since_run))}."


def _gaps(runs: Sequence[TrialRun]) -> Iterator[str]:
    # Shards are one trial; so is the same suite at another path, on another machine.
    trials = grouped(runs, lambda run: repr(evolve(run.trial, shard=(1, 1), suite="")))
    for group in trials.values():
        trial, done = group[0].trial, len({run.row.name for run in group})
        planned = len(trial.tasks) * len(trial.conditions) * trial.repetitions
        if done < planned:
            yield (
                f"The trial of {trial.model} is incomplete, with {done} of {planned} runs: "
                "resume it, or name its other shards."
            )
        if done < len(group):
            yield f"Folders overlap, which adds {count(len(group) - done, 'extra repetition')}."
