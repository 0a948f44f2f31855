"""What a trigger would have fired on in the sessions that are still on disk."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from deltadictum_capture.maintenance.sessions import modified, recordings, session_folders
from deltadictum_core.api import footprint
from deltadictum_core.api.events import Call, Event, Outcome
from deltadictum_core.api.index import Subject
from deltadictum_core.api.lint import PathFinder
from deltadictum_core.api.model import Trigger
from deltadictum_core.api.store import compile_trigger, folds_case

_SESSIONS_REPLAYED = 50

# Each thing that a clause fires on, with the sessions in which it happened.
Fires = list[tuple[Event, set[str]]]


class Replay:
    """The latest recorded sessions, for asking what a trigger would have fired on."""

    def __init__(self, root: Path) -> None:
        self._fold_case = folds_case(root)
        self._happened: dict[object, tuple[Event, set[str]]] = {}
        self.sessions: set[str] = set()
        latest = sorted(session_folders(root), key=lambda folder: -modified(folder.path))
        self._root, self._folders = root, latest[:_SESSIONS_REPLAYED]
        for _, recording in recordings(root, self._folders):
            for _, event in recording.events():
                self.sessions.add(recording.key)
                named = str((event.commands, event.tools))
                key = (event.kind, event.path, event.text, named, event.unconfirmed)
                self._happened.setdefault(key, (event, set()))[1].add(recording.key)

    @cached_property
    def _by_path(self) -> dict[str, Fires]:
        found = defaultdict(list)
        for pair in self._happened.values():
            found[pair[0].path].append(pair)
        return found

    @cached_property
    def _finder(self) -> PathFinder:
        return PathFinder(self._by_path, self._fold_case)

    def outcomes(self) -> Iterator[list[Outcome]]:
        """Each session's calls, in their order."""
        for _, recording in recordings(self._root, self._folders):
            rows = [row for row in recording.footprint if row["type"] == "call"]
            calls = [Call(footprint.events_of(row), str(row.get("command") or "")) for row in rows]
            statuses = [1 if row.get("status") else 0 for row in rows]
            yield [Outcome(*pair) for pair in zip(calls, statuses, strict=True)]

    def fires(self, trigger: Trigger) -> Fires:
        clause = compile_trigger(trigger, self._fold_case)
        paths = sorted(self._finder.covered(trigger.paths) if trigger.paths else self._by_path)
        pairs = (pair for path in paths for pair in self._by_path[path])
        return [pair for pair in pairs if Subject(pair[0], self._fold_case).fires(clause)]


def session_count(fires: Fires) -> int:
    return len(set().union(*(sessions for _, sessions in fires)))
