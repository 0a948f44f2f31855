"""What checks would make of an action, for `explain`."""

from attrs import frozen

from deltadictum_core.checks.changes import read_judged
from deltadictum_core.checks.runner import CheckRunner, Finding
from deltadictum_core.checks.versions import Version, new_findings
from deltadictum_core.events import CHANGES, Event
from deltadictum_core.index.reader import COMMAND_CHECKS, CompiledCheck, CompiledMemory, Index
from deltadictum_core.limits import JUDGED_FILE_BYTES


@frozen
class Preview:
    """One check on one file, or on the command if `path` is empty.

    `findings` is None when they depend on more than the action says.
    """

    memory: CompiledMemory
    check: CompiledCheck
    path: str
    findings: list[Finding] | None
    timed_out: bool

    @property
    def holds(self) -> bool:
        return self.memory.hold and self.check.when != "turn" and bool(self.findings)

    @property
    def outcome(self) -> str:
        subject = self.path or "the command"
        if self.timed_out:
            return f"times out on {subject}"
        if self.check.also_change:
            companions = " or ".join(self.check.also_change)
            return f"wants a change to {subject} to come with one to {companions}"
        when = {"turn": " at the end of the turn", "edit": " at the call"}.get(self.check.when, "")
        if self.findings is None:
            return f"judges {subject}{when}"
        if not self.findings:
            return f"passes {subject}"
        lines = ", ".join(dict.fromkeys(str(finding.line) for finding in self.findings))
        return f"objects to {subject}{f':{lines}' * bool(self.path)}{when}"


def preview_checks(index: Index, events: list[Event], command: str) -> list[Preview]:
    runner = CheckRunner(per_text=True)
    previews: dict[tuple[CompiledMemory, str], list[Finding] | None] = {}
    for memory in index.checks(COMMAND_CHECKS) if command else ():
        previews[memory, ""] = runner.in_command(memory, command)
    for event in events:
        for memory in index.checks_on(event.path) if event.kind in CHANGES else ():
            applies = memory.check and (
                memory.check.when == "turn" or event.kind in memory.check.on
            )
            if applies and (memory, event.path) not in previews:
                previews[memory, event.path] = _introduced(index.root, event, memory, runner)
    return [
        Preview(memory, memory.check, path, findings, runner.failed_on(memory, path))
        for (memory, path), findings in previews.items()
        if memory.check
    ]


def _introduced(
    root: str, event: Event, memory: CompiledMemory, runner: CheckRunner
) -> list[Finding] | None:
    if event.change is None or memory.check is None or memory.check.also_change:
        return None
    before = Version(read_judged(root, event.path))
    after = event.change.apply(before.text or "")
    if after is None or len(after) > JUDGED_FILE_BYTES:
        return None
    found = runner.in_text(memory, event.path, after)
    return new_findings(found, before.marks(runner, memory, event.path) or [])
