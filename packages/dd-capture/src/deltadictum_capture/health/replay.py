"""What a trigger would have fired on in the sessions that are still on disk."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from deltadictum_capture.maintenance.sessions import modified, recordings, session_folders
from deltadictum_core.api import footprint
from deltadictum_core.api.events import Call, Event, Outcome
from deltadictum_core.api.index import CallScope, decide
from deltadictum_core.api.lint import PathFinder
from deltadictum_core.api.model import Memory, Trigger
from deltadictum_core.api.store import folds_case, index_of

_SESSIONS_REPLAYED = 50

# Each thing that a clause fires on, with the sessions in which it happened.
Fires = list[tuple[Event, set[str]]]
# An event, with its sessions on each branch. None is a branch that was not recorded.
_Happening = tuple[Event, dict[str | None, set[str]]]


class Replay:
    """The latest recorded sessions, for asking what a trigger would have fired on."""

    def __init__(self, root: Path) -> None:
        self._fold_case = folds_case(root)
        self._happened: dict[object, _Happening] = {}
        self.sessions: set[str] = set()
        latest = sorted(session_folders(root), key=lambda folder: -modified(folder.path))
        self._root, self._folders = root, latest[:_SESSIONS_REPLAYED]
        for _, recording in recordings(root, self._folders):
            for event, branch in _events_on_branches(recording.footprint):
                self.sessions.add(recording.key)
                named = str((event.commands, event.tools))
                key = (event.kind, event.path, event.text, named, event.unconfirmed)
                branches = self._happened.setdefault(key, (event, {}))[1]
                branches.setdefault(branch, set()).add(recording.key)

    @cached_property
    def _by_path(self) -> dict[str, list[_Happening]]:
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
        index = index_of([Memory("draft", "dry/run", "fact", "", "", "", (trigger,))], self._root)
        index.root = ""  # Today's branch and links say nothing of what was then.
        paths = sorted(self._finder.covered(trigger.paths) if trigger.paths else self._by_path)
        return [
            (event, sessions)
            for path in paths
            for event, branches in self._by_path[path]
            if event.kind in trigger.on
            for branch, sessions in branches.items()
            if decide([CallScope(index, Call([event]), branch)]).hits
        ]


def _events_on_branches(rows: list[footprint.Row]) -> Iterator[tuple[Event, str | None]]:
    """A prompt's row has the branch that it was sent on, and a call's the one that it left."""
    branch: str | None = None
    branch_at = {}
    for row in rows:
        recorded = str(row["branch"]) if "branch" in row else branch
        branch_at[id(row)] = recorded if row["type"] == "turn" else branch
        branch = recorded
    return ((event, branch_at[id(row)]) for row, event in footprint.all_events(rows))


def session_count(fires: Fires) -> int:
    return len(set().union(*(sessions for _, sessions in fires)))
