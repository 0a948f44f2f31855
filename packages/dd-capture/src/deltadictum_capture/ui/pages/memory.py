"""One memory: what an agent receives, what it rests on, where it fires and how it is used."""

from attrs import evolve
from starlette.responses import Response

from deltadictum_capture.ui.excerpts import excerpts
from deltadictum_capture.ui.preview import delivery_of
from deltadictum_capture.ui.request import PageRequest
from deltadictum_capture.ui.state import State
from deltadictum_core.api.lint import lint_entry
from deltadictum_core.api.model import load_settings, to_data
from deltadictum_core.api.review import Item
from deltadictum_core.api.store import Entry, detail, noted

_MARKS = ("accepted", "reviewed", "disputed", "rejected", "archived")


def show(visit: PageRequest) -> Response:
    state, entry = visit.state, visit.entry()
    memory = entry.memory
    # One that is not live is shown as it would arrive once a person had made it so.
    arriving = (
        evolve(memory, status=entry.status)
        if entry.is_live
        else noted(evolve(memory, status="active"), reviewed=True)
    )
    waits = [
        (n, i) for n, items in state.queues.items() for i in items if i.entry.name == entry.name
    ]
    return visit.render(
        "memory",
        entry=entry,
        delivery=delivery_of(arriving, state.context),
        muted=memory.topic in load_settings(state.root).muted,
        waits=waits,
        # The queues already speak of the others.
        problems=[p for p in lint_entry(entry, state.context) if not _is_queued(p.field, waits)],
        evidence=excerpts(state.root, memory),
        check=to_data(memory).get("check"),
        use=state.usage.of(memory.id),
        recent=state.usage.recent(5, memory.id),
        similar=_similar(state, entry),
        replaced=state.snapshot.with_id(memory.replaces),
        successors=[e for e in state.snapshot.entries if e.memory.replaces == memory.id],
        marks=[
            (mark, *(detail(memory, mark, part) for part in ("by", "at", "why")))
            for mark in _MARKS
            if detail(memory, mark, "at")
        ],
    )


def _is_queued(field: str, waits: list[tuple[str, Item]]) -> bool:
    return any(
        (name, field.partition("[")[0]) in (("stale", "evidence"), ("conflicts", "topic"))
        or any(reason.startswith(f"{field}: ") for reason in item.reasons)
        for name, item in waits
    )


def _similar(state: State, entry: Entry) -> list[tuple[Entry, float]]:
    found = state.search.similar(entry.memory)
    return [
        (other, each.score) for each in found for other in state.snapshot.with_id(each.memory.id)
    ]
