"""What became of each job of a command line.

The exit status is believed only where it is the job's own. Elsewhere the output decides, and a
pass needs more proof than a failure does.
"""

from deltadictum_capture.outcomes.jobs import CommandJob, job_of, targets_of
from deltadictum_core.api.shell import simple_commands


class JobResult:
    """`kind` is test, build, lint or other, and `result` is pass, fail or unknown.

    `targets` are what the command names and `failing` what the output blames. `summary` is the
    line that best says what failed. No field is redacted.
    """

    __slots__ = ("failing", "job", "kind", "result", "summary", "targets")

    def __init__(self, job: str, kind: str, targets: list[str], result: str = "unknown") -> None:
        self.job, self.kind, self.targets, self.result = job, kind, targets, result
        self.failing: list[str] = []
        self.summary = ""


def read_outcome(command: str, cwd: str, status: int | None, output: str) -> list[JobResult]:
    """One result for each job that `command` ran, in order. `status` is None when not known."""
    steps = simple_commands(command, cwd)
    jobs = {at: job for at, step in enumerate(steps[:200]) if (job := job_of(step))}
    if not jobs:
        return []
    from deltadictum_capture.outcomes.verdicts import FinishedCommand

    run = FinishedCommand(command, steps, jobs, status, output)
    results: dict[str, JobResult] = {}
    for at, job in jobs.items():
        result = JobResult(job.name, job.kind, targets_of(steps[at]), run.verdict(at))
        if result.result == "fail":
            result.failing, result.summary = run.blame(job)
        _merge(results, job, result)
    return list(results.values())


def _merge(results: dict[str, JobResult], job: CommandJob, result: JobResult) -> None:
    """A job that ran several times has the worst of its results."""
    earlier = results.get(job.name, result)
    worst = min(earlier, result, key=lambda each: ("fail", "unknown", "pass").index(each.result))
    worst.targets = list(dict.fromkeys(earlier.targets + result.targets))[:20]
    results[job.name] = worst
