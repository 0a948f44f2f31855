"""Noting how the work tree stands when a turn begins."""

from deltadictum_core.api import local
from deltadictum_core.api.index import Index
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import parse_json, read_file, stamp, to_json
from deltadictum_hooks.turn.named import NAMED_FILE, START_FILE, saved_version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_BYTES = 256 * 1024 * 1024
_KEYS = {"head", "reflog", "stashes", "checks", "files"}


def begin_turn(session: Session, index: Index) -> None:
    """Save HEAD, the reflog's length, the stashes and each uncommitted file that a check judges."""
    previous = None
    if folder := session.existing_folder():
        previous = read_start(folder)
        local.remove(f"{folder}/{START_FILE}")
        local.remove(f"{folder}/{NAMED_FILE}")
    if not index.header["file_checks"]:
        return
    from deltadictum_core.api.git import work_tree_status
    from deltadictum_hooks.turn.git_folder import stashes
    from deltadictum_hooks.turn.history import reflog_length

    if status := work_tree_status(session.root):
        same_checks = previous is not None and previous["checks"] == index.header["crc"]
        start = {
            "head": status[0],
            "reflog": reflog_length(session.root),
            "stashes": stashes(session.root),
            "checks": index.header["crc"],
            "files": _uncommitted(
                index, status[1], previous["files"] if previous and same_checks else {}
            ),
        }
        local.replace_file(f"{session.folder()}/{START_FILE}", to_json(start).encode())


def _uncommitted(index: Index, paths: list[str], known: "dict[str, Any]") -> "dict[str, Any]":
    from deltadictum_core.api.checks import CheckRunner

    files, runner = {}, CheckRunner()
    for path in paths:
        now = stamp(f"{index.root}/{path}")
        if path in known and known[path]["stamp"] == now:
            files[path] = known[path]
        elif saved := saved_version(index, path, runner):
            files[path] = saved | {"stamp": now}
    return files


def read_start(folder: str) -> "dict[str, Any] | None":
    try:
        start = parse_json(read_file(f"{folder}/{START_FILE}", _MOST_BYTES) or b"")
    except ValueError:
        return None
    whole = isinstance(start, dict) and set(start) == _KEYS
    return start if whole and f"{start['head']}0".isalnum() else None
