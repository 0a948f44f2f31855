"""Decisions on one memory or many, and taking them back."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from urllib.parse import unquote

from attrs import evolve
from starlette.exceptions import HTTPException
from starlette.responses import Response

from deltadictum_capture.ui.actions import ACTIONS, Choice
from deltadictum_capture.ui.links import exactly
from deltadictum_capture.ui.notices import Notice, Receipts, notice_of
from deltadictum_capture.ui.request import PageRequest
from deltadictum_capture.ui.state import removed_by_agents, watched_stamp
from deltadictum_core.api import review
from deltadictum_core.api.sources import Source
from deltadictum_core.api.store import (
    ChangedMeanwhile,
    Entry,
    Receipt,
    Snapshot,
    Transaction,
    transaction,
)
from deltadictum_core.api.system import DDError, count

_VOUCHING = ("verify", "follow", "cite", "review")


def change(request: PageRequest) -> Response:
    """A button's value is an action, then its own memory; without one it acts on those ticked.

    An action may name a part of the memory, as `grant:archive` and `drop:0` do.
    """
    action, *handles = request.field("do").split() or [""]
    name, _, part = action.partition(":")
    if name not in ACTIONS:
        raise HTTPException(400, "there is no such action; reload the page")
    try:
        notice = _carry_out(request, name, part, handles or request.fields.getlist("ticked"))
    except DDError as error:
        notice = Notice("Nothing was changed", "failed", [str(error)])
    return request.redirect(request.field("back"), notice)


def _carry_out(request: PageRequest, name: str, part: str, handles: list[str]) -> Notice:
    snapshot = request.memories.load()
    removed = removed_by_agents(request.memories, snapshot)
    snapshot = Snapshot((*snapshot.entries, *removed))
    chosen: defaultdict[Source, list[Choice]] = defaultdict(list)
    for row in handles:
        # A row of duplicates names both, and the action is for the first of them.
        entry, *others = (_as_seen(snapshot, each) for each in row.split(","))
        shown = request.field(f"shown {row}") if name in _VOUCHING else ""
        if shown and shown != watched_stamp(request.memories.root, entry.memory):
            raise DDError(f"a file of {entry.memory.topic} changed again; read it as it is now")
        lines = request.field(f"lines:{part} {row}")
        chosen[entry.source].append(Choice(entry, others, part, request.field("why"), lines))
    if not chosen:
        raise DDError("no memory is selected; tick at least one")
    receipts = _in_each(request, chosen, lambda change, at: ACTIONS[name].run(change, chosen[at]))
    choices = [choice for each in chosen.values() for choice in each]
    if name == "keep_both":
        pairs = count(len(choices), "pair")
        both = " and ".join(e.memory.topic for e in (choices[0].entry, *choices[0].others))
        return notice_of(f"{ACTIONS[name].done} {pairs if choices[1:] else both}", receipts)
    entries = list({choice.entry.path: choice.entry for choice in choices}.values())
    done = [e for e in entries if e in removed or _is_done(e, receipts[e.source])]
    return notice_of(f"{ACTIONS[name].done} {_how_many(entries, len(done))}", receipts)


def _in_each(
    request: PageRequest, sources: Iterable[Source], work: Callable[[Transaction, Source], object]
) -> Receipts:
    """Change the stores of these sources. If one refuses, none is written."""
    receipts = {}
    with ExitStack() as stack:
        # In the order in which commands lock them, so that the two cannot wait for each other.
        for source in sorted(sources, key=lambda source: source.rank):
            change = stack.enter_context(transaction(request.memories.store_to_change(source)))
            work(change, source)
            receipts[source] = change.receipt
    return receipts


def _as_seen(snapshot: Snapshot, handle: str) -> Entry:
    """The store refuses an entry whose version is no longer its file's."""
    version, _, name = handle.partition(":")
    return evolve(exactly(snapshot, unquote(name, errors="surrogateescape")), version=version)


def _is_done(entry: Entry, receipt: Receipt) -> bool:
    failed = any(note.startswith(f"{entry.memory.topic}: ") for note in receipt.notes)
    return not failed and any(step.name == entry.name for step in receipt.steps)


def _how_many(entries: list[Entry], done: int) -> str:
    if len(entries) == 1:
        return entries[0].memory.topic if done else f"only a part of {entries[0].memory.topic}"
    asked = count(len(entries), "memory")
    return asked if done == len(entries) else f"{done} of {asked}"


def undo(request: PageRequest) -> Response:
    back, done = request.field("back"), request.notices.get(request.field("change"))
    if done is None or not (receipts := done.receipts):
        return request.redirect(back, Notice("There is nothing to undo", "failed"))
    try:
        _in_each(request, receipts, lambda change, source: review.undo(change, receipts[source]))
    except DDError as error:
        lost = "a memory has changed again since, and undoing would lose that change"
        why = lost if isinstance(error, ChangedMeanwhile) else str(error)
        return request.redirect(back, Notice("Not undone", "failed", [why]))
    steps = [step for receipt in receipts.values() for step in receipt.steps]
    if back.startswith("/memory/") and all(step.before is None for step in steps):
        back = "/memories"  # The page was that of the memory that has just gone.
    done.receipts = {}
    return request.redirect(back, Notice(f"Undone: {done.text}", "undone"))
