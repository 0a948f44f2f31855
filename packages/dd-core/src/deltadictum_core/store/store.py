"""Every memory of a project, as of one moment."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from attrs import Factory, evolve, frozen

from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.model.convert import doubts
from deltadictum_core.model.documents import decode_text, placed
from deltadictum_core.model.memory import Memory, Status
from deltadictum_core.model.problems import Problem, did_you_mean, shown
from deltadictum_core.model.status import LIVE, effective_statuses
from deltadictum_core.sources.source import PROJECT, Source, Standing
from deltadictum_core.store.files import (
    MemoryFile,
    Parsed,
    file_path,
    list_folder,
    memories_folder,
    place_in_file,
    read_changed,
)

_STRAY = "is ignored; a memory is a .toml file directly in this folder"


@frozen
class Entry:
    """A memory in its file. `status` is the one in effect; `version` changes with the bytes.

    The last three fields are for a `CombinedStore`. There, `memory` has its paths from the
    project's root, and `written` is what the file says if it belongs to another source.
    """

    memory: Memory
    name: str
    status: Status
    version: str
    source: Source = PROJECT
    standing: Standing = Factory(Standing)
    written: Memory | None = None

    @property
    def is_live(self) -> bool:
        return self.status in LIVE and not self.standing.silenced

    @property
    def unique_name(self) -> str:
        """A name that no entry of another source has."""
        return self.name if self.source == PROJECT else self.path

    def reaches(self, path: str) -> bool:
        """Whether its source holds at a file: in its package, and in none that overrides it."""
        in_package = self.source.kind != "package" or self.source.holds(path)
        overridden = any(path.startswith(f"{folder}/") for folder in self.standing.overridden_in)
        return in_package and not overridden

    @property
    def path(self) -> str:
        """From the project's root, or in full for a personal memory."""
        return self.name if "/" in self.name else f"{self.source.folder}/{self.name}"


@frozen(slots=False)
class Snapshot:
    """`problems` holds errors (the file was skipped, or shares an id) and warnings."""

    entries: tuple[Entry, ...]
    problems: tuple[Problem, ...] = ()

    @cached_property
    def live(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.entries if entry.is_live)

    @cached_property
    def _named(self) -> dict[str, list[Entry]]:
        named = defaultdict(list)
        for entry in self.entries:
            for name in {entry.memory.id, entry.memory.topic, entry.name, entry.path}:
                named[name].append(entry)
        return dict(named)

    def with_id(self, id: str | None) -> list[Entry]:
        return [entry for entry in self._named.get(id or "", ()) if entry.memory.id == id]

    def live_on(self, topic: str) -> list[Entry]:
        return [e for e in self._named.get(topic, ()) if e.is_live and e.memory.topic == topic]

    def find(self, name: str, prefer: Iterable[Status] = (), folder: str = "") -> Entry:
        """The memory with this topic, id, file name or unique id prefix; else DDError.

        Of several on a topic, it is the one with a status in `prefer`, else the live one, else
        the candidate. Of several sources, it is the one that wins in `folder`.
        """
        found = self._named.get(name, [])
        for statuses in (tuple(prefer), LIVE, ("candidate",), ("archived",)):
            found = [entry for entry in found if entry.status in statuses] or found
        found = _of_winning_source(found, folder)
        if name and not found:
            found = [entry for entry in self.entries if entry.memory.id.startswith(name)]
        if len(found) == 1:
            return found[0]
        if not found:
            raise DDError(self._not_found(name))
        apart = len({entry.source for entry in found}) > 1
        choices = ", ".join(f"{e.path if apart else e.name} ({e.status})" for e in found[:5])
        raise DDError(f"{shown(name)} names {len(found)} memories; give one's file: {choices}")

    def _not_found(self, name: str) -> str:
        slug = name.replace("/", "-")
        for problem in self.problems:
            stem = problem.file.rpartition("memories/")[2]
            if name and problem.severity == "error" and stem.startswith(slug):
                return f"{shown(name)} cannot be read: {problem}"
        hint = did_you_mean(name, {entry.memory.topic for entry in self.entries})
        return f"no memory is named {shown(name)}{hint or '; see `deltadictum list --all`'}"


def _of_winning_source(entries: list[Entry], folder: str) -> list[Entry]:
    """Entries come in the order of their sources. Packages away from `folder` are all equal."""
    here = [e for e in entries if e.source.kind != "package" or e.source.holds(folder)]
    here = [entry for entry in here if not entry.standing.silenced] or here
    return [entry for entry in here if entry.source == here[0].source] or entries


# A file's entry, unless it is skipped, and its problems.
_Reading = tuple[Entry | None, Sequence[Problem]]


@frozen
class _Cache:
    stamps: dict[str, str]
    strays: list[str]
    readings: dict[str, tuple[str, _Reading]]
    snapshot: Snapshot


class Store:
    """A project's memories. Keep one around: it reads again only the files that changed."""

    def __init__(self, root: Path) -> None:
        self.root = Path(root)
        # Replaced whole, so that threads which share a store never see half of an update.
        self._cache = _Cache({}, [], {}, Snapshot(()))

    def load(self, parsed: Parsed | None = None) -> Snapshot:
        """The memories now: the very same object as last time if no file has changed."""
        names, strays = list_folder(self.root)
        folder, old = f"{memories_folder(self.root)}/", self._cache
        stamps = {name: system.stamp(folder + name) for name in names}
        if stamps == old.stamps and strays == old.strays:
            return old.snapshot
        readings = read_changed(self.root, stamps, old.readings, _reading, parsed)
        snapshot = self._assemble([reading for _, reading in readings.values()], strays)
        self._cache = _Cache(stamps, strays, readings, snapshot)
        return snapshot

    def _assemble(self, readings: list[_Reading], strays: list[str]) -> Snapshot:
        entries = [entry for entry, _ in readings if entry]
        problems = [problem for _, found in readings for problem in found]
        owners: dict[str, Entry] = {}
        for entry in entries:
            if (owner := owners.setdefault(entry.memory.id, entry)) is not entry:
                shared = Problem("", 1, "id", f"is also {owner.name}'s; change one of them")
                problems += place_in_file([shared], self.root, entry.name)
        problems += [Problem(file_path(name), 1, "", _STRAY, "warning") for name in strays]
        return Snapshot(with_statuses(entries), tuple(problems))


def _reading(file: MemoryFile) -> _Reading:
    if file.memory is None:
        return None, file.problems
    if warnings := list(doubts(file.memory)):
        warnings = placed(warnings, decode_text(file.content), file_path(file.name))
    entry = Entry(file.memory, file.name, file.memory.status, system.sha256(file.content))
    return entry, warnings


def with_statuses(entries: list[Entry]) -> tuple[Entry, ...]:
    """`entries`, each with the status that it has in effect among the others."""
    statuses = effective_statuses([entry.memory for entry in entries])
    return tuple(
        entry if entry.status == status else evolve(entry, status=status)
        for entry, status in zip(entries, statuses, strict=True)
    )
