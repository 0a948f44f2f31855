"""Filling the queues. Their counts are on every page, so only what changed is worked out again."""

from collections.abc import Hashable, Iterator

from attrs import evolve

from deltadictum_capture.health import findings
from deltadictum_capture.health.hubs import Hub
from deltadictum_capture.health.usage import Usage
from deltadictum_capture.ui.duplicates import Twins
from deltadictum_capture.ui.queues import QUEUES
from deltadictum_capture.ui.surroundings import Surroundings, watched_paths
from deltadictum_core.api.lint import Context
from deltadictum_core.api.review import Item, items_of
from deltadictum_core.api.store import Entry, Snapshot, detail

Placed = Iterator[tuple[str, Item]]


class Waiting:
    def __init__(self) -> None:
        self._twins = Twins()
        # By file name: what an answer depended on, and the answer.
        self._items: dict[str, tuple[Hashable, list[tuple[str, Item]]]] = {}
        self._dead: dict[str, tuple[Hashable, list[str]]] = {}

    def queues(
        self, context: Context, around: Surroundings, usage: Usage, hubs: list[Hub]
    ) -> dict[str, list[Item]]:
        queues: dict[str, list[Item]] = {name: [] for name in QUEUES}
        for name, item in (
            *self._for_review(context, around),
            *self._dead_triggers(context),
            *self._duplicates(context.snapshot),
        ):
            queues[name].append(item)
        for items in queues.values():
            items.sort(key=lambda item: (item.entry.memory.created or "", item.entry.name))
        for name, item in _noisy(context.snapshot, usage, hubs):  # The costliest first.
            queues[name].append(item)
        return queues

    def _for_review(self, context: Context, around: Surroundings) -> Placed:
        known, self._items = self._items, {}
        for entry in context.snapshot.entries:
            stamps = tuple(map(around.stamps.get, watched_paths(entry.memory)))
            key = (entry.version, entry.status, around.days, stamps)
            was, items = known.get(entry.name, (None, []))
            if was != key or entry.status != "active":
                items = list(items_of(context.root, context.snapshot, entry))
            self._items[entry.name] = key, items
            yield from items

    def _dead_triggers(self, context: Context) -> Placed:
        live, known = context.snapshot.live, self._dead
        keys = {entry.name: (entry.version, context.coverage) for entry in live}
        fresh = [e for e in live if e.name not in known or known[e.name][0] != keys[e.name]]
        self._dead = {name: known[name] for name in keys if name in known}
        self._dead |= {entry.name: (keys[entry.name], []) for entry in fresh}
        # Findings name a memory by its id, which two files may share.
        by_file = (evolve(e, memory=evolve(e.memory, id=e.name)) for e in fresh)
        for dead in findings.dead_triggers(evolve(context, snapshot=Snapshot(tuple(by_file)))):
            self._dead[dead.id][1].append(f"{dead.field}: {dead.why}")
        for entry in live:
            if reasons := self._dead[entry.name][1]:
                yield "dead", Item(entry, tuple(reasons))

    def _duplicates(self, snapshot: Snapshot) -> Placed:
        self._twins.update(snapshot.live)
        for newer, older, share in self._twins.pairs():
            # "Keep both" reviews the two at one instant, and so does a review in bulk.
            if not _reviewed_at(newer) or _reviewed_at(newer) != _reviewed_at(older):
                reason = f"has {share:.0%} of its words in common with {older.memory.topic}"
                yield "duplicates", Item(newer, (reason,), (older,))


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
