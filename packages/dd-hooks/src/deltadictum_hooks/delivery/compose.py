"""Deciding, under the ledger's lock, what the agent and the person are told. On the fast path."""

from deltadictum_core.api.delivery import estimate_tokens, place_of
from deltadictum_core.api.events import Call, Prompt
from deltadictum_core.api.index import CompiledMemory, Hit
from deltadictum_core.api.system import file_type
from deltadictum_hooks.delivery.ledger import Ledger
from deltadictum_hooks.delivery.message import Message
from deltadictum_hooks.protocol import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from deltadictum_core.api.checks import CheckRunner, Finding
    from deltadictum_hooks.hook_run import HookRun

    Rows = list[tuple[CompiledMemory, dict[str, Any]]]


def tell(
    run: "HookRun",
    hits: list[Hit],
    findings: "list[Finding]",
    runner: "CheckRunner | None",
    last: str = "",
) -> Answer:
    """The answer for what fired and what was found, less what this agent has heard enough of.

    `last` goes before the closing line, if there is anything else to say.
    """
    moment, message = run.received.moment, Message(limit_of(run), run.adapter.measure)
    message.reserve(last)
    with Ledger(run.session()) as ledger:
        held = _held(run, ledger, message, hits, findings)
        if not held:  # A call that does not run loads nothing.
            hits = _without_native(run, ledger, hits)
        spare = 400 if findings else 0
        rows = _tell_memories(ledger, message, hits, held, spare)
        notice = ""
        if runner is not None and (findings or runner.timed_out or runner.skipped):
            from deltadictum_hooks.delivery.findings import notice_of, tell_findings

            rows += tell_findings(ledger, message, findings, held)
            notice = notice_of(ledger, runner, run.home)
        if isinstance(moment, Prompt):
            ledger.end_reply(marked=False)
    _record(run, rows)
    return Answer(message.finish(last), held=held, notice=notice)


def limit_of(run: "HookRun") -> int:
    limits = [index.header["limit"] for index in run.indexes.values() if index]
    return int(min([run.adapter.LIMIT, *limits]))


def _held(
    run: "HookRun", ledger: Ledger, message: Message, hits: list[Hit], findings: "list[Finding]"
) -> list[CompiledMemory]:
    call = run.received.moment
    memories = [hit.memory for hit in hits] + [finding.memory for finding in findings]
    if not isinstance(call, Call) or not any(memory.hold for memory in memories):
        return []
    from deltadictum_hooks.delivery.holding import OPENING, hold_call

    unsent = ""
    if not run.adapter.HEARS_AT_PROMPT:
        from deltadictum_hooks.delivery.deferred import waiting_text

        unsent = waiting_text(run.session())
    held = hold_call(ledger, call, hits, findings, run.adapter.MARKS_REPLIES, unsent)
    if held:
        message.add(OPENING)
    return held


def _without_native(run: "HookRun", ledger: Ledger, hits: list[Hit]) -> list[Hit]:
    """Count as told what the harness is about to load from a rule file of its own."""
    adapter, known = run.adapter, ledger.keys("told")
    fresh = [
        memory for memory in dict.fromkeys([hit.memory for hit in hits]) if memory.key not in known
    ]
    folder = adapter.EXPORTED_RULES
    exported = [root for root in run.events if fresh and folder and file_type(f"{root}/{folder}")]
    memories = [
        memory
        for memory in fresh
        if memory.root in exported
        or (memory.source and any(part in memory.source for part in adapter.RULE_FILES))
    ]
    if not memories:
        return hits
    from deltadictum_hooks.delivery.native import left_to_harness

    left = {memory.key for memory in left_to_harness(adapter, run.received, memories)}
    for key in left:
        ledger.add("told", key)
    return [hit for hit in hits if hit.memory.key not in left]


def _tell_memories(
    ledger: Ledger, message: Message, hits: list[Hit], held: list[CompiledMemory], spare: int
) -> "Rows":
    known = ledger.keys("told")
    first_hits: dict[CompiledMemory, Hit] = {}
    for hit in hits:
        if hit.memory in held or hit.memory.key not in known:
            known.add(hit.memory.key)
            first_hits.setdefault(hit.memory, hit)
    places = dict.fromkeys(held, "this call")
    places |= {memory: place_of(hit.event) for memory, hit in first_hits.items()}
    rows = []
    for memory, text in message.add_memories(places, spare).items():
        ledger.add("told", memory.key)
        row = {"type": "hold" if memory in held else "delivery", "tokens": estimate_tokens(text)}
        rows.append((memory, row | _cause(first_hits.get(memory))))
    return rows


def _cause(hit: Hit | None) -> "dict[str, Any]":
    if hit is None:
        return {"event": "", "clause": None, "fields": ["check"]}
    return {"event": hit.event.kind, "clause": hit.trigger, "fields": hit.fields}


def _record(run: "HookRun", rows: "Rows") -> None:
    by_project: dict[str, list[dict[str, Any]]] = {}
    for memory, row in rows:
        by_project.setdefault(memory.root, []).append(
            {"id": memory.id, "topic": memory.topic} | row
        )
    for root, project_rows in by_project.items():
        try:
            run.session(root).record(project_rows)
        except OSError:
            pass  # The ledger already says that the agent was told, so it must be.
