"""The one way to change memories: decide under the lock, then write everything or nothing."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from attrs import Factory, define, evolve

from deltadictum_core import limits
from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.model.convert import from_data, to_data
from deltadictum_core.model.documents import decode_text, is_json
from deltadictum_core.model.memory import Memory, Status
from deltadictum_core.model.status import LIVE
from deltadictum_core.store import journal
from deltadictum_core.store.disk import locked
from deltadictum_core.store.files import Parsed, memories_folder, parse_memory, read_content
from deltadictum_core.store.journal import FileChange
from deltadictum_core.store.layout import to_toml
from deltadictum_core.store.store import Entry, Snapshot, Store

# Memories by topic, id or file. An Entry also demands that its file has not changed since.
Names = str | Entry | Iterable[str | Entry]


@define
class Receipt:
    """What a transaction did; `review.undo` takes it back.

    `entries` are the memories it changed as they now stand, in the order of writing, and `notes`
    say what else a person should know. No `steps` means that there was nothing to change.
    """

    steps: tuple[FileChange, ...] = ()
    entries: tuple[Entry, ...] = ()
    notes: list[str] = Factory(list)
    # The files that were live on the changed topics beforehand, and so may be again after `undo`.
    were_live: frozenset[str] = frozenset()
    # The files that an agent deleted, and that a person agreed to leave out.
    left_out: tuple[str, ...] = ()

    @property
    def entry(self) -> Entry:
        """The memory that was added or accepted, as opposed to one that it superseded."""
        return min(self.entries, key=lambda entry: entry.status == "superseded")


class Transaction:
    """The store as it will be. `snapshot` is how it stood when the lock was taken."""

    def __init__(self, root: Path, snapshot: Snapshot) -> None:
        self.root = root
        self.snapshot = snapshot
        self.receipt = Receipt()
        self.now = system.utc_time(time.time())
        # An import turns this off, so that the same rule gives the same file on every branch.
        self.dated = True
        self.steps: list[FileChange] = []
        self.parsed: Parsed = {}
        self._entries: dict[str, Entry] = {}
        self._changed: dict[str, str | None] = {}
        # File names by (field, value), old values too, so that a bulk change needs no search.
        self._names_by_field: defaultdict[tuple[str, str | None], dict[str, None]] = defaultdict(
            dict
        )
        for entry in snapshot.entries:
            self._remember(entry)

    def _remember(self, entry: Entry) -> None:
        self._entries[entry.name] = entry
        for key in ("id", "topic", "replaces"):
            self._names_by_field[key, getattr(entry.memory, key)][entry.name] = None

    def having(self, key: str, value: str | None) -> list[Entry]:
        """The entries whose `id`, `topic` or `replaces` is now `value`."""
        entries = (
            [self._entries[name] for name in self._names_by_field[key, value]] if value else []
        )
        return [entry for entry in entries if getattr(entry.memory, key) == value]

    def successors(self, memory: Memory) -> list[Entry]:
        """The live memories that replace `memory`."""
        return [
            entry
            for entry in self.having("replaces", memory.id)
            if entry.memory.status in LIVE and entry.memory.id != memory.replaces
        ]

    def is_live(self, entry: Entry) -> bool:
        return entry.memory.status in LIVE and not self.successors(entry.memory)

    def live_on(self, topic: str) -> list[Entry]:
        return [entry for entry in self.having("topic", topic) if self.is_live(entry)]

    def each(self, names: Names, *prefer: Status) -> Iterator[Entry]:
        """Each named memory once, as it stands when its turn comes."""
        given = [names] if isinstance(names, str | Entry) else names
        for name in dict.fromkeys([self._resolve(name, prefer) for name in given]):
            yield self._entries[name]

    def _resolve(self, name: str | Entry, prefer: tuple[Status, ...]) -> str:
        if isinstance(name, str):
            return name if name in self._entries else self.snapshot.find(name, prefer).name
        if name.name not in self._entries or self._entries[name.name].version != name.version:
            raise journal.ChangedMeanwhile(name.name)
        return name.name

    def create(self, memory: Memory) -> Entry:
        if len(self._entries) >= limits.MEMORIES:
            raise DDError(f"the store is at its limit of {limits.MEMORIES:,} memories; remove some")
        now = self.now if self.dated else None
        memory = _validated(evolve(memory, created=memory.created or now, updated=now))
        entry = Entry(memory, self._free_name(memory), memory.status, "")
        self._remember(entry)
        self._changed[entry.name] = None
        return entry

    def put(self, entry: Entry, memory: Memory, text: str | None = None) -> None:
        """Make `entry` hold `memory`, starting from the TOML `text` if a person typed one.

        Files are written in the order of their first `put`, and a crash may stop after any.
        """
        if memory == self._entries[entry.name].memory and text is None:
            return
        # A file that a person wrote without `updated` gets none: a change touches only its lines.
        dated = self.dated and entry.memory.updated
        memory = _validated(evolve(memory, updated=self.now if dated else None))
        self._remember(evolve(entry, memory=memory, status=memory.status))
        self._changed[entry.name] = text or self._changed.get(entry.name)

    def changed(self) -> list[Entry]:
        """The entries that were created or put, as they will be."""
        return [self._entries[name] for name in self._changed]

    def plan(self) -> list[FileChange]:
        changes = [self._steps_for(self._entries[n], text) for n, text in self._changed.items()]
        return self.steps + [step for steps in changes for step in steps]

    def _steps_for(self, entry: Entry, text: str | None) -> list[FileChange]:
        name, memory = entry.name, entry.memory
        if not entry.version:
            return [self._checked(name, None, to_toml(memory).encode())]
        from deltadictum_core.store.rewrite import rewrite, saved_like

        before = read_content(self.root, name)
        if system.sha256(before) != entry.version:
            raise journal.ChangedMeanwhile(name)
        if not is_json(name):
            after = saved_like(before, rewrite(text or decode_text(before), name, memory))
            return [self._checked(name, before, after)]
        # Under the same stem, readers take the TOML file for the JSON one while both exist.
        new_name = self._free_name(memory, f"{name[:-5]}.toml")
        converted = rewrite(text, new_name, memory) if text else to_toml(memory)
        return [self._checked(new_name, None, converted.encode()), FileChange(name, before, None)]

    def _checked(self, name: str, before: bytes | None, after: bytes) -> FileChange:
        """DD never writes a file that it would refuse to read, such as one past the size limit."""
        self.parsed[name, after] = parse_memory(after, name)
        return FileChange(name, before, after)

    def _free_name(self, memory: Memory, wish: str = "") -> str:
        stem = f"{_slug(memory.topic)[:60]}-{_slug(memory.id)[:8]}"
        name, number, folder = wish or f"{stem}.toml", 0, memories_folder(self.root)
        while name in self._entries or system.file_type(str(folder / name)):
            number += 1
            name = f"{stem}-{number}.toml" if number > 1 else f"{stem}.toml"
        return name


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def _validated(memory: Memory) -> Memory:
    return from_data(to_data(memory), memory.id)


@contextmanager
def transaction(store: Store | Transaction) -> Iterator[Transaction]:
    """Changes that are written together when the block ends, or not at all if it raises.

    Every operation takes a Transaction in place of a Store, and then joins it. Its receipt is
    filled in when the outermost block ends.
    """
    if isinstance(store, Transaction):
        yield store
        return
    store.load()  # The slow first reading need not keep other writers waiting.
    with locked(store.root):
        journal.roll_forward(store.root)
        change = Transaction(store.root, store.load())
        yield change
        if steps := change.plan():
            journal.commit(store.root, steps)
            _fill(change.receipt, steps, change.snapshot, store.load(change.parsed))


def _fill(receipt: Receipt, steps: list[FileChange], before: Snapshot, after: Snapshot) -> None:
    names = {step.name for step in steps}
    topics = {entry.memory.topic for entry in before.entries if entry.name in names}
    entries = {entry.name: entry for entry in after.entries}
    receipt.steps = tuple(steps)
    receipt.entries = tuple(entries[step.name] for step in steps if step.name in entries)
    receipt.were_live = frozenset(e.name for e in before.live if e.memory.topic in topics)


def recover(root: Path) -> bool:
    """Finish a transaction that a crash cut short. Costs one `stat` when there is none."""
    if not journal.is_pending(root):
        return False
    with locked(root):
        return journal.roll_forward(root)
