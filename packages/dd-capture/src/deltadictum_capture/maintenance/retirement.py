"""Archiving the memories that never fire, and leaving word of it for the person."""

from pathlib import Path

from attrs import frozen

from deltadictum_capture.maintenance.database import Database
from deltadictum_capture.maintenance.misses import may_retire
from deltadictum_capture.maintenance.schedule import FOLDER, NEWS, checkout_mark
from deltadictum_core.api import local, review
from deltadictum_core.api.model import load_settings
from deltadictum_core.api.store import Entry, Snapshot, Store, detail, local_folder, transaction
from deltadictum_core.api.system import FOOTPRINT_BYTES, count

_PLANNED = "retiring.jsonl"


@frozen
class Retirement:
    id: str
    topic: str
    why: str


def due_to_retire(root: Path, snapshot: Snapshot, db: Database) -> dict[str, Retirement]:
    """By file name. A memory whose file is not the version that was counted is never due."""
    settings = load_settings(root)
    # The setting that could not be read may be the one that says "never".
    if not settings.retire_after_sessions or any(p.severity == "error" for p in settings.problems):
        return {}
    query = "SELECT memory, version, misses FROM memories WHERE NOT fired AND misses >= ?"
    enough = min(settings.retire_after_sessions, 2**62)
    return {
        entry.name: Retirement(id, entry.memory.topic, _why(misses))
        for id, version, misses in db.execute(query, [enough])
        for entry in snapshot.with_id(id)
        if entry.is_live and entry.version == version
        if may_retire(entry.memory) and entry.memory.topic not in settings.muted
    }


def _why(misses: int) -> str:
    return f"never fired in {count(misses, 'session')} that touched its files"


def retire(store: Store, db: Database) -> list[Retirement]:
    """The plan is written first, so that a run killed after archiving is still announced."""
    _announce(store)
    if not due_to_retire(store.root, store.load(), db):
        return []
    with transaction(store) as change:
        due = due_to_retire(store.root, change.snapshot, db)
        plan = [{"id": each.id} for each in due.values()]
        local.append_rows(str(local_folder(store.root, FOLDER) / _PLANNED), plan, FOOTPRINT_BYTES)
        for name, each in due.items():
            review.archive(change, name, each.why, by="dd")
    _announce(store)
    return list(due.values())


def retired_by_dd(entry: Entry) -> bool:
    return entry.status == "archived" and detail(entry.memory, "archived", "by") == "dd"


def _announce(store: Store) -> None:
    folder, mark = local_folder(store.root, FOLDER), checkout_mark(store.root.as_posix())
    snapshot = store.load()
    news = [
        {"topic": entry.memory.topic, "file": entry.path, "checkout": mark}
        for row in local.read_rows(str(folder / _PLANNED), FOOTPRINT_BYTES)
        for entry in snapshot.with_id(str(row.get("id")))
        if retired_by_dd(entry)
    ]
    if news:
        local.append_rows(str(folder / NEWS), news, FOOTPRINT_BYTES)
    local.remove(str(folder / _PLANNED))
