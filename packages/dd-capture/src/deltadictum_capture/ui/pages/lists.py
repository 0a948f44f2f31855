"""The pages that list memories: a queue, all memories, and the dashboard."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Generic, TypeVar, get_args

from attrs import frozen
from starlette.exceptions import HTTPException
from starlette.responses import Response

from deltadictum_capture.ui.origins import group_of, is_still_in_guide
from deltadictum_capture.ui.queues import QUEUES
from deltadictum_capture.ui.request import PageRequest
from deltadictum_capture.ui.state import State
from deltadictum_core.api.model import Kind, Status
from deltadictum_core.api.store import Entry

T = TypeVar("T")

_QUEUE_PAGE, _TABLE_PAGE = 25, 50
_BULK_ACTIONS = {
    "candidate": ("accept", "reject"),
    "archived": ("restore",),
    "superseded": ("restore",),
    "live": ("review", "verify", "dispute", "archive"),
    "active": ("review", "verify", "dispute", "archive"),
    "contested": ("uphold", "archive"),
    "": ("accept", "reject", "review", "verify", "dispute", "archive", "restore"),
}


@frozen
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    last: int
    total: int


def _page(request: PageRequest, items: Sequence[T], size: int) -> Page[T]:
    """The nearest page that exists, since a queue shrinks as it is worked through."""
    asked, last = request.field("page")[:9], max(math.ceil(len(items) / size), 1)
    number = min(max(int(asked) if asked.isdecimal() else 1, 1), last)
    return Page(items[(number - 1) * size : number * size], number, last, len(items))


def queue(request: PageRequest) -> Response:
    if request.name not in QUEUES:
        raise HTTPException(404, "there is no such queue")
    state, items = request.state, request.state.queues[request.name]
    groups = Counter(group_of(item.entry) for item in items if request.name == "candidates")
    # Once a group has been cleared, its page goes on with the others.
    group = request.field("from") if request.field("from") in groups else ""
    page = _page(
        request, [i for i in items if not group or group_of(i.entry) == group], _QUEUE_PAGE
    )
    if groups:
        state.forecast.prepare(item.entry.memory for item in page.items)
    return request.render(
        "queue",
        name=request.name,
        page=page,
        groups=groups,
        group=group,
        can_slim=not items and any(is_still_in_guide(e.memory) for e in state.snapshot.live),
        next_queue=next((name for name in QUEUES if state.queues[name]), None),
    )


def memories(request: PageRequest) -> Response:
    query, kind, status = request.field("q").strip(), request.field("kind"), request.field("status")
    kind = kind if kind in get_args(Kind) else ""
    status = status if status in _BULK_ACTIONS else ""
    entries = [
        entry
        for entry in (_search(request.state, query) if query else request.state.by_topic)
        if kind in ("", entry.memory.kind)
        and (status in ("", entry.status) or (status == "live" and entry.is_live))
    ]
    return request.render(
        "memories",
        page=_page(request, entries, _TABLE_PAGE),
        asked={"q": query, "kind": kind, "status": status},
        kinds=get_args(Kind),
        statuses=("live", *get_args(Status)),
        bulk=_BULK_ACTIONS[status],
    )


def _search(state: State, query: str) -> list[Entry]:
    found = state.search.search(query, len(state.snapshot.entries))
    return [entry for each in found for entry in state.snapshot.with_id(each.memory.id)]


def dashboard(request: PageRequest) -> Response:
    state = request.state
    usage = state.usage
    return request.render(
        "dashboard",
        waiting={name: items for name, items in state.queues.items() if items},
        overall=usage.overall(),
        days=usage.per_day(),
        funnel=usage.funnel(),
        costliest=[use for use in usage.costliest(8) if use.tokens],
        recent=usage.recent(8),
    )
