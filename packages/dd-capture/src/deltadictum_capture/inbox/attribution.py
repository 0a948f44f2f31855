"""Marking the memories that an agent's call changed, retired or deleted, for a person to review."""

import os
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from deltadictum_capture.inbox.before_call import BeforeCall
from deltadictum_core.api.local import REMOVED
from deltadictum_core.api.model import RETIRED, InvalidMemory, Memory
from deltadictum_core.api.store import (
    DECIDED,
    Entry,
    Snapshot,
    Store,
    Transaction,
    detail,
    file_path,
    keep_removed,
    keep_rewritten,
    mark,
    move_copy,
    noted,
    parse_memory,
    removed_entries,
    transaction,
)
from deltadictum_core.api.system import DDError, file_type, sha256, utc_time

_MAY_RETIRE = ("archive", "reject", "edit", "review")


def mark_unreviewed(
    root: Path, before: BeforeCall, files: list[str], commands: list[list[str]]
) -> tuple[int, int]:
    """Mark what the call did, and return how many memories it changed and how many it deleted.

    A memory that the call left as it was, or that a person changed before it, is left alone.
    """
    in_use = _in_use(before.contents)
    try:
        with transaction(Store(root)) as change:
            written = [
                entry
                for entry in change.snapshot.entries
                if entry.name in files
                and entry.version != sha256(before.contents.get(entry.name, b""))
                and _changed_since(root / entry.path, before.named_at)
            ]
            saved = [e for words in commands for e in _saved_by(change, words, before.at)]
            live = [entry for entry in written + saved if entry.is_live]
            for entry in live:
                by_agent = noted(entry.memory, accepted=mark("agent", change.now), reviewed=None)
                change.put(entry, by_agent)
                if content := before.contents.get(entry.name):
                    keep_rewritten(root, entry.name, content, change.now)
            retired = [entry for entry in saved if entry.status == "archived"]
            retired += [e for e in written if e.name in in_use and e.memory.status in RETIRED]
            for entry in retired:
                _mark_retired(change, entry, in_use.get(entry.name))
            deleted = _deleted(change, in_use, before.contents)
            for name in deleted:
                keep_removed(root, name, before.contents[name])
            if any(words[0] == "review" for words in commands):
                _reopen_removals(change, before.at)
        return len(live + retired), len(deleted)
    except DDError:
        return 0, 0  # The store cannot be changed now, and `lint` says why.


def _saved_by(change: Transaction, arguments: list[str], since: float) -> list[Entry]:
    """The memories that a `deltadictum` command saved. A pull or an editor keeps `updated`."""
    named = _named(change.snapshot, arguments[1:])
    imports = arguments[0] in ("import", "adopt")  # They write no `updated`.
    possible = named or [
        entry for entry in change.snapshot.live if (entry.memory.updated or "") >= utc_time(since)
    ]
    possible += [e for e in change.snapshot.live if imports and e.memory.review.imported]
    by_name = {entry.name: entry for entry in possible}
    saved = [e for e in by_name.values() if _changed_since(change.root / e.path, since)]
    return [entry for entry in saved if entry.is_live or arguments[0] in _MAY_RETIRE]


def _changed_since(file: Path, since: float) -> bool:
    """`mv` and `cp -p` keep a file's mtime, so its ctime counts too."""
    found = os.lstat(file)
    return max(found.st_mtime, found.st_ctime) >= since


def _reopen_removals(change: Transaction, since: float) -> None:
    """Only a person can agree to a deletion."""
    for entry in removed_entries(change.root, change.snapshot, DECIDED):
        if _changed_since(change.root / ".dd/local" / DECIDED / entry.name, since):
            move_copy(change.root, entry.name, DECIDED, REMOVED)


def _named(snapshot: Snapshot, arguments: list[str]) -> list[Entry]:
    words = [word.rpartition("=")[2] for word in arguments]
    prefixes = tuple(word for word in words if len(word) > 3)
    return [
        entry
        for entry in snapshot.entries
        if {entry.memory.topic, entry.memory.id, entry.name, entry.path}.intersection(words)
        or entry.memory.id.startswith(prefixes)
    ]


def _in_use(contents: dict[str, bytes]) -> dict[str, Memory]:
    """The live memories and candidates among these files."""
    found = {}
    for name, content in contents.items():
        with suppress(InvalidMemory):
            found[name] = parse_memory(content, name)
    return {name: memory for name, memory in found.items() if memory.status not in RETIRED}


def _deleted(
    change: Transaction, in_use: dict[str, Memory], contents: dict[str, bytes]
) -> list[str]:
    """The names of the files that are gone. A memory that only moved was not deleted."""
    present = {key for entry in change.snapshot.entries for key in (entry.memory.id, entry.version)}
    return [
        name
        for name, memory in in_use.items()
        if present.isdisjoint((memory.id, sha256(contents[name])))
        and not file_type(f"{change.root}/{file_path(name)}")
    ]


def _mark_retired(change: Transaction, entry: Entry, was: Memory | None) -> None:
    """Record that it was an agent who took `entry` out of use."""
    memory = entry.memory
    why = detail(memory, "archived", "why") or detail(memory, "rejected", "why")
    status = was.status if was else detail(memory, "archived", "was")
    record = mark("agent", change.now, why, was=status)
    change.put(entry, evolve(noted(memory, archived=record), status="archived"))
