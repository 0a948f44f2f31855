"""Where git has no view of the turn's start: each file as it was when a call first named it."""

from deltadictum_core.api import local
from deltadictum_core.api.events import Event
from deltadictum_core.api.index import Index
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    FILE,
    FOOTPRINT_BYTES,
    JUDGED_FILE_BYTES,
    ancestors,
    file_type,
    read_inside,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from deltadictum_core.api.checks import CheckRunner

START_FILE, NAMED_FILE = "turn.json", "named.jsonl"


def remember_named(
    session: Session, index: Index, changes: list[Event], runner: "CheckRunner"
) -> None:
    folder = session.folder()
    paths = list(dict.fromkeys([event.path for event in changes]))
    if file_type(f"{folder}/{START_FILE}") == FILE:
        paths = [path for path in paths if _in_submodule(index.root, path)]
    known = named_files(folder) if paths else {}
    paths = [path for path in paths if path not in known]
    if rows := [{"path": path, **saved_version(index, path, runner)} for path in paths]:
        local.append_rows(f"{folder}/{NAMED_FILE}", rows, FOOTPRINT_BYTES)


def _in_submodule(root: str, path: str) -> bool:
    folders = [folder for folder in ancestors(f"{root}/{path}")[1:] if len(folder) > len(root)]
    return any(file_type(f"{folder}/.git") for folder in folders)


def saved_version(index: Index, path: str, runner: "CheckRunner") -> "dict[str, Any]":
    """What a later comparison needs of a file as it is now; nothing if no check judges it."""
    notes = index.checks_on(path)
    if not notes:
        return {}
    from deltadictum_core.api.checks import Version

    return Version(read_inside(index.root, path, JUDGED_FILE_BYTES)).save(runner, notes, path)


def named_files(folder: str) -> "dict[str, dict[str, Any]]":
    rows = local.read_rows(f"{folder}/{NAMED_FILE}", FOOTPRINT_BYTES)
    return {row["path"]: row for row in reversed(rows) if isinstance(row.get("path"), str)}
