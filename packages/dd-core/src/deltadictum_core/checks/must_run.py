"""Checks that ask for a command to have passed since the session last changed some files."""

from deltadictum_core.checks.commands import is_any_of, on_its_branches
from deltadictum_core.checks.runner import Finding
from deltadictum_core.events import CHANGES, Call, Outcome
from deltadictum_core.index.reader import RUN_CHECKS, CompiledCheck, CompiledMemory, Index
from deltadictum_core.machine.branch import current_branch
from deltadictum_core.matching.globs import comparable, covers
from deltadictum_core.matching.matcher import on_branch
from deltadictum_core.shell.reader import simple_commands
from deltadictum_core.shell.steps import UNKNOWN, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.call_scope import CallScope, SessionWork

_ONLY_SAYING = {"--help", "--version", "--dry-run"}
# For each comparison of `$?` with 0, whether it is true after a command that passed.
_TRUE_AT_ZERO = {"-eq": True, "=": True, "==": True, "-ne": False, "!=": False, "-gt": False}


def watches(index: Index, check: CompiledCheck, path: str) -> bool:
    path = comparable(path, index.fold_case)
    return covers(check.paths, path) and not (covers(check.not_paths, path) or path[:4] == ".dd/")


def judge_before(
    scope: "CallScope", memory: CompiledMemory, check: CompiledCheck
) -> list[Finding] | None:
    """The finding at a call that `before` names. None if it depends on a session not known here."""
    steps = scope.steps()
    changed = _changing_steps(scope.index, check, scope.call, steps)
    unknown = False
    for gate in gates(scope, check):
        earlier = steps[: steps.index(gate)] if gate else []
        changes = [at for at in changed if at < len(earlier)]
        since = _for_its_files(scope.index, memory, earlier[max([0, *changes]) :], scope.cwd)
        guards = [s for s in since if gate and _failure_stops(s, gate, earlier)]
        missing = [entry for entry in check.must_run if not _ran(guards, check.must_run[entry])]
        work = scope.work() if missing else None
        last = _last_change(scope.index, check, work) if work else 0
        if work and not changes:
            missing = _not_passed(check, missing, work, last)
        if missing and (work or changes):
            return [_finding(memory, check, missing, last)]
        unknown = unknown or bool(missing)
    return None if unknown else []


def _failure_stops(step: Step, gate: Step, steps: list[Step]) -> bool:
    """Whether the gate is not reached if the step fails: by `&&`, `if`, `|| exit` or `set -e`."""
    ends = [each for each in steps if each.words[:1] == ["exit"]]
    for condition, good in [(step, True), *_status_tests(step, steps)]:
        if _follows(gate, condition, good) or any(_follows(it, condition, not good) for it in ends):
            return True
    at = steps.index(step)
    options = [each.words[1] for each in steps[:at] if each.words[:1] == ["set"] and each.words[1:]]
    exits = [option[0] == "-" for option in options if "e" in option]
    return step.then not in ("&", "||") and exits[-1:] == [True]


def _follows(later: Step, condition: Step, passed: bool) -> bool:
    return (passed and condition.guards(later)) or later.runs_only_if(condition, passed=passed)


def _status_tests(step: Step, steps: list[Step]) -> list[tuple[Step, bool]]:
    """Each `[ $? -eq 0 ]` or the like on a step's status, and whether it passes if the step did."""
    tests = []
    for at, test in enumerate(steps[1:]):
        program, left, operator, right, *_ = [*test.words, "", "", ""]
        compares = program in ("[", "test") and (left, right) == (f"{UNKNOWN}$?", "0")
        if compares and operator in _TRUE_AT_ZERO and (steps[at] is step or step.guards(steps[at])):
            tests.append((test, _TRUE_AT_ZERO[operator]))
    return tests


def _for_its_files(index: Index, memory: CompiledMemory, steps: list[Step], cwd: str) -> list[Step]:
    """One package's `npm test` says nothing of another's."""
    if not memory.within:
        return steps
    from deltadictum_core.sources.reach import works_in_or_above

    return [step for step in steps if works_in_or_above(memory, index, step, cwd)]


