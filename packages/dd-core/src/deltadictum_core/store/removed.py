"""Memory files that an agent deleted, kept in `.dd/local/removed/` until a person has decided.

The work tree stays as the agent left it, since the deletion may be part of a merge or a commit.
A copy whose deletion a person agreed to moves on to `decided/` in that folder.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from deltadictum_core import limits
from deltadictum_core.machine import system
from deltadictum_core.machine.paths import read_file
from deltadictum_core.model.problems import InvalidMemory
from deltadictum_core.state import local
from deltadictum_core.state.local import REMOVED
from deltadictum_core.store.files import file_path, is_plain_name, parse_memory
from deltadictum_core.store.marks import mark, noted
from deltadictum_core.store.store import Entry, Snapshot

DECIDED = f"{REMOVED}/decided"


def keep_removed(root: Path, name: str, content: bytes) -> None:
    local.replace_file(f"{local.ensure_folder(root.as_posix(), REMOVED)}/{name}", content)


def removed_entries(root: Path, snapshot: Snapshot, folder: str = REMOVED) -> list[Entry]:
    """The kept copies of memories that are still gone, each shown as archived by an agent."""
    return [entry for entry, _ in removed_copies(root, snapshot, folder)]


def removed_copies(
    root: Path, snapshot: Snapshot, folder: str = REMOVED
) -> Iterator[tuple[Entry, bytes]]:
    place = local.existing_folder(root.as_posix(), folder)
    for name in filter(is_plain_name, sorted(os.listdir(place)) if place else ()):
        content = read_file(f"{place}/{name}", limits.MEMORY_FILE_BYTES) or b""
        with suppress(InvalidMemory):
            memory = parse_memory(content, name)
            if not (snapshot.with_id(memory.id) or system.file_type(f"{root}/{file_path(name)}")):
                record = mark("agent", "", "its file was deleted", was=memory.status)
                shown = evolve(noted(memory, archived=record), status="archived")
                yield Entry(shown, name, "archived", system.sha256(content)), content


def move_copy(root: Path, name: str, source: str, target: str) -> None:
    """Move a copy between `REMOVED` and `DECIDED`, and date it."""
    moved = f"{local.ensure_folder(root.as_posix(), target)}/{name}"
    system.replace(f"{local.ensure_folder(root.as_posix(), source)}/{name}", moved)
    os.utime(moved)
