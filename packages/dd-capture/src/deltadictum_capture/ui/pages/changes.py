"""Decisions on one memory or many, and taking them back."""

from urllib.parse import unquote

from attrs import evolve
from starlette.exceptions import HTTPException
from starlette.responses import Response

from deltadictum_capture.ui.actions import ACTIONS, Notice, notice_of
from deltadictum_capture.ui.request import PageRequest
from deltadictum_core.api import review
from deltadictum_core.api.store import ChangedMeanwhile, Entry, Snapshot, removed_entries
from deltadictum_core.api.system import DDError, count


def change(request: PageRequest) -> Response:
    """A button's value is an action, then its own memory; without one it acts on those ticked."""
    name, *handles = request.field("do").split() or [""]
    if name not in ACTIONS:
        raise HTTPException(400, "there is no such action; reload the page")
    try:
        notice = _carry_out(request, name, handles or request.fields.getlist("ticked"))
    except DDError as error:
        notice = Notice("Nothing was changed", "failed", [str(error)])
    return request.redirect(request.field("back"), notice)


def _carry_out(request: PageRequest, name: str, handles: list[str]) -> Notice:
    snapshot = request.store.load()
    snapshot = Snapshot((*snapshot.entries, *removed_entries(request.store.root, snapshot)))
    # A row of duplicates names both. Any other action is for the first of them.
    rows = [[_as_seen(snapshot, each) for each in row.split(",")] for row in handles]
    entries = [entry for row in rows for entry in (row if name == "keep_both" else row[:1])]
    if not entries:
        raise DDError("no memory is selected; tick at least one")
    receipt = ACTIONS[name].run(request.store, entries, request.field("why"))
    names = {entry.name for entry in entries}
    what = count(len(names), "memory") if len(names) > 1 else entries[0].memory.topic
    return notice_of(f"{ACTIONS[name].done} {what}", receipt)


def _as_seen(snapshot: Snapshot, handle: str) -> Entry:
    """The store refuses an entry whose version is no longer its file's."""
    version, _, name = handle.partition(":")
    return evolve(snapshot.find(unquote(name, errors="surrogateescape")), version=version)


def undo(request: PageRequest) -> Response:
    back, done = request.field("back"), request.notices.get(request.field("change"))
    if done is None or done.receipt is None:
        return request.redirect(back, Notice("There is nothing to undo", "failed"))
    try:
        review.undo(request.store, done.receipt)
    except DDError as error:
        lost = "a memory has changed again since, and undoing would lose that change"
        why = lost if isinstance(error, ChangedMeanwhile) else str(error)
        return request.redirect(back, Notice("Not undone", "failed", [why]))
    if back.startswith("/memory/") and all(step.before is None for step in done.receipt.steps):
        back = "/memories"  # The page was that of the memory that has just gone.
    done.receipt = None
    return request.redirect(back, Notice(f"Undone: {done.text}", "undone"))
