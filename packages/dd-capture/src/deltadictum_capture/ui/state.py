"""The project as the pages show it, with its queues. Only what changed is worked out again."""

import datetime
import gc
import time
from collections.abc import Hashable, Iterator
from functools import cached_property
from pathlib import Path

from attrs import evolve, frozen

from deltadictum_capture.health import findings
from deltadictum_capture.health.hubs import Hub, hubs
from deltadictum_capture.health.replay import Replay
from deltadictum_capture.health.usage import Usage, read_usage
from deltadictum_capture.maintenance.run import last_finished
from deltadictum_capture.maintenance.sessions import session_folders
from deltadictum_capture.ui.duplicates import Duplicates
from deltadictum_capture.ui.forecast import Forecast
from deltadictum_capture.ui.origins import review_order
from deltadictum_capture.ui.queues import QUEUES
from deltadictum_core.api import git, system
from deltadictum_core.api.lint import Context, Coverage, Renames
from deltadictum_core.api.model import Memory, Problem
from deltadictum_core.api.review import Item, items_of
from deltadictum_core.api.sources import PERSONAL, CombinedStore
from deltadictum_core.api.store import (
    Entry,
    SearchIndex,
    Snapshot,
    detail,
    folds_case,
    removed_entries,
)


@frozen
class ProjectStamps:
    """`days` are the local date and the UTC one, and `stamps` those of every watched file."""

    files: list[str]
    head: str
    removed: list[Entry]
    stamps: dict[str, str]
    sessions: tuple[float, frozenset[tuple[str, str]]]
    days: tuple[datetime.date, datetime.date]


def removed_by_agents(store: CombinedStore, snapshot: Snapshot) -> list[Entry]:
    # `removed` lists every folder of memories again, which one large store would feel.
    return store.removed() if store.packages else removed_entries(store.root, snapshot)


def project_stamps(store: CombinedStore, snapshot: Snapshot) -> ProjectStamps:
    watched = {path for entry in snapshot.live for path in watched_paths(entry.memory)}
    root, place = store.root, store.root.as_posix()
    return ProjectStamps(
        files=git.project_files(root),
        removed=removed_by_agents(store, snapshot),
        head=git.commit_named(root, "HEAD"),
        stamps={path: system.stamp(system.inside(place, path) or "") for path in watched},
        sessions=(last_finished(root), frozenset((f.key, f.stamp) for f in session_folders(root))),
        days=(datetime.date.today(), datetime.datetime.now(datetime.UTC).date()),
    )


def watched_paths(memory: Memory) -> list[str]:
    """The files whose change can make a memory stale or due."""
    cited = [item.path for item in memory.evidence if item.path]
    return cited + [each.path for each in memory.revisit_when if each.path]


def watched_stamp(root: Path, memory: Memory) -> str:
    """It changes when one of the memory's watched files does."""
    files = (system.inside(root.as_posix(), path) or "" for path in watched_paths(memory))
    return " ".join(map(system.stamp, files))


Placed = Iterator[tuple[str, Item]]


class QueueBuilder:
    def __init__(self) -> None:
        self._similar = Duplicates()
        # By file: what an answer depended on, and the answer.
        self._items: dict[str, tuple[Hashable, list[tuple[str, Item]]]] = {}
        self._dead: dict[str, tuple[Hashable, list[str]]] = {}

    def queues(
        self, context: Context, on_disk: ProjectStamps, usage: Usage, hubs: list[Hub]
    ) -> dict[str, list[Item]]:
        queues: dict[str, list[Item]] = {name: [] for name in QUEUES}
        for name, item in (
            *self._for_review(context, on_disk),
            *self._dead_triggers(context),
            *self._duplicates(context.snapshot),
        ):
            queues[name].append(item)
        for items in queues.values():
            items.sort(key=lambda item: (item.entry.memory.created or "", item.entry.name))
        queues["candidates"].sort(key=lambda item: review_order(item.entry))
        for name, item in _noisy(context.snapshot, usage, hubs):  # The costliest first.
            if not item.entry.source.is_read_only:
                queues[name].append(item)
        return queues

    def _for_review(self, context: Context, on_disk: ProjectStamps) -> Placed:
        known, self._items = self._items, {}
        for entry in (*context.snapshot.entries, *on_disk.removed):
            stamps = tuple(map(on_disk.stamps.get, watched_paths(entry.memory)))
            key = (entry.version, entry.status, entry.standing, on_disk.days, stamps)
            was, items = known.get(entry.path, (None, []))
            if was != key or entry.status != "active":
                items = list(items_of(context.root, context.snapshot, entry))
            self._items[entry.path] = key, items
            yield from items

    def _dead_triggers(self, context: Context) -> Placed:
        # A pack's or a person's globs are for many repositories, and need not fit this one.
        live = [e for e in context.snapshot.live if e.source.kind in ("project", "package")]
        known = self._dead
        keys = {entry.path: (entry.version, context.coverage) for entry in live}
        fresh = [e for e in live if e.path not in known or known[e.path][0] != keys[e.path]]
        self._dead = {name: known[name] for name in keys if name in known}
        self._dead |= {entry.path: (keys[entry.path], []) for entry in fresh}
        # Findings name a memory by its id, which two files may share.
        by_file = (evolve(e, memory=evolve(e.memory, id=e.path)) for e in fresh)
        for dead in findings.dead_triggers(evolve(context, snapshot=Snapshot(tuple(by_file)))):
            self._dead[dead.id][1].append(f"{dead.field}: {dead.why}")
        for entry in live:
            if reasons := self._dead[entry.path][1]:
                yield "dead", Item(entry, tuple(reasons))

    def _duplicates(self, snapshot: Snapshot) -> Placed:
        self._similar.update(snapshot.live)
        for newer, older, share in self._similar.pairs():
            # "Keep both" writes in the first, and a repository never names a personal memory.
            swap = older.source == PERSONAL != newer.source or newer.source.is_read_only
            first, other = (older, newer) if swap else (newer, older)
            if not (first.source.is_read_only or _kept(first, other) or _kept(other, first)):
                reason = f"has {share:.0%} of its words in common with {other.memory.topic}"
                yield "duplicates", Item(first, (reason,), (other,))


