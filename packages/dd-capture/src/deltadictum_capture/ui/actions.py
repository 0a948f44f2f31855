"""What a person can do to memories. Each action is one of the store's own operations."""

from collections.abc import Callable

from attrs import frozen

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
    """What makes sense for a memory as it stands, the likeliest first."""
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
