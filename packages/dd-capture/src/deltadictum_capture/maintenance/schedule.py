"""What a session's start does for maintenance."""

import time

from deltadictum_core.api import local
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    FILE,
    FOOTPRINT_BYTES,
    MEMORY_FILE_BYTES,
    checksum,
    file_type,
    os,
    parse_json,
    read_inside,
    try_lock,
    write_all,
)

FOLDER, STARTED, NEWS, MUTED = "maintenance", "started", "retired.jsonl", "muted.jsonl"
DAY = 24 * 3600
_TOPICS_NAMED = 3


def at_session_start(session: Session) -> str:
    """Start maintenance if it is due. Returns, once, the line about what it last retired."""
    folder = local.ensure_folder(session.root, FOLDER)
    _note_muted(session)
    news = _take_news(session.root, folder)
    if _claim_today(folder):
        from deltadictum_core.api.git import start_detached

        start_detached("deltadictum_capture.maintenance.run", "maintain", session.root)
    return news


def checkout_mark(root: str) -> int:
    """A number for this checkout's `.dd/local/`, which files that came with a clone lack.

    The device is left out, since some systems number it anew at each boot.
    """
    return checksum(str(os.lstat(f"{root}/.dd/local").st_ino).encode())


def _claim_today(folder: str) -> bool:
    """True for one caller a day. The file's time dates the claim; its lock settles a race."""
    descriptor = local.open_for_update(f"{folder}/{STARTED}")
    try:
        if not _is_due(descriptor) or not try_lock(descriptor) or not _is_due(descriptor):
            return False
        os.lseek(descriptor, 0, 0)
        write_all(descriptor, b"%d\n" % time.time())
        return True
    finally:
        os.close(descriptor)


def _is_due(descriptor: int) -> bool:
    found = os.fstat(descriptor)
    return not found.st_size or abs(time.time() - found.st_mtime) >= DAY


def _take_news(root: str, folder: str) -> str:
    path, taken = f"{folder}/{NEWS}", f"{folder}/{NEWS}.{os.getpid()}.tmp"
    if file_type(path) != FILE:
        return ""
    try:
        os.replace(path, taken)
    except OSError:
        return ""  # A parallel session is telling it.
    rows, mark = local.read_rows(taken, FOOTPRINT_BYTES), checkout_mark(root)
    local.remove(taken)
    ours = [row for row in rows if row.get("checkout") == mark]
    # A memory may have been restored meanwhile. This tells without parsing TOML.
    files = [(row, read_inside(root, str(row.get("file")), MEMORY_FILE_BYTES)) for row in ours]
    topics = [str(row.get("topic")) for row, text in files if b'"archived"' in (text or b"")]
    return _news_line(list(dict.fromkeys(topics))) if topics else ""


def _news_line(topics: list[str]) -> str:
    if len(topics) == 1:
        return (
            f"Retired {topics[0]}, which never fired; undo with `deltadictum restore {topics[0]}`."
        )
    named, more = ", ".join(topics[:_TOPICS_NAMED]), len(topics) - _TOPICS_NAMED
    named += f" and {more} more, listed by `deltadictum health`" if more > 0 else ""
    return (
        f"Retired {len(topics)} memories that never fired ({named}); "
        "undo with `deltadictum restore TOPIC`."
    )


def _note_muted(session: Session) -> None:
    """Record the muted topics, which may be unmuted before maintenance reads this session."""
    for name in ("local/settings.json", "config.json"):
        try:
            data = parse_json(read_inside(session.root, f".dd/{name}", MEMORY_FILE_BYTES) or b"{}")
        except ValueError:
            continue
        if isinstance(data, dict) and (topics := data.get("muted")):
            local.append_rows(f"{session.folder()}/{MUTED}", [{"topics": topics}], FOOTPRINT_BYTES)
