"""Finding and reading memory files, for `Store` and for the compiler of the index."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from attrs import frozen

from deltadictum_core import limits
from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.places import MEMORIES as MEMORIES
from deltadictum_core.machine.places import memories_in, personal_root
from deltadictum_core.model.convert import from_data
from deltadictum_core.model.documents import decode_text, parse_document, placed
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.problems import InvalidFile, InvalidMemory, Problem

_SUFFIXES = (".toml", ".json")
_LITTER_NAMES = ("manifest.json", "readme.md", "thumbs.db", "desktop.ini")
_LITTER_SUFFIXES = ("~", "#", ".bak", ".orig", ".rej", ".swp", ".tmp")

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


def memories_folder(root: Path) -> Path:
    """The folder of a store's files. It may not exist yet.

    In a repository it is never reached through a link. A person may link to their own.
    """
    folder = memories_in(str(root))
    for step in () if root == Path(personal_root() or "/") else (".dd", folder):
        if system.file_type(f"{root}/{step}") not in (0, system.FOLDER):
            raise DDError(f"{step} is a symbolic link or a file; make it a real folder")
    return Path(root, folder)


def memory_files(root: Path) -> list[str]:
    """The sorted names of the memory files. DDError if the folder as a whole cannot be used."""
    return list_folder(root)[0]


def list_folder(root: Path) -> tuple[list[str], list[str]]:
    """The names of the memory files, and of strays that a person may have meant as memories."""
    try:
        found = sorted(os.listdir(memories_folder(root)))
    except FileNotFoundError:
        found = []
    except OSError as error:
        raise DDError(f"cannot list {MEMORIES}: {error.strerror}; check its permissions") from None
    names: list[str] = []
    strays: list[str] = []
    for name in found:
        lower = name.lower()
        if not (name[0] == "." or lower in _LITTER_NAMES or lower.endswith(_LITTER_SUFFIXES)):
            (names if lower.endswith(_SUFFIXES) else strays).append(name)
    if len(names) > limits.MEMORIES:
        raise DDError(
            f"{MEMORIES} holds {len(names):,} files and the limit is {limits.MEMORIES:,}; "
            "move some elsewhere"
        )
    return _without_converted(root, names), strays


def _without_converted(root: Path, names: list[str]) -> list[str]:
    """Leave out a JSON memory whose conversion stopped after its TOML file was written."""
    present = set(names)
    twins = [name for name in names if name.endswith(".json") and f"{name[:-5]}.toml" in present]
    converted = {name for name in twins if _same_memory(root, name, f"{name[:-5]}.toml")}
    return [name for name in names if name not in converted] if converted else names


def _same_memory(root: Path, first: str, second: str) -> bool:
    old, new = _read(root, first, {}).memory, _read(root, second, {}).memory
    return bool(old and new and (old.id, old.topic) == (new.id, new.topic))


def read_content(root: Path, name: str) -> bytes:
    """The bytes of a regular file directly in `.dd/memories`, to one past the size limit."""
    if not is_plain_name(name):
        raise _refused(name, "is not the name of a memory file; rename it")
    path = f"{root}/{memories_in(str(root))}/{name}"
    content = read_file(path, limits.MEMORY_FILE_BYTES)
    if content is not None:
        return content
    causes = {
        0: "does not exist; check the name",
        system.LINK: "is a symbolic link, which DD does not follow; replace it with the file",
        system.FILE: "cannot be read; check its permissions",
    }
    raise _refused(name, causes.get(system.file_type(path), "is not a regular file; remove it"))


def is_plain_name(name: str) -> bool:
    separators = "/\\:\0" if system.WINDOWS else "/\0"
    return name.lower().endswith(_SUFFIXES) and not any(char in name for char in separators)


def parse_memory(content: bytes | str, name: str) -> Memory:
    """The memory in a file called `name`, or InvalidMemory with each bad field and its line."""
    size = len(content if isinstance(content, bytes) else system.encode(content))
    if size > limits.MEMORY_FILE_BYTES:
        raise _refused(name, f"is larger than {limits.MEMORY_FILE_BYTES // 1024} KB; shorten it")
    file = file_path(name)
    try:
        text = decode_text(content, file)
        data = parse_document(text, file)
    except InvalidFile as error:
        raise InvalidMemory(error.problems) from None
    try:
        return from_data(data, os.path.splitext(os.path.basename(name))[0])
    except InvalidMemory as error:
        raise InvalidMemory(placed(error.problems, text, file)) from None


def place_in_file(problems: list[Problem], root: Path, name: str) -> list[Problem]:
    """`problems` with the memory's file, and each field's line in it."""
    if not problems:
        return []
    try:
        text = decode_text(read_content(root, name))
    except DDError:
        text = ""  # The file has just gone: its problems stay at line 1.
    return placed(problems, text, file_path(name))


def file_path(name: str) -> str:
    """The path from the root of a memory file. A `name` that has folders is one already."""
    return name if "/" in name else f"{MEMORIES}/{name}"


def _refused(name: str, message: str) -> InvalidMemory:
    return InvalidMemory([Problem(file_path(name), 1, "", message)])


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
