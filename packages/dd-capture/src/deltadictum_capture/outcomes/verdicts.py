"""Deciding from its status and its output whether a job passed."""

from deltadictum_capture.outcomes import output_patterns, pipelines
from deltadictum_capture.outcomes.jobs import CommandJob
from deltadictum_capture.outcomes.output import Output
from deltadictum_core.api.shell import Step, listed

VERDICT, DETAIL, PASSED = range(3)
# An interrupt, a timeout or a closed pipe says nothing about the job.
STOPPED = (124, 130, 137, 141, 143)
_SET_UP = ("cd", "set", "export", "true", "echo")


class FinishedCommand:
    """A finished command line. `jobs` are keyed by their place among its `steps`."""

    def __init__(
        self,
        command: str,
        steps: list[Step],
        jobs: dict[int, CommandJob],
        status: int | None,
        text: str,
    ) -> None:
        self.command, self.steps, self.jobs = command, steps, jobs
        self.status = None if status in STOPPED else status
        self.text, self.output = text, Output(text)

    def lines(self, job: CommandJob, role: int) -> list[int]:
        """The lines that play `role` for the job's family, or for any if it has none."""
        names = [job.family] if job.family else list(output_patterns.FAMILIES)
        for_tests = role == PASSED and job.kind == "test"
        names = [name for name in names if not for_tests or listed(name, output_patterns.TESTERS)]
        found = [
            at for name in names for at in self.output.find(output_patterns.FAMILIES[name][role])
        ]
        if not job.family and role != DETAIL:
            found += self.output.find(
                output_patterns.RUNNER_PASSED if role == PASSED else output_patterns.RUNNER_FAILED
            )
        built = set(self.output.find(output_patterns.ONLY_BUILT) if for_tests else ())
        return [at for at in found if at not in built]

    def verdict(self, at: int) -> str:
        job, status = self.jobs[at], self.own_status(at)
        if status or (status is None and self.could_not_start(job)):
            return "fail"
        if job.kind == "other":
            if status != 0 and self.has_crashed(job):
                return "fail"
            return "pass" if status == 0 or self.make_succeeded(at) else "unknown"
        failed = self.lines(job, VERDICT)
        if status == 0 and (not failed or self.ends_in_a_pass(job, failed)):
            return "pass"
        if failed:
            return "fail" if job.family or self.is_alone(job) else "unknown"
        return self.verdict_by_details(at) if job.family or self.is_alone(job) else "unknown"

    def could_not_start(self, job: CommandJob) -> bool:
        """Whether the output opens with the job's refusal to run, such as an unknown option."""
        line = output_patterns.refusal_to_start(self.output.lines)
        is_searched_for = any(step.fed and step.words[0] in ("grep", "rg") for step in self.steps)
        is_its_own = len(self.jobs) == 1 or job.name.partition(" ")[0] in line
        return bool(line) and is_its_own and not (is_searched_for and "2>&1" not in self.command)

    def own_status(self, at: int) -> int | None:
        if (echoed := pipelines.echoed_status(self.steps, at, self.text)) is not None:
            return None if echoed in STOPPED else echoed
        if self.status is None or not pipelines.status_shows(self.command, self.steps, at):
            return None
        return self.status if self.status == 0 or self.owns_the_failure(at) else None

    def owns_the_failure(self, at: int) -> bool:
        """In `a && b && c`, a failure is b's only if a is seen to pass and c cannot fail."""
        if not all(_cannot_fail(step) for step in self.steps[at + 1 :]):
            return False
        earlier = [
            job for place, job in self.jobs.items() if place < at and self.steps[place].then == "&&"
        ]
        return all(
            job.family and self.lines(job, PASSED) and not self.lines(job, VERDICT)
            for job in earlier
        )

    def is_alone(self, job: CommandJob) -> bool:
        """Whether no other test, build or lint job could have printed the output."""
        return all(other.name == job.name or other.kind == "other" for other in self.jobs.values())

    def has_crashed(self, job: CommandJob) -> bool:
        """Whether the output is the job's own and ends in an error."""
        readers = [step for step in self.steps if not (step.fed or step.runs)]
        if len(self.jobs) > 1 or any(step.words[0] not in _SET_UP for step in readers):
            return False
        echoes = sum(step.words[0] == "echo" for step in readers)
        endings = self.output.find(f"{output_patterns.CRASHES}|Node.js v1.*") + self.lines(
            job, VERDICT
        )
        return max(endings, default=-9) >= len(self.output.lines) - 1 - echoes

    def ends_in_a_pass(self, job: CommandJob, failed: list[int]) -> bool:
        """Whether a pass follows the failures, as when a pytest plugin's tests print some."""
        once = sum(other.name == job.name for other in self.jobs.values()) == 1
        last = max(self.lines(job, PASSED), default=0) > max(failed)
        return job.family == "pytest" and once and last

    def verdict_by_details(self, at: int) -> str:
        job, view = self.jobs[at], pipelines.PART
        if self.status is not None:
            view = pipelines.view_of(self.command, self.steps, at, self.text)
        passed, trouble = self.lines(job, PASSED), self.lines(job, DETAIL)
        if self.is_alone(job) and not (passed and at < max(self.jobs)):
            trouble += self.output.find(output_patterns.RUNNER_FAILED)
            # Passing tests log errors too, so one counts only where a verdict should have come.
            trouble += self.output.find(output_patterns.CRASHES) if view != pipelines.PART else []
        if trouble and not passed:
            return "fail"
        if trouble and self.is_alone(job) and max(trouble) > max(passed):
            return (
                "fail"
                if max(trouble) not in self.output.find(output_patterns.CRASHES)
                else "unknown"
            )
        if passed:
            doubtful = trouble and job.family in output_patterns.FORGIVING
            return "pass" if not doubtful and self.pass_is_complete(at, view) else "unknown"
        silent = listed(job.name.replace(" ", "-"), output_patterns.SILENT) and len(self.jobs) == 1
        quiet = view == pipelines.WHOLE and not self.output.lines and not self.status
        return "pass" if (silent and quiet) or self.make_succeeded(at) else "unknown"

    def make_succeeded(self, at: int) -> bool:
        """Whether make succeeded. When it fails, the last line on standard error is its own."""
        if [job.name.partition(" ")[0] for job in self.jobs.values()] != ["make"]:
            return False
        view = pipelines.view_of(self.command, self.steps, at, self.text)
        if self.status != 0 or view == pipelines.PART or "2>&1" not in self.command:
            return False
        last_lines = self.output.lines[-1 - sum(s.words[0] == "echo" for s in self.steps) :]
        cannot_stop = "timeout" not in self.command and "***" not in self.text
        return bool(last_lines) and cannot_stop and not any("make" in s for s in last_lines)

    def pass_is_complete(self, at: int, view: str) -> bool:
        """Whether the lines that report a pass speak for the whole job."""
        job = self.jobs[at]
        repeats = sum(other.name == job.name for other in self.jobs.values())
        if len(self.lines(job, PASSED)) < repeats:
            return False
        if self.output.find(output_patterns.ONE_OF_MANY):
            return view == pipelines.WHOLE
        if "--cov" in self.command and view != pipelines.WHOLE:  # A missed threshold comes earlier.
            return view == pipelines.END and any(mark in self.text for mark in ("TOTAL ", " | "))
        return view != pipelines.PART or listed(job.family, output_patterns.ONE_VERDICT)

    def blame(self, job: CommandJob) -> tuple[list[str], str]:
        """The files and tests that the output blames, and its most telling line."""
        from deltadictum_capture.outcomes.blame import blamed, summary

        crashes = self.output.find(output_patterns.CRASHES)
        details, verdicts = self.lines(job, DETAIL), self.lines(job, VERDICT)
        telling = details + (verdicts + crashes if job.family == "go" else crashes + verdicts)
        return blamed(self.output, telling), summary(self.output, telling)


def _cannot_fail(step: Step) -> bool:
    return step.words[0] == "echo" or (step.fed and listed(step.words[0], " tail head tee cat "))