def gates(scope: "CallScope", check: CompiledCheck) -> list[Step | None]:
    """The simple commands of a call that `before` names, with None for its tool."""
    from deltadictum_core.matching.names import plain_tool

    branch = scope.branch() if check.branches else None
    tools = [name for event in scope.call.events if event.kind == "tool" for name in event.tools]
    if any(covers(check.before_tools, plain_tool(name)) for name in tools):
        return [None] if on_branch(check.branches, branch) else []
    steps = on_its_branches(check, scope.steps(), branch)
    return [step for step in steps if _ran([step], *check.before)]


def judge_at_turn_end(index: Index, work: "SessionWork") -> list[Finding]:
    findings, branch = [], current_branch(index.root)
    for memory in index.checks(RUN_CHECKS):
        check = memory.check
        if (
            check
            and check.when == "turn"
            and (not check.branches or on_branch(check.branches, branch))
        ):
            last = _last_change(index, check, work)
            if missing := _not_passed(check, list(check.must_run), work, last):
                findings.append(_finding(memory, check, missing, last))
    return findings


def passed_runs(index: Index, call: Call, outcome: Outcome, cwd: str = "") -> list[str]:
    """A key for each entry of `must_run` that a finished call met. `call` has the index's paths."""
    checks = [(it, it.check) for it in index.checks_naming(call) if it.check and it.check.must_run]
    if not checks:
        return []
    cwd = cwd or index.root or "/"
    steps, keys = simple_commands(call.command, cwd), []
    for memory, check in checks:
        after_changes = steps[max([0, *_changing_steps(index, check, call, steps)]) :]
        passed = [step for step in after_changes if not _failed(step, steps, outcome)]
        passed = _for_its_files(index, memory, passed, cwd)
        keys += [
            _key(check, entry) for entry, words in check.must_run.items() if _ran(passed, words)
        ]
    return keys


def _failed(step: Step, steps: list[Step], outcome: Outcome) -> bool:
    """Whether the line's failure may be this step's. A pipe or a later command hides a status."""
    if not outcome.status:
        return False
    if step.masked and "pipefail" not in outcome.call.command:
        return False
    exits = any(each.words[:1] in (["set"], ["exit"]) for each in steps)
    return exits or step in steps[-1].with_outer() or step.guards(steps[-1]) or step.then == "||"


def _ran(steps: list[Step], *entries: list[str]) -> bool:
    """A command that only says what it would do has not run, unless the entry asks for that."""
    return any(
        is_any_of(step, [entry]) and _ONLY_SAYING.intersection(step.words) <= set(entry)
        for step in steps
        for entry in entries
    )


def _changing_steps(index: Index, check: CompiledCheck, call: Call, steps: list[Step]) -> list[int]:
    """Which steps change the check's files; -1 for a change that no step accounts for."""
    places = []
    for event in call.events:
        if event.kind in CHANGES and watches(index, check, event.path):
            makers = [
                at
                for at, step in enumerate(steps)
                if step.changes and step.layers[0] in event.commands
            ]
            places += makers or [-1]
    return places


def _last_change(index: Index, check: CompiledCheck, work: "SessionWork") -> int:
    return max([0, *[at for path, at in work.changes().items() if watches(index, check, path)]])


def _not_passed(
    check: CompiledCheck, entries: list[str], work: "SessionWork", last_change: int
) -> list[str]:
    passes = work.passes()
    return [entry for entry in entries if passes.get(_key(check, entry), 0) < last_change]


def _key(check: CompiledCheck, entry: str) -> str:
    return f"{check.key} {entry}"


def _finding(
    memory: CompiledMemory, check: CompiledCheck, missing: list[str], last_change: int
) -> Finding:
    finding = Finding(memory, check, "")
    named = ", ".join([f"`{entry}`" for entry in missing])
    finding.detail = f"Not passed since the last change: {named}."
    finding.occasion = str(last_change)
    return finding
