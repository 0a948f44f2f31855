"""What some events would deliver, and why one memory in particular does or does not arrive."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from attrs import asdict, frozen

from deltadictum_core import delivery
from deltadictum_core.call_scope import CallScope
from deltadictum_core.checks.companions import wanted_companions
from deltadictum_core.checks.compiling import BadCheck, compile_check
from deltadictum_core.checks.runner import CheckRunner, Finding
from deltadictum_core.decision import decide
from deltadictum_core.events import Call, Event
from deltadictum_core.index.build import folds_case, index_of_entries
from deltadictum_core.index.reader import CompiledCheck, CompiledMemory
from deltadictum_core.ledger import Ledger, hold_call
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.guesses import Guesser
from deltadictum_core.machine import git, paths
from deltadictum_core.matching.explain import mismatches, why_never
from deltadictum_core.matching.matcher import Hit
from deltadictum_core.message import Message
from deltadictum_core.model.memory import Memory, Trigger
from deltadictum_core.settings import load_settings
from deltadictum_core.store.store import Entry, Snapshot

_NOT_LIVE = {
    "candidate": "it is a candidate, which is never delivered; run `deltadictum accept {}`",
    "archived": "it is archived, and so never delivered; run `deltadictum restore {}`",
    "superseded": "it is superseded by a revision; see `deltadictum show {}`",
}


@frozen
class MemoryExplanation:
    """Why one memory fires or does not."""

    topic: str
    id: str
    fires: bool
    reasons: list[str]


@frozen
class CheckPreview:
    """One check on one file, or on the command if `path` is empty.

    `findings` is None when they depend on more than the action says.
    """

    memory: CompiledMemory
    check: CompiledCheck
    path: str
    findings: list[Finding] | None
    timed_out: bool
    holds: bool

    @property
    def outcome(self) -> str:
        subject = self.path or ("the call" if self.check.must_run else "the command")
        if self.timed_out:
            return f"times out on {subject}"
        if self.check.companions:
            groups = wanted_companions(self.check, self.path)
            companions = ", and one to ".join(map(" or ".join, groups))
            change = f"a new {subject}" if self.check.new_files else f"a change to {subject}"
            other = "a change" if self.check.new_files else "one"
            return f"wants {change} to come with {other} to {companions}"
        if self.check.must_run and self.findings is None:
            entries = " and ".join(f"`{entry}`" for entry in self.check.must_run)
            if self.path:
                return f"wants {entries} to pass after a change to {subject}"
            files = ", ".join(self.check.paths)
            return f"objects unless {entries} passed since the session last changed {files}"
        when = {"turn": " at the end of the turn", "edit": " at the call"}.get(self.check.when, "")
        if self.findings is None:
            return f"judges {subject}{when}"
        if not self.findings:
            return f"passes {subject}"
        lines = ", ".join(dict.fromkeys(str(finding.line) for finding in self.findings))
        return f"objects to {subject}:{lines}{when}" if self.path else f"objects to {subject}"


@frozen
class Explanation:
    """`events` have paths from the root. `hits` has one for each memory, in the order of delivery.

    `message` is what an agent that has heard nothing yet would be told.
    """

    events: list[Event]
    outside: list[Event]
    hits: list[Hit]
    muted: list[Hit]
    verdict: MemoryExplanation | None
    checks: Sequence[CheckPreview]
    held_by: Sequence[str]
    message: Message

    @property
    def tokens(self) -> int:
        return delivery.estimate_tokens(self.message.text())

    def to_data(self) -> dict[str, Any]:
        return {
            "events": [_event_data(event) for event in self.events],
            "outside": [_event_data(event) for event in self.outside],
            "fires": [_hit_data(hit) for hit in self.hits],
            "muted": [_hit_data(hit) for hit in self.muted],
            "checks": [_check_data(preview) for preview in self.checks],
            "held_by": list(self.held_by),
            "tokens": self.tokens,
            "would_not_fit": [memory.topic for memory in self.message.waiting],
            "memory": self.verdict and asdict(self.verdict),
        }


def action_of(event: Event) -> str:
    return f"{event.kind} {event.path or ''.join(event.tools[:1])}".rstrip()


def _event_data(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "path": event.path,
        "text": event.text,
        "commands": event.commands,
        "tools": event.tools,
    }


def _hit_data(hit: Hit) -> dict[str, Any]:
    return {
        "topic": hit.memory.topic,
        "id": hit.memory.id,
        "source": hit.memory.source_label or "project",
        "trigger": hit.trigger,
        "fields": hit.fields,
        "event": _event_data(hit.event),
        "text": (text := delivery.render(hit.memory)),
        "tokens": delivery.estimate_tokens(text),
    }


def _check_data(preview: CheckPreview) -> dict[str, Any]:
    places = [{"line": found.line, "column": found.column} for found in preview.findings or ()]
    return {
        "topic": preview.memory.topic,
        "source": preview.memory.source_label or "project",
        "path": preview.path,
        "when": preview.check.when,
        "message": preview.check.say,
        "outcome": preview.outcome,
        "findings": None if preview.findings is None else places,
    }


def explain(
    root: Path,
    snapshot: Snapshot,
    calls: list[Call],
    named: Entry | None = None,
    branch: str | None = None,
    cwd: str = "",
) -> Explanation:
    """The events of `calls` have absolute paths, as an adapter or the shell reader makes them.

    `branch` takes the place of the current one.
    """
    settings = load_settings(root)
    live, muted = snapshot.live, settings.muted
    index = index_of_entries([entry for entry in live if entry.memory.topic not in muted], root)
    runner = CheckRunner(per_text=True)
    scopes = [CallScope(index, _from_root(call, root), branch, cwd) for call in calls]
    decision, scope = decide(scopes, runner, turn_checks=True), scopes[0]
    held, message = hold_call(Ledger(), scope.call, decision), Message(settings.delivery_limit)
    message.fill(Ledger(), decision.hits, decision.findings, held)
    inside = [event for each in scopes for event in each.with_real_paths()]
    hits = sorted(_first_hits(decision.hits), key=lambda hit: hit.memory not in held)
    by_check = decision.holding_by_check()
    checks = [
        CheckPreview(
            memory,
            memory.check,
            path,
            found,
            runner.failed_on(memory, path),
            bool(found) and memory in by_check,
        )
        for (memory, path), found in decision.judged.items()
        if memory.check
    ]
    verdict = None
    if named:
        fires = any(hit.memory.id == named.memory.id for hit in hits)
        reasons = list(_reasons(root, named, inside, muted, scope.branch()))
        if named.is_live and named.memory.topic not in muted:
            reasons += [f"check: {reason}" for reason in _check_reasons(named.memory, checks)]
        verdict = MemoryExplanation(named.memory.topic, named.memory.id, fires, reasons)
    events = [event for call in calls for event in call.events]
    outside = [event for event in events if event.path and from_root(event.path, root) is None]
    of_muted = index_of_entries([entry for entry in live if entry.memory.topic in muted], root)
    silenced = decide([CallScope(of_muted, each.call, branch, cwd) for each in scopes]).hits
    held_by = list(dict.fromkeys(memory.topic for memory in held))
    return Explanation(
        inside, outside, hits, _first_hits(silenced), verdict, checks, held_by, message
    )


def _from_root(call: Call, root: Path) -> Call:
    places = [(event, event.path and from_root(event.path, root)) for event in call.events]
    return Call([event.at(path) for event, path in places if path is not None], call.command)


def _first_hits(hits: list[Hit]) -> list[Hit]:
    first: dict[CompiledMemory, Hit] = {}
    return [hit for hit in hits if first.setdefault(hit.memory, hit) is hit]


def _check_reasons(memory: Memory, checks: list[CheckPreview]) -> list[str]:
    if (check := memory.check) is None:
        return []
    try:
        compile_check(check)
    except BadCheck as error:
        return [f"it is left out, since {error}"]
    subject = f"changes to {', '.join(check.paths)}" if check.paths else "commands"
    if check.not_paths:
        subject += f", but not to {', '.join(check.not_paths)}"
    if check.branches:
        subject += f", on the branches {', '.join(check.branches)}"
    outcomes = [f"it {preview.outcome}" for preview in checks if preview.memory.id == memory.id]
    return outcomes or [f"it does not apply here: it judges {subject}"]


def from_root(path: str, root: Path) -> str | None:
    found = paths.relative(path, root.as_posix())
    if found is None:  # It may name the project by way of a link, as /tmp does on macOS.
        return paths.relative(Path(path).resolve().as_posix(), root.resolve().as_posix())
    return found


def _reasons(
    root: Path, entry: Entry, events: list[Event], muted: tuple[str, ...], branch: str | None
) -> Iterator[str]:
    topic = entry.memory.topic
    if entry.standing.silenced:
        yield f"this one, from {entry.source.label}, is {entry.standing.silenced}"
    elif not entry.is_live:
        yield _NOT_LIVE[entry.status].format(topic)
    if entry.source.kind == "package":
        yield f"it applies only to files and commands in {entry.source.name}"
    for folder in entry.standing.overridden_in:
        yield f"in {folder}, that package's memory on the topic takes its place"
    if topic in muted:
        yield f"you muted it; run `deltadictum mute --undo {topic}`"
    for number, trigger in enumerate(entry.memory.triggers):
        for reason in dict.fromkeys(_trigger_reasons(root, trigger, events, branch)):
            yield f"triggers[{number}]: {reason}"


def _trigger_reasons(
    root: Path, trigger: Trigger, events: list[Event], branch: str | None
) -> Iterator[str]:
    if never := why_never(trigger):
        yield f"can never fire: {never}"
        return
    if not events:
        yield "the action makes no event in this project"
    # Events of a kind that the trigger is not on explain nothing while there are others.
    near = [event for event in events if event.kind in trigger.on] or events
    misses = [(event, mismatches(trigger, event, folds_case(root), branch)) for event in near]
    for event, reasons in [pair for pair in misses if not pair[1]][:1] or misses:
        action = action_of(event)
        for reason in reasons:
            yield f"at {action}, {reason}"
        if not reasons:
            yield f"matches {action}"
    if all(reasons for _, reasons in misses) and (meant := _glob_for(root, trigger, near)):
        yield f"did you mean `{meant}`?"


def _glob_for(root: Path, trigger: Trigger, events: list[Event]) -> str | None:
    """A small correction to the trigger's paths with which they would cover an event's."""
    touched = Coverage([event.path for event in events if event.path], (), folds_case(root))
    if not trigger.paths or touched.covered(trigger.paths):
        return None
    project = Coverage(git.project_files(root), (), folds_case(root))
    for glob in trigger.paths:
        meant = Guesser(touched).meant(glob)
        # A glob that covers other files is no slip, unless it only lacks the way into folders.
        if meant and (meant.replace("**/", "") == glob or not project.covered([glob])):
            return meant
    return None
