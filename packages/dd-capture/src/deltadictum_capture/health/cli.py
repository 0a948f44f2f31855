"""The `health` command."""

import json
from collections.abc import Iterator, Mapping

import click

from deltadictum_capture.health.findings import (
    HealthReport,
    Stale,
    health_report,
    how_ignored,
    report_data,
    trigger_data,
)
from deltadictum_capture.health.hubs import Hub
from deltadictum_capture.health.usage import Funnel, UseCounts
from deltadictum_core.api.lint import Context, Coverage, how_to_follow
from deltadictum_core.api.model import Trigger
from deltadictum_core.api.output import (
    done,
    examples,
    json_option,
    one_line,
    print_json,
    print_paragraph,
    print_table,
    progress,
    project_root,
    say,
)
from deltadictum_core.api.sources import PROJECT, CombinedStore
from deltadictum_core.api.store import Entry, Snapshot
from deltadictum_core.api.system import count

_SHOWN = 10


@click.command("health", epilog=examples("health", "health --all", "health --json"))
@click.option("--all", "everything", is_flag=True, help="List more than ten in each section.")
@json_option
def health_command(everything: bool, as_json: bool) -> None:
    """Show what each memory costs, which are noise, and how capture is doing.

    The counts are this checkout's, and include sessions that are still running.
    """
    with progress("Reading memories and sessions"):
        snapshot = CombinedStore(root := project_root()).load()
        report = health_report(Context(root, snapshot, Coverage.of(root)))
    if as_json:
        print_json(report_data(report))
        return
    limit = None if everything else _SHOWN
    _print_use(report, limit, snapshot)
    sections = [(title, items, fix) for title, items, fix in _sections(report) if items]
    for title, items, fix in sections:
        say()
        say((title, "bold yellow"), f" ({len(items):,})")
        for topic, first, *more in items[:limit]:
            print_paragraph(
                (_with_source(topic, snapshot.live_on(topic)), "cyan"), f"  {one_line(first)}"
            )
            for line in more:
                say(f"    {one_line(line)}")
        _print_rest(len(items), limit)
        say((f"  {fix}", "dim"))
    _print_funnel(report.funnel)
    if not sections:
        say()
        done("Nothing needs attention.")


def _with_source(topic: str, entries: list[Entry]) -> str:
    sources = dict.fromkeys(entry.source for entry in entries)
    labels = " or ".join(source.label for source in sources)
    return one_line(f"{topic} ({labels})" if sources.keys() - {PROJECT} else topic)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {n:,}" for name, n in counts.items())


def _print_use(report: HealthReport, limit: int | None, snapshot: Snapshot) -> None:
    total = report.overall
    live = count(len(report.memories), "live memory")
    say((f"{live}, {count(total.sessions, 'session')}", "bold"))
    if not (total.fires or total.findings):
        say("  Nothing has been delivered yet. `deltadictum doctor` tests the hooks.")
        return
    told = f"{count(total.fires, 'delivery')} and {count(total.findings, 'finding')}"
    say(f"  {told}, about {count(total.tokens, 'token')}")
    used = [use for use in report.memories if use.tokens or use.fires]
    if used:
        say()
        header = ("memory", "tokens", "fires", "findings", "sessions", "by field")
        print_table([_use_row(use, snapshot) for use in used[:limit]], header, indent=2)
        _print_rest(len(used), limit)


def _use_row(use: UseCounts, snapshot: Snapshot) -> list[str | tuple[str, str]]:
    numbers = [f"{n:,}" for n in (use.tokens, use.fires, use.findings)]
    share = f"{use.fired_in} of {use.sessions}"
    return [
        (_with_source(use.topic, snapshot.with_id(use.id)), "cyan"),
        *numbers,
        share,
        _counts(use.by_field) or "-",
    ]


def _print_rest(total: int, limit: int | None) -> None:
    if limit and total > limit:
        say((f"  and {total - limit:,} more, which --all lists", "dim"))


def _sections(report: HealthReport) -> Iterator[tuple[str, list[list[str]], str]]:
    """Each section's title, its items (a topic and lines about it) and its fix."""
    edit = "`deltadictum edit TOPIC`"
    yield ("Hubs", [_hub(hub) for hub in report.hubs], f"Narrow one with {edit}.")
    dead = [[each.topic, f"{each.field}: {each.why}"] for each in report.dead_triggers]
    yield ("Dead triggers", dead, f"Correct one with {edit}.")
    ignored = [[use.topic, how_ignored(use)] for use in report.ignored_checks]
    yield ("Ignored checks", ignored, f"Narrow one, or say how to comply, with {edit}.")
    stale = [[each.topic, _stale(each)] for each in report.stale]
    yield ("Stale evidence", stale, "If one still holds, run `deltadictum verify TOPIC`.")
    due = [[each.topic, each.why] for each in report.due]
    yield ("Due for a revisit", due, "If one still holds, run `deltadictum review TOPIC`.")
    idle = [[use.topic, _idle(use)] for use in report.idle]
    yield ("Idle", idle, "`deltadictum explain` says why one does not fire.")
    retired = [[each.topic, each.why] for each in report.retired]
    yield ("Retired by DD", retired, "`deltadictum restore TOPIC` brings one back for good.")


def _as_toml(trigger: Trigger) -> str:
    pairs = trigger_data(trigger).items()
    return ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pairs)


def _hub(hub: Hub) -> list[str]:
    lines = [
        hub.topic,
        f"fired in {hub.fired_in} of {hub.sessions} sessions, mostly by triggers[{hub.clause}]",
        f"now  {_as_toml(hub.trigger)}",
    ]
    if hub.narrower is None:
        return [*lines, f"try  to {hub.advice}"]
    tried = f"; it would have fired in {hub.would_fire_in} of the last {hub.replayed}"
    advice = hub.advice + tried if hub.replayed else hub.advice
    return [*lines, f"try  {_as_toml(hub.narrower)}", f"to {advice}"]


def _stale(item: Stale) -> str:
    if item.moved_to:
        return how_to_follow(item.path, item.moved_to)
    return f"{item.path} {'is gone; cite another file' if item.state == 'gone' else 'changed'}"


def _idle(use: UseCounts) -> str:
    missed = f"; {use.misses:,} touched its files, which counts towards retirement"
    return f"no fire in {count(use.sessions, 'session')}{missed if use.misses else ''}"


def _print_funnel(funnel: Funnel) -> None:
    say()
    say(("Capture", "bold"))
    say(
        f"  {count(funnel.asks, 'ask')}, {count(funnel.proposals, 'proposal')}: "
        f"{funnel.stored:,} stored ({funnel.activated:,} activated), {funnel.rejected:,} rejected"
    )
    if funnel.candidate_reasons:
        say(f"  Not activated: {_counts(funnel.candidate_reasons)}")
    if funnel.rejected_reasons:
        say(f"  Rejected: {_counts(funnel.rejected_reasons)}")
