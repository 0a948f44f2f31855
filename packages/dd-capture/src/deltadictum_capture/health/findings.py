"""What needs a person's attention among the live memories, and the whole report of `health`."""

from pathlib import Path
from typing import Any

from attrs import asdict, frozen

from deltadictum_capture.health.hubs import Hub, hubs
from deltadictum_capture.health.usage import Day, Funnel, Usage, UseCounts, read_usage
from deltadictum_capture.maintenance.retirement import Retirement, retired_by_dd
from deltadictum_core.api.lint import (
    HUB_SESSIONS,
    Context,
    Renames,
    globs_without_files,
    how_to_follow,
    impossible_triggers,
)
from deltadictum_core.api.model import Problem, Trigger, load_settings
from deltadictum_core.api.store import Entry, Snapshot, due_revisits, stale_evidence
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
        if entry.source.kind in ("project", "package")  # Others serve other repositories too.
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


def idle(root: Path, snapshot: Snapshot, usage: Usage) -> list[UseCounts]:
    """Memories silent for ten sessions or on their way to retirement, the nearest to it first."""
    muted = load_settings(root).muted
    uses = (usage.of(e.memory.id) for e in snapshot.live if e.memory.topic not in muted)
    quiet = [use for use in uses if not (use.fired_in or use.findings)]
    found = [use for use in quiet if use.misses or use.sessions >= HUB_SESSIONS]
    return sorted(found, key=lambda use: (-use.misses, -use.sessions, use.topic))


def ignored_checks(usage: Usage) -> list[UseCounts]:
    """Checks whose findings came again or led to no change: thrice, and at least half the time."""
    return [
        use
        for use in usage.costliest(None)
        if (ignored := use.repeated + use.unanswered) >= IGNORED_TIMES
        and ignored * 2 >= use.findings - use.repeated
    ]


def how_ignored(use: UseCounts) -> str:
    ways = f"{use.repeated:,} repeated, {use.unanswered:,} followed by no change"
    return f"{count(use.findings, 'finding')}: {ways}"


def stale(root: Path, snapshot: Snapshot) -> list[Stale]:
    renames, found = Renames(root), []
    for memory in (entry.memory for entry in snapshot.live if entry.memory.evidence):
        for path in [item.path for item in stale_evidence(root, memory) if item.path]:
            new = renames.moved_to(path)
            state = "moved" if new else "changed" if renames.exists(path) else "gone"
            found.append(Stale(memory.id, memory.topic, path, state, new))
    return found


def due(root: Path, snapshot: Snapshot) -> list[Due]:
    found = []
    for entry in snapshot.live:
        for each in due_revisits(root, entry) if entry.memory.revisit_when else ():
            cause = f"since {each.date}" if each.kind == "date" else f"{each.path} changed"
            why = f"{cause}: {each.description}" if each.description else cause
            found.append(Due(entry.memory.id, entry.memory.topic, each.kind, why))
    return found


@frozen
class HealthReport:
    """What `health` shows. `memories` has every live memory, the costliest first."""

    overall: UseCounts
    memories: list[UseCounts]
    hubs: list[Hub]
    dead_triggers: list[DeadTrigger]
    idle: list[UseCounts]
    stale: list[Stale]
    due: list[Due]
    ignored_checks: list[UseCounts]
    retired: list[Retirement]
    funnel: Funnel
    per_day: list[Day]


def health_report(context: Context) -> HealthReport:
    root, snapshot = context.root, context.snapshot
    usage = read_usage(root, snapshot)
    uses = [usage.of(entry.memory.id) for entry in snapshot.live]
    return HealthReport(
        overall=usage.overall(),
        memories=sorted(uses, key=lambda use: (-use.tokens, use.topic)),
        hubs=hubs(root, snapshot, usage),
        dead_triggers=dead_triggers(context),
        idle=idle(root, snapshot, usage),
        stale=stale(root, snapshot),
        due=due(root, snapshot),
        ignored_checks=ignored_checks(usage),
        retired=retired_by_dd(snapshot),
        funnel=usage.funnel(),
        per_day=usage.per_day(),
    )


def trigger_data(trigger: Trigger) -> dict[str, list[str]]:
    """A trigger with the keys that it has in a memory's file."""
    return {key: list(value) for key, value in {"on": trigger.on, **trigger.entries}.items()}


def report_data(report: HealthReport) -> dict[str, Any]:
    return asdict(
        report, value_serializer=lambda _, __, v: trigger_data(v) if isinstance(v, Trigger) else v
    )
