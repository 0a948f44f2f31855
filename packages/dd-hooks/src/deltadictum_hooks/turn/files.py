"""Noting how files stand, as checksums, to trace a finding to the write that made it."""

from deltadictum_core.api.checks import CheckRunner, Version
from deltadictum_core.api.events import Event
from deltadictum_core.api.index import Index
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    JUDGED_FILE_BYTES,
    LINK,
    WINDOWS,
    ancestors,
    file_type,
    os,
    read_inside,
)
from deltadictum_hooks.turn import calls


def changed_at(root: str, path: str) -> int:
    """When a file last changed, even if its mtime was kept. A deleted one has its folder's."""
    for place in ancestors(f"{root}/{path}"):
        try:
            found = os.lstat(place)
        except (OSError, ValueError):
            continue
        return max(found.st_mtime_ns, found.st_ctime_ns) if WINDOWS else found.st_ctime_ns
    return 0


def version_on_disk(root: str, path: str) -> Version:
    is_link = file_type(f"{root}/{path}") == LINK
    return Version(None if is_link else read_inside(root, path, JUDGED_FILE_BYTES))


def note_files(session: Session, index: Index, paths: list[str]) -> dict[str, Version]:
    """Add a `file` row for each path that a check judges, and return those files."""
    runner, rows, versions = CheckRunner(), [], {}
    for path in dict.fromkeys(paths):
        if memories := index.checks_on(path):
            versions[path] = version_on_disk(index.root, path)
            row = {"type": "file", "path": path, "changed": changed_at(index.root, path)}
            rows.append(row | versions[path].save(runner, memories, path))
    calls.append(session, calls.SEEN, rows)
    return versions


def note_before_change(session: Session, index: Index, changes: list[Event]) -> dict[str, str]:
    """Note the files that a call names. Returns the digest that it should leave, where known."""
    versions = note_files(session, index, [event.path for event in changes])
    texts: dict[str, str | None] = {path: file.text or "" for path, file in versions.items()}
    for event in changes:
        if (before := texts.get(event.path)) is not None:
            texts[event.path] = event.change.apply(before) if event.change else None
    return {
        path: Version(text.encode("utf-8", "replace")).digest()
        for path, text in texts.items()
        if text is not None
    }
