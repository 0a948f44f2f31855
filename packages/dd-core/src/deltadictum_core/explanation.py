"""What some events would deliver, and why one memory in particular does or does not arrive."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from attrs import asdict, frozen

from deltadictum_core import delivery
from deltadictum_core.checks.compiling import BadCheck, compile_check
from deltadictum_core.checks.preview import Preview, preview_checks
from deltadictum_core.events import HELD_KINDS, Event
from deltadictum_core.index.build import folds_case, index_of
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.guesses import Guesser
from deltadictum_core.machine import git, paths
from deltadictum_core.matching.explain import mismatches, why_never
from deltadictum_core.matching.matcher import Hit, match
from deltadictum_core.model.memory import Memory, Trigger
from deltadictum_core.settings import load_settings
from deltadictum_core.store.store import Entry, Snapshot

_NOT_LIVE = {
    "candidate": "it is a candidate, which is never delivered; run `deltadictum accept {}`",
    "archived": "it is archived, and so never delivered; run `deltadictum restore {}`",
    "superseded": "it is superseded by a revision; see `deltadictum show {}`",
}


@frozen
class Verdict:
    topic: str
    id: str
    fires: bool
    reasons: list[str]


@frozen
class Explanation:
    """`events` have paths from the root. `hits` holds each memory's first, as delivery does."""

    events: list[Event]
    outside: list[Event]
    hits: list[Hit]
    muted: list[Hit]
    verdict: Verdict | None
    checks: Sequence[Preview] = ()
    held_by: Sequence[str] = ()

    def to_data(self) -> dict[str, Any]:
        return {
            "events": [_event_data(event) for event in self.events],
            "outside": [_event_data(event) for event in self.outside],
            "fires": [_hit_data(hit) for hit in self.hits],
            "muted": [_hit_data(hit) for hit in self.muted],
            "checks": [_check_data(preview) for preview in self.checks],
            "held_by": list(self.held_by),
            "memory": self.verdict and asdict(self.verdict),
        }


def _event_data(event: Event) -> dict[str, Any]:
    return {"kind": event.kind, "path": event.path, "text": event.text, "commands": event.commands}


def _hit_data(hit: Hit) -> dict[str, Any]:
    return {
        "topic": hit.memory.topic,
        "id": hit.memory.id,
        "trigger": hit.trigger,
        "fields": hit.fields,
        "event": _event_data(hit.event),
        "text": delivery.render(hit.memory),
    }


def _check_data(preview: Preview) -> dict[str, Any]:
    places = [{"line": found.line, "column": found.column} for found in preview.findings or ()]
    return {
        "topic": preview.memory.topic,
        "path": preview.path,
        "when": preview.check.when,
        "message": preview.check.say,
        "outcome": preview.outcome,
        "findings": None if preview.findings is None else places,
    }


def explain(
    root: Path,
    snapshot: Snapshot,
    events: list[Event],
    named: Entry | None = None,
    command: str = "",
) -> Explanation:
    """`events` have absolute paths, as an adapter or the shell reader makes them.

    `command` is for command checks, which also judge a command that makes no `run` event.
    """
    places = [(event, event.path and from_root(event.path, root)) for event in events]
    inside = [event.at(path) for event, path in places if path is not None]
    index = index_of([entry.memory for entry in snapshot.live], root)
    every_hit, muted = match(index, inside), load_settings(root).muted
    first: dict[str, Hit] = {}
    for hit in every_hit:
        first.setdefault(hit.memory.id, hit)
    hits = [hit for hit in first.values() if hit.memory.topic not in muted]
    checks = [p for p in preview_checks(index, inside, command) if p.memory.topic not in muted]
    verdict = None
    if named:
        fires = any(hit.memory.id == named.memory.id for hit in hits)
        reasons = list(_reasons(root, named, inside, muted))
        if named.is_live and named.memory.topic not in muted:
            reasons += [f"check: {reason}" for reason in _check_reasons(named.memory, checks)]
        verdict = Verdict(named.memory.topic, named.memory.id, fires, reasons)
    outside = [event for event, path in places if path is None]
    silenced = [hit for hit in first.values() if hit not in hits]
    held_by = [topic for topic in _holders(every_hit, checks) if topic not in muted]
    return Explanation(inside, outside, hits, silenced, verdict, checks, held_by)


def _holders(hits: list[Hit], checks: list[Preview]) -> list[str]:
    acting = [hit.memory for hit in hits if hit.memory.hold and hit.event.kind in HELD_KINDS]
    violated = [preview.memory for preview in checks if preview.holds]
    return list(dict.fromkeys(note.topic for note in acting + violated))


def _check_reasons(memory: Memory, checks: list[Preview]) -> list[str]:
    if (check := memory.check) is None:
        return []
    try:
        compile_check(check)
    except BadCheck as error:
        return [f"it is left out, since {error}"]
    subject = f"changes to {', '.join(check.paths)}" if check.paths else "commands"
    subject += f", but not to {', '.join(check.not_paths)}" * bool(check.not_paths)
    outcomes = [f"it {preview.outcome}" for preview in checks if preview.memory.id == memory.id]
    return outcomes or [f"it does not apply here: it judges {subject}"]


def from_root(path: str, root: Path) -> str | None:
    found = paths.relative(path, root.as_posix())
    if found is None:  # It may name the project by way of a link, as /tmp does on macOS.
        return paths.relative(Path(path).resolve().as_posix(), root.resolve().as_posix())
    return found


def _reasons(
    root: Path, entry: Entry, events: list[Event], muted: tuple[str, ...]
) -> Iterator[str]:
    topic = entry.memory.topic
    if not entry.is_live:
        yield _NOT_LIVE[entry.status].format(topic)
    if topic in muted:
        yield f"you muted it; run `deltadictum mute --undo {topic}`"
    for number, trigger in enumerate(entry.memory.triggers):
        for reason in dict.fromkeys(_trigger_reasons(root, trigger, events)):
            yield f"triggers[{number}]: {reason}"


def _trigger_reasons(root: Path, trigger: Trigger, events: list[Event]) -> Iterator[str]:
    if never := why_never(trigger):
        yield f"can never fire: {never}"
        return
    if not events:
        yield "the action makes no event in this project"
    # Events of a kind that the trigger is not on explain nothing while there are others.
    near = [event for event in events if event.kind in trigger.on] or events
    misses = [(event, mismatches(trigger, event, folds_case(root))) for event in near]
    for event, reasons in [pair for pair in misses if not pair[1]][:1] or misses:
        action = f"{event.kind} {event.path}".rstrip()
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
