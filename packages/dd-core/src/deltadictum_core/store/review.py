"""What a person decides about memories, and the requests that agents leave for that person.

Each operation takes one name or many, changes them all in one transaction or raises DDError
and changes none, and returns a Receipt for `undo`.
"""

from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.model import values
from deltadictum_core.model.memory import Evidence, Mark, Memory, Request
from deltadictum_core.renames import Renames
from deltadictum_core.state.local import REMOVED
from deltadictum_core.store.changed_lines import Lines
from deltadictum_core.store.citations import (
    cited,
    command_that_follows,
    has_changed,
    is_left_out,
    reverified,
    watching,
)
from deltadictum_core.store.files import parse_memory, read_content
from deltadictum_core.store.journal import FileChange
from deltadictum_core.store.marks import (
    REQUEST_KINDS,
    Actor,
    answered,
    detail,
    mark,
    noted,
    removed_by_agent,
    requests_of,
)
from deltadictum_core.store.removed import DECIDED, move_copy, removed_copies, removed_entries
from deltadictum_core.store.rewritten import before_rewrite
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.supersession import (
    TopicTaken,
    displace,
    predecessors,
    record_superseded,
    rivals,
)
from deltadictum_core.store.transaction import Names, Receipt, Transaction, transaction

WHY_LIMIT, WAITING_LIMIT = 1500, 10


def accept(store: Store | Transaction, names: Names, *, by: Actor = "person") -> Receipt:
    """Make each memory the one live memory of its topic, superseding what it replaces.

    For a memory that is live already, this settles a dispute or a topic conflict in its favour.
    Only a person may displace a live memory that the candidate does not name in `replaces`.
    """
    with transaction(store) as change:
        entries = list(change.each(names, "candidate"))
        topics: set[str] = set()
        for entry in entries:
            if entry.memory.topic in topics:
                raise DDError(f"{entry.memory.topic} can have one live memory; accept only one")
            topics.add(entry.memory.topic)
        for entry in change.each(entry.name for entry in entries):
            _accept(change, entry, by)
    return change.receipt


def _accept(change: Transaction, entry: Entry, by: Actor) -> None:
    memory = entry.memory
    if memory.status != "candidate" and not change.is_live(entry):
        raise _wrong_status(entry, "restore it instead")
    holders = rivals(change, memory, entry.name)
    if holders and by != "person":
        raise TopicTaken(holders[0], "a person must choose between them")
    replaced = predecessors(change, memory)
    if holders and not replaced:
        memory = evolve(memory, replaces=holders[0].memory.id)
    if memory.status != "active" or (by == "person" and not memory.reviewed):
        memory = noted(memory, accepted=mark(by, change.now), disputed=None)
        if memory.review.issues:
            memory = noted(memory, issues=())
    change.put(entry, evolve(memory, status="active"))
    displace(change, replaced + holders)


def reject(
    store: Store | Transaction, names: Names, why: str = "", *, by: Actor = "person"
) -> Receipt:
    """Turn candidates down. They stay, archived, with the reason in `review.rejected`."""
    with transaction(store) as change:
        for entry in change.each(names, "candidate"):
            if entry.memory.status != "candidate":
                raise _wrong_status(entry, "only a candidate can be rejected; archive it instead")
            memory = noted(entry.memory, rejected=mark(by, change.now, why))
            change.put(entry, evolve(memory, status="archived"))
    return change.receipt


def archive(
    store: Store | Transaction, names: Names, why: str = "", *, by: Actor = "person"
) -> Receipt:
    """Stop delivering memories. Their files stay, and `restore` brings them back."""
    with transaction(store) as change:
        for entry in change.each(names):
            if entry.memory.status != "archived":
                record_superseded(change, entry)
                record = mark(by, change.now, why, was=entry.memory.status)
                memory = answered(noted(entry.memory, archived=record), *REQUEST_KINDS)
                change.put(entry, evolve(memory, status="archived"))
    return change.receipt


def restore(store: Store | Transaction, names: Names, *, by: Actor = "person") -> Receipt:
    """Bring back archived or superseded memories. A former candidate returns as a candidate."""
    with transaction(store) as change:
        copies, names = _split_removed(change, names)
        for entry, content in copies:
            if detail(entry.memory, "archived", "was") != "candidate":
                for holder in change.live_on(entry.memory.topic):
                    raise TopicTaken(holder, "archive that one first")
            change.steps.append(FileChange(entry.name, None, content))
        for entry in change.each(names, "archived"):
            if entry.memory.status == "candidate" or change.is_live(entry):
                raise _wrong_status(entry, "only an archived or superseded one can be restored")
            change.put(entry, _restored(change, entry, by))
    return change.receipt


