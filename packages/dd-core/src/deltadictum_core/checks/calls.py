"""Running checks on a call before it runs."""

from deltadictum_core.checks.runner import CheckRunner, Finding
from deltadictum_core.events import CHANGES, Call, Change, Event
from deltadictum_core.index.reader import COMMAND_CHECKS, CompiledMemory, Index
from deltadictum_core.limits import JUDGED_FILE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # For each check and file (empty for the command), the findings that the call would introduce.
    # They are None where that depends on more than the call says.
    Judged = dict[tuple[CompiledMemory, str], list[Finding] | None]

# Every change passes over the whole file, so thousands to a large one would stall the hook.
_MOST_WORK, _REPLACEMENTS_A_PASS = 8 * JUDGED_FILE_BYTES, 64


def judge_command(index: Index, call: Call, runner: CheckRunner) -> "Judged":
    memories = index.checks(COMMAND_CHECKS) if call.command else []
    return {(memory, ""): runner.in_command(memory, call.command) for memory in memories}


def judge_edits(
    index: Index,
    call: Call,
    runner: CheckRunner,
    read: "Callable[[str], bytes | None]",
    turn_checks: bool,
) -> "Judged":
    """Run `when = "edit"` checks, and `turn_checks` if asked, on the text that would result."""
    by_path: dict[str, list[Event]] = {}
    for event in call.events:
        if event.kind in CHANGES and (event.change is not None or turn_checks):
            by_path.setdefault(event.path, []).append(event)
    judged: Judged = {}
    for path, events in by_path.items():
        kinds = {event.kind for event in events}
        memories = [
            memory
            for memory in index.checks_on(path)
            if memory.check
            if (turn_checks if memory.check.when == "turn" else kinds & set(memory.check.on))
        ]
        judged |= {(memory, path): None for memory in memories}
        if memories and any(event.change for event in events):
            judged |= _in_file(path, read(path), events, memories, runner)
    return judged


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
    for memory in memories:
        check = memory.check
        if check and not check.also_change and any(event.kind in check.on for event in known):
            found = runner.in_text(memory, path, after)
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
