"""The status that a memory has in effect, given the others in its store."""

from collections import Counter
from collections.abc import Iterable, Sequence
from types import SimpleNamespace

from attrs import evolve

from deltadictum_core.model.memory import Memory, Status

LIVE = ("active", "contested")
RETIRED = ("superseded", "archived")


def effective_statuses(memories: Sequence[Memory | SimpleNamespace]) -> list[Status]:
    """One status for each memory, or each compiled record of one, in order.

    A memory that a live one replaces is superseded whatever its file says, so an acceptance
    that stopped half way harms nothing. Live memories that share a topic are all disputed.
    """
    replaces = {m.id: m.replaces for m in memories if m.status in LIVE and m.replaces}
    # Two that claim to replace each other would otherwise both vanish.
    replaced = {old for new, old in replaces.items() if replaces.get(old) != new}
    statuses: list[Status] = [
        "superseded" if m.status in LIVE and m.id in replaced else m.status for m in memories
    ]
    pairs = list(zip(memories, statuses, strict=True))
    live_on = Counter(memory.topic for memory, status in pairs if status in LIVE)
    return [
        "contested" if status in LIVE and live_on[memory.topic] > 1 else status
        for memory, status in pairs
    ]


def live_memories(memories: Iterable[Memory]) -> list[Memory]:
    """Those that are delivered, in order, each with the status that it has in effect."""
    given = list(memories)
    return [
        memory if memory.status == status else evolve(memory, status=status)
        for memory, status in zip(given, effective_statuses(given), strict=True)
        if status in LIVE
    ]
