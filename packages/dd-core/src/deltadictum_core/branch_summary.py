"""The memories that bear on a branch's changes, for whoever reviews it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import asdict, frozen

from deltadictum_core.call_scope import CallScope
from deltadictum_core.checks.comparisons import WorkTreeChanges, work_tree_changes
from deltadictum_core.checks.memory_changes import MemoryChange, memory_changes
from deltadictum_core.checks.versions import Version
from deltadictum_core.decision import decide
from deltadictum_core.events import Call, Event
from deltadictum_core.index.build import index_of_entries
from deltadictum_core.machine import git
from deltadictum_core.machine.paths import is_dd_file
from deltadictum_core.model.memory import Evidence
from deltadictum_core.store import evidence
from deltadictum_core.store.citations import has_changed
from deltadictum_core.store.store import Entry, Snapshot


@frozen
class StaleEvidence:
    entry: Entry
    item: Evidence

    @property
    def place(self) -> str:
        lines = self.item.lines
        return f"{self.item.path}:{lines[0]}-{lines[1]}" if lines else str(self.item.path)


@frozen
class BranchSummary:
    """`files` has every changed file, each with its memories, the most specific first."""

    base: str
    commit: str
    files: dict[str, list[Entry]]
    stale: list[StaleEvidence]
    altered: list[MemoryChange]

    def groups(self) -> list[tuple[list[str], list[Entry]]]:
        """The files that have memories. Those with the very same ones go together."""
        groups: dict[frozenset[str], tuple[list[str], list[Entry]]] = {}
        for path, entries in self.files.items():
            if entries:
                same = frozenset(entry.path for entry in entries)
                groups.setdefault(same, ([], entries))[0].append(path)
        return list(groups.values())

    def to_data(self) -> dict[str, Any]:
        return {
            "base": self.commit,
            "files": [
                {"path": path, "memories": list(map(_memory_data, entries))}
                for path, entries in self.files.items()
            ],
            "stale_evidence": [
                _memory_data(it.entry) | {"path": it.item.path, "lines": it.item.lines}
                for it in self.stale
            ],
            "memory_changes": [asdict(change) for change in self.altered],
        }


def _memory_data(entry: Entry) -> dict[str, Any]:
    said = {key: getattr(entry.memory, key) for key in ("topic", "id", "kind", "title", "body")}
    return said | {"source": entry.source.label, "file": entry.path}


def summarise_branch(root: Path, snapshot: Snapshot, base: str) -> BranchSummary:
    """The branch is the work tree, against the commit at which it left `base`."""
    changes = work_tree_changes(root.as_posix(), base)
    paths = sorted(path for path in changes.paths if not is_dd_file(path))
    scope = CallScope(index_of_entries(snapshot.live, root), Call(list(_events(changes, paths))))
    decision = decide([scope], turn_checks=True)
    by_file = {entry.path: entry for entry in snapshot.live}
    files: dict[str, dict[str, Entry]] = {path: {} for path in paths}
    for memory, path in [*((it.memory, it.event.path) for it in decision.hits), *decision.judged]:
        files.get(path, {})[memory.file] = by_file[memory.file]
    commit = changes.commits[0]
    return BranchSummary(
        base,
        commit,
        {path: list(entries.values()) for path, entries in files.items()},
        list(_made_stale(root, snapshot, commit, set(changes.paths))),
        memory_changes(changes, snapshot),
    )


def _events(changes: WorkTreeChanges, paths: list[str]) -> Iterator[Event]:
    """What an agent would have done to make each change, with the lines added and removed."""
    changes.prepare(paths)
    for path, (before, *_) in changes.earlier(paths).items():
        old, new = (it.text or "" for it in (before, Version(changes.current(path))))
        text = "\n".join(sorted(set(old.split("\n")) ^ set(new.split("\n"))))
        yield Event("read", path)
        yield Event("edit" if before.exists else "write", path, text)


def _made_stale(
    root: Path, snapshot: Snapshot, commit: str, changed: set[str]
) -> Iterator[StaleEvidence]:
    cited = [(e, item) for e in snapshot.live for item in e.memory.evidence if item.path in changed]
    [before] = git.read_checked_out(root, [commit], sorted({str(it.path) for _, it in cited}))
    for entry, item in cited:
        old = before.get(str(item.path))
        held = old is not None and evidence.holds(old, item.lines, item.sha256, item.size)
        # What the branch itself cites has no earlier state in which it held.
        if (held or entry.path in changed) and has_changed(root, item):
            yield StaleEvidence(entry, item)
