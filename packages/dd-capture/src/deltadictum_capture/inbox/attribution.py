"""Marking the memories that an agent's call changed, retired or deleted, for a person to review."""

import os
import time
from fnmatch import fnmatchcase
from pathlib import Path

from attrs import evolve

from deltadictum_core.api import review
from deltadictum_core.api.events import Outcome
from deltadictum_core.api.footprint import FOOTPRINT
from deltadictum_core.api.local import Session
from deltadictum_core.api.model import RETIRED, Memory
from deltadictum_core.api.store import (
    Entry,
    FileChange,
    Snapshot,
    Store,
    Transaction,
    detail,
    file_path,
    last_compiled,
    mark,
    noted,
    parse_memory,
    transaction,
)
from deltadictum_core.api.system import DDError, file_type, sha256, utc_time

# A parallel call may have left its row after this one did its work.
_PARALLEL_SECONDS = 10
_FIRST_CALL_SECONDS = 60
_MAY_RETIRE = ("archive", "reject", "edit", "review")


def mark_unreviewed(
    session: Session, outcome: Outcome, files: list[str], commands: list[list[str]]
) -> tuple[int, int]:
    """Mark what the call did, and return how many memories it changed and how many it deleted.

    A memory that a person changed during the call is left alone.
    """
    if outcome.status and not outcome.call.command:
        return 0, 0
    store, since = Store(Path(session.root)), _last_row_time(session)
    named_since = since - _PARALLEL_SECONDS if outcome.status == 0 else since
    try:
        before = _before_call(store.root, files)
        with transaction(store) as change:
            named = [e for e in change.snapshot.entries if e.name in files]
            written = [entry for entry in named if _changed(store.root, entry) >= named_since]
            saved = [e for words in commands for e in _saved_by(change, words, since, named_since)]
            live = [entry for entry in written + saved if entry.is_live]
            for entry in live:
                by_agent = noted(entry.memory, accepted=mark("agent", change.now), reviewed=None)
                change.put(entry, by_agent)
            retired = [entry for entry in saved if entry.status == "archived"]
            retired += [e for e in written if e.name in before and e.memory.status in RETIRED]
            for entry in retired:
                was = before[entry.name][0] if entry.name in before else None
                _mark_retired(change, entry, was)
            deleted = _restore_deleted(change, before)
        if deleted:
            review.archive(store, deleted, "its file was deleted", by="agent")
        return len(live + retired), len(deleted)
    except DDError:
        return 0, 0  # The store cannot be changed now, and `lint` says why.


def _saved_by(
    change: Transaction, arguments: list[str], since: float, named_since: float
) -> list[Entry]:
    """The memories that a `deltadictum` command saved."""
    named = _named(change.snapshot, arguments[1:])
    start = named_since if named and arguments[0] != "add" else since
    saved = [e for e in named or change.snapshot.live if _was_saved(change.root, e, start)]
    if arguments[0] in ("import", "adopt"):  # They write no `updated`.
        imported = (entry for entry in change.snapshot.live if entry.memory.review.imported)
        saved += [e for e in imported if e not in saved and _changed(change.root, e) >= since]
    return [entry for entry in saved if entry.is_live or arguments[0] in _MAY_RETIRE]


def _last_row_time(session: Session) -> float:
    """The time of the session's last row. The call began after it."""
    try:
        return os.lstat(f"{session.folder()}/{FOOTPRINT}").st_mtime
    except OSError:
        return time.time() - _FIRST_CALL_SECONDS


def _changed(root: Path, entry: Entry) -> float:
    """When the file last changed. `mv` and `cp -p` keep its mtime, so its ctime counts too."""
    found = (root / entry.path).lstat()
    return max(found.st_mtime, found.st_ctime)


def _was_saved(root: Path, entry: Entry, since: float) -> bool:
    """Whether DD wrote the memory after `since`. A pull or an editor keeps its `updated`."""
    return (entry.memory.updated or "") >= utc_time(since) and _changed(root, entry) >= since


def _named(snapshot: Snapshot, arguments: list[str]) -> list[Entry]:
    words = [word.rpartition("=")[2] for word in arguments]
    prefixes = tuple(word for word in words if len(word) > 3)
    return [
        entry
        for entry in snapshot.entries
        if {entry.memory.topic, entry.memory.id, entry.name, entry.path}.intersection(words)
        or entry.memory.id.startswith(prefixes)
    ]


def _before_call(root: Path, patterns: list[str]) -> dict[str, tuple[Memory, bytes]]:
    """The live memories and candidates that `patterns` name, as the pre-tool hook compiled them.

    Git would not do: what DD or a person saved today may be in no commit yet.
    """
    found = {}
    for name, content in last_compiled(root).items() if patterns else ():
        if any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns):
            found[name] = parse_memory(content, name), content
    return {name: each for name, each in found.items() if each[0].status not in RETIRED}


def _restore_deleted(change: Transaction, before: dict[str, tuple[Memory, bytes]]) -> list[str]:
    """Write deleted files again, and give their names. A memory that only moved was not deleted."""
    present = {key for entry in change.snapshot.entries for key in (entry.memory.id, entry.version)}
    steps = [
        FileChange(name, None, content)
        for name, (memory, content) in before.items()
        if present.isdisjoint((memory.id, sha256(content)))
        and not file_type(f"{change.root}/{file_path(name)}")
    ]
    change.steps += steps
    return [step.name for step in steps]


def _mark_retired(change: Transaction, entry: Entry, was: Memory | None) -> None:
    """Record that it was an agent who took `entry` out of use."""
    memory = entry.memory
    why = detail(memory, "archived", "why") or detail(memory, "rejected", "why")
    status = was.status if was else detail(memory, "archived", "was")
    record = mark("agent", change.now, why, was=status)
    change.put(entry, evolve(noted(memory, archived=record), status="archived"))
