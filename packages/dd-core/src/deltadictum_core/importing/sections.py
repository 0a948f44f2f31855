"""Bringing one section's memories in step with its rule file, without undoing what a person did.

A section's `members` are the memory that it first became and the revisions since, oldest first.
"""

from typing import Literal

from attrs import evolve

from deltadictum_core.importing.records import is_edited, record_of, with_record
from deltadictum_core.importing.rules import as_note
from deltadictum_core.model.memory import Memory
from deltadictum_core.store import editing, review
from deltadictum_core.store.marks import Request, detail, noted, requests_of, with_requests
from deltadictum_core.store.store import Entry
from deltadictum_core.store.transaction import Transaction

Effect = Literal["new", "updated", "unchanged", "to review", "archived", "left archived"]

_GONE = "its section is no longer in the rule file, or the rule no longer has a scope"
_REVISED = "the rule file changed, and this memory had been edited or moved out of it"
_GUIDE = "from a guide for a whole folder; accept what an agent should hear there"


def create(change: Transaction, draft: Memory, topic: str) -> Effect:
    memory = with_record(evolve(draft, topic=topic), evolve(record_of(draft), section=topic))
    editing.add(change, noted(memory, issues=[_GUIDE] if draft.status == "candidate" else None))
    return "new"


def update(change: Transaction, members: list[Entry], draft: Memory) -> Effect:
    came_back = _bring_back(change, members)
    members = current(change, members)
    holder = _holder(change, members)
    last = record_of(members[-1].memory)
    effect: Effect = "updated" if came_back else "unchanged"
    if holder is None:
        effect = "left archived"
    elif last.digest != record_of(draft).digest:
        record = evolve(record_of(draft), section=last.section, version=last.version + 1)
        effect = _follow(change, members, holder, with_record(draft, record))
    for entry in current(change, members):
        _cite(change, entry, draft, last.source)
    return effect


def current(change: Transaction, members: list[Entry]) -> list[Entry]:
    return list(change.each([entry.name for entry in members]))


def stands(change: Transaction, entry: Entry) -> bool:
    return entry.memory.status == "candidate" or change.is_live(entry)


def _bring_back(change: Transaction, members: list[Entry]) -> bool:
    """Restore what an import archived, unless a person has given its topic to another since."""
    ours = [
        entry
        for entry in members
        if entry.memory.status == "archived" and detail(entry.memory, "archived", "by") == "dd"
        if detail(entry.memory, "archived", "why") == _GONE
        if detail(entry.memory, "archived", "was") == "candidate"
        or not change.live_on(entry.memory.topic)
    ]
    review.restore(change, [entry.name for entry in ours], by="dd")
    return bool(ours)


def _holder(change: Transaction, members: list[Entry]) -> Entry | None:
    """What speaks for the section: its live memory, a person's replacement, or a candidate."""
    heirs = list(members)
    for entry in heirs:
        heirs += [heir for heir in change.having("replaces", entry.memory.id) if heir not in heirs]
    live = [entry for entry in heirs if change.is_live(entry)]
    # A revision that waits is no reason to go on once a person has archived what it revises.
    waiting = [e for e in members if e.memory.status == "candidate" and not e.memory.replaces]
    return next(iter(live + waiting), None)


def _follow(change: Transaction, members: list[Entry], holder: Entry, draft: Memory) -> Effect:
    waiting = [
        entry
        for entry in members
        if entry.memory.status == "candidate" and entry != holder and not is_edited(entry.memory)
    ]
    record = record_of(holder.memory)
    untouched = not is_edited(holder.memory) and not record.moved
    if untouched or record.digest == record_of(draft).digest:
        review.archive(change, [entry.name for entry in waiting], "the rule changed again", by="dd")
        memory = _reworded(holder.memory, draft) if untouched else holder.memory
        change.put(holder, with_record(memory, record_of(draft)))
        return "updated"
    if waiting:
        change.put(waiting[-1], with_record(_reworded(waiting[-1].memory, draft), record_of(draft)))
    else:
        review_table = draft.review | {"issues": [_REVISED]}
        revision = evolve(_reworded(holder.memory, draft), review=review_table, created=None)
        replaces = holder.memory.id if change.is_live(holder) else None
        editing.add(
            change, evolve(revision, status="candidate", replaces=replaces, evidence=draft.evidence)
        )
    return "to review"


def _reworded(memory: Memory, draft: Memory) -> Memory:
    return evolve(memory, title=draft.title, body=draft.body, triggers=draft.triggers)


def _cite(change: Transaction, entry: Entry, draft: Memory, old_source: str) -> None:
    """Point the memory at where its section is now."""
    old, new = record_of(entry.memory), record_of(draft)
    items = [
        draft.evidence[0] if item.path == old_source or item == as_note(old_source) else item
        for item in entry.memory.evidence
    ]
    memory = evolve(entry.memory, evidence=tuple(items))
    memory = with_requests(memory, [each for each in requests_of(memory) if each.why != _GONE])
    record = evolve(old, source=new.source, heading=new.heading, moved=False, gone=False, head="")
    change.put(entry, with_record(memory, record))


def retire(change: Transaction, members: list[Entry]) -> Effect | None:
    """Archive what a vanished section became, once. An edited memory asks a person instead."""
    effect: Effect | None = None
    for entry in members:
        record = record_of(entry.memory)
        if record.gone or record.moved or not stands(change, entry):
            continue
        memory = with_record(entry.memory, evolve(record, gone=True))
        if is_edited(memory):
            request = Request("archive", _GONE, change.now)
            change.put(entry, with_requests(memory, [*requests_of(memory), request]))
            effect = "to review"
        else:
            change.put(entry, memory)
            review.archive(change, entry.name, _GONE, by="dd")
            effect = effect or "archived"
    return effect


def cut_loose(change: Transaction, entry: Entry, head: str) -> None:
    """Make the memory independent of a rule file that is about to be removed."""
    record = record_of(entry.memory)
    items = [
        as_note(record.source) if e.path == record.source else e for e in entry.memory.evidence
    ]
    memory = evolve(entry.memory, evidence=tuple(items))
    change.put(entry, with_record(memory, evolve(record, moved=True, head=head)))
