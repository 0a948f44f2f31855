"""Changing several files as one: stage the contents, write a journal, then move them in.

All that needs disk space happens before the first memory is touched. Callers order the steps so
that stopping after any of them is harmless, since the journal may be deleted with `.dd/local/`.
The caller holds the lock.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from deltadictum_core import limits
from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.machine.paths import read_file
from deltadictum_core.state import local
from deltadictum_core.store import disk
from deltadictum_core.store.files import MEMORIES, is_plain_name, memories_folder

STAGING = "transaction"
_JOURNAL_BYTES = 64 * 1024 * 1024

# A file's name with its version before and after; an empty version is no file.
_Planned = tuple[str, str, str]


@frozen
class FileChange:
    """One file's content before and after a change; None where there is no file."""

    name: str
    before: bytes | None
    after: bytes | None


class ChangedMeanwhile(DDError):
    """A file is no longer the version that the change began from."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{MEMORIES}/{name} changed since it was read; look at it again and retry")


def commit(root: Path, steps: Sequence[FileChange]) -> None:
    folder = memories_folder(root)
    folder.mkdir(exist_ok=True)
    staging = disk.local_folder(root, STAGING)
    plan = [(step.name, _version(step.before), _version(step.after)) for step in steps]
    try:
        _stage(steps, plan, staging, folder)
        _apply(0, plan[0], staging, folder)
    except (OSError, DDError):
        _discard(staging)
        raise
    try:
        _apply_from(1, plan, staging, folder)
    except OSError as error:
        raise DDError(
            f"{disk.refusal(error)}; the change is part done and nothing is lost"
        ) from error
    except DDError as error:
        _discard(staging)
        raise DDError(f"the change is only part done: {error}") from None
    _discard(staging)


def _stage(steps: Sequence[FileChange], plan: list[_Planned], staging: Path, folder: Path) -> None:
    disk.write_all_new(
        [
            (staging / str(number), step.after, folder / step.name)
            for number, step in enumerate(steps)
            if step.after is not None
        ]
    )
    for name, before, _ in plan:
        if _version_on_disk(folder / name) != before:
            raise ChangedMeanwhile(name)
    # No clone can reproduce a file's stamp, so a journal that arrives through git is void.
    disk.write_new(staging / "seal", b"")
    journal = {"seal": system.stamp(str(staging / "seal")), "steps": plan}
    disk.replace_file(staging / "journal.json", json.dumps(journal).encode())
    disk.sync_folder(staging)


def roll_forward(root: Path) -> bool:
    """Finish the change that a crash cut short, up to the first file that was edited since."""
    if not is_pending(root):
        return False
    staging = disk.local_folder(root, STAGING)
    plan = _read_plan(staging)
    with suppress(DDError):
        _apply_from(0, plan, staging, memories_folder(root))
    _discard(staging)
    return bool(plan)


def is_pending(root: Path) -> bool:
    return bool(system.file_type(f"{root}/.dd/local/{STAGING}"))


def _read_plan(staging: Path) -> list[_Planned]:
    seal = system.stamp(str(staging / "seal"))
    try:
        journal = json.loads(read_file(str(staging / "journal.json"), _JOURNAL_BYTES) or b"")
        if not seal or journal["seal"] != seal:
            return []
        plan = [(str(name), str(before), str(after)) for name, before, after in journal["steps"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []
    return plan if all(is_plain_name(name) for name, _, _ in plan) else []


def _apply_from(first: int, plan: list[_Planned], staging: Path, folder: Path) -> None:
    for number in range(first, len(plan)):
        _apply(number, plan[number], staging, folder)
    disk.sync_folder(folder)


def _apply(number: int, step: _Planned, staging: Path, folder: Path) -> None:
    name, before, after = step
    staged, current = staging / str(number), _version_on_disk(folder / name)
    if current == after:
        return
    # A staged file that is gone was moved in already, and a person has since put the old one back.
    if current != before or (after and _version_on_disk(staged) != after):
        raise ChangedMeanwhile(name)
    if after:
        disk.move(staged, folder / name)
    else:
        (folder / name).unlink()


def _discard(staging: Path) -> None:
    with suppress(OSError):
        local.remove(str(staging / "journal.json"))
        local.remove(str(staging))


def _version(content: bytes | None) -> str:
    return "" if content is None else system.sha256(content)


def _version_on_disk(path: Path) -> str:
    content = read_file(str(path), limits.MEMORY_FILE_BYTES)
    return "unreadable" if content is None and system.file_type(str(path)) else _version(content)
