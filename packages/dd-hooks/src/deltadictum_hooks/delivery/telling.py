"""Deciding, under the ledger's lock, what the agent and the person are told. On the fast path."""

from deltadictum_core.delivery import estimate_tokens, place_of
from deltadictum_core.events import Call, Prompt
from deltadictum_core.index.reader import Note
from deltadictum_core.machine.system import file_type
from deltadictum_core.matching.matcher import Hit
from deltadictum_hooks.delivery.ledger import Ledger
from deltadictum_hooks.delivery.message import Message
from deltadictum_hooks.exchange import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from deltadictum_core.checks.judge import Finding, Judge
    from deltadictum_hooks.engine import Visit

    Rows = list[tuple[Note, dict[str, Any]]]


def tell(
    visit: "Visit",
    hits: list[Hit],
    findings: "list[Finding]",
    judge: "Judge | None",
    last: str = "",
) -> Answer:
    """The answer for what fired and what was found, less what this agent has heard enough of.

    `last` goes before the closing line, if there is anything else to say.
    """
    moment, message = visit.signal.moment, Message(limit_of(visit), visit.adapter.measure)
    message.reserve(last)
    with Ledger(visit.session()) as ledger:
        held = _held(visit, ledger, message, hits, findings)
        if not held:  # A call that does not run loads nothing.
            hits = _without_native(visit, ledger, hits)
        spare = 400 if findings else 0
        rows = _tell_memories(ledger, message, hits, held, spare)
        notice = ""
        if judge is not None and (findings or judge.timed_out or judge.skipped):
            from deltadictum_hooks.delivery.findings import notice_of, tell_findings

            rows += tell_findings(ledger, message, findings, held)
            notice = notice_of(ledger, judge, visit.home)
        if isinstance(moment, Prompt):
            ledger.end_reply(marked=False)
    _record(visit, rows)
    return Answer(message.finish(last), held=held, notice=notice)


def limit_of(visit: "Visit") -> int:
    limits = [index.header["limit"] for index in visit.indexes.values() if index]
    return int(min([visit.adapter.LIMIT, *limits]))


def _held(
    visit: "Visit", ledger: Ledger, message: Message, hits: list[Hit], findings: "list[Finding]"
) -> list[Note]:
    call = visit.signal.moment
    notes = [hit.note for hit in hits] + [finding.note for finding in findings]
    if not isinstance(call, Call) or not any(note.hold for note in notes):
        return []
    from deltadictum_hooks.delivery.holding import OPENING, hold_call

    unsent = ""
    if not visit.adapter.HEARS_AT_PROMPT:
        from deltadictum_hooks.delivery.carrying import waiting_text

        unsent = waiting_text(visit.session())
    held = hold_call(ledger, call, hits, findings, visit.adapter.MARKS_REPLIES, unsent)
    if held:
        message.add(OPENING)
    return held


def _without_native(visit: "Visit", ledger: Ledger, hits: list[Hit]) -> list[Hit]:
    """Count as told what the harness is about to load from a rule file of its own."""
    adapter, known = visit.adapter, ledger.keys("told")
    fresh = [note for note in dict.fromkeys([hit.note for hit in hits]) if note.key not in known]
    folder = adapter.EXPORTED_RULES
    exported = [root for root in visit.events if fresh and folder and file_type(f"{root}/{folder}")]
    notes = [
        note
        for note in fresh
        if note.root in exported
        or (note.source and any(part in note.source for part in adapter.RULE_FILES))
    ]
    if not notes:
        return hits
    from deltadictum_hooks.delivery.native import left_to_harness

    left = {note.key for note in left_to_harness(adapter, visit.signal, notes)}
    for key in left:
        ledger.add("told", key)
    return [hit for hit in hits if hit.note.key not in left]


def _tell_memories(
    ledger: Ledger, message: Message, hits: list[Hit], held: list[Note], spare: int
) -> "Rows":
    known = ledger.keys("told")
    first_hits: dict[Note, Hit] = {}
    for hit in hits:
        if hit.note in held or hit.note.key not in known:
            known.add(hit.note.key)
            first_hits.setdefault(hit.note, hit)
    places = dict.fromkeys(held, "this call")
    places |= {note: place_of(hit.event) for note, hit in first_hits.items()}
    rows = []
    for note, text in message.add_memories(places, spare).items():
        ledger.add("told", note.key)
        row = {"type": "hold" if note in held else "delivery", "tokens": estimate_tokens(text)}
        rows.append((note, row | _cause(first_hits.get(note))))
    return rows


def _cause(hit: Hit | None) -> "dict[str, Any]":
    if hit is None:
        return {"event": "", "clause": None, "fields": ["check"]}
    return {"event": hit.event.kind, "clause": hit.clause, "fields": hit.fields}


def _record(visit: "Visit", rows: "Rows") -> None:
    by_project: dict[str, list[dict[str, Any]]] = {}
    for note, row in rows:
        by_project.setdefault(note.root, []).append({"id": note.id, "topic": note.topic} | row)
    for root, project_rows in by_project.items():
        try:
            visit.session(root).record(project_rows)
        except OSError:
            pass  # The ledger already says that the agent was told, so it must be.
