"""One project's memories and repository, kept current without the editor's help."""

import time
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from deltadictum_core.api import git, system
from deltadictum_core.api.lint import Context, Coverage
from deltadictum_core.api.model import Evidence, load_settings
from deltadictum_core.api.sources import PROJECT, CombinedStore, packages_above
from deltadictum_core.api.store import (
    Entry,
    SearchIndex,
    Snapshot,
    compile_trigger,
    index_of_entries,
)
from deltadictum_core.api.system import DDError

# Looking for changes may take one part in this many of the server's time.
_IDLE_RATIO = 25
_COVERAGE_SECONDS = 10
# A commit, checkout, reset or `git mv` writes at least one of these.
_GIT_FILES = ("HEAD", "logs/HEAD", "index")


class Memories:
    """What one person is shown: the live memories, less the topics they muted."""

    def __init__(self, root: Path, snapshot: Snapshot, muted: tuple[str, ...]) -> None:
        shown = [entry for entry in snapshot.live if entry.memory.topic not in muted]
        self.by_id = {entry.memory.id: entry for entry in shown}
        self.index = index_of_entries(shown, root)

    @cached_property
    def symbol_triggers(self) -> list[tuple[Entry, dict[str, Any]]]:
        return [
            (entry, compile_trigger(trigger, self.index.fold_case))
            for entry in self.by_id.values()
            for trigger in entry.memory.triggers
            if trigger.symbols
        ]

    @cached_property
    def citations(self) -> dict[str, list[tuple[Entry, Evidence]]]:
        """By path, the evidence that cites a file."""
        cited = defaultdict(list)
        for entry in self.by_id.values():
            for item in entry.memory.evidence:
                if item.type == "file" and item.path:
                    cited[item.path].append((entry, item))
        return dict(cited)


class OpenProject:
    """`generation` rises when the memories or git's state change; `saves` when any file does."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.store = CombinedStore(root)
        self._met: set[str] = set()
        self.snapshot = self._empty = Snapshot(())
        self.memories = Memories(root, self.snapshot, ())
        self.generation = self.saves = 0
        self.fault = ""
        self._muted: tuple[str, ...] = ()
        self._git_folder = ""
        self._git_stamps: list[str] = []
        self._commits: list[str] | None = None
        self._branch: str | None = None
        self._next_look = 0.0
        self._coverage: tuple[float, Coverage] | None = None
        self._search: SearchIndex | None = None

    def meet(self, path: str) -> None:
        """Take in the packages above an open file, if one is new."""
        root = self.root.as_posix()
        real = system.real_name(root, system.relative(path, root) or "")
        if new := set(packages_above(system.absolute(real, root), root)) - self._met:
            self._met |= new
            self._look_for_packages()

    def _look_for_packages(self) -> None:
        self.store.look_for_packages(f"{self.root.as_posix()}/{folder}" for folder in self._met)
        self._next_look = 0.0

    def refresh(self, *, files_changed: bool = False) -> None:
        """Notice what changed on disk. A large store is looked at less often, unless told."""
        if not files_changed and time.monotonic() < self._next_look:
            return
        started = time.process_time()
        if (stamps := self._stamps()) != self._git_stamps and self._git_stamps:
            self._look_for_packages()
        snapshot, muted = self._load(), load_settings(self.root).muted
        store_changed = snapshot is not self.snapshot or muted != self._muted
        if store_changed:
            self.snapshot, self._muted = snapshot, muted
            self.memories = Memories(self.root, snapshot, muted)
        else:
            self._next_look = time.monotonic() + (time.process_time() - started) * _IDLE_RATIO
        if store_changed or stamps != self._git_stamps:
            self._git_stamps = stamps
            self._commits = self._branch = self._coverage = None
            self.generation += 1
        if files_changed:
            self.saves, self._coverage = self.saves + 1, None

    def _load(self) -> Snapshot:
        try:
            snapshot, self.fault = self.store.load(), ""
        except DDError as error:
            snapshot, self.fault = self._empty, str(error)
        return snapshot

    def _stamps(self) -> list[str]:
        if not self._git_folder and git.top_level(self.root.as_posix()):
            self._git_folder = git.git_text(self.root, "rev-parse", "--absolute-git-dir") or "."
        folder = self._git_folder
        return [system.stamp(f"{folder}/{name}") for name in _GIT_FILES if folder]

    def commits(self) -> list[str]:
        """The commits whose findings count as old: HEAD, and what is being merged into it."""
        if self._commits is None:
            found = (git.commit_named(self.root, name) for name in ("HEAD", "MERGE_HEAD"))
            self._commits = [commit for commit in found if commit]
        return self._commits

    def branch(self) -> str:
        if self._branch is None:
            self._branch = git.current_branch(self.root.as_posix())
        return self._branch

    def coverage(self) -> Coverage:
        if self._coverage is None or time.monotonic() > self._coverage[0]:
            self._coverage = (time.monotonic() + _COVERAGE_SECONDS, Coverage.of(self.root))
        return self._coverage[1]

    def lint_context(self) -> Context:
        """For a memory's file, which is judged among those of its own source."""
        own = self._empty if self.fault else self.store.store_of(PROJECT).load()
        return Context(self.root, own, self.coverage())

    def search(self, query: str, limit: int) -> list[Entry]:
        live = {entry.memory.id: entry for entry in self.snapshot.live}
        if not query.strip():
            return list(live.values())[:limit]
        self._search = self._search or SearchIndex()
        self._search.update(entry.memory for entry in live.values())
        return [live[found.memory.id] for found in self._search.search(query, limit)]
