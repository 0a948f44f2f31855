"""What a memory said before an agent rewrote it, for the person who reviews the change.

`.dd/local/rewritten/` has a copy, since what a person saved today may be in no commit yet. Its
name holds the time of the agent's change, so it is never taken for the start of a later one.
"""

import re
from contextlib import suppress
from pathlib import Path

from deltadictum_core import limits
from deltadictum_core.machine.file_history import versions_of
from deltadictum_core.machine.paths import read_file
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.problems import InvalidMemory
from deltadictum_core.state import local
from deltadictum_core.store.files import file_path, parse_memory
from deltadictum_core.store.marks import detail
from deltadictum_core.store.store import Entry

_FOLDER = "rewritten"


def is_agents_change(memory: Memory) -> bool:
    """Whether an agent wrote the file itself, and no person has read it since."""
    return not memory.reviewed and detail(memory, "accepted", "by") == "agent"


def keep_rewritten(root: Path, name: str, before: bytes, now: str) -> None:
    """Keep what the file held. Through several changes by agents, that is the first version."""
    folder = local.ensure_folder(root.as_posix(), _FOLDER)
    if (memory := _parsed(before, name)) and is_agents_change(memory):
        first = f"{folder}/{_copy_name(name, detail(memory, 'accepted', 'at'))}"
        before = read_file(first, limits.MEMORY_FILE_BYTES) or b""
        local.remove(first)
    if before:
        local.replace_file(f"{folder}/{_copy_name(name, now)}", before)


def before_rewrite(root: Path, entry: Entry) -> tuple[Memory, bytes] | None:
    """The memory and its file before an agent's change: the copy, or git's last reviewed one."""
    if not is_agents_change(entry.memory):
        return None
    if folder := local.existing_folder(root.as_posix(), _FOLDER):
        copy = _copy_name(entry.name, detail(entry.memory, "accepted", "at"))
        content = read_file(f"{folder}/{copy}", limits.MEMORY_FILE_BYTES) or b""
        if memory := _parsed(content, entry.name):
            return memory, content
    for content in versions_of(root, file_path(entry.name)):
        memory = _parsed(content, entry.name)
        if memory and memory.reviewed and memory.id == entry.memory.id:
            return memory, content
    return None


def _copy_name(name: str, time: str) -> str:
    return re.sub(r"\D", "", time) + f"-{name}"


def _parsed(content: bytes, name: str) -> Memory | None:
    with suppress(InvalidMemory):
        return parse_memory(content, name)
    return None
