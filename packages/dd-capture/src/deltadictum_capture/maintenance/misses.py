"""Which memories DD may retire, and the sessions that count against one.

A miss is a session that touched a memory's files in a way its triggers listen for.
"""

from collections import defaultdict
from pathlib import Path

from deltadictum_capture.maintenance.sessions import Recording
from deltadictum_core.api.lint import PathFinder
from deltadictum_core.api.model import Memory, Trigger
from deltadictum_core.api.store import folds_case


def may_retire(memory: Memory) -> bool:
    by_person = memory.reviewed or memory.origin == "user_explicit" or memory.hold
    return not by_person and memory.check is None


class Touches:
    """When each of some sessions last touched each file, in each way."""

    def __init__(self, root: Path) -> None:
        self._fold_case = folds_case(root)
        self._by_path: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        self._muted: dict[str, frozenset[str]] = {}
        self._finder: PathFinder | None = None

    def add(self, recording: Recording) -> None:
        self._muted[recording.key], self._finder = recording.muted, None
        for at, event in recording.events():
            if event.path:
                self._by_path[event.path][recording.key, event.kind] = at

    def sessions_missing(self, memory: Memory, since: float) -> set[str]:
        return {
            session
            for trigger in memory.triggers
            for path in self._files(memory, trigger)
            for (session, kind), at in self._by_path[path].items()
            if kind in trigger.on and at > since and memory.topic not in self._muted[session]
        }

    def _files(self, memory: Memory, trigger: Trigger) -> frozenset[str]:
        # Paths alone always fire at a touch. If they did not, the memory was not there to fire.
        if not (trigger.symbols or trigger.commands or trigger.keywords or trigger.not_):
            return frozenset()
        self._finder = self._finder or PathFinder(self._by_path, self._fold_case)
        cited = [item.path for item in memory.evidence if item.type == "file" and item.path]
        found = self._finder.covered(trigger.paths or cited)
        return found - self._finder.covered(trigger.not_paths) if trigger.not_paths else found
