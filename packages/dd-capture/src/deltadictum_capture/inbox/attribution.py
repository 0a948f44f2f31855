"""Putting what an agent's call did to the memories before a person."""

import datetime
import os
import time
from pathlib import Path

from deltadictum_core.errors import DDError
from deltadictum_core.events import Outcome
from deltadictum_core.footprint import FOOTPRINT
from deltadictum_core.session import Session
from deltadictum_core.store.marks import mark, noted
from deltadictum_core.store.store import Entry, Snapshot, Store
from deltadictum_core.store.transaction import transaction

# A parallel call may have left its row after this one did its work.
_PARALLEL_SECONDS = 10
_FIRST_CALL_SECONDS = 60


def mark_unreviewed(
    session: Session, outcome: Outcome, files: list[str], commands: list[list[str]]
) -> int:
    """Returns how many live memories the call changed. A person's changes meanwhile stay theirs."""
    if outcome.status and not outcome.call.command:
        return 0
    root, since = Path(session.root), _last_row_time(session)
    named_since = since - _PARALLEL_SECONDS * (outcome.status == 0)
    try:
        with transaction(Store(root)) as change:
            live = change.snapshot.live
            ours = [e for e in live if e.name in files and _changed(root, e) >= named_since]
            for arguments in commands:
                named = _named(change.snapshot, arguments[1:])
                start = named_since if named and arguments[0] != "add" else since
                saved = [entry for entry in named or live if _was_saved(root, entry, start)]
                ours += [entry for entry in saved if entry.is_live]
            for entry in ours:
                by_agent = noted(entry.memory, accepted=mark("agent", change.now), reviewed=None)
                change.put(entry, by_agent)
    except DDError:
        return 0  # The store cannot be changed now, and `lint` says why.
    return len(ours)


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
    start = datetime.datetime.fromtimestamp(since, datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return (entry.memory.updated or "") >= start and _changed(root, entry) >= since


def _named(snapshot: Snapshot, arguments: list[str]) -> list[Entry]:
    words = [word.rpartition("=")[2] for word in arguments]
    prefixes = tuple(word for word in words if len(word) > 3)
    return [
        entry
        for entry in snapshot.entries
        if {entry.memory.topic, entry.memory.id, entry.name, entry.path}.intersection(words)
        or entry.memory.id.startswith(prefixes)
    ]
