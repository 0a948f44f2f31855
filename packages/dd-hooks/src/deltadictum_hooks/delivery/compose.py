"""Deciding, under the ledger's lock, what the agent and the person are told."""

from deltadictum_core.api.delivery import estimate_tokens, printable
from deltadictum_core.api.events import Call, Prompt
from deltadictum_core.api.index import CompiledMemory, Decision, Hit
from deltadictum_core.api.local import log_failure
from deltadictum_core.api.message import Ledger, Message, Told, hold_call, short_key
from deltadictum_core.api.system import file_type, relative
from deltadictum_hooks.delivery.ledger import LedgerFile
from deltadictum_hooks.hook_run import HookRun
from deltadictum_hooks.protocol import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from deltadictum_core.api.checks import CheckRunner


def tell(run: HookRun, decision: Decision, last: str = "") -> Answer:
    """The answer for a decision, less what this agent has heard enough of.

    `last` goes before the closing line, if there is anything else to say.
    """
    message = Message(run.limit(), run.adapter.measure, last)
    with LedgerFile(run.session()) as ledger:
        held = _held(run, ledger, decision)
        # A call that does not run makes the harness load no rule file.
        hits = decision.hits if held else _without_native(run, ledger, decision.hits)
        message.fill(ledger, hits, decision.findings, held)
        notice = _notice(ledger, decision.runner, run.home) if decision.runner else ""
        if isinstance(run.received.moment, Prompt):
            ledger.end_reply(marked=False)
    _record(run, message.told)
    return Answer(message.text(), held=held, notice=notice)


def _held(run: HookRun, ledger: Ledger, decision: Decision) -> list[CompiledMemory]:
    call, unsent, may_hold = run.received.moment, "", any(hit.memory.hold for hit in decision.hits)
    if not isinstance(call, Call):
        return []
    if may_hold and run.adapter.DEFERS:
        from deltadictum_hooks.delivery.deferred import waiting_text

        unsent = waiting_text(run.session())
    return hold_call(ledger, call, decision, may_hold and _hears_reply_ends(run), unsent)


def _hears_reply_ends(run: HookRun) -> bool:
    """The hook after a reply marks only the project that the session is in, if that has holds."""
    if not run.adapter.MARKS_REPLIES or relative(run.received.cwd, run.home) is None:
        return False
    index = run.index(run.home)
    return bool(index and index.header["holds"])


def _without_native(run: HookRun, ledger: Ledger, hits: list[Hit]) -> list[Hit]:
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


def _notice(ledger: Ledger, runner: "CheckRunner", root: str) -> str:
    """Tell the person of checks that could not finish, each once a session."""
    slow = {memory.topic: path or "a command" for memory, path in runner.timed_out}
    troubles = {
        topic: f"the check of {topic} timed out on {place}; simplify its pattern"
        for topic, place in slow.items()
    } | {path: f"{path} was not checked ({why})" for path, why in runner.skipped.items()}
    new = [name for name in troubles if not ledger.has("noticed", short_key(name))]
    for name in new:
        ledger.add("noticed", short_key(name))
        if name in slow:
            log_failure(root, f"the check of {name} timed out; `deltadictum lint` says where")
    shown = [printable(troubles[name]) for name in new[:3]]
    more = f"; and {len(new) - 3} more" if new[3:] else ""
    return f"DD: {'; '.join(shown)}{more}." if new else ""


def _record(run: HookRun, told: list[Told]) -> None:
    """Add a row for each part of the message to its own project's activity."""
    for root in dict.fromkeys([part.memory.root for part in told]):
        try:
            run.session(root).record([_row(part) for part in told if part.memory.root == root])
        except OSError:
            pass  # The ledger already says that the agent was told, so it must be.


def _row(part: Told) -> "dict[str, Any]":
    memory, hit = part.memory, part.hit
    row = {
        "id": memory.id,
        "topic": memory.topic,
        "type": part.type,
        "tokens": estimate_tokens(part.text),
    }
    if part.type == "finding":
        return row | {"repeated": part.repeated}
    if hit is None:
        return row | {"event": "", "clause": None, "fields": ["check"]}
    return row | {"event": hit.event.kind, "clause": hit.trigger, "fields": hit.fields}
