"""What the operations record in a memory's `review` table."""

from collections.abc import Iterable
from typing import Any, Literal

from attrs import evolve

from deltadictum_core.model.memory import Mark, Memory, Request

Actor = Literal["person", "dd", "agent"]
REQUEST_KINDS = ("archive", "revise", "dispute")


def mark(by: Actor, at: str, why: str = "", was: str = "") -> Mark:
    return Mark(by, at, why.strip(), was)


def noted(memory: Memory, **marks: Any) -> Memory:
    """`memory` with these fields of `review` set, in place of anything foreign by their names."""
    extra = {key: value for key, value in memory.review.extra.items() if key not in marks}
    return evolve(memory, review=evolve(memory.review, **marks, extra=extra))


def detail(memory: Memory, key: str, part: str) -> str:
    """One part of a mark, such as the `why` of `disputed`. Empty if there is no such mark."""
    return str(getattr(memory.review.marks.get(key), part, ""))


def removed_by_agent(memory: Memory) -> bool:
    """Whether an agent archived it, and no person has agreed yet."""
    archived = memory.review.archived or Mark()
    return memory.status == "archived" and archived.by == "agent" and not archived.agreed


def requests_of(memory: Memory) -> list[Request]:
    return [each for each in memory.review.requests if each.request in REQUEST_KINDS]


def with_requests(memory: Memory, requests: Iterable[Request]) -> Memory:
    return evolve(memory, review=evolve(memory.review, requests=tuple(requests)))


def answered(memory: Memory, *kinds: str) -> Memory:
    """`memory` without its requests of these kinds."""
    return with_requests(memory, (r for r in memory.review.requests if r.request not in kinds))
