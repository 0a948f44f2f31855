"""Weighing a job's status against its output. On the fast path."""

from deltadictum_capture.outcomes import plumbing, signs
from deltadictum_capture.outcomes.jobs import Job
from deltadictum_capture.outcomes.output import Output
from deltadictum_core.shell.steps import Step
from deltadictum_core.shell.tools import listed

VERDICT, DETAIL, PASSED = range(3)
# An interrupt, a timeout's signal or a closed pipe says nothing about the job.
_STOPPED = (124, 130, 137, 141, 143)


class Run:
    """A finished command line. `jobs` are keyed by their place among its `steps`."""

    def __init__(
        self, command: str, steps: list[Step], jobs: dict[int, Job], status: int | None, text: str
    ) -> None:
        self.command, self.steps, self.jobs, self.status = command, steps, jobs, status
        self.text, self.output = text, Output(text)
        self.found: dict[str, list[int]] = {}

    def find(self, patterns: str) -> list[int]:
        if patterns not in self.found:
            self.found[patterns] = self.output.find(patterns)
        return self.found[patterns]

    def lines(self, job: Job, role: int) -> list[int]:
        """The lines that play `role` for the job's family, or for any if it has none."""
        families = [signs.FAMILIES[job.family]] if job.family else signs.FAMILIES.values()
        found = [at for family in families for at in self.find(family[role])]
        if not job.family and role != DETAIL:
            found += self.find(signs.RUNNER_PASSED if role == PASSED else signs.RUNNER_FAILED)
        return found

    def verdict(self, at: int) -> str:
        job, status = self.jobs[at], self.own_status(at)
        if status:
            return "fail"
        if job.kind == "other":
            crashed = not self.steps[at].fed and self.is_alone(at) and self.has_crashed(job)
            return "pass" if status == 0 else "fail" if crashed else "unknown"
        failed = self.lines(job, VERDICT)
        if status == 0 and (not failed or (job.family and self.ends_well(job, failed))):
            return "pass"
        if failed:
            return "fail" if job.family or self.is_alone(at) else "unknown"
        return self.verdict_by_details(at)

    def own_status(self, at: int) -> int | None:
        if (echoed := plumbing.echoed_status(self.steps, at, self.text)) is not None:
            return None if echoed in _STOPPED else echoed
        if self.status is None or self.status in _STOPPED:
            return None
        if not plumbing.status_shows(self.command, self.steps, at):
            return None
        viewers = all(
            step.words[0] in ("tail", "head", "tee", "cat", "echo") for step in self.steps[at + 1 :]
        )
        return self.status if self.status == 0 or (viewers and self.is_first_to_fail(at)) else None

    def is_first_to_fail(self, at: int) -> bool:
        """In `a && b`, the status is b's only if a is seen to have passed."""
        earlier = [place for place in self.jobs if place < at and self.steps[place].then == "&&"]
        job = self.jobs[at]
        if not earlier or (job.family and self.lines(job, VERDICT)):
            return True
        return all(
            self.jobs[place].family
            and self.lines(self.jobs[place], PASSED)
            and not self.lines(self.jobs[place], VERDICT)
            for place in earlier
        )

    def is_alone(self, at: int) -> bool:
        """Whether no other test, build or lint job could have printed the output."""
        name = self.jobs[at].name
        return all(job.name == name or job.kind == "other" for job in self.jobs.values())

    def has_crashed(self, job: Job) -> bool:
        last = len(self.output.lines) - 1
        own = len(self.jobs) == 1 and all(
            step.fed or step.runs or step.words[0] == "cd" for step in self.steps
        )
        return own and last in self.find(signs.CRASHES) + self.lines(job, VERDICT)

    def ends_well(self, job: Job, failed: list[int]) -> bool:
        """A test of a test runner prints failures, and then its own pass."""
        passed = self.lines(job, PASSED)
        return job.family == "pytest" and bool(passed) and max(passed) > max(failed)

    def verdict_by_details(self, at: int) -> str:
        job = self.jobs[at]
        view = plumbing.view_of(self.command, self.steps, at, self.output.count)
        view = plumbing.PART if self.status is None or self.status in _STOPPED else view
        passed = self.passes(job)
        trouble = self.lines(job, DETAIL)
        if self.is_alone(at):
            trouble = trouble + self.find(signs.CRASHES) + self.find(signs.RUNNER_FAILED)
        elif not job.family:
            return "unknown"
        if trouble and (not passed or max(trouble) > max(passed)):
            return "fail"
        if trouble and job.family in ("", "pylint", "dotnet", "ruff", "black"):
            return "fail" if job.family == "pylint" else "unknown"
        if passed and self.is_proof(at, view):
            return "pass"
        silent = listed(job.name.replace(" ", "-"), signs.SILENT) and len(self.jobs) == 1
        return "pass" if silent and view == plumbing.WHOLE and not self.output.lines else "unknown"

    def passes(self, job: Job) -> list[int]:
        """The lines that report a pass. That the tests were built is not that they passed."""
        built = self.find("Finished *|Build succeeded*|0 Error(s)|✓ built in *|* compiled *")
        passed = self.lines(job, PASSED)
        if job.kind == "test" and not job.family:
            others = ("ruff", "mypy", "pyright", "black", "pylint", "eslint", "prettier", "rubocop")
            built = built + [
                at for name in others for at in self.find(signs.FAMILIES[name][PASSED])
            ]
        return [at for at in passed if job.kind != "test" or at not in built]

    def is_proof(self, at: int, view: str) -> bool:
        """Whether a line that reports a pass speaks for the whole job."""
        job = self.jobs[at]
        repeats = sum(other.name == job.name for other in self.jobs.values())
        if len(self.passes(job)) < repeats or (self.status and self.is_silent_failure(at)):
            return False
        if job.name == "dotnet test":  # Each project has its verdict, and none sums them up.
            return view == plumbing.WHOLE
        return view != plumbing.PART or listed(job.family, signs.ONE_VERDICT)

    def is_silent_failure(self, at: int) -> bool:
        """The line failed, and nothing after this job is there to take the blame."""
        return max(self.jobs) == at and plumbing.status_shows(self.command, self.steps, at)

    def blame(self, job: Job) -> tuple[list[str], str]:
        """The files and tests that the output blames, and its most telling line."""
        from deltadictum_capture.outcomes.blame import blamed

        details, verdicts = self.lines(job, DETAIL), self.lines(job, VERDICT)
        crashes = self.find(signs.CRASHES)
        telling = details + crashes + verdicts
        last = len(self.output.lines) - 1
        summary = self.output.lines[telling[0] if telling else last] if last >= 0 else ""
        return blamed(self.output, details + verdicts + crashes), summary[:300]
