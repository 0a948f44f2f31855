"""What waits for a person, as data for the command line and the review UI."""

import datetime
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from attrs import frozen

from deltadictum_core.model.values import listed
from deltadictum_core.store.citations import command_that_follows, due_revisits, stale_evidence
from deltadictum_core.store.marks import detail, removed_by_agent, requests_of
from deltadictum_core.store.removed import removed_entries
from deltadictum_core.store.store import Entry, Snapshot

Queue = Literal["candidates", "requests", "unreviewed", "removed", "stale", "disputed", "conflicts"]

TITLES: dict[Queue, str] = {
    "candidates": "Candidates",
    "requests": "Agent requests",
    "unreviewed": "Accepted by DD",
    "removed": "Removed by an agent",
    "stale": "Stale or due",
    "disputed": "Disputed",
    "conflicts": "Topic conflicts",
}


@frozen
class Item:
    """Why a memory waits. `others` are what a candidate would supersede, or a conflict's rivals."""

    entry: Entry
    reasons: tuple[str, ...]
    others: tuple[Entry, ...] = ()


def review_queue(
    root: Path,
    snapshot: Snapshot,
    today: datetime.date | None = None,
    removed: list[Entry] | None = None,
) -> dict[Queue, list[Item]]:
    """Every queue, empty ones too, with the oldest memory first. A memory may be in several.

    `removed` takes the place of the deleted memories of `root` alone.
    """
    removed = removed_entries(root, snapshot) if removed is None else removed
    queues: dict[Queue, list[Item]] = {name: [] for name in get_args(Queue)}
    for entry in (*snapshot.entries, *removed):
        for name, item in items_of(root, snapshot, entry, today):
            queues[name].append(item)
    for items in queues.values():
        items.sort(key=lambda item: item.entry.memory.created or "")
    return queues


def items_of(
    root: Path, snapshot: Snapshot, entry: Entry, today: datetime.date | None = None
) -> Iterator[tuple[Queue, Item]]:
    """The queues that one memory waits in. For an active memory they depend on no other."""
    if entry.source.is_read_only:
        return
    if entry.status == "candidate":
        yield "candidates", _candidate(snapshot, entry)
    elif entry.is_live:
        yield from _live_items(root, snapshot, entry, today)
    elif removed_by_agent(entry.memory):
        yield (
            "removed",
            Item(entry, (detail(entry.memory, "archived", "why") or "no reason given",)),
        )


def _candidate(snapshot: Snapshot, entry: Entry) -> Item:
    memory = entry.memory
    others = snapshot.with_id(memory.replaces) + snapshot.live_on(memory.topic)
    live = {other.name: other for other in others if other.is_live and other.source == entry.source}
    foreign = listed(memory.review.extra.get("issues") or [])
    reasons = (*memory.review.issues, *map(str, foreign))
    return Item(entry, reasons, tuple(live.values()))


def _live_items(
    root: Path, snapshot: Snapshot, entry: Entry, today: datetime.date | None
) -> Iterator[tuple[Queue, Item]]:
    memory = entry.memory
    if requests := requests_of(memory):
        yield "requests", Item(entry, tuple(f"{each.request}: {each.why}" for each in requests))
    if not memory.reviewed:
        by = "DD" if detail(memory, "accepted", "by") == "dd" else "an agent"
        yield "unreviewed", Item(entry, (f"made live by {by}; no person has reviewed it",))
    if reasons := tuple(_stale_reasons(root, entry, today)):
        yield "stale", Item(entry, reasons)
    if memory.status == "contested":
        yield "disputed", Item(entry, (detail(memory, "disputed", "why") or "no reason given",))
    if entry.status == "contested":
        rivals = [other for other in snapshot.live_on(memory.topic) if other.source == entry.source]
        others = tuple(other for other in rivals if other is not entry)
        if others:
            reasons = tuple(f"{other.name} is also live on this topic" for other in others)
            yield "conflicts", Item(entry, reasons, others)


def _stale_reasons(root: Path, entry: Entry, today: datetime.date | None) -> Iterator[str]:
    if entry.memory.evidence:
        for item in stale_evidence(root, entry.memory):
            lines = f":{item.lines[0]}-{item.lines[1]}" if item.lines else ""
            command = command_that_follows(entry.memory, item)
            fix = f"; run `{command}`" if command else ""
            yield f"the evidence in {item.path}{lines} has changed{fix}"
    if entry.memory.revisit_when:
        for revisit in due_revisits(root, entry, today):
            cause = (
                f"due on {revisit.date}" if revisit.kind == "date" else f"{revisit.path} changed"
            )
            yield f"{cause}: {revisit.description}" if revisit.description else cause
