"""The memories that a command works on: every source's, and the store that a name leads to."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

import click
from attrs import evolve

from deltadictum_core.cli.options import find_project, project_root, working_folder
from deltadictum_core.errors import DDError
from deltadictum_core.machine import paths
from deltadictum_core.machine.places import has_personal_memories
from deltadictum_core.model.memory import Status
from deltadictum_core.sources.combined import CombinedStore
from deltadictum_core.sources.source import PROJECT, Source
from deltadictum_core.store.store import Entry
from deltadictum_core.store.transaction import Names, Receipt, Transaction, transaction

personal_option = click.option(
    "--personal", is_flag=True, help="Include your personal memories, which CI does not have."
)


def memories_here(*, personal: bool = True, near: Iterable[str] = ()) -> CombinedStore:
    """All that applies in the current folder. Personal memories need no project."""
    root, here = find_project(), working_folder()
    if root is None and personal and has_personal_memories():
        root = Path(paths.top_level(here) or here)
    return CombinedStore(root or project_root(), personal=personal, near=[here, *near])


def find_here(memories: CombinedStore, name: str, *prefer: Status) -> Entry:
    """The named memory, of the source that wins in the current folder."""
    folder = paths.relative(working_folder(), memories.root.as_posix())
    return memories.load().find(name, prefer, folder or "")


def change_named(
    operation: Callable[[Transaction, Names], Receipt], names: Sequence[str], *prefer: Status
) -> Receipt:
    """Apply `operation` to each named memory in its own store. If one refuses, none changes."""
    memories = memories_here()
    by_source: dict[Source, list[str | Entry]] = {}
    for name in names:
        entry = _present_or_deleted(memories, name, prefer)
        by_source.setdefault(entry.source, []).append(name if entry.source == PROJECT else entry)
    return change_each(memories, operation, by_source)


def _present_or_deleted(memories: CombinedStore, name: str, prefer: Sequence[Status]) -> Entry:
    try:
        return find_here(memories, name, *prefer)
    except DDError:
        for entry in memories.removed():
            if name in (entry.name, entry.path, entry.memory.id, entry.memory.topic):
                return entry
        raise


def change_each(
    memories: CombinedStore,
    operation: Callable[[Transaction, Names], Receipt],
    by_source: dict[Source, list[str | Entry]],
) -> Receipt:
    receipts = {}
    with ExitStack() as stack:
        # Always locked in one order, so that two commands cannot wait for each other.
        for source in sorted(by_source, key=lambda source: source.rank):
            change = stack.enter_context(transaction(memories.store_to_change(source)))
            receipts[source] = operation(change, by_source[source])
    return Receipt(
        tuple(step for receipt in receipts.values() for step in receipt.steps),
        tuple(evolve(e, source=source) for source, it in receipts.items() for e in it.entries),
        [note for receipt in receipts.values() for note in receipt.notes],
    )