def _split_removed(
    change: Transaction, names: Names
) -> tuple[list[tuple[Entry, bytes]], list[str | Entry]]:
    """The named memories whose files an agent deleted, with their content, and the other names."""
    copies = {
        name: (entry, content)
        for entry, content in removed_copies(change.root, change.snapshot)
        for name in (entry.name, entry.path, entry.memory.id, entry.memory.topic)
        if not change.having("topic", name)
    }
    given = [names] if isinstance(names, str | Entry) else list(names)
    found = [copies.get(name if isinstance(name, str) else name.name) for name in given]
    others = [name for name, copy in zip(given, found, strict=True) if not copy]
    return list({copy[0].name: copy for copy in found if copy}.values()), others


def _restored(change: Transaction, entry: Entry, by: Actor) -> Memory:
    memory = noted(entry.memory, archived=None, rejected=None)
    was = (
        "candidate"
        if entry.memory.review.rejected or entry.memory.review.extra.get("rejected")
        else detail(entry.memory, "archived", "was")
    )
    if was == "candidate":
        return evolve(memory, status="candidate")
    for holder in change.live_on(memory.topic) + change.successors(memory):
        raise TopicTaken(holder, "archive that one first")
    if predecessors(change, memory):  # It came back meanwhile, and must not vanish unasked.
        memory = evolve(memory, replaces=None)
    if by == "person" and not memory.reviewed:  # Or maintenance would retire it again.
        memory = noted(memory, reviewed=mark(by, change.now))
    return evolve(memory, status="contested" if was == "contested" else "active")


def dispute(store: Store | Transaction, names: Names, why: str, *, by: Actor = "person") -> Receipt:
    """Mark live memories as disputed. They are delivered with that mark until it is settled."""
    with transaction(store) as change:
        for entry in change.each(names):
            if not change.is_live(entry):
                raise _wrong_status(entry, "only a live memory can be disputed")
            memory = answered(noted(entry.memory, disputed=mark(by, change.now, why)), "dispute")
            change.put(entry, evolve(memory, status="contested"))
    return change.receipt


def settle(store: Store | Transaction, names: Names, *, by: Actor = "person") -> Receipt:
    """End a dispute in the memory's favour; in a topic conflict, its rivals are superseded."""
    with transaction(store) as change:
        entries = list(change.each(names, "contested"))
        for entry in entries:
            if entry.status != "contested":
                raise _wrong_status(entry, "there is no dispute to settle")
        return accept(change, entries, by=by)


def mark_reviewed(store: Store | Transaction, names: Names) -> Receipt:
    """Record that a person has read these memories, which also answers what had come due.

    For a memory that an agent archived or deleted, this agrees that it stays so.
    """
    with transaction(store) as change:
        copies, names = _split_removed(change, names)
        for entry in change.each(names):
            memory = noted(entry.memory, reviewed=mark("person", change.now))
            if removed_by_agent(memory):
                agreed = evolve(memory.review.archived or Mark(), agreed=change.now)
                memory = noted(memory, archived=agreed)
            change.put(entry, watching(change.root, memory, afresh=True))
    for entry, _ in copies:
        move_copy(change.root, entry.name, REMOVED, DECIDED)
        change.receipt.entries += (entry,)
        change.receipt.left_out += (entry.name,)
    return change.receipt


def keep_both(store: Store | Transaction, name: str | Entry, topic: str) -> Receipt:
    """Record that a memory is no duplicate of the one on `topic`. That answers nothing else."""
    with transaction(store) as change:
        entry = next(change.each(name))
        topics = tuple(dict.fromkeys((*entry.memory.review.kept_beside, topic)))
        change.put(entry, noted(entry.memory, kept_beside=topics))
    return change.receipt


def take_back(store: Store | Transaction, names: Names) -> Receipt:
    """Put back, byte for byte, what these memories' files held before an agent rewrote them."""
    with transaction(store) as change:
        for entry in change.each(names):
            if not (before := before_rewrite(change.root, entry)):
                raise DDError(f"no earlier version of {entry.memory.topic} is known; edit it")
            memory, content = before
            if memory.topic != entry.memory.topic:
                for holder in rivals(change, memory, entry.name):
                    raise TopicTaken(holder, "archive that one first")
            now = read_content(change.root, entry.name)
            change.steps.append(FileChange(entry.name, now, content))
    return change.receipt


