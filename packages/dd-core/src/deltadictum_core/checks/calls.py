"""The findings that a call would introduce, before it runs. On the fast path."""

from deltadictum_core.checks.runner import CheckRunner, Finding
from deltadictum_core.events import CHANGES, Event
from deltadictum_core.index.reader import COMMAND_CHECKS, CompiledMemory, Index
from deltadictum_core.limits import JUDGED_FILE_BYTES
from deltadictum_core.machine.paths import read_inside

# Every change passes over the whole file, so thousands to a large one would stall the hook.
_MOST_WORK, _REPLACEMENTS_A_PASS = 8 * JUDGED_FILE_BYTES, 64


def judge_call(
    index: Index, events: list[Event], command: str, runner: CheckRunner
) -> list[Finding]:
    """Command checks over `command`, and `when = "edit"` checks over the text that would result."""
    findings = []
    if command and index.header["command_checks"]:
        for memory in index.checks(COMMAND_CHECKS):
            findings += runner.in_command(memory, command)
    by_path: dict[str, list[Event]] = {}
    for event in events:
        if event.kind in CHANGES and event.change is not None:
            by_path.setdefault(event.path, []).append(event)
    for path, changes in by_path.items():
        memories = [
            memory
            for memory in index.checks_on(path)
            if memory.check and memory.check.when == "edit"
            if any(event.kind in memory.check.on for event in changes)
        ]
        findings += _in_edit(index.root, changes, memories, runner) if memories else []
    return findings


def _in_edit(
    root: str, changes: list[Event], memories: list[CompiledMemory], runner: CheckRunner
) -> list[Finding]:
    from deltadictum_core.checks.versions import Version, new_findings

    path = changes[0].path
    before = Version(read_inside(root, path, JUDGED_FILE_BYTES))
    after: str | None = before.text or ""
    # Replacing a file is a write and an edit that share one change, which applies once.
    work = 0
    for change in dict.fromkeys([event.change for event in changes]):
        if change is not None and after is not None:
            work += len(after) * (1 + len(change.replacements) // _REPLACEMENTS_A_PASS)
            if work > _MOST_WORK:
                runner.skipped[path] = "changed too many times in one call"
                return []
            after = change.apply(after)
    if before.skipped or len(after or "") > JUDGED_FILE_BYTES:
        runner.skipped[path] = before.skipped or f"larger than {JUDGED_FILE_BYTES >> 20} MB"
        return []
    findings = []
    for memory in memories:
        if after is not None and (
            found := runner.in_text(memory, path, after.removeprefix("\ufeff"))
        ):
            findings += new_findings(found, before.marks(runner, memory, path) or [])
    return findings
