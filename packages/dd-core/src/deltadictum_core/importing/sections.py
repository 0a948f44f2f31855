"""Keeping a section's memories in step with its rule file, without undoing what a person did."""

import re
import uuid
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Literal
from unicodedata import normalize

from attrs import evolve

from deltadictum_core.importing.records import (
    digest_of,
    is_edited,
    position_of,
    record_of,
    short_hash,
    with_record,
)
from deltadictum_core.importing.rules import as_note
from deltadictum_core.model.memory import Memory, Request
from deltadictum_core.store import editing, review
from deltadictum_core.store.marks import detail, noted, requests_of, with_requests
from deltadictum_core.store.store import Entry
from deltadictum_core.store.transaction import Transaction

# The memory that a section first became and its revisions since, oldest first.
Members = list[Entry]
Effect = Literal["new", "updated", "unchanged", "to review", "archived", "left archived"]

_GONE = "its section is no longer in the rule file, or the rule no longer has a scope"
_REVISED = "the rule file changed, and this memory had been edited or moved out of it"
_GUIDE = "from a guide for a whole folder; accept what an agent should hear there"
# An edited section is recognised by its heading alone, or by half of its words.
_ENOUGH = 0.5
_LONGEST_SLUG = 40


def known_sections(change: Transaction) -> dict[str, list[Members]]:
    """The sections that the store has of each source file."""
    found: dict[str, dict[str, Members]] = defaultdict(lambda: defaultdict(list))
    for entry in sorted(change.snapshot.entries, key=lambda e: record_of(e.memory).version):
        if (record := record_of(entry.memory)).source:
            found[record.source][record.section].append(entry)
    return {source: list(members.values()) for source, members in found.items()}


def taken_topics(change: Transaction) -> set[str]:
    memories = [entry.memory for entry in change.snapshot.entries]
    return {topic for memory in memories for topic in (memory.topic, record_of(memory).section)}


def new_topic(stem: str, heading: str, taken: set[str]) -> str:
    """Choose `rules/<file>` or `rules/<file>/<heading>`, numbered if taken; `taken` gains it."""
    wish = "/".join(["rules", _slug(stem), *([_slug(heading)] if heading else [])])
    numbered = (f"{wish}-{number}" if number > 1 else wish for number in count(1))
    topic = next(topic for topic in numbered if topic not in taken)
    taken.add(topic)
    return topic


def _slug(text: str) -> str:
    words = re.sub(r"[\W_]+", "-", normalize("NFC", text).lower()).strip("-")
    if len(words) > _LONGEST_SLUG:  # It ends with a whole word, unless the first is too long.
        words = words[: _LONGEST_SLUG + 1].rpartition("-")[0] or words[:_LONGEST_SLUG]
    return words or short_hash(text)[:6]


def create(change: Transaction, draft: Memory, topic: str, why: str = _GUIDE) -> Effect:
    """Store a new section. If it is a candidate, `why` tells a person why it waits."""
    memory = with_record(evolve(draft, topic=topic), evolve(record_of(draft), section=topic))
    _add(change, noted(memory, issues=(why,) if draft.status == "candidate" else ()))
    return "new"


def _add(change: Transaction, memory: Memory) -> None:
    """The id follows from the source, so two branches that import one rule write one file."""
    record = record_of(memory)
    names = (f"{record.source}\n{record.section}\n{record.version}\n{n}" for n in count())
    ids = (str(uuid.uuid5(uuid.NAMESPACE_URL, name)) for name in names)
    free = next(each for each in ids if not change.having("id", each))
    editing.add(change, evolve(memory, id=free), keep_id=True)


def update(change: Transaction, members: Members, draft: Memory) -> Effect:
    came_back = _restore_returned(change, members)
    had_copies = _archive_copies(change, members)
    members = reloaded(change, members)
    holder = current_memory(change, members)
    last = record_of(members[-1].memory)
    effect: Effect = "updated" if came_back or had_copies else "unchanged"
    if holder is None:
        effect = "left archived"
    elif last.digest != record_of(draft).digest:
        record = evolve(record_of(draft), section=last.section, version=last.version + 1)
        effect = _follow(change, members, holder, with_record(draft, record))
    for entry in reloaded(change, members):
        _cite(change, entry, draft, last.source)
    return effect


