"""Everything that `health` knows, gathered once."""

from typing import Any

from attrs import asdict, frozen

from deltadictum_capture.health import findings
from deltadictum_capture.health.hubs import Hub, hubs
from deltadictum_capture.health.usage import Day, Funnel, MemoryUse, read_usage
from deltadictum_capture.maintenance.retirement import Retirement
from deltadictum_core.api.lint import Context
from deltadictum_core.api.model import Trigger


@frozen
class HealthReport:
    """What `health` shows. `memories` has every live memory, the costliest first."""

    overall: MemoryUse
    memories: list[MemoryUse]
    hubs: list[Hub]
    dead_triggers: list[findings.DeadTrigger]
    idle: list[MemoryUse]
    stale: list[findings.Stale]
    due: list[findings.Due]
    ignored_checks: list[MemoryUse]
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
        dead_triggers=findings.dead_triggers(context),
        idle=findings.idle(root, snapshot, usage),
        stale=findings.stale(root, snapshot),
        due=findings.due(root, snapshot),
        ignored_checks=findings.ignored_checks(usage),
        retired=findings.retired(snapshot),
        funnel=usage.funnel(),
        per_day=usage.per_day(),
    )


def trigger_data(trigger: Trigger) -> dict[str, list[str]]:
    """A trigger with the keys that it has in a memory's file."""
    return {key.rstrip("_"): list(entries) for key, entries in asdict(trigger).items() if entries}


def report_data(report: HealthReport) -> dict[str, Any]:
    return asdict(report, value_serializer=_plain)


def _plain(owner: object, field: object, value: object) -> object:
    return trigger_data(value) if isinstance(value, Trigger) else value
