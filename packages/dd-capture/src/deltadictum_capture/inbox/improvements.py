"""Proposals that improve on what `adopt` did: a change to its memory, or one for text it left."""

import re
from typing import Any

from attrs import evolve

from deltadictum_capture.inbox.context import AdmissionContext
from deltadictum_capture.inbox.drafts import draft_of
from deltadictum_core.api import review
from deltadictum_core.api.adopting import record_of
from deltadictum_core.api.model import Memory, Review, decode_text, from_data, to_data
from deltadictum_core.api.store import Entry, Transaction
from deltadictum_core.api.system import DDError, read_inside

_CHANGEABLE = ("kind", "title", "body", "not_derivable", "triggers", "check", "hold")
_PLACE = re.compile(r"(.+(?:\.(?:mdc?|markdown|txt)|rules)):(\d{1,6})(?:-(\d{1,6}))?")
_MOST_BYTES = 1024 * 1024


def is_improvement(data: dict[str, Any]) -> bool:
    return "improves" in data or "adopts" in data


def is_adopted(change: Transaction, topic: str) -> bool:
    return any(record_of(entry.memory).adopted for entry in change.having("topic", topic))


def improved(
    context: AdmissionContext, change: Transaction, data: dict[str, Any]
) -> tuple[Memory | None, Memory]:
    """The memory as it is, if there is one, and as the proposal would have it."""
    own = {"improves"} if "improves" in data else {"adopts", "topic"}
    if unknown := sorted(data.keys() - own - set(_CHANGEABLE)):
        raise DDError(f"leave out {', '.join(unknown)}; it can set {', '.join(_CHANGEABLE)}")
    changes = {key: data[key] for key in data if key not in ("improves", "adopts")}
    if "triggers" in changes:
        changes["triggers"] = draft_of(context, changes)[0].get("triggers")
    if "adopts" in data:
        return None, from_data(_from_guide(context, str(data["adopts"])) | changes, "draft")
    if not (old := _current(change, str(data["improves"]))):
        raise DDError(f"no live memory or candidate has the topic {data['improves']}")
    return old.memory, from_data(to_data(old.memory) | changes, old.memory.id)


def _from_guide(context: AdmissionContext, place: str) -> dict[str, Any]:
    found = _PLACE.fullmatch(place.strip())
    if not found or found[1] not in context.coverage.files:
        raise DDError("`adopts` must be a guide and its lines, such as CLAUDE.md:40-44")
    path, first, last = found[1], int(found[2]), int(found[3] or found[2])
    lines = decode_text(read_inside(context.session.root, path, _MOST_BYTES) or b"").split("\n")
    if not 1 <= first <= last <= len(lines):
        raise DDError(f"{path} has no lines {first}-{last}")
    evidence = {"type": "file", "path": path, "lines": [first, last], "summary": "The rule"}
    return {"kind": "decision", "body": "\n".join(lines[first - 1 : last]), "evidence": [evidence]}


def _current(change: Transaction, topic: str) -> Entry | None:
    waiting = [each for each in change.having("topic", topic) if each.memory.status == "candidate"]
    return next(iter(waiting + change.live_on(topic)), None)


def store_improvement(change: Transaction, memory: Memory, issues: list[str]) -> None:
    """Store it as the topic's one candidate, so that a second attempt replaces the first."""
    old, record = _current(change, memory.topic), memory.review.imported
    if old and memory.id != old.memory.id and old.memory.body != memory.body:
        raise DDError(f"the topic {memory.topic} is taken; choose another, or use `improves`")
    if old and not record and old.memory.origin != "model_initiated":
        raise DDError(f"a person wrote {memory.topic}; to revise it, propose a whole memory")
    memory = evolve(memory, status="candidate", origin="model_initiated")
    if old and old.memory.status == "candidate":
        noted = Review(issues=tuple(issues), imported=record)
        review.update(change, old.name, evolve(memory, review=noted), by="dd")
        return
    # A revision stays with its section of the guide, so that `adopt` follows it there.
    record = record and evolve(record, version=record.version + 1)
    noted = Review(issues=tuple(issues), imported=record)
    review.add(change, evolve(memory, review=noted, replaces=None, created=None), by="dd")
