"""The one reader of memory files, for `Store` and for the compiler of the index."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from attrs import frozen

from deltadictum_core.model.memory import Memory
from deltadictum_core.model.problems import InvalidMemory, Problem
from deltadictum_core.store.files import parse_memory, read_content

Kept = TypeVar("Kept")
# Memories by their file's name and content, which so need not be parsed again.
Parsed = dict[tuple[str, bytes], Memory]


@frozen
class MemoryFile:
    """`memory` is None for a file that is skipped, and `problems` then says why."""

    name: str
    content: bytes
    memory: Memory | None
    problems: tuple[Problem, ...] = ()


def read_changed(
    root: Path,
    stamps: Mapping[str, str],
    earlier: Mapping[str, tuple[str, Kept]],
    keep: Callable[[MemoryFile], Kept],
    parsed: Parsed | None = None,
) -> dict[str, tuple[str, Kept]]:
    """For each file in `stamps`, its stamp and what `keep` makes of it.

    A file is read only if its stamp differs from the one in `earlier`.
    """
    return {
        name: earlier[name]
        if name in earlier and earlier[name][0] == stamp
        else (stamp, keep(_read(root, name, parsed or {})))
        for name, stamp in stamps.items()
        if stamp  # The file was removed after the folder was listed.
    }


def _read(root: Path, name: str, parsed: Parsed) -> MemoryFile:
    try:
        content = read_content(root, name)
        return MemoryFile(name, content, parsed.get((name, content)) or parse_memory(content, name))
    except InvalidMemory as error:
        return MemoryFile(name, b"", None, error.problems)
