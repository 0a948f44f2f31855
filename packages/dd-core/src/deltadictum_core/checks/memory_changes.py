"""The memories that a branch changed or removed: one could pass its checks by dropping them."""

import re
from contextlib import suppress
from typing import Any

from attrs import evolve, frozen

from deltadictum_core.checks.comparisons import WorkTreeChanges
from deltadictum_core.checks.moved_files import MovedFiles
from deltadictum_core.errors import DDError
from deltadictum_core.machine import git
from deltadictum_core.model.documents import decode_text
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.status import LIVE, effective_statuses
from deltadictum_core.settings import CONFIG
from deltadictum_core.sources.source import SWITCHED_OFF, Standing
from deltadictum_core.store.files import parse_memory
from deltadictum_core.store.store import Entry, Snapshot

_MEMORY_FOLDER = re.compile(r"(.*/)?\.dd/memories|\.dd/packs/[^/]+/memories")


@frozen
class MemoryChange:
    topic: str
    what: str
    path: str

    @property
    def weakens(self) -> bool:
        """Whether less may now be checked or held."""
        return self.what != "check added" and ("check" in self.what or "hold" in self.what)


def memory_changes(changes: WorkTreeChanges, now: Snapshot) -> list[MemoryChange]:
    """What became of the memories that were live where the branch began."""
    root, commit, paths = changes.root, changes.commits[0], changes.paths
    renamed = MovedFiles(changes).renamed_sources(now.entries)
    by_folder: dict[str, set[str]] = {}
    for path in paths:
        if _MEMORY_FOLDER.fullmatch(folder := path.rpartition("/")[0]):
            by_folder.setdefault(folder, set()).add(path)
    found = _newly_silenced(root, commit, paths, now)
    for folder, changed in sorted(by_folder.items()):
        as_written = [
            evolve(entry, memory=entry.written or entry.memory, standing=Standing())
            for entry in now.entries
            if entry.source.folder == renamed.get(folder, folder)
        ]
        found += _changes_in_source(root, commit, changed, Snapshot(tuple(as_written)))
    return found


def _newly_silenced(root: str, commit: str, paths: list[str], now: Snapshot) -> list[MemoryChange]:
    """The memories that the branch switched off, or overrode with a new one in another source."""
    yielding = [e for e in now.entries if e.standing != Standing() and e.source.kind != "personal"]
    causes = {
        entry.path: [CONFIG]
        if entry.standing.silenced == SWITCHED_OFF
        else [
            it.path for it in now.live_on(entry.memory.topic) if it.source.rank < entry.source.rank
        ]
        for entry in yielding
    }
    touched = sorted({path for each in causes.values() for path in each}.intersection(paths))
    before = git.read_blobs(root, commit, touched)
    return [
        MemoryChange(entry.memory.topic, _yielded(entry), path)
        for entry in yielding
        for path in causes[entry.path]
        if path in touched and entry.memory.topic.encode() not in before.get(path, b"")
    ]


def _yielded(entry: Entry) -> str:
    how = SWITCHED_OFF if entry.standing.silenced == SWITCHED_OFF else "overridden"
    with_it = ", with its check" if entry.memory.check else ""
    return f"the {entry.source.kind}'s memory {how}{with_it}"


def _changes_in_source(
    root: str, commit: str, changed: set[str], now: Snapshot
) -> list[MemoryChange]:
    names = {path.rpartition("/")[2] for path in changed}
    then = {entry.path: entry.memory for entry in now.entries if entry.name not in names}
    for path, data in git.read_blobs(root, commit, sorted(changed)).items():
        with suppress(DDError):  # A file that could not be read was never in force.
            then[path] = parse_memory(decode_text(data), path.rpartition("/")[2])
    statuses = effective_statuses(list(then.values()))
    found = {
        (memory.topic, what): path
        for (path, memory), status in zip(then.items(), statuses, strict=True)
        if status in LIVE and (what := _fate(memory, now))
    }
    return [MemoryChange(*change, path) for change, path in sorted(found.items())]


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
    # A review or a new file name changes these, and leaves what the memory says as it was.
    records: dict[str, Any] = dict.fromkeys(("id", "review", "evidence", "created", "updated"))
    return "memory changed" if evolve(old, **records) != evolve(new, **records) else ""
