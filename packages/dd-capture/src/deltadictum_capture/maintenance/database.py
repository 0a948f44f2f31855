"""The counters' SQLite file, which is worked on in memory and replaced whole.

So a killed process leaves the old counters or the new, a reader needs no lock, and SQLite never
follows a link or plays a journal that came with a clone. The file holds numbers, memory ids and
DD's own codes: no path, command or prompt.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from deltadictum_capture.maintenance.schedule import FOLDER, checkout_mark
from deltadictum_core.api import local, system
from deltadictum_core.api.store import local_folder, replace_file
from deltadictum_core.api.system import read_file

Database = sqlite3.Connection

_FILE = "counters.sqlite"
_MOST_BYTES = 256 * 1024 * 1024
_APPLICATION_ID = slice(68, 72)
# The columns of each table's key, and its others. `memory` is empty for the project as a whole.
_TABLES = {
    # `stamp` is how the session's files stood when counted; it is empty once they are gone.
    "sessions": ("session text", "stamp text, last real"),
    # What each session still on disk has added so far, so that counting it again adds the rest.
    "counted": ("session text, day text, memory text, measure text", "n integer"),
    "missed": ("session text, memory text", ""),
    "totals": ("memory text, measure text", "n integer, day text"),
    "daily": ("day text, measure text", "n integer"),
    "fired": ("memory text, session text, clause integer", "at real"),
    "recent": (
        "at real, session text, number integer",
        "memory text, type text, event text, fields text, tokens integer",
    ),
    # `fired` counts `since` the triggers last changed, and `misses` since the file was `edited`.
    "memories": (
        "memory text",
        "version text, triggers text, since real, fired integer, edited real, misses integer",
    ),
}


def _definition(table: str) -> str:
    key, others = ([part.split() for part in text.split(",") if part] for text in _TABLES[table])
    columns = [f"{name} {kind} CHECK (typeof({name}) = '{kind}')" for name, kind in key + others]
    names = ", ".join(name for name, _ in key)
    return f"CREATE TABLE {table} ({', '.join(columns)}, PRIMARY KEY ({names})) WITHOUT ROWID"


def read_database(root: Path) -> Database | None:
    """The saved counters; None if they are missing, damaged, or not of this checkout."""
    folder = local.existing_folder(root.as_posix(), FOLDER)
    content = read_file(f"{folder}/{_FILE}", _MOST_BYTES) if folder else None
    if not content or int.from_bytes(content[_APPLICATION_ID]) != checkout_mark(root.as_posix()):
        return None
    db = sqlite3.connect(":memory:")
    try:
        db.deserialize(content)
        db.execute("PRAGMA trusted_schema = OFF")
        schema = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")}
        db.text_factory = lambda data: data.decode("utf-8", "replace")
        is_ours = schema == set(map(_definition, _TABLES))
        if is_ours and db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]:
            return db
    except (sqlite3.Error, ValueError, MemoryError):
        pass
    db.close()
    return None


def is_damaged(root: Path) -> bool:
    if db := read_database(root):
        db.close()
        return False
    folder = local.existing_folder(root.as_posix(), FOLDER)
    return bool(folder and system.file_type(f"{folder}/{_FILE}"))


def open_database(root: Path) -> "closing[Database]":
    """The saved counters, or empty ones. Changes last only if they are saved."""
    db = read_database(root)
    if db is None:
        db = sqlite3.connect(":memory:")
        for table in _TABLES:
            db.execute(_definition(table))
    return closing(db)


def save_database(root: Path, db: Database) -> None:
    """Replace the saved counters. The caller has held the lock since before it opened `db`."""
    path = local_folder(root, FOLDER) / _FILE
    db.commit()
    db.execute(f"PRAGMA application_id = {checkout_mark(root.as_posix())}")
    local.remove_unless_file(str(path))
    replace_file(path, db.serialize())


@contextmanager
def counters_lock(root: Path, seconds: float) -> Iterator[bool]:
    """Yields whether this process is now the one that may save."""
    path = local_folder(root, FOLDER) / "lock"
    local.remove_unless_file(str(path))
    lock = FileLock(path)  # Unlike the hooks' locks, it also keeps the UI's threads apart.
    with suppress(Timeout):
        lock.acquire(timeout=seconds)
    try:
        yield lock.is_locked
    finally:
        lock.release()
