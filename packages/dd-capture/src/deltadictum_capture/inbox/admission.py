"""Deciding what becomes of one inbox file."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve

from deltadictum_capture.inbox.conditions import unmet_conditions
from deltadictum_capture.inbox.drafts import draft_of
from deltadictum_capture.inbox.specificity import is_specific
from deltadictum_capture.inbox.surroundings import AdmissionContext
from deltadictum_capture.inbox.template import unfilled
from deltadictum_capture.inbox.verdict import Reason, Verdict
from deltadictum_capture.inbox.verification import verified
from deltadictum_capture.redaction import find_secret
from deltadictum_core.api import review
from deltadictum_core.api.model import (
    InvalidFile,
    Memory,
    Problem,
    decode_text,
    from_data,
    parse_document,
)
from deltadictum_core.api.review import file_request
from deltadictum_core.api.store import REQUEST_KINDS, Entry, Transaction, transaction
from deltadictum_core.api.system import MEMORY_FILE_BYTES, DDError

_GENERIC = Reason(
    "generic",
    "generic advice: it names no path, identifier, command or figure of this project",
)
_MOST_DEPTH = 8


def judge_file(around: AdmissionContext, name: str, content: bytes | None) -> Verdict:
    try:
        data = _parse(name, content)
    except DDError as error:
        return Verdict("rejected", [Reason("bad_file", str(error))])
    secrets = list(dict.fromkeys(_secrets(data, "")))
    if "request" in data:
        return _request(around, data, secrets)
    try:
        return _proposal(around, data, secrets)
    except DDError as error:
        return Verdict("rejected", [Reason("not_stored", f"it could not be stored: {error}")])


def _parse(name: str, content: bytes | None) -> dict[str, Any]:
    if content is None:
        raise DDError("it is a link, a folder or unreadable; write a plain file in the inbox")
    if not name.lower().endswith((".json", ".toml")):
        raise DDError("its name must end in .json or .toml")
    if len(content) > MEMORY_FILE_BYTES:
        raise DDError(f"it is larger than {MEMORY_FILE_BYTES // 1024} KB; shorten it")
    data = parse_document(decode_text(content, name), name)
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    if not isinstance(data, dict):
        raise DDError("it must hold one object; write one file for each memory")
    return data


def _secrets(value: object, field: str, depth: int = 0) -> Iterator[Reason]:
    """Decoded values are searched, since an escape in the file would hide a secret."""
    found = None
    if depth > _MOST_DEPTH:
        yield Reason("bad_field", "it is nested too deeply; flatten it")
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, field, depth + 1)
    elif isinstance(value, dict):
        for key, item in value.items():
            found = found or find_secret(key)
            yield from _secrets(item, field or key, depth + 1)
    else:
        found = find_secret(str(value))
    if found:
        yield Reason("secret", f"a secret: {field or 'a key'} holds {found}; take it out")


def _request(around: AdmissionContext, data: dict[str, Any], reasons: list[Reason]) -> Verdict:
    kind, target, why = (data.get(key) for key in ("request", "target", "why"))
    kind = kind.strip().lower() if isinstance(kind, str) else ""
    faults = {
        f"request: must be one of {', '.join(REQUEST_KINDS)}": kind not in REQUEST_KINDS,
        "target: must be a memory's topic or id": not (isinstance(target, str) and target.strip()),
        "why: must say what is wrong with the memory": not (isinstance(why, str) and why.strip()),
    }
    reasons += [Reason("bad_field", text) for text, applies in faults.items() if applies]
    try:
        if isinstance(target, str) and target.strip():
            entry = around.store.load().find(target.strip())
        if not reasons:
            file_request(around.store, entry.name, kind, str(why))
            return Verdict("filed", memory=entry.memory, request=kind)
    except DDError as error:
        reasons.append(Reason("bad_field", str(error)))
    return Verdict("rejected", reasons, request="")


def _proposal(around: AdmissionContext, data: dict[str, Any], reasons: list[Reason]) -> Verdict:
    draft, notes = draft_of(around, data)
    try:
        memory = from_data(draft, "draft")
    except InvalidFile as error:
        reasons += map(_field_reason, error.problems)
    reasons += [_field_reason(Problem("", 0, key, "is not filled in")) for key in unfilled(data)]
    text = "\n".join(part for key in ("title", "body") if isinstance(part := data.get(key), str))
    if text.strip() and not is_specific(around, text):
        reasons.append(_GENERIC)
    if reasons:
        return Verdict("rejected", reasons)
    memory, unverified = verified(around, memory)
    with transaction(around.store) as change:
        reasons = unverified + list(unmet_conditions(around, change.snapshot, memory, data))
        memory = _standing(memory, reasons)
        if twin := _waiting_twin(change, memory):
            return Verdict("candidate", reasons, twin.memory, notes)
        review.add(change, memory, by="dd")
    return Verdict(
        "candidate" if reasons else "active", reasons, change.receipt.entry.memory, notes
    )


def _field_reason(problem: Problem) -> Reason:
    if problem.field == "not_derivable":
        fix = "it says why reading the code would not teach this"
        return Reason("not_derivable", f"{problem} ({fix})")
    return Reason("bad_field", str(problem))


def _standing(memory: Memory, unmet: list[Reason]) -> Memory:
    review = {"issues": [reason.text for reason in unmet]} if unmet else {}
    status: Any = "candidate" if unmet else "active"
    return evolve(memory, status=status, origin="model_initiated", review=review)


def _waiting_twin(change: Transaction, memory: Memory) -> Entry | None:
    """A candidate that already says just this, so that a repeat does not lengthen the queue."""
    for entry in change.having("topic", memory.topic):
        other = entry.memory
        records = {key: getattr(other, key) for key in ("id", "replaces", "created", "updated")}
        if entry.status == "candidate" and evolve(memory, **records) == other:
            return entry
    return None
