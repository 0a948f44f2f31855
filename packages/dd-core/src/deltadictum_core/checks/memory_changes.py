"""The memories that a branch changed or removed: one could pass its checks by dropping them."""

from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve, frozen

from deltadictum_core.errors import DDError
from deltadictum_core.machine import git
from deltadictum_core.model.documents import decode_text
from deltadictum_core.model.memory import Memory, Review
from deltadictum_core.model.status import LIVE, effective_statuses
from deltadictum_core.store.files import MEMORIES, parse_memory
from deltadictum_core.store.store import Snapshot


@frozen
class MemoryChange:
    topic: str
    what: str


def memory_changes(root: str, commit: str, paths: list[str], now: Snapshot) -> list[MemoryChange]:
    """What became of the memories that were live at `commit`. `paths` differ from it."""
    changed = {path for path in paths if path.rpartition("/")[0] == MEMORIES}
    then = [entry.memory for entry in now.entries if entry.path not in changed]
    then += _memories_at(root, commit, sorted(changed))
    found = {
        (memory.topic, what)
        for memory, status in zip(then, effective_statuses(then), strict=True)
        if status in LIVE and (what := _fate(memory, now))
    }
    return [MemoryChange(*change) for change in sorted(found)]


def _memories_at(root: str, commit: str, paths: list[str]) -> Iterator[Memory]:
    for path, data in git.read_blobs(root, commit, paths).items():
        with suppress(DDError):  # A file that could not be read was never in force.
            yield parse_memory(decode_text(data), path.rpartition("/")[2])


def _fate(old: Memory, now: Snapshot) -> str:
    same = now.with_id(old.id)
    heirs = [entry for entry in same if entry.is_live] or now.live_on(old.topic)
    if not heirs:
        fate = same[0].status if same else "removed"
        return f"memory {fate}, with its check" if old.check else f"memory {fate}"
    new = heirs[0].memory
    if old.check and new.check != old.check:
        return "check changed" if new.check else "check removed"
    if old.hold and not new.hold:
        return "hold removed"
    if new.check != old.check:
        return "check added"
    return "memory changed" if _substance(old) != _substance(new) else ""


def _substance(memory: Memory) -> Memory:
    """The memory without the records that a review or a new file name changes."""
    return evolve(memory, id="", review=Review(), evidence=(), created=None, updated=None)
