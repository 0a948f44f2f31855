"""The project as the pages see it, worked out again only as far as it has changed."""

import gc
import time
from functools import cached_property
from pathlib import Path

from attrs import frozen

from deltadictum_capture.health.hubs import Hub, hubs
from deltadictum_capture.health.replay import Replay
from deltadictum_capture.health.usage import Usage, read_usage
from deltadictum_capture.ui.surroundings import Surroundings, survey
from deltadictum_capture.ui.waiting import Waiting
from deltadictum_core.api import git
from deltadictum_core.api.lint import Context, Coverage
from deltadictum_core.api.review import Item
from deltadictum_core.api.store import Entry, SearchIndex, Snapshot, Store, folds_case

# Memories are checked at every request. With this many memories and files together, the rest of
# the project is checked only so often.
_LARGE, _REST_SECONDS = 5000, 10


@frozen(slots=False)
class State:
    root: Path
    snapshot: Snapshot
    around: Surroundings
    commits: list[list[str]]
    coverage: Coverage
    usage: Usage
    hubs: dict[str, Hub]
    queues: dict[str, list[Item]]
    search: SearchIndex

    @cached_property
    def context(self) -> Context:
        return Context(self.root, self.snapshot, self.coverage)

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.root)

    @cached_property
    def by_topic(self) -> list[Entry]:
        return sorted(self.snapshot.entries, key=lambda entry: entry.memory.topic)


class Watcher:
    """Not for two threads at once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting, self._search = Waiting(), SearchIndex()
        self._state: State | None = None
        self._rests_until = 0.0

    def look(self, *, afresh: bool = False) -> State:
        snapshot, state = self._store.load(), self._state
        resting = not afresh and time.monotonic() < self._rests_until
        around = state.around if state and resting else survey(self._store.root, snapshot)
        if state is None:
            state = self._state = self._work_out(snapshot, around, None)
            gc.freeze()  # Or each full collection walks every memory, and stalls a page.
        elif snapshot is not state.snapshot or around != state.around:
            state = self._state = self._work_out(snapshot, around, state)
        if not resting and len(snapshot.entries) + len(around.files) > _LARGE:
            self._rests_until = time.monotonic() + _REST_SECONDS
        return state

    def _work_out(self, snapshot: Snapshot, around: Surroundings, old: State | None) -> State:
        root = self._store.root
        if old and (old.around.files, old.around.head) == (around.files, around.head):
            commits, coverage = old.commits, old.coverage
        else:
            commits = git.recent_commits(root)
            coverage = Coverage(around.files, commits, folds_case(root))
        if not old or old.snapshot is not snapshot:
            self._search.update(entry.memory for entry in snapshot.entries)
        usage = read_usage(root, snapshot)
        noisy = hubs(root, snapshot, usage)
        queues = self._waiting.queues(Context(root, snapshot, coverage), around, usage, noisy)
        by_id = {hub.id: hub for hub in noisy}
        return State(root, snapshot, around, commits, coverage, usage, by_id, queues, self._search)
