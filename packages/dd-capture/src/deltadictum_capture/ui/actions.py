"""What a person can do to memories."""

from collections.abc import Callable, Sequence

from attrs import frozen

from deltadictum_capture.ui.typed import LINES_WANTED, as_range
from deltadictum_core.api import review
from deltadictum_core.api.adopting import leave_in_guide
from deltadictum_core.api.model import line_range
from deltadictum_core.api.store import Entry, Names, Transaction, requests_of
from deltadictum_core.api.system import DDError


@frozen
class Choice:
    """One memory that a decision is about, with what the person said of it.

    `others` are shown beside it, and `part` is the request or the evidence that the button names.
    """

    entry: Entry
    others: Sequence[Entry]
    part: str
    why: str
    lines: str


Operation = Callable[[Transaction, list[Choice]], object]


@frozen
class Action:
    """`done` reads before a topic or a count, and `key` has its keyboard shortcuts."""

    label: str
    done: str
    key: str
    run: Operation


def _together(operation: Callable[[Transaction, Names], object]) -> Operation:
    return lambda change, chosen: operation(change, [each.entry for each in chosen])


def _with_reason(operation: Callable[[Transaction, Names, str], object]) -> Operation:
    return lambda change, chosen: operation(change, [each.entry for each in chosen], chosen[0].why)


def _one_by_one(operation: Callable[[Transaction, Choice], object]) -> Operation:
    return lambda change, chosen: [operation(change, each) for each in chosen]


def request_kinds(entry: Entry) -> list[str]:
    return list(dict.fromkeys(each.request for each in requests_of(entry.memory)))


def _grant(change: Transaction, choice: Choice) -> None:
    review.grant(change, choice.entry, choice.part or None)


def _keep_both(change: Transaction, choice: Choice) -> None:
    for other in choice.others:
        review.keep_both(change, choice.entry, other.memory.topic)


def _leave(change: Transaction, choice: Choice) -> None:
    [entry] = change.each(choice.entry)
    leave_in_guide(change, entry.name)


def _evidence_number(choice: Choice) -> int:
    if choice.part not in map(str, range(len(choice.entry.memory.evidence))):
        raise DDError("there is no such evidence; reload the page")
    return int(choice.part)


def _follow(change: Transaction, choice: Choice) -> None:
    review.cite_anew(change, choice.entry, _evidence_number(choice))


def _cite(change: Transaction, choice: Choice) -> None:
    try:
        lines = line_range(as_range(choice.lines))
    except ValueError:
        raise DDError(f"the lines {LINES_WANTED}") from None
    review.cite_anew(change, choice.entry, _evidence_number(choice), lines)


def _drop(change: Transaction, choice: Choice) -> None:
    review.drop_evidence(change, choice.entry, _evidence_number(choice))


ACTIONS = {
    "accept": Action("Accept", "Accepted", "a", _together(review.accept)),
    "reject": Action("Reject", "Rejected", "r", _with_reason(review.reject)),
    "leave": Action("Leave in the guide", "Left in the guide:", "l r", _one_by_one(_leave)),
    "grant": Action("Grant", "Granted the request on", "a", _one_by_one(_grant)),
    "dismiss": Action("Dismiss", "Dismissed the request on", "r", _together(review.dismiss)),
    "uphold": Action("Uphold", "Upheld", "a", _together(review.settle)),
    "keep": Action("Keep this one", "Kept", "a", _together(review.settle)),
    "keep_both": Action("Keep both", "Kept", "m", _one_by_one(_keep_both)),
    "review": Action("Mark reviewed", "Reviewed", "m", _together(review.mark_reviewed)),
    "take_back": Action("Put it back as it was", "Put back", "b", _together(review.take_back)),
    "verify": Action("Re-verify", "Re-verified", "v", _together(review.verify)),
    "follow": Action("Follow the file", "Followed the evidence of", "f", _one_by_one(_follow)),
    "cite": Action("Cite these lines", "Cited new lines for", "", _one_by_one(_cite)),
    "drop": Action("Drop this evidence", "Dropped evidence of", "-", _one_by_one(_drop)),
    "dispute": Action("Dispute", "Disputed", "d", _with_reason(review.dispute)),
    "archive": Action("Archive", "Archived", "c", _with_reason(review.archive)),
    "restore": Action("Restore", "Restored", "t", _together(review.restore)),
}


def actions_for(entry: Entry) -> list[str]:
    """The actions that fit a memory's status, the likeliest first."""
    if entry.source.is_read_only:
        return []
    if entry.status == "candidate":
        return ["accept", "reject"]
    if entry.status not in ("active", "contested"):
        return ["restore"]
    memory, asked = entry.memory, bool(request_kinds(entry))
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