def _kept(entry: Entry, beside: Entry) -> bool:
    return beside.memory.topic in entry.memory.review.kept_beside


def _reviewed_at(entry: Entry) -> str:
    return detail(entry.memory, "reviewed", "at")


def _noisy(snapshot: Snapshot, usage: Usage, hubs: list[Hub]) -> Placed:
    for hub in hubs:
        reason = f"fired in {hub.fired_in} of {hub.sessions} sessions; {hub.advice}"
        yield "hubs", Item(snapshot.with_id(hub.id)[0], (reason,))
    for use in findings.ignored_checks(usage):
        entry = snapshot.with_id(use.id)[0]
        # The counts never fall, so a review answers them until the memory is next used.
        if entry.memory.check and _reviewed_at(entry)[:10] < (use.last_day or ""):
            yield "ignored", Item(entry, (findings.how_ignored(use),))


# Memories are checked at every request. With this many memories and files together, the rest of
# the project is checked only so often.
_LARGE, _REST_SECONDS = 5000, 10


@frozen(slots=False)
class State:
    root: Path
    snapshot: Snapshot
    on_disk: ProjectStamps
    commits: list[list[str]]
    coverage: Coverage
    usage: Usage
    hubs: dict[str, Hub]
    queues: dict[str, list[Item]]
    search: SearchIndex
    forecast: Forecast

    @cached_property
    def context(self) -> Context:
        return Context(self.root, self.snapshot, self.coverage)

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.root)

    @cached_property
    def renames(self) -> Renames:
        return Renames(self.root)

    @cached_property
    def unreadable(self) -> list[Problem]:
        return [problem for problem in self.snapshot.problems if problem.severity == "error"]

    @cached_property
    def _waits_by_file(self) -> dict[str, list[tuple[str, Item]]]:
        waits: dict[str, list[tuple[str, Item]]] = {}
        for name, items in self.queues.items():
            for item in items:
                waits.setdefault(item.entry.path, []).append((name, item))
        return waits

    def waits(self, entry: Entry) -> list[tuple[str, Item]]:
        """The queues that a memory is in, each with its item."""
        return self._waits_by_file.get(entry.path, [])

    @cached_property
    def by_topic(self) -> list[Entry]:
        return sorted(self.snapshot.entries, key=lambda entry: entry.memory.topic)


class Watcher:
    """Keeps a `State` up to date. Only one thread may use it at a time."""

    def __init__(self, store: CombinedStore) -> None:
        self._store = store
        self._queues, self._search = QueueBuilder(), SearchIndex()
        self._state: State | None = None
        self._rests_until = 0.0

    def look(self, *, afresh: bool = False) -> State:
        resting = not afresh and time.monotonic() < self._rests_until
        if not resting:
            self._store.look_for_packages()
        snapshot, state = self._store.load(), self._state
        if state and resting:
            on_disk = evolve(state.on_disk, removed=removed_by_agents(self._store, snapshot))
        else:
            on_disk = project_stamps(self._store, snapshot)
        if state is None:
            state = self._state = self._work_out(snapshot, on_disk, None)
            gc.freeze()  # Or each full collection walks every memory, and stalls a page.
        elif snapshot is not state.snapshot or on_disk != state.on_disk:
            state = self._state = self._work_out(snapshot, on_disk, state)
        if not resting and len(snapshot.entries) + len(on_disk.files) > _LARGE:
            self._rests_until = time.monotonic() + _REST_SECONDS
        return state

    def _work_out(self, snapshot: Snapshot, on_disk: ProjectStamps, old: State | None) -> State:
        root = self._store.root
        if old and (old.on_disk.files, old.on_disk.head) == (on_disk.files, on_disk.head):
            commits, coverage = old.commits, old.coverage
        else:
            commits = git.recent_commits(root)
            coverage = Coverage(on_disk.files, commits, folds_case(root), Coverage.added_in(root))
        if not old or old.snapshot is not snapshot:
            self._search.update(entry.memory for entry in snapshot.entries)
        usage = read_usage(root, snapshot)
        noisy = hubs(root, snapshot, usage)
        queues = self._queues.queues(Context(root, snapshot, coverage), on_disk, usage, noisy)
        by_id = {hub.id: hub for hub in noisy}
        forecast = old.forecast if old and old.on_disk.head == on_disk.head else Forecast(root)
        return State(
            root, snapshot, on_disk, commits, coverage, usage, by_id, queues, self._search, forecast
        )
