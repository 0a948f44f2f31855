"""Running checks on a call before it runs."""

from deltadictum_core.checks.runner import CheckRunner, Finding
from deltadictum_core.events import CHANGES, Call, Change, Event
from deltadictum_core.index.reader import COMMAND_CHECKS, RUN_CHECKS, CompiledCheck, CompiledMemory
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.matching.matcher import on_branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.call_scope import CallScope

    # For each check and file (empty for the command), the findings that the call would introduce.
    # They are None where that depends on more than the call says.
    Judged = dict[tuple[CompiledMemory, str], list[Finding] | None]

# Every change passes over the whole file, so thousands to a large one would stall the hook.
_MOST_WORK, _REPLACEMENTS_A_PASS = 8 * JUDGED_FILE_BYTES, 64


def judge_command(scope: "CallScope", runner: CheckRunner) -> "Judged":
    """Run the checks on a call's command line, and those whose `before` names the call."""
    index, call = scope.index, scope.call
    memories = index.checks(COMMAND_CHECKS) + index.checks_naming(call) if call.command else []
    if index.header["run_checks"] and any(event.kind == "tool" for event in call.events):
        memories += index.checks(RUN_CHECKS)
    judged: Judged = {}
    for memory in dict.fromkeys(memories):
        if (check := memory.check) is None:
            continue
        if check.must_run:
            from deltadictum_core.checks.must_run import gates, judge_before

            if check.when == "run" and gates(scope, check):
                judged[memory, ""] = judge_before(scope, memory, check)
        elif check.commands:
            from deltadictum_core.checks.commands import forbidden_steps

            steps = forbidden_steps(
                check, scope.steps(), scope.branch() if check.branches else None
            )
            judged[memory, ""] = [Finding(memory, check, "")] if steps else []
        elif _is_on_branch(scope, check):
            judged[memory, ""] = runner.in_command(memory, call.command)
    for finding in [finding for findings in judged.values() for finding in findings or ()]:
        finding.source = call.command or "\n".join([event.text for event in call.events])
    return judged


def _is_on_branch(scope: "CallScope", check: CompiledCheck) -> bool:
    return not check.branches or on_branch(check.branches, scope.branch())


def judge_edits(scope: "CallScope", call: Call, runner: CheckRunner, turn_checks: bool) -> "Judged":
    """Run `when = "edit"` checks, and `turn_checks` if asked, on the text that would result."""
    by_path: dict[str, list[Event]] = {}
    for event in map(_with_cell, call.events):
        if event.kind in CHANGES and (event.change is not None or turn_checks):
            by_path.setdefault(event.path, []).append(event)
    judged: Judged = {}
    for path, events in by_path.items():
        kinds = {event.kind for event in events}
        memories = [
            memory
            for memory in scope.index.checks_on(path)
            if memory.check and _is_on_branch(scope, memory.check)
            if (turn_checks if memory.check.when == "turn" else kinds & set(memory.check.on))
        ]
        judged |= {(memory, path): None for memory in memories}
        if memories and any(event.change for event in events):
            judged |= _in_file(path, scope.read(path), events, memories, runner)
        if turn_checks and scope.index.header["run_checks"]:
            from deltadictum_core.checks.must_run import watches

            for memory in scope.index.checks(RUN_CHECKS):
                if memory.check and watches(scope.index, memory.check, path):
                    judged[memory, path] = None
    return judged


def _with_cell(event: Event) -> Event:
    """A notebook's editor gives only a cell's new text, which is judged as if it were the file."""
    if event.change or event.commands or not (event.text and event.path.endswith(".ipynb")):
        return event
    whole = event.at(event.path)
    whole.change = Change(event.text)
    return whole


def _is_prose_cell(event: Event, notebook: str) -> bool:
    """An edit that names no type keeps the type that its cell has."""
    name, kind = event.cell
    if name and not kind:
        from deltadictum_core.checks.notebooks import cell_type

        kind = cell_type(notebook, name)
    return kind in ("markdown", "raw")


def _in_file(
    path: str,
    content: bytes | None,
    events: list[Event],
    memories: list[CompiledMemory],
    runner: CheckRunner,
) -> "Judged":
    from deltadictum_core.checks.versions import Version, new_findings

    before, known = Version(content), [event for event in events if event.change]
    # Replacing a file is a write and an edit that share one change, which applies once.
    changes = [change for change in dict.fromkeys([event.change for event in known]) if change]
    after, skipped = _changed_text(before.text or "", changes)
    if before.skipped or skipped:
        runner.skipped[path] = before.skipped or skipped
    if before.skipped or after is None:
        return {}
    judged: Judged = {}
    is_prose = all(_is_prose_cell(event, before.text or "") for event in known)
    for memory in memories:
        check = memory.check
        if check and not check.companions and any(event.kind in check.on for event in known):
            found = [] if check.syntax and is_prose else runner.in_text(memory, path, after)
            old = before.marks(runner, memory, path) if found else None
            judged[memory, path] = new_findings(found, old) if old else found
    return judged


def _changed_text(text: str, changes: list[Change]) -> tuple[str | None, str]:
    """The text after the changes, or None if one would fail; and why DD gave up, if it did."""
    work = 0
    for change in changes:
        work += len(text) * (1 + len(change.replacements) // _REPLACEMENTS_A_PASS)
        if work > _MOST_WORK:
            return None, "changed too many times in one call"
        if (changed := change.apply(text)) is None:
            return None, ""
        text = changed
    if len(text) > JUDGED_FILE_BYTES:
        return None, f"larger than {JUDGED_FILE_BYTES >> 20} MB"
    return text.removeprefix("\ufeff"), ""
