"""The one decision for a call: what fires, what is found, and what would hold.

The hook, `explain`, replay and the UI's dry run all ask `decide`. It takes no account of what an
agent has already heard; `ledger` does that.
"""

from deltadictum_core.call_scope import CallScope
from deltadictum_core.events import CHANGES, HELD_KINDS, Call
from deltadictum_core.index.reader import CompiledMemory, Index
from deltadictum_core.matching.matcher import Hit, match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.checks.calls import Judged
    from deltadictum_core.checks.runner import CheckRunner, Finding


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
                    judged[memory, path] = judged.get((memory, path)) or findings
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
