"""Deciding finished runs again from their diffs, as after a check was repaired. No model runs."""

from concurrent.futures import ThreadPoolExecutor

from deltadictum_core.api import output
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Suite
from deltadictum_eval.trial.attempt import outcome_of
from deltadictum_eval.trial.conditions import without_exports
from deltadictum_eval.trial.plan import card_of
from deltadictum_eval.trial.records import Recheck
from deltadictum_eval.trial.results import Results
from deltadictum_eval.trial.runs import Run, load_runs
from deltadictum_eval.trial.stream import read_stream
from deltadictum_eval.workspace.clone import fresh_clone
from deltadictum_eval.workspace.repository import git


def recheck_all(results: Results, suite: Suite, concurrency: int) -> dict[str, bool]:
    """By run, whether its resolution now differs from the first, which its row keeps."""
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


def _recheck(run: Run, suite: Suite, digest: str) -> Recheck:
    task, name = without_exports(suite.task(run.row.task)), run.row.name
    with run.results.stream_file(name).open(encoding="utf-8", errors="replace") as lines:
        stream = read_stream(lines)
    with fresh_clone(task.project) as clone:
        if diff := run.results.diff_file(name).read_bytes():
            try:
                git(clone, "apply", "--whitespace=nowarn", "-", input=diff)
            except DDError as error:
                raise DDError(f"The diff of {name} no longer fits its project. {error}") from None
        return Recheck(run.row.id, digest, outcome_of(task, clone, run.row.answer, stream))
