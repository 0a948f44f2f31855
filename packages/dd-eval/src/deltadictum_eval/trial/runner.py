"""Running a trial, and deciding its finished runs again after a check was repaired."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.export import GUIDE
from deltadictum_core.api.extensions import PACKAGES, __version__, load_object
from deltadictum_core.api.output import require_git
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.loading import load_suite
from deltadictum_eval.suite.model import Suite, Task
from deltadictum_eval.trial.attempt import Attempt, outcome_of
from deltadictum_eval.trial.claude import Claude
from deltadictum_eval.trial.options import Spending
from deltadictum_eval.trial.plan import card_of, placebo_texts, planned_runs, require_same, topics
from deltadictum_eval.trial.pool import PaidJob, Pool, Progress, budget_after
from deltadictum_eval.trial.records import DEFAULT_CONDITIONS, FailedAttempt, Recheck, Row, Trial
from deltadictum_eval.trial.results import Results, TrialRun, load_runs
from deltadictum_eval.trial.stream import read_stream
from deltadictum_eval.workspace.clone import fresh_clone, git
from deltadictum_eval.workspace.leaks import files_holding, without_knowledge
from deltadictum_eval.workspace.verdict import baseline_of

_DEFAULTS: dict[str, Any] = {
    "suite": "",
    "effort": "medium",
    "conditions": DEFAULT_CONDITIONS,
    "repetitions": 3,
    "seed": 0,
    "max_turns": 100,
    "timeout": 1800,
    # Bash whole: a list of programs refuses loops, substitutions and heredocs, and confines
    # nothing once an interpreter is on it.
    "allowed_tools": ("Bash", "Read", "Edit", "Write", "NotebookEdit", "Agent"),
    "shard": (1, 1),
    "selection": {},
    "tasks": {},
}


def run_trial(
    results: Results,
    spending: Spending,
    *,
    resume: bool,
    suite_path: Path | None,
    task_ids: Sequence[str],
    **given: Any,
) -> Progress:
    """`given` holds fields of `Trial`, with None or nothing for those that were not set."""
    started = _started(results, resume)
    given["suite"] = suite_path and str(suite_path.resolve())
    settings = asdict(started, recurse=False) if started else dict(_DEFAULTS)
    settings |= {name: value for name, value in given.items() if value not in (None, ())}
    if not settings.get("model"):
        absent = f"{results.folder} holds no trial to resume. " if resume and not started else ""
        raise click.UsageError(f"{absent}A trial pins its model: pass --model with its full name.")
    require_git()
    names = task_ids or given.get("selection") or settings["tasks"]
    tasks = load_suite(settings["suite"] or None).select(names)
    claude = spending.claude()
    settings["tasks"] = {task.id: card_of(task) for task in tasks}
    settings |= {"scripted": claude.scripted, "dd_version": __version__}
    settings["packages"] = _package_versions()
    settings |= {"topics": topics(tasks), "placebo_texts": placebo_texts(tasks)}
    trial = Trial(**settings)
    if started:
        require_same(started, trial)
    with results.locked():
        return _work(results, trial, list(map(without_knowledge, tasks)), claude, spending)


def _package_versions() -> dict[str, str]:
    return {"deltadictum-core": __version__} | {
        package.distribution: load_object(f"{package.import_name}:__version__")
        for package in PACKAGES
        if package.installed
    }


def _started(results: Results, resume: bool) -> Trial | None:
    """The trial to resume, if any.

    An empty folder can be resumed too, so a CI job can retry one command.
    """
    if not results.exists():
        if results.read(Row):
            raise DDError(f"{results.folder} has rows but no trial.json: name a new --out folder.")
        return None
    if not resume:
        raise DDError(f"{results.folder} holds a trial: pass --resume, or name a new --out folder.")
    return results.trial()


def _work(
    results: Results, trial: Trial, tasks: list[Task], claude: Claude, spending: Spending
) -> Progress:
    by_name, rows = {task.id: task for task in tasks}, results.read(Row)
    done, planned = {row.name for row in rows}, planned_runs(trial)
    waiting = [run for run in planned if run.name not in done]
    _check_projects(trial, [by_name[run.task] for run in waiting])
    results.start(trial)
    model = trial.model + (" (scripted)" if trial.scripted else "")
    output.say(f"{len(waiting)} of {len(planned)} runs to do, by {model}.", stderr=True)
    failed = [attempt for attempt in results.read(FailedAttempt) if attempt.stage == "run"]
    budget = budget_after(spending.max_cost, [*rows, *failed])
    jobs = [
        PaidJob(run.name, results, Attempt(claude, results, trial, by_name[run.task], run))
        for run in waiting
    ]
    return Pool("run", spending.concurrency, budget, claude.stop).work(jobs, len(planned))


def _check_projects(trial: Trial, tasks: list[Task]) -> None:
    """Fail on a project that cannot be judged, and warn of what would weaken the trial."""
    for project in dict.fromkeys(task.project for task in tasks):
        naming = files_holding(baseline_of(project).clone, Path(GUIDE).name)
        if naming and "doc" in trial.conditions:
            output.warn(
                f"{naming[0]} in {project.name} names the guide, so `doc` is no longer a guide "
                "that nothing names: add the file to `hide`, or leave that condition out."
            )
    digests = {name: card.digest for name, card in trial.tasks.items()}
    if changed := [name for name, now in digests.items() if trial.selection.get(name, now) != now]:
        output.warn(f"Changed since calibration: {', '.join(changed)}.")


def recheck_all(results: Results, suite: Suite, concurrency: int) -> dict[str, bool]:
    """Decide each run again from its diff, and say whether its resolution changed.

    No model runs.
    """
    runs, changed = load_runs([results]), {}
    digests = {name: _digest(suite, name, results) for name in {run.row.task for run in runs}}
    with ThreadPoolExecutor(concurrency) as pool, output.progress("Recheck", len(runs)) as step:
        rechecks = pool.map(lambda run: _recheck(run, suite, digests[run.row.task]), runs)
        for run, recheck in zip(runs, rechecks, strict=True):
            results.append(recheck)
            changed[run.row.name] = recheck.outcome.resolved != run.row.outcome.resolved
            step()
    return changed


def _digest(suite: Suite, name: str, results: Results) -> str:
    now, then = card_of(suite.task(name)), results.trial().tasks[name]
    if (now.prompt, now.requirements) != (then.prompt, then.requirements):
        raise DDError(
            f"The prompt or requirements of {name} changed, so its runs answer another task: "
            "put them back, or run a new trial."
        )
    return now.digest


def _recheck(run: TrialRun, suite: Suite, digest: str) -> Recheck:
    task, name = without_knowledge(suite.task(run.row.task)), run.row.name
    with run.results.stream_file(name).open(encoding="utf-8", errors="replace") as lines:
        stream = read_stream(lines)
    with fresh_clone(task.project) as clone:
        if diff := run.results.diff_file(name).read_bytes():
            try:
                git(clone, "apply", "--whitespace=nowarn", "-", input=diff)
            except DDError as error:
                raise DDError(f"The diff of {name} no longer fits its project. {error}") from None
        return Recheck(run.row.id, digest, outcome_of(task, clone, run.row.answer, stream))
