"""What checks would make of an action, for `explain`."""

from attrs import frozen

from deltadictum_core.checks.judge import Finding, Judge
from deltadictum_core.checks.tree import read_judged
from deltadictum_core.checks.versions import Version, new_findings
from deltadictum_core.events import CHANGES, Event
from deltadictum_core.index.reader import COMMAND_CHECKS, Index, Note, Rule
from deltadictum_core.limits import JUDGED_FILE_BYTES


@frozen
class Preview:
    """One check on one file, or on the command if `path` is empty.

    `findings` is None when they depend on more than the action says.
    """

    note: Note
    rule: Rule
    path: str
    findings: list[Finding] | None
    timed_out: bool

    @property
    def holds(self) -> bool:
        return self.note.hold and self.rule.when != "turn" and bool(self.findings)

    @property
    def outcome(self) -> str:
        subject = self.path or "the command"
        if self.timed_out:
            return f"times out on {subject}"
        if self.rule.also_change:
            companions = " or ".join(self.rule.also_change)
            return f"wants a change to {subject} to come with one to {companions}"
        when = {"turn": " at the end of the turn", "edit": " at the call"}.get(self.rule.when, "")
        if self.findings is None:
            return f"judges {subject}{when}"
        if not self.findings:
            return f"passes {subject}"
        lines = ", ".join(dict.fromkeys(str(finding.line) for finding in self.findings))
        return f"objects to {subject}{f':{lines}' * bool(self.path)}{when}"


def preview_checks(index: Index, events: list[Event], command: str) -> list[Preview]:
    judge = Judge(per_text=True)
    previews: dict[tuple[Note, str], list[Finding] | None] = {}
    for note in index.checks(COMMAND_CHECKS) if command else ():
        previews[note, ""] = judge.in_command(note, command)
    for event in events:
        for note in index.checks_on(event.path) if event.kind in CHANGES else ():
            applies = note.check and (note.check.when == "turn" or event.kind in note.check.on)
            if applies and (note, event.path) not in previews:
                previews[note, event.path] = _introduced(index.root, event, note, judge)
    return [
        Preview(note, note.check, path, findings, judge.failed_on(note, path))
        for (note, path), findings in previews.items()
        if note.check
    ]


def _introduced(root: str, event: Event, note: Note, judge: Judge) -> list[Finding] | None:
    if event.change is None or note.check is None or note.check.also_change:
        return None
    before = Version(read_judged(root, event.path))
    after = event.change.apply(before.text or "")
    if after is None or len(after) > JUDGED_FILE_BYTES:
        return None
    found = judge.in_text(note, event.path, after)
    return new_findings(found, before.marks(judge, note, event.path) or [])
