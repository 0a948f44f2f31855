"""Putting the memories that an agent's call deleted or retired before a person."""

from fnmatch import fnmatchcase
from pathlib import Path

from attrs import evolve

from deltadictum_core.api.model import RETIRED, Memory
from deltadictum_core.api.store import (
    Entry,
    Step,
    Transaction,
    detail,
    file_path,
    last_compiled,
    mark,
    noted,
    parse_memory,
)
from deltadictum_core.api.system import file_type, sha256


def before_call(root: Path, patterns: list[str]) -> dict[str, tuple[Memory, bytes]]:
    """The live memories and candidates that `patterns` name, as the pre-tool hook compiled them.

    Git would not do: what DD or a person saved today may be in no commit yet.
    """
    found = {}
    for name, content in last_compiled(root).items() if patterns else ():
        if any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns):
            found[name] = parse_memory(content, name), content
    return {name: each for name, each in found.items() if each[0].status not in RETIRED}


def bring_back_deleted(change: Transaction, before: dict[str, tuple[Memory, bytes]]) -> list[str]:
    """Write deleted files again, and give their names. A memory that only moved was not deleted."""
    present = {key for entry in change.snapshot.entries for key in (entry.memory.id, entry.version)}
    steps = [
        Step(name, None, content)
        for name, (memory, content) in before.items()
        if present.isdisjoint((memory.id, sha256(content)))
        and not file_type(f"{change.root}/{file_path(name)}")
    ]
    change.steps += steps
    return [step.name for step in steps]


def mark_retired(change: Transaction, entry: Entry, was: Memory | None = None) -> None:
    """Record that it was an agent who took `entry` out of use."""
    memory = entry.memory
    why = detail(memory, "archived", "why") or detail(memory, "rejected", "why")
    status = was.status if was else detail(memory, "archived", "was")
    record = mark("agent", change.now, why) | ({"was": status} if status else {})
    change.put(entry, evolve(noted(memory, archived=record), status="archived"))


def is_retired(entry: Entry) -> bool:
    return entry.memory.status in RETIRED
