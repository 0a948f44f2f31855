"""The one decision for a call: what fires, what is found, and what would hold.

The hook, `explain`, replay and the UI's dry run all ask `decide`. It takes no account of what an
agent has already heard; `ledger` does that.
"""

from deltadictum_core.events import CHANGES, HELD_KINDS, Call, Event
from deltadictum_core.index.reader import CompiledMemory, Index
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine.paths import read_inside, real_name
from deltadictum_core.matching.matcher import Hit, match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.checks.calls import Judged
    from deltadictum_core.checks.runner import CheckRunner, Finding
    from deltadictum_core.shell.steps import Step


class SessionWork:
    """What `must_run` asks of a session. Times are above 0, and all by one clock.

    This one is kept in memory, as replay needs it. The hook's reads the session's files.
    """

    def __init__(self) -> None:
        self.changed: dict[str, int] = {}
        self.passed: dict[str, int] = {}

    def changes(self) -> dict[str, int]:
        """When the session last changed each file."""
        return self.changed

    def passes(self) -> dict[str, int]:
        """When each key of `must_run.passed_runs` was last given."""
        return self.passed


class CallScope:
    """One set of memories, and a call as it sees it: with paths from that index's root.

    Its methods give what a decision needs to know beyond the call, and are asked only when a
    memory needs the answer. They read the disk; replay overrides them with what was recorded.
    `cwd` is the folder in which the agent stands, the root by default.
    """

    def __init__(self, index: Index, call: Call, branch: str | None = None, cwd: str = "") -> None:
        self.cwd = cwd or index.root
        self._places: list[str] = []
        self.index = index
        self.call = call
        self._branch = branch
        self._steps: list[Step] | None = None

    def work(self) -> SessionWork | None:
        """What the session has done so far; None outside a session."""
        return None

    def steps(self) -> "list[Step]":
        """The simple commands of the call."""
        if self._steps is None:
            from deltadictum_core.shell.reader import simple_commands

            self._steps = simple_commands(self.call.command, self.index.root)
        return self._steps

    def branch(self) -> str | None:
        """The current branch: empty if there is none, and None if it cannot be known."""
        if self._branch is None and self.index.root:
            from deltadictum_core.machine.branch import current_branch

            self._branch = current_branch(self.index.root)
        return self._branch

    def reaches(self, memory: CompiledMemory, path: str) -> bool:
        """Whether a memory's source holds at an event with this path, which may be empty."""
        if not (memory.within or memory.overridden_in):
            return True
        from deltadictum_core.sources.reach import applies_at, working_places

        if not (path or self._places):
            named = [event.path for event in self.call.events if event.path]
            self._places = working_places(self.index, self.cwd, self.command_line(), named)
        return applies_at(memory, self.index, [path] if path else self._places)

    def command_line(self) -> str:
        """The command behind the events, which for a failure has already run."""
        return self.call.command

    def real_path(self, path: str) -> str:
        """Where in the project a path leads, once links are followed."""
        return real_name(self.index.root, path) if self.index.root else path

    def with_real_paths(self) -> list[Event]:
        """The call's events. One that goes through a link also happens at the link's target."""
        events = self.call.events
        real = {path: self.real_path(path) for path in {event.path for event in events}}
        return events + [
            each.at(real[each.path]) for each in events if real[each.path] != each.path
        ]

    def read(self, path: str) -> bytes | None:
        """A file as it is before the call."""
        return read_inside(self.index.root, path, JUDGED_FILE_BYTES)


class Decision:
    """`runner` is None unless a check could apply. It knows which checks could not finish."""

    def __init__(
        self, hits: list[Hit], findings: "list[Finding]", runner: "CheckRunner | None"
    ) -> None:
        self.hits = hits
        self.findings = findings
        self.runner = runner
        self.judged: Judged = {}

    def has_unfinished_checks(self) -> bool:
        return bool(self.runner and (self.runner.timed_out or self.runner.skipped))

    def holding_by_trigger(self) -> list[CompiledMemory]:
        acting = [hit.memory for hit in self.hits if hit.event.kind in HELD_KINDS]
        return [memory for memory in dict.fromkeys(acting) if memory.hold]

    def holding_by_check(self) -> list[CompiledMemory]:
        violated = [finding.memory for finding in self.findings]
        return [memory for memory in dict.fromkeys(violated) if memory.hold]


def decide(
    scopes: list[CallScope], runner: "CheckRunner | None" = None, *, turn_checks: bool = False
) -> Decision:
    """Decide a call. Its hits come in the order of a delivery.

    With `turn_checks`, `judged` also tells what checks would say at the end of the turn.
    """
    hits: list[Hit] = []
    judged: Judged = {}
    for scope in scopes:
        index, given = scope.index, scope.call
        call = Call(scope.with_real_paths(), given.command, given.tool)
        fired = match(index, call.events, scope.branch)
        hits += [hit for hit in fired if scope.reaches(hit.memory, hit.event.path)]
        if _may_be_checked(index, call):
            from deltadictum_core.checks.calls import judge_command, judge_edits
            from deltadictum_core.checks.runner import CheckRunner

            runner = runner or CheckRunner()
            for (memory, path), findings in judge_command(scope, runner).items():
                # One with `must_run` is bound to its package by its `paths`, wherever a commit is.
                if (memory.check and memory.check.must_run) or scope.reaches(memory, path):
                    judged[memory, path] = findings
            edits = judge_edits(scope, call, runner, turn_checks)
            judged |= (
                _once_per_file(scope, edits) if len(call.events) > len(given.events) else edits
            )
    hits.sort(key=lambda hit: (-hit.specificity, hit.memory.imported))
    found = [finding for findings in judged.values() for finding in findings or ()]
    decision = Decision(hits, [each for each in found if each.check.when != "turn"], runner)
    decision.judged = judged
    return decision


def _may_be_checked(index: Index, call: Call) -> bool:
    """False for most calls, which then load nothing of the check engine."""
    if call.command and (index.header["command_checks"] or index.checks_naming(call)):
        return True
    return any(
        index.header["run_checks" if event.kind == "tool" else "file_checks"]
        for event in call.events
        if event.kind in (*CHANGES, "tool")
    )


def _once_per_file(scope: CallScope, judged: "Judged") -> "Judged":
    """A check that covers both a link and its target speaks only of the target."""
    return {
        (memory, path): findings
        for (memory, path), findings in judged.items()
        if (real := scope.real_path(path)) == path or (memory, real) not in judged
    }
