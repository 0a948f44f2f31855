"""Superseding: how a topic keeps one live memory when another replaces it."""

from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.status import LIVE
from deltadictum_core.store.marks import REQUEST_KINDS, answered
from deltadictum_core.store.store import Entry
from deltadictum_core.store.transaction import Transaction


class TopicTaken(DDError):
    """The topic already has a live memory, `holder`."""

    def __init__(self, holder: Entry, fix: str) -> None:
        super().__init__(f"{holder.memory.topic} already has a live memory, {holder.path}; {fix}")
        self.holder = holder


def rivals(change: Transaction, memory: Memory, name: str = "") -> list[Entry]:
    """The other live memories on `memory`'s topic, except the one that it replaces."""
    live = change.live_on(memory.topic)
    return [entry for entry in live if entry.name != name and entry.memory.id != memory.replaces]


def predecessors(change: Transaction, memory: Memory) -> list[Entry]:
    """What `memory` replaces, if its file still says that it is live."""
    found = change.having("id", memory.replaces) if memory.replaces != memory.id else []
    return [entry for entry in found if entry.memory.status in LIVE]


def record_superseded(change: Transaction, entry: Entry) -> None:
    """Mark the memories that `entry` replaces as superseded in their own files.

    A file can still say `active` while a live successor hides it. Without this mark it would
    come back when the successor is archived.
    """
    chain, seen = [entry], {entry.name}
    for link in chain:
        if link.memory.status in LIVE:
            older = [old for old in predecessors(change, link.memory) if old.name not in seen]
            chain += [old for old in older if not change.is_live(old)]
            seen.update(old.name for old in older)
    for old in reversed(chain[1:]):
        supersede(change, old)


def supersede(change: Transaction, entry: Entry) -> None:
    change.put(entry, answered(evolve(entry.memory, status="superseded"), *REQUEST_KINDS))


def displace(change: Transaction, losers: list[Entry]) -> None:
    """Supersede `losers`. Put the winner first, so that a crash never leaves its topic empty."""
    for loser in change.each(loser.name for loser in losers):
        record_superseded(change, loser)
        supersede(change, loser)
        change.receipt.notes.append(f"superseded {loser.memory.topic} ({loser.name})")
