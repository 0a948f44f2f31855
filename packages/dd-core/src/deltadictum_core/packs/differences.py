"""What an update changes in a pack, with what could stop an agent or fail CI first."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve, frozen

from deltadictum_core.model.memory import Memory
from deltadictum_core.store.store import Entry

_ORDER = ("new check", "new hold", "check changed", "check removed", "hold removed")
_ORDER_AFTER = ("added", "changed", "removed")
# These differ after a review or a revision, and say nothing to an agent here.
_RECORDS: dict[str, Any] = dict.fromkeys(
    ("id", "replaces", "review", "evidence", "revisit_when", "created", "updated")
)


@frozen
class Difference:
    """`changes` has `added`, `changed` or `removed`, after any news of a check or a hold."""

    topic: str
    title: str
    changes: tuple[str, ...]

    @property
    def is_stricter(self) -> bool:
        return self.changes[0] in _ORDER[:3]


def differences(old: Iterable[Entry], new: Iterable[Entry]) -> list[Difference]:
    before, after = ({it.memory.topic: it.memory for it in each} for each in (old, new))
    found = [
        Difference(topic, memory.title, changes)
        for topic, memory in (before | after).items()
        if (changes := _changes(before.get(topic), after.get(topic)))
    ]
    order = (*_ORDER, *_ORDER_AFTER)
    return sorted(found, key=lambda each: (order.index(each.changes[0]), each.topic))


def _changes(old: Memory | None, new: Memory | None) -> tuple[str, ...]:
    if old and new and evolve(old, **_RECORDS) == evolve(new, **_RECORDS):
        return ()
    old_check, new_check = old and old.check, new and new.check
    held, holds = old and old.hold, new and new.hold
    facts = {
        "new check": new_check and not old_check,
        # A hold on other triggers stops other calls.
        "new hold": holds and not (held and old and new and old.triggers == new.triggers),
        "check changed": old_check and new_check and old_check != new_check,
        "check removed": old_check and not new_check,
        "hold removed": held and not holds,
        "added": not old,
        "changed": old and new,
        "removed": not new,
    }
    return tuple(change for change, applies in facts.items() if applies)
