"""What a person can do to memories, and the notices that report it and let it be undone."""

import secrets
from collections.abc import Callable
from typing import Literal

from attrs import Factory, define, frozen

from deltadictum_core.api import review
from deltadictum_core.api.store import Entry, Names, Receipt, Store, requests_of

Operation = Callable[[Store, Names, str], Receipt]


@frozen
class Action:
    """`done` reads before a topic or a count, and `key` is the keyboard shortcut."""

    label: str
    done: str
    key: str
    run: Operation


def _without_reason(operation: Callable[[Store, Names], Receipt]) -> Operation:
    return lambda store, names, _: operation(store, names)


ACTIONS = {
    "accept": Action("Accept", "Accepted", "a", _without_reason(review.accept)),
    "reject": Action("Reject", "Rejected", "r", review.reject),
    "grant": Action("Grant", "Granted the request on", "a", _without_reason(review.grant)),
    "dismiss": Action("Dismiss", "Dismissed the request on", "r", _without_reason(review.dismiss)),
    "uphold": Action("Uphold", "Upheld", "a", _without_reason(review.settle)),
    "keep": Action("Keep this one", "Kept", "a", _without_reason(review.settle)),
    "keep_both": Action("Keep both", "Kept", "m", _without_reason(review.mark_reviewed)),
    "review": Action("Mark reviewed", "Reviewed", "m", _without_reason(review.mark_reviewed)),
    "verify": Action("Re-verify", "Re-verified", "v", _without_reason(review.verify)),
    "dispute": Action("Dispute", "Disputed", "d", review.dispute),
    "archive": Action("Archive", "Archived", "c", review.archive),
    "restore": Action("Restore", "Restored", "t", _without_reason(review.restore)),
}


def actions_for(entry: Entry) -> list[str]:
    """The actions that fit a memory's status, the likeliest first."""
    if entry.status == "candidate":
        return ["accept", "reject"]
    if not entry.is_live:
        return ["restore"]
    memory, asked = entry.memory, bool(requests_of(entry.memory))
    applies = {
        "grant": asked,
        "dismiss": asked,
        "uphold": entry.status == "contested",
        "review": not memory.reviewed or bool(memory.revisit_when),
        "verify": any(item.type == "file" for item in memory.evidence),
        "dispute": entry.status == "active",
        "archive": True,
    }
    return [name for name, does in applies.items() if does]


_KEPT = 200


@define
class Notice:
    """What a page reports of an action. The action can be undone while there is a `receipt`."""

    text: str
    outcome: Literal["done", "undone", "failed"] = "done"
    notes: list[str] = Factory(list)
    receipt: Receipt | None = None
    # Random, or a page left open from an earlier run would undo some other change.
    id: str = Factory(lambda: secrets.token_hex(4))


def notice_of(text: str, receipt: Receipt) -> Notice:
    if receipt.steps:
        return Notice(text, "done", receipt.notes, receipt)
    if receipt.entries:
        return Notice(text)
    if receipt.notes:
        return Notice("Nothing was changed", "failed", receipt.notes)
    return Notice("Nothing changed: it was so already")


class Notices:
    def __init__(self) -> None:
        self._by_id: dict[str, Notice] = {}

    def add(self, notice: Notice) -> None:
        self._by_id[notice.id] = notice
        if len(self._by_id) > _KEPT:
            del self._by_id[next(iter(self._by_id))]

    def get(self, id: str) -> Notice | None:
        return self._by_id.get(id)

    def undoable(self) -> list[Notice]:
        """The latest first."""
        return [notice for notice in reversed(self._by_id.values()) if notice.receipt]
