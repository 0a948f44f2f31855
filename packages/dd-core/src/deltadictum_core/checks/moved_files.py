"""Checks whose files a change moved away. Left as written, such a check would pass anything."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from attrs import evolve, frozen

from deltadictum_core.checks.changes import pair_renames
from deltadictum_core.checks.comparisons import WorkTreeChanges
from deltadictum_core.checks.versions import Version
from deltadictum_core.errors import DDError
from deltadictum_core.machine.places import MEMORIES
from deltadictum_core.matching.globs import covers, expand
from deltadictum_core.model.memory import Memory
from deltadictum_core.renames import follow_glob, globs_of, how_to_follow, with_globs
from deltadictum_core.sources.placing import placed_in_project
from deltadictum_core.sources.source import Source, glob_within
from deltadictum_core.store.files import parse_memory
from deltadictum_core.store.store import Entry


@frozen
class LostGlob:
    """A glob of a check's `paths` that the change emptied. `moved_to` is empty after a deletion."""

    entry: Entry
    glob: str
    moved_to: tuple[str, ...]

    def __str__(self) -> str:
        topic, moved = self.entry.memory.topic, self.moved_to
        lost = f"The check of {topic} lost its files: "
        if len(moved) == 1 and self.entry.source.kind in ("project", "package"):
            return f"{lost}{how_to_follow(self.glob, moved[0])}."
        place = "several places" if moved[1:] else "".join(moved)
        fate = f"moved to {place}" if moved else "covers no file now"
        fix = "correct it or remove it"
        if self.entry.source.is_read_only:
            fix = f"override it with a memory of your own, or run `deltadictum pack off {topic}`"
        return f"{lost}{self.glob} {fate}; {fix}."


class MovedFiles:
    def __init__(self, changes: WorkTreeChanges) -> None:
        self._changes = changes
        self._gone = changes.deleted()
        self._gone_from_packages = [path for path in self._gone if f"/{MEMORIES}/" in path]

    def lost_globs(self, entry: Entry) -> list[LostGlob]:
        globs = entry.memory.check.paths if entry.memory.check else ()
        parts = [part for glob in globs for part in expand(glob) if self._is_emptied(part)]
        return [LostGlob(entry, part, self._destinations(part)) for part in parts]

    def followed(self, entry: Entry) -> Memory:
        """The memory with a check that covers its files both before and after they moved."""
        memory = entry.memory
        if memory.check is None or not self._gone:
            return memory
        wider = {
            glob: (glob, *(new for part in expand(glob) for new in self._destinations(part)))
            for glob in globs_of(memory.check)
        }
        check = with_globs(memory.check, wider)
        # Where the change has pointed the check at the new place, old findings must stay old.
        left = filter(self._is_emptied, self._earlier_globs(entry) if check.paths else ())
        return evolve(memory, check=evolve(check, paths=(*check.paths, *left)))

    def _earlier_globs(self, entry: Entry) -> list[str]:
        if entry.path not in self._changes.paths:
            return []
        source = self._former_source(entry)
        path = f"{source.folder}/{entry.name}"
        for version in self._changes.earlier([path])[path][:1]:
            with suppress(DDError):  # The file is new, or could not be read.
                memory = parse_memory(version.text or "", entry.name)
                check = placed_in_project(memory, source, Path(self._changes.root)).check
                return [part for glob in (check.paths if check else ()) for part in expand(glob)]
        return []

    def _former_source(self, entry: Entry) -> Source:
        """Where a memory's file stood before the change, which may have moved its whole package."""
        ending = f"/{MEMORIES}/{entry.name}"
        gone = [path for path in self._gone_from_packages if path.endswith(ending)]
        moved = [path for path in gone if self._moves.get(path) == entry.path]
        return Source("package", moved[0].removesuffix(ending)) if moved else entry.source

    def renamed_sources(self, entries: Iterable[Entry]) -> dict[str, str]:
        """The old and the new folder of memories, for each package that moved as a whole."""
        pairs = {(self._former_source(entry), entry.source) for entry in entries}
        return {
            old.folder: new.folder
            for old, new in pairs
            if old != new and self._is_emptied(glob_within(old.name))
        }

    def _is_emptied(self, glob: str) -> bool:
        lost_one = any(covers([glob], path) for path in self._gone)
        return lost_one and not any(covers([glob], path) for path in self._files)

    def _destinations(self, glob: str) -> tuple[str, ...]:
        if not self._is_emptied(glob):
            return ()
        followed = follow_glob(glob, self._moves)
        rest = [new for old, new in self._moves.items() if covers([glob], old)]
        return (followed,) if followed else tuple(rest)

    @cached_property
    def _files(self) -> list[str]:
        return self._changes.all_files()

    @cached_property
    def _moves(self) -> dict[str, str]:
        """Old paths and new ones, paired by content, or by a name that one new file has."""
        changes = self._changes
        earlier = changes.earlier(changes.paths)
        gone = {path: earlier[path] for path in self._gone if earlier[path]}
        added = [path for path in changes.paths if not any(old.exists for old in earlier[path])]
        changes.prepare(added)
        new = {path: now for path in added if (now := Version(changes.current(path))).exists}
        moves = {old: path for path, old in pair_renames(new, gone).items()}
        by_name: dict[str, list[str]] = {}
        for path in new.keys() - moves.values():
            by_name.setdefault(Path(path).name, []).append(path)
        namesakes = {old: by_name.get(Path(old).name, []) for old in gone}
        return {old: found[0] for old, found in namesakes.items() if len(found) == 1} | moves