def reloaded(change: Transaction, members: Members) -> list[Entry]:
    """The members as the transaction has them now."""
    return list(change.each([entry.name for entry in members]))


def is_in_use(change: Transaction, entry: Entry) -> bool:
    return entry.memory.status == "candidate" or change.is_live(entry)


def _archive_copies(change: Transaction, members: Members) -> bool:
    """Keep one of the copies that branches made of a section while its id was left to chance."""
    live = [entry for entry in members if change.is_live(entry)]
    same = [entry for entry in live if digest_of(entry.memory) == digest_of(live[0].memory)]
    # A copy to which a person gave a hold or a check stays.
    same.sort(key=lambda entry: not (entry.memory.hold or entry.memory.check))
    copies = [entry.name for entry in same[1:] if not (entry.memory.hold or entry.memory.check)]
    review.archive(change, copies, "another branch imported the same section", by="dd")
    return bool(copies)


def _restore_returned(change: Transaction, members: Members) -> bool:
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


def current_memory(change: Transaction, members: Members) -> Entry | None:
    """The section's live memory, or a person's replacement of it, or else its candidate."""
    successors = list(members)
    for entry in successors:
        successors += [
            successor
            for successor in change.having("replaces", entry.memory.id)
            if successor not in successors
        ]
    live = [entry for entry in successors if change.is_live(entry)]
    # A revision that waits is no reason to go on once a person has archived what it revises.
    waiting = [e for e in members if e.memory.status == "candidate" and not e.memory.replaces]
    return next(iter(live + waiting), None)


def _follow(change: Transaction, members: Members, holder: Entry, draft: Memory) -> Effect:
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
        review_table = evolve(draft.review, issues=(_REVISED,))
        revision = evolve(_reworded(holder.memory, draft), review=review_table, created=None)
        replaces = holder.memory.id if change.is_live(holder) else None
        _add(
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


def retire(change: Transaction, members: Members) -> Effect | None:
    """Archive what a vanished section became, once. An edited memory asks a person instead."""
    effect: Effect | None = None
    for entry in members:
        record = record_of(entry.memory)
        if record.gone or record.moved or not is_in_use(change, entry):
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


def detach_from_source(change: Transaction, entry: Entry, head: str) -> None:
    """Make the memory independent of a rule file that is about to be removed."""
    record = record_of(entry.memory)
    items = [
        as_note(record.source) if e.path == record.source else e for e in entry.memory.evidence
    ]
    memory = evolve(entry.memory, evidence=tuple(items))
    moved = evolve(record, moved=True, head=head, position=position_of(entry.memory))
    change.put(entry, with_record(memory, moved))


def pair(drafts: Sequence[Memory], known: Sequence[Memory]) -> dict[int, int]:
    """Map the position of each draft to that of its memory in `known`, if it has one."""
    with_text = defaultdict(list)
    # Sections with the same text pair off in the order of their lines.
    for at, memory in sorted(
        enumerate(known), key=lambda each: (position_of(each[1]), each[1].topic)
    ):
        with_text[record_of(memory).text].append(at)
    pairs = {}
    for at, draft in enumerate(drafts):
        if same := with_text[record_of(draft).text]:
            digest = record_of(draft).digest
            pairs[at] = next(
                (old for old in same if record_of(known[old]).digest == digest), same[0]
            )
            same.remove(pairs[at])
    new = {at: _heading_and_words(draft) for at, draft in enumerate(drafts) if at not in pairs}
    old = {at: _heading_and_words(known[at]) for left in with_text.values() for at in left}
    # A rule that is one memory has no other to be mistaken for.
    enough = 0 if len(drafts) == len(known) == 1 else _ENOUGH
    for distance, at, other in sorted(
        (-_similarity(new[a], old[b]), a, b) for a in new for b in old
    ):
        if -distance >= enough and at not in pairs and other in old:
            del old[other]
            pairs[at] = other
    return pairs


def _heading_and_words(memory: Memory) -> tuple[str, set[str]]:
    return record_of(memory).heading, set(memory.body.lower().split())


def _similarity(first: tuple[str, set[str]], second: tuple[str, set[str]]) -> float:
    shared = len(first[1] & second[1]) / max(min(len(first[1]), len(second[1])), 1)
    return shared + _ENOUGH if first[0] == second[0] else shared
