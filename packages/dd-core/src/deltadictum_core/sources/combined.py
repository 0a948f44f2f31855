"""The memories of all a project's sources, as one snapshot."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.machine.places import MEMORIES
from deltadictum_core.model.problems import Problem
from deltadictum_core.settings import CONFIG, LOCAL_SETTINGS
from deltadictum_core.sources.finding import find_packages, sources_of
from deltadictum_core.sources.placing import placed_in_project
from deltadictum_core.sources.precedence import Precedence, distinct_id
from deltadictum_core.sources.source import PERSONAL, PROJECT, Source
from deltadictum_core.store.removed import removed_entries
from deltadictum_core.store.store import Entry, Snapshot, Store


class CombinedStore:
    """Every source of the project at `root`. Like a `Store`, it reads again only what changed.

    It only reads: a change goes to `store_of(entry.source)`, which takes the same entry.
    Without `personal`, it holds the same on every machine. `near` is for `find_packages`.
    """

    def __init__(self, root: Path, *, personal: bool = True, near: Iterable[str] = ()) -> None:
        self.root = Path(root)
        self._personal = personal
        self._stores: dict[Source, Store] = {}
        self._combined: tuple[list[Snapshot], list[object], Snapshot] = ([], [], Snapshot(()))
        self.look_for_packages(near)

    def look_for_packages(self, near: Iterable[str] = ()) -> None:
        """Notice packages that are new. That asks git, so `load` does not do it."""
        self.packages = find_packages(self.root, near)

    @property
    def sources(self) -> list[Source]:
        return sources_of(self.root, self.packages, personal=self._personal)

    def store_of(self, source: Source) -> Store:
        """The source's own store, whose memories are as their files have them."""
        if source not in self._stores:
            self._stores[source] = Store(source.store_root(self.root))
        return self._stores[source]

    def store_to_change(self, source: Source) -> Store:
        if source.is_read_only:
            raise DDError(
                f"{source.label} is a copy, which is not changed here: override a topic with a "
                "memory of your own, or run `deltadictum pack off TOPIC`"
            )
        return personal_store() if source == PERSONAL else self.store_of(source)

    def load(self) -> Snapshot:
        """The memories now: the very same object as last time if nothing has changed."""
        sources = self.sources
        if sources == [PROJECT]:
            return self.store_of(PROJECT).load()
        parts = [self._load_part(source) for source in sources]
        roots = [source.store_root(self.root) for source in sources]
        stamps = [system.stamp(f"{it}/{name}") for it in roots for name in (CONFIG, LOCAL_SETTINGS)]
        old_parts, old_state, combined = self._combined
        state: list[object] = [sources, stamps]
        # Comparing lists tries identity first, so unchanged snapshots cost nothing.
        if (parts, state) != (old_parts, old_state):
            combined = self._combine(sources, parts)
            self._combined = (parts, state, combined)
        return combined

    def removed(self) -> list[Entry]:
        """The memories whose files an agent deleted, in the project and in its packages."""
        stores = {it: self.store_of(it) for it in self.sources if it.kind in ("project", "package")}
        return [
            evolve(entry, source=source)
            for source, store in stores.items()
            for entry in removed_entries(store.root, self._load_part(source))
        ]

    def _load_part(self, source: Source) -> Snapshot:
        try:
            return self.store_of(source).load()
        except DDError as error:
            if source == PROJECT:
                raise
            return Snapshot((), (Problem(MEMORIES, 1, "", str(error)),))

    def _combine(self, sources: Sequence[Source], parts: Sequence[Snapshot]) -> Snapshot:
        precedence = Precedence(self.root, sources, personal=self._personal)
        owners = {entry.memory.id: PROJECT for entry in parts[sources.index(PROJECT)].entries}
        entries, problems = [], []
        for source, part in zip(sources, parts, strict=True):
            problems += [problem_in_project(problem, source) for problem in part.problems]
            for entry in part.entries:
                if entry.is_live:
                    entry = evolve(entry, standing=precedence.standing(source, entry.memory.topic))
                entries.append(entry if source == PROJECT else self._placed(entry, source, owners))
        return Snapshot(tuple(entries), tuple(problems))

    def _placed(self, entry: Entry, source: Source, owners: dict[str, Source]) -> Entry:
        memory = placed_in_project(entry.memory, source, self.root)
        memory = evolve(memory, id=distinct_id(memory.id, source, owners))
        return evolve(entry, memory=memory, source=source, written=entry.memory)


def problem_in_project(problem: Problem, source: Source) -> Problem:
    """A problem that was found in a source's own store, with its file as the project names it."""
    if problem.file.startswith(MEMORIES):
        return evolve(problem, file=source.folder + problem.file.removeprefix(MEMORIES))
    in_package = source.kind == "package"
    return evolve(problem, file=f"{source.name}/{problem.file}") if in_package else problem


def personal_store() -> Store:
    """The person's own store, made ready for a change."""
    root = PERSONAL.store_root(Path())
    if not root.is_absolute():
        raise DDError("There is no place for personal memories: set HOME or XDG_CONFIG_HOME.")
    try:
        (root / ".dd").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DDError(f"Cannot write in {root}: {error.strerror}.") from None
    return Store(root)