def verify(store: Store | Transaction, names: Names) -> Receipt:
    """Hash file evidence as it is now, following lines that moved or changed.

    Evidence stays stale if it is gone, if its lines cannot be found, or if it is the changed
    source of an imported memory. The receipt's `notes` name it, each after its memory's topic.
    """
    with transaction(store) as change:
        for entry in change.each(names):
            items = []
            for item in entry.memory.evidence:
                try:
                    _refuse_changed_source(change, entry.memory, item)
                    readable = item.type == "file" and not is_left_out(change.root, item.path)
                    items.append(reverified(change.root, item) if readable else item)
                except DDError as error:
                    items.append(item)
                    change.receipt.notes.append(f"{entry.memory.topic}: {error}")
            change.put(entry, watching(change.root, evolve(entry.memory, evidence=tuple(items))))
    return change.receipt


def _refuse_changed_source(change: Transaction, memory: Memory, item: Evidence) -> None:
    if (command := command_that_follows(memory, item)) and has_changed(change.root, item):
        raise DDError(f"its source {item.path} changed; run `{command}`")


def cite_anew(
    store: Store | Transaction, name: str | Entry, number: int, lines: Lines | None = None
) -> Receipt:
    """Verify one piece of evidence, following its file if that was renamed.

    `lines` are where a person says that the cited text is now.
    """
    with transaction(store) as change:
        entry = next(change.each(name))
        items = list(entry.memory.evidence)
        item = items[number]
        _refuse_changed_source(change, entry.memory, item)
        path = Renames(change.root).moved_to(item.path or "") or item.path
        if lines:
            items[number] = cited(change.root, evolve(item, path=path, lines=lines, sha256=None))
        else:
            items[number] = reverified(change.root, item, path)
        change.put(entry, evolve(entry.memory, evidence=tuple(items)))
    return change.receipt


def drop_evidence(store: Store | Transaction, name: str | Entry, number: int) -> Receipt:
    with transaction(store) as change:
        entry = next(change.each(name))
        items = tuple(item for n, item in enumerate(entry.memory.evidence) if n != number)
        change.put(entry, evolve(entry.memory, evidence=items))
    return change.receipt


def file_request(store: Store | Transaction, target: str, request: str, why: str) -> Receipt:
    """Ask to archive, revise or dispute a live memory. Asking the same again changes nothing."""
    try:
        request = values.choice(request, REQUEST_KINDS)
    except ValueError as error:
        raise DDError(f"request: {error}") from None
    try:
        why = values.prose(WHY_LIMIT).read(why)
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
            requests = (*entry.memory.review.requests, Request(request, why, change.now))
            change.put(entry, noted(entry.memory, requests=requests))
    return change.receipt


GRANT_ONE = "grant one on its own"


def grant(store: Store | Transaction, names: Names, kind: str | None = None) -> Receipt:
    """Carry out the requests on these memories, or only those of this `kind`.

    Requests of several kinds are granted only one kind at a time, since they may contradict.
    DD cannot write a revision, so granting `revise` disputes the memory until someone does.
    """
    with transaction(store) as change:
        for entry in change.each(names):
            asked = _waiting(entry, kind)
            kinds = {each.request for each in asked}
            if len(kinds) > 1:
                listed = " and to ".join(sorted(kinds))
                raise DDError(f"{entry.memory.topic} has requests to {listed}; {GRANT_ONE}")
            operation = archive if "archive" in kinds else dispute
            operation(change, entry.name, "; ".join(each.why for each in asked))
            done = next(change.each(entry.name))
            memory = answered(done.memory, *kinds)
            if kinds == {"revise"}:
                # A dispute that was there before is not one that an edit settles.
                until = evolve(memory.review.disputed or Mark(), until="revised")
                memory = noted(memory, disputed=entry.memory.review.disputed or until)
            change.put(done, memory)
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


def undo(store: Store | Transaction, receipt: Receipt) -> Receipt:
    """Put back every byte that `receipt` changed, unless one of its files has changed since."""
    steps = [FileChange(step.name, step.after, step.before) for step in reversed(receipt.steps)]
    with transaction(store) as change:
        _refuse_new_rivals(change, receipt)
        change.steps += steps
    for entry in removed_entries(change.root, change.snapshot, DECIDED) if receipt.left_out else ():
        if entry.name in receipt.left_out:
            move_copy(change.root, entry.name, DECIDED, REMOVED)
    return change.receipt


def _refuse_new_rivals(change: Transaction, receipt: Receipt) -> None:
    known = receipt.were_live | {step.name for step in receipt.steps}
    for step in receipt.steps:
        if step.before and step.name in receipt.were_live:
            for holder in change.live_on(parse_memory(step.before, step.name).topic):
                if holder.name not in known:
                    raise TopicTaken(holder, "archive that one before undoing this")


def _wrong_status(entry: Entry, fix: str) -> DDError:
    return DDError(f"{entry.memory.topic} has the status {entry.status}; {fix}")
