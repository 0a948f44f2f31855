"""Adding memories and changing what they say."""

import uuid
from collections.abc import Iterable
from typing import Any

from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.model.convert import from_data, to_data
from deltadictum_core.model.documents import decode_text, is_json
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.problems import InvalidMemory
from deltadictum_core.model.status import LIVE
from deltadictum_core.store.citations import watching, with_hashes
from deltadictum_core.store.files import MEMORIES, memory_files, parse_memory, read_content
from deltadictum_core.store.journal import ChangedMeanwhile, FileChange
from deltadictum_core.store.layout import to_toml
from deltadictum_core.store.marks import Actor, answered, detail, mark, noted
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.supersession import (
    TopicTaken,
    displace,
    predecessors,
    record_superseded,
    rivals,
)
from deltadictum_core.store.transaction import Receipt, Transaction, transaction

# A memory, or the keys of its file.
Draft = Memory | dict[str, Any]


def add(
    store: Store | Transaction,
    drafts: Draft | Iterable[Draft],
    *,
    by: Actor = "person",
    revise: bool = False,
    keep_id: bool = False,
) -> Receipt:
    """Store new memories, filling in their ids, times and evidence hashes.

    A live draft on a taken topic raises TopicTaken, or with `revise` becomes a candidate that
    replaces the live memory, as a candidate on a taken topic always does.
    """
    with transaction(store) as change:
        for draft in [drafts] if isinstance(drafts, Memory | dict) else drafts:
            new_id = str(uuid.uuid4())
            memory = draft if isinstance(draft, Memory) else from_data(draft, new_id)
            memory = memory if keep_id else evolve(memory, id=new_id)
            _refuse_taken_id(change, memory)
            memory = _on_its_topic(change, memory, revise)
            _create(change, _hashed(change, memory, None, by), by)
    return change.receipt


def _hashed(change: Transaction, memory: Memory, old: Memory | None, by: Actor) -> Memory:
    return watching(change.root, with_hashes(change.root, memory, old, strict=by == "person"))


def _on_its_topic(change: Transaction, memory: Memory, revise: bool) -> Memory:
    if memory.replaces and not change.having("id", memory.replaces):
        memory = evolve(memory, replaces=change.snapshot.find(memory.replaces).memory.id)
    holders = rivals(change, memory)
    if not holders or memory.status not in (*LIVE, "candidate"):
        return memory
    if memory.status in LIVE and not revise:
        raise TopicTaken(holders[0], "edit or revise that one, or choose another topic")
    return evolve(memory, status="candidate", replaces=memory.replaces or holders[0].memory.id)


def _create(change: Transaction, memory: Memory, by: Actor) -> None:
    if memory.status not in LIVE:
        change.create(memory)
        return
    if by != "person" or not memory.reviewed:
        memory = noted(memory, accepted=mark(by, change.now))
    change.create(memory)
    displace(change, predecessors(change, memory))


def _refuse_taken_id(change: Transaction, memory: Memory) -> None:
    for owner in change.having("id", memory.id):
        raise DDError(f"the id {memory.id} belongs to {owner.path}; choose another")


def update(
    store: Store | Transaction,
    name: str | Entry,
    draft: Draft,
    *,
    expected: str | None = None,
    by: Actor = "person",
) -> Receipt:
    """Make a memory say what `draft` does, unless its version is no longer `expected`.

    A draft given as keys keeps the memory's status and records where it does not name them.
    """
    with transaction(store) as change:
        entry = _unchanged(change, name, expected)
        old = entry.memory
        memory = draft if isinstance(draft, Memory) else from_data(_records(old) | draft, old.id)
        memory = evolve(memory, id=old.id, created=old.created)
        if evolve(memory, updated=old.updated) != old:
            _revise(change, entry, memory, by)
    return change.receipt


def _records(memory: Memory) -> dict[str, Any]:
    kept = ("status", "origin", "replaces", "review", "project_id")
    return {key: value for key, value in to_data(memory).items() if key in kept}


def read_text(store: Store, name: str) -> tuple[str, str, str]:
    """(file name, text, version) for `save_text`. A file too broken to load is named by file."""
    file = _broken_file(store, name) or store.load().find(name).name
    content = read_content(store.root, file)
    try:
        text = to_toml(parse_memory(content, file)) if is_json(file) else decode_text(content, file)
    except InvalidMemory:
        text = decode_text(content, file)
    return file, text, system.sha256(content)


def _broken_file(store: Store, name: str) -> str | None:
    name = name.removeprefix(f"{MEMORIES}/")
    loaded = {entry.name for entry in store.load().entries}
    return name if name not in loaded and name in memory_files(store.root) else None


def save_text(
    store: Store, name: str | Entry, text: str, *, expected: str | None, by: Actor = "person"
) -> Receipt:
    """Save a memory's file as it was typed, unless its version is no longer `expected`."""
    text = decode_text(text)
    with transaction(store) as change:
        if isinstance(name, str) and (broken := _broken_file(store, name)):
            _repair(change, broken, text, expected)
            return change.receipt
        entry = _unchanged(change, name, expected)
        as_json = is_json(entry.name) and text.lstrip().startswith("{")
        as_toml = is_json(entry.name) and not as_json
        memory = parse_memory(text, f"{entry.name[:-5]}.toml" if as_toml else entry.name)
        if memory.id != entry.memory.id:
            _refuse_taken_id(change, memory)
        if text != read_text(store, entry.name)[1]:
            _revise(change, entry, memory, by, None if as_json else text)
    return change.receipt


def _repair(change: Transaction, name: str, text: str, expected: str | None) -> None:
    before = read_content(change.root, name)
    if expected not in (None, system.sha256(before)):
        raise ChangedMeanwhile(name)
    try:
        parse_memory(before, name)
    except InvalidMemory as error:
        if any("newer version" in problem.message for problem in error.problems):
            raise
    memory = parse_memory(text, name)
    _refuse_taken_id(change, memory)
    if memory.status in LIVE:
        _refuse_rivals(change, memory, name)
    change.steps.append(FileChange(name, before, text.encode()))


def _unchanged(change: Transaction, name: str | Entry, expected: str | None) -> Entry:
    entry = next(change.each(name))
    if expected not in (None, entry.version):
        raise ChangedMeanwhile(entry.name)
    return entry


def _refuse_rivals(change: Transaction, memory: Memory, name: str) -> None:
    for holder in rivals(change, memory, name):
        raise TopicTaken(holder, "archive that one first, or choose another topic")


def _revise(
    change: Transaction, entry: Entry, memory: Memory, by: Actor, text: str | None = None
) -> None:
    old = entry.memory
    if memory.status in LIVE and (old.status not in LIVE or memory.topic != old.topic):
        _refuse_rivals(change, memory, entry.name)
    memory = _hashed(change, memory, old, by)
    if by == "person":
        memory = answered(memory, "revise")
        if memory.status == "contested" and detail(memory, "disputed", "until") == "revised":
            memory = evolve(noted(memory, disputed=None), status="active")
        if memory.status in LIVE and not memory.reviewed:
            memory = noted(memory, reviewed=mark(by, change.now))
    elif by == "agent" and memory.status in LIVE:
        memory = noted(memory, accepted=mark(by, change.now), reviewed=None)
    record_superseded(change, entry)
    change.put(entry, memory, text)
    if memory.status in LIVE:
        displace(change, predecessors(change, memory))
