"""What each session recorded, read without trusting its rows."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from deltadictum_capture.maintenance.schedule import DAY, MUTED
from deltadictum_core.api import footprint, local, system
from deltadictum_core.api.events import Event
from deltadictum_core.api.local import ACTIVITY, Session
from deltadictum_core.api.system import FOOTPRINT_BYTES

Row = dict[str, Any]


@frozen
class Folder:
    """`stamp` changes with any row, and `key` names the session without repeating its id."""

    session: Session
    path: str
    key: str
    stamp: str


@frozen
class SessionRows:
    """A session's rows, each with a usable `type` and `at`."""

    key: str
    activity: list[Row]
    footprint: list[Row]
    muted: frozenset[str]

    @property
    def last(self) -> float:
        """When it last did something; 0 for a session that was only opened."""
        rows = self.activity + self.footprint
        return float(max((row["at"] for row in rows if row["type"] != "start"), default=0))

    def events(self) -> Iterator[tuple[float, Event]]:
        return ((row["at"], event) for row, event in footprint.all_events(self.footprint))


def session_folders(root: Path) -> list[Folder]:
    folders = []
    for session in local.sessions_in(root.as_posix()):
        if path := session.existing_folder():
            stamps = [system.stamp(f"{path}/{name}") for name in (ACTIVITY, footprint.FOOTPRINT)]
            key = system.sha256(session.id.encode())[:16]
            folders.append(Folder(session, path, key, " ".join(stamps)))
    return folders


def recordings(root: Path, folders: list[Folder]) -> Iterator[tuple[Folder, SessionRows]]:
    committed = local.committed_sessions(root.as_posix()) if folders else set()
    return ((each, _read(each)) for each in folders if each.session.id not in committed)


def _read(folder: Folder) -> SessionRows:
    activity, muted = f"{folder.path}/{ACTIVITY}", f"{folder.path}/{MUTED}"
    topics = [row.get("topics") for row in local.read_rows(muted, FOOTPRINT_BYTES)]
    return SessionRows(
        folder.key,
        _timed(local.read_rows(activity, FOOTPRINT_BYTES), activity),
        _timed(footprint.read(folder.session), f"{folder.path}/{footprint.FOOTPRINT}"),
        frozenset(topic.lower() for listed in topics for topic in footprint.texts(listed)),
    )


def _timed(rows: Iterable[Row], path: str) -> list[Row]:
    """Rows tell only their second. Each gets the latest time in it that its file allows."""
    written, horizon = modified(path) or time.time(), time.time() + DAY
    return [
        row | {"at": int(row["at"]) + min(max(written - int(row["at"]), 0.0), 0.999)}
        for row in rows
        if isinstance(row.get("type"), str)
        and isinstance(row.get("at"), int | float)
        and 0 < row["at"] < horizon
    ]


def modified(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0
