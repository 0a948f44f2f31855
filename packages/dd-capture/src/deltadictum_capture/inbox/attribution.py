"""Putting what an agent's call did to the memories before a person."""

import os
import time
from pathlib import Path

from deltadictum_capture.inbox import removals
from deltadictum_core.api import review
from deltadictum_core.api.events import Outcome
from deltadictum_core.api.footprint import FOOTPRINT
from deltadictum_core.api.local import Session
from deltadictum_core.api.store import Entry, Snapshot, Store, Transaction, mark, noted, transaction
from deltadictum_core.api.system import DDError, utc_time

# A parallel call may have left its row after this one did its work.
_PARALLEL_SECONDS = 10
_FIRST_CALL_SECONDS = 60
_MAY_RETIRE = ("archive", "reject", "edit", "review")


def mark_unreviewed(
    session: Session, outcome: Outcome, files: list[str], commands: list[list[str]]
) -> tuple[int, int]:
    """Returns how many memories the call changed, and how many it deleted.

    A person's changes meanwhile stay theirs.
    """
    if outcome.status and not outcome.call.command:
        return 0, 0
    store, since = Store(Path(session.root)), _last_row_time(session)
    named_since = since - _PARALLEL_SECONDS * (outcome.status == 0)
    try:
        before = removals.before_call(store.root, files)
        with transaction(store) as change:
            named = [e for e in change.snapshot.entries if e.name in files]
            written = [entry for entry in named if _changed(store.root, entry) >= named_since]
            saved = [e for words in commands for e in _saved_by(change, words, since, named_since)]
            live = [entry for entry in written + saved if entry.is_live]
            for entry in live:
                by_agent = noted(entry.memory, accepted=mark("agent", change.now), reviewed=None)
                change.put(entry, by_agent)
            retired = [entry for entry in saved if entry.status == "archived"]
            retired += [e for e in written if e.name in before and removals.is_retired(e)]
            for entry in retired:
                was = before[entry.name][0] if entry.name in before else None
                removals.mark_retired(change, entry, was)
            deleted = removals.bring_back_deleted(change, before)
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
    return [entry for entry in saved if entry.is_live or arguments[0] in _MAY_RETIRE]


def _last_row_time(session: Session) -> float:
    """The call began after this."""
    try:
        return os.lstat(f"{session.folder()}/{FOOTPRINT}").st_mtime
    except OSError:
        return time.time() - _FIRST_CALL_SECONDS


def _changed(root: Path, entry: Entry) -> float:
    """The inode's time also follows `mv` and `cp -p`, which keep the time of writing."""
    found = (root / entry.path).lstat()
    return max(found.st_mtime, found.st_ctime)


def _was_saved(root: Path, entry: Entry, since: float) -> bool:
    """Whether DD itself wrote it since then. A pull or an editor leaves `updated` as it was."""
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
