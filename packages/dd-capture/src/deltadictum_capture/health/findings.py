"""What needs a person's attention among the live memories. Each function gives one list."""

from pathlib import Path

from attrs import frozen

from deltadictum_capture.health.renames import Renames, how_to_follow
from deltadictum_capture.health.usage import MemoryUse, Usage
from deltadictum_capture.maintenance.retirement import Retirement, retired_by_dd
from deltadictum_core.api import system
from deltadictum_core.api.lint import (
    HUB_SESSIONS,
    Context,
    globs_without_files,
    impossible_triggers,
)
from deltadictum_core.api.model import Problem, Revisit, load_settings
from deltadictum_core.api.store import Entry, Snapshot, detail, due_revisits, stale_evidence
from deltadictum_core.api.system import count

IGNORED_TIMES = 3


@frozen
class DeadTrigger:
    id: str
    topic: str
    field: str
    why: str


@frozen
class Stale:
    """`state` is `changed`, `gone`, or `moved` with `moved_to`."""

    id: str
    topic: str
    path: str
    state: str
    moved_to: str | None


@frozen
class Due:
    id: str
    topic: str
    kind: str
    why: str


def dead_triggers(context: Context) -> list[DeadTrigger]:
    renames = Renames(context.root)
    return [
        DeadTrigger(
            entry.memory.id, entry.memory.topic, problem.field, _why(entry, problem, renames)
        )
        for entry in context.snapshot.live
        for rule in (impossible_triggers, globs_without_files)
        for problem in rule(entry, context)
    ]


def _why(entry: Entry, problem: Problem, renames: Renames) -> str:
    """Lint guesses at a misspelling, where git may know that the file moved."""
    for n, trigger in enumerate(entry.memory.triggers):
        for m, path in enumerate(trigger.paths):
            if problem.field == f"triggers[{n}].paths[{m}]" and (new := renames.moved_to(path)):
                return how_to_follow(path, new)
    return problem.message


def idle(root: Path, snapshot: Snapshot, usage: Usage) -> list[MemoryUse]:
    """Memories silent for ten sessions or on their way to retirement, the nearest to it first."""
    muted = load_settings(root).muted
    uses = (usage.of(e.memory.id) for e in snapshot.live if e.memory.topic not in muted)
    quiet = [use for use in uses if not (use.fired_in or use.findings)]
    found = [use for use in quiet if use.misses or use.sessions >= HUB_SESSIONS]
    return sorted(found, key=lambda use: (-use.misses, -use.sessions, use.topic))


def ignored_checks(usage: Usage) -> list[MemoryUse]:
    """Checks whose findings came again or led to no change: thrice, and at least half the time."""
    return [
        use
        for use in usage.costliest(None)
        if (ignored := use.repeated + use.unanswered) >= IGNORED_TIMES
        and ignored * 2 >= use.findings - use.repeated
    ]


def how_ignored(use: MemoryUse) -> str:
    ways = f"{use.repeated:,} repeated, {use.unanswered:,} followed by no change"
    return f"{count(use.findings, 'finding')}: {ways}"


def stale(root: Path, snapshot: Snapshot) -> list[Stale]:
    renames = Renames(root)
    return [
        Stale(memory.id, memory.topic, item.path, *_fate(root, item.path, renames))
        for memory in (entry.memory for entry in snapshot.live if entry.memory.evidence)
        for item in stale_evidence(root, memory)
        if item.path
    ]


def _fate(root: Path, path: str, renames: Renames) -> tuple[str, str | None]:
    if new := renames.moved_to(path):
        return "moved", new
    full = system.inside(root.as_posix(), path)
    return "changed" if full and system.file_type(full) else "gone", None


def due(root: Path, snapshot: Snapshot) -> list[Due]:
    return [
        Due(entry.memory.id, entry.memory.topic, revisit.kind, _why_due(revisit))
        for entry in snapshot.live
        if entry.memory.revisit_when
        for revisit in due_revisits(root, entry)
    ]


def _why_due(revisit: Revisit) -> str:
    cause = f"since {revisit.date}" if revisit.kind == "date" else f"{revisit.path} changed"
    return f"{cause}: {revisit.description}" if revisit.description else cause


def retired(snapshot: Snapshot) -> list[Retirement]:
    """What maintenance archived and nobody has restored, the latest first."""
    memories = [entry.memory for entry in snapshot.entries if retired_by_dd(entry)]
    memories.sort(key=lambda memory: detail(memory, "archived", "at"), reverse=True)
    return [Retirement(m.id, m.topic, detail(m, "archived", "why")) for m in memories]
