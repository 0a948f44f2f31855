"""Archiving the memories that never fire, and telling the person.

A miss is a session that touched a memory's files in a way that its triggers listen for.
"""

from collections import defaultdict
from pathlib import Path

from attrs import frozen

from deltadictum_capture.maintenance.database import Database
from deltadictum_capture.maintenance.schedule import FOLDER, NEWS, checkout_mark
from deltadictum_capture.maintenance.sessions import SessionRows
from deltadictum_core.api import local, review
from deltadictum_core.api.lint import PathFinder
from deltadictum_core.api.model import Memory, Trigger, load_settings
from deltadictum_core.api.store import (
    Snapshot,
    Store,
    detail,
    folds_case,
    local_folder,
    transaction,
)
from deltadictum_core.api.system import FOOTPRINT_BYTES, count

_WHY = "never fired in {} that touched its files"


@frozen
class Retirement:
    id: str
    topic: str
    why: str


def due_to_retire(root: Path, snapshot: Snapshot, db: Database) -> dict[str, Retirement]:
    """The memories to retire, by file name. One that changed since it was counted is not due."""
    settings = load_settings(root)
    # The setting that could not be read may be the one that says "never".
    if not settings.retire_after_sessions or any(p.severity == "error" for p in settings.problems):
        return {}
    query = "SELECT memory, version, misses FROM memories WHERE NOT fired AND misses >= ?"
    enough = min(settings.retire_after_sessions, 2**62)
    return {
        entry.name: Retirement(id, entry.memory.topic, _WHY.format(count(misses, "session")))
        for id, version, misses in db.execute(query, [enough])
        for entry in snapshot.with_id(id)
        if entry.is_live and entry.version == version
        if may_retire(entry.memory) and entry.memory.topic not in settings.muted
    }


def retire(store: Store, db: Database) -> list[Retirement]:
    """Archive what is due, and leave word for the next session's start."""
    if not due_to_retire(store.root, store.load(), db):
        return []
    news, mark = str(local_folder(store.root, FOLDER) / NEWS), checkout_mark(store.root.as_posix())
    with transaction(store) as change:
        due = due_to_retire(store.root, change.snapshot, db)
        for entry in change.each(list(due)):
            # First, so that a killed run is announced too. Only what is archived gets told.
            row = {"topic": entry.memory.topic, "file": entry.path, "checkout": mark}
            local.append_rows(news, [row], FOOTPRINT_BYTES)
            review.archive(change, entry.name, due[entry.name].why, by="dd")
    return list(due.values())


def retired_by_dd(snapshot: Snapshot) -> list[Retirement]:
    """What maintenance archived and nobody has restored, the latest first."""
    archived = [entry.memory for entry in snapshot.entries if entry.status == "archived"]
    memories = [memory for memory in archived if detail(memory, "archived", "by") == "dd"]
    memories.sort(key=lambda memory: detail(memory, "archived", "at"), reverse=True)
    return [Retirement(m.id, m.topic, detail(m, "archived", "why")) for m in memories]


def may_retire(memory: Memory) -> bool:
    by_person = memory.reviewed or memory.origin == "user_explicit" or memory.hold
    return not by_person and memory.check is None


class Touches:
    """When each of some sessions last touched each file, in each way."""

    def __init__(self, root: Path) -> None:
        self._fold_case = folds_case(root)
        self._by_path: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        self._muted: dict[str, frozenset[str]] = {}
        self._finder: PathFinder | None = None

    def add(self, recording: SessionRows) -> None:
        self._muted[recording.key], self._finder = recording.muted, None
        for at, event in recording.events():
            if event.path:
                self._by_path[event.path][recording.key, event.kind] = at

    def sessions_missing(self, memory: Memory, since: float) -> set[str]:
        return {
            session
            for trigger in memory.triggers
            for path in self._files(memory, trigger)
            for (session, kind), at in self._by_path[path].items()
            if kind in trigger.on and at > since and memory.topic not in self._muted[session]
        }

    def _files(self, memory: Memory, trigger: Trigger) -> frozenset[str]:
        # Paths alone always fire at a touch. If they did not, the memory was not there to fire.
        if not trigger.narrowed_by:
            return frozenset()
        self._finder = self._finder or PathFinder(self._by_path, self._fold_case)
        cited = [item.path for item in memory.evidence if item.type == "file" and item.path]
        found = self._finder.covered(trigger.paths or cited)
        return found - self._finder.covered(trigger.not_paths) if trigger.not_paths else found
