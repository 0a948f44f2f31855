"""One memory's page: what an agent receives, its evidence, where it fires and how it is used."""

from attrs import evolve, frozen
from starlette.responses import Response

from deltadictum_capture.ui.excerpts import excerpts
from deltadictum_capture.ui.request import PageRequest
from deltadictum_capture.ui.state import State
from deltadictum_core.api.delivery import CLOSING, estimate_tokens, heading, place_of, render
from deltadictum_core.api.events import Event
from deltadictum_core.api.lint import Context, lint_entry
from deltadictum_core.api.model import Mark, Memory, Trigger, load_settings, to_data
from deltadictum_core.api.review import Item
from deltadictum_core.api.sources import PROJECT, Source
from deltadictum_core.api.store import Entry, compile_memory, detail, noted

_MARKS = ("accepted", "reviewed", "disputed", "rejected", "archived")


def show(request: PageRequest) -> Response:
    state, entry = request.state, request.entry()
    memory = entry.memory
    # One that is not live is shown as it would arrive once a person had made it so.
    arriving = (
        evolve(memory, status=entry.status)
        if entry.is_live
        else noted(evolve(memory, status="active"), reviewed=Mark("person"))
    )
    waits = state.waits(entry)
    problems = lint_entry(entry, state.context) if entry.source == PROJECT else []
    return request.render(
        "memory",
        entry=entry,
        delivery=preview_of(arriving, entry.source, state.context),
        muted=memory.topic in load_settings(state.root).muted,
        waits=waits,
        # The queues already speak of the others.
        problems=[p for p in problems if not _is_queued(p.field, waits)],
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


@frozen
class Preview:
    """The message that an agent gets.

    `tokens` counts only `text`, since memories share the rest.
    """

    heading: str
    text: str
    closing: str
    tokens: int


def preview_of(memory: Memory, source: Source, context: Context) -> Preview:
    compiled = compile_memory(memory, context.root)
    compiled.source_label = "" if source == PROJECT else source.label
    text = render(compiled)
    return Preview(heading(_place(memory, context)), text, CLOSING, estimate_tokens(text))


def _place(memory: Memory, context: Context) -> str:
    """A place at which the memory's first trigger fires."""
    # A personal memory has none here if all its globs lie outside the project.
    trigger = memory.triggers[0] if memory.triggers else Trigger(("read",))
    if not trigger.paths and trigger.on[0] not in ("read", "edit", "write"):
        return place_of(Event(trigger.on[0]))
    files = context.coverage.covered(trigger.paths or ("**",), trigger.not_paths)
    return place_of(Event("read", min(files, default="the file's path")))
