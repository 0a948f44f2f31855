"""What the operations record in a memory's `review` table."""

from typing import Any, Literal

from attrs import asdict, evolve, frozen

from deltadictum_core.model.memory import Memory

Actor = Literal["person", "dd", "agent"]
REQUEST_KINDS = ("archive", "revise", "dispute")


@frozen
class Request:
    """What an agent asks a person to do with a memory."""

    request: str
    why: str
    at: str = ""


def mark(by: Actor, at: str, why: str = "") -> dict[str, str]:
    return {"by": by, "at": at} | ({"why": why.strip()} if why.strip() else {})


def noted(memory: Memory, **marks: Any) -> Memory:
    """`memory` with these keys of `review` set, or removed where the value is None."""
    review = memory.review | marks
    kept = {key: value for key, value in review.items() if value is not None or key not in marks}
    return evolve(memory, review=kept)


def detail(memory: Memory, key: str, part: str) -> str:
    """One part of a mark, such as the `why` of `disputed`. `review` may hold anything."""
    found = memory.review.get(key)
    return str(found.get(part) or "") if isinstance(found, dict) else ""


def removed_by_agent(memory: Memory) -> bool:
    """Whether an agent archived it, and no person has agreed yet."""
    by_agent = memory.status == "archived" and detail(memory, "archived", "by") == "agent"
    return by_agent and not detail(memory, "archived", "agreed")


def requests_of(memory: Memory) -> list[Request]:
    found = memory.review.get("requests")
    return [
        Request(item["request"], str(item.get("why", "")), str(item.get("at", "")))
        for item in (found if isinstance(found, list) else [])
        if isinstance(item, dict) and item.get("request") in REQUEST_KINDS
    ]


def with_requests(memory: Memory, requests: list[Request]) -> Memory:
    if requests == requests_of(memory):
        return memory
    return noted(memory, requests=[asdict(request) for request in requests] or None)


def answered(memory: Memory, *kinds: str) -> Memory:
    """`memory` without its requests of these kinds."""
    return with_requests(
        memory, [each for each in requests_of(memory) if each.request not in kinds]
    )
