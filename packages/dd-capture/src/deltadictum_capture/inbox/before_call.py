"""The memory files as they stood just before a call that may change them.

Git would not do: what DD or a person saved today may be in no commit yet.
"""

import os
import time
from fnmatch import fnmatchcase

from deltadictum_core.api import local
from deltadictum_core.api.events import Call
from deltadictum_core.api.footprint import FOOTPRINT
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import (
    FOLDER,
    MEMORY_FILE_BYTES,
    encode,
    file_type,
    read_file,
    sha256,
)

_MOST_BYTES = 1 << 30
_FIRST_CALL_SECONDS = 60
# A parallel call may have left its row after this one did its work.
_PARALLEL_SECONDS = 10


class BeforeCall:
    """`at` is when the call began, and `contents` has the memory files that it names.

    A named file that was written after `named_at` is the call's doing.
    """

    def __init__(self, at: float, named_at: float, contents: dict[str, bytes]) -> None:
        self.at, self.named_at, self.contents = at, named_at, contents


def save_before(session: Session, call: Call, patterns: list[str]) -> None:
    folder = f"{session.root}/.dd/memories"
    names = os.listdir(folder) if patterns and file_type(folder) == FOLDER else []
    rows = [
        {"name": name, "content": content.decode("latin-1")}
        for name in names
        if any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
        if (content := read_file(f"{folder}/{name}", MEMORY_FILE_BYTES))
    ]
    local.remove(path := _path(session, call))
    local.append_rows(path, rows, _MOST_BYTES)


def take_before(session: Session, call: Call) -> BeforeCall:
    """What `save_before` kept. If no hook ran before the call, it began after the last row."""
    path = _path(session, call)
    stamps = [each for each in (path, f"{session.folder()}/{FOOTPRINT}") if file_type(each)]
    at = os.lstat(stamps[0]).st_mtime if stamps else time.time() - _FIRST_CALL_SECONDS
    contents = {
        name: str(row.get("content")).encode("latin-1", "replace")
        for row in local.read_rows(path, _MOST_BYTES)
        if (name := str(row.get("name"))) == os.path.basename(name)
    }
    named_at = at if file_type(path) else at - _PARALLEL_SECONDS
    local.remove(path)
    return BeforeCall(at, named_at, contents)


def _path(session: Session, call: Call) -> str:
    what = call.command or "\n".join([event.path for event in call.events])
    key = sha256(encode(session.root + session.agent + what))[:16]
    return f"{session.folder()}/before-{key}.jsonl"
