"""What agents ask to have done with a memory. A request waits in its target for a person."""

from deltadictum_core.errors import DDError
from deltadictum_core.model import values
from deltadictum_core.store import review
from deltadictum_core.store.marks import (
    REQUEST_KINDS,
    Request,
    answered,
    requests_of,
    with_requests,
)
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.transaction import Names, Receipt, Transaction, transaction

WHY_LIMIT, WAITING_LIMIT = 1500, 10


def file_request(store: Store | Transaction, target: str, request: str, why: str) -> Receipt:
    """Ask to archive, revise or dispute a live memory. Asking the same again changes nothing."""
    try:
        request = values.choice(request, REQUEST_KINDS)
    except ValueError as error:
        raise DDError(f"request: {error}") from None
    try:
        why = values.prose(WHY_LIMIT)(why)
    except ValueError as error:
        raise DDError(f"why: {error}") from None
    with transaction(store) as change:
        entry = next(change.each(target))
        if not change.is_live(entry):
            raise DDError(f"{entry.memory.topic} is not live, so there is nothing to {request}")
        waiting = requests_of(entry.memory)
        if all((each.request, each.why) != (request, why) for each in waiting):
            if len(waiting) >= WAITING_LIMIT:
                raise DDError(f"{len(waiting)} requests already wait there; leave it to a person")
            waiting.append(Request(request, why, change.now))
            change.put(entry, with_requests(entry.memory, waiting))
    return change.receipt


def grant(store: Store | Transaction, names: Names, kind: str | None = None) -> Receipt:
    """Do what was asked of these memories, or only what is of this `kind`.

    DD cannot write a revision, so granting `revise` disputes the memory until someone does.
    """
    with transaction(store) as change:
        for entry in change.each(names):
            asked = _waiting(entry, kind)
            kinds = {each.request for each in asked}
            operation = review.archive if "archive" in kinds else review.dispute
            operation(change, entry.name, "; ".join(each.why for each in asked))
            done = next(change.each(entry.name))
            change.put(done, answered(done.memory, *kinds))
    return change.receipt


def dismiss(store: Store | Transaction, names: Names, kind: str | None = None) -> Receipt:
    """Drop the requests on these memories, or only those of this `kind`."""
    with transaction(store) as change:
        for entry in change.each(names):
            kinds = {each.request for each in _waiting(entry, kind)}
            change.put(entry, answered(entry.memory, *kinds))
    return change.receipt


def _waiting(entry: Entry, kind: str | None) -> list[Request]:
    if found := [each for each in requests_of(entry.memory) if kind in (None, each.request)]:
        return found
    raise DDError(f"no such request waits on {entry.memory.topic}; see `deltadictum review`")
