"""Which memories hold a call, to be read before it takes effect. On the fast path."""

from deltadictum_core.api.events import HELD_KINDS, Call
from deltadictum_core.api.index import CompiledMemory, Hit
from deltadictum_core.api.system import checksum, encode
from deltadictum_hooks.delivery.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.checks import Finding

OPENING = (
    "DD - this call was held, not run, so that you can read the following first. "
    "Repeating the call is fine: the repeat will pass."
)


def hold_call(
    ledger: Ledger,
    call: Call,
    hits: list[Hit],
    findings: "list[Finding]",
    marks_replies: bool,
    unsent: str,
) -> list[CompiledMemory]:
    """The memories that hold this call, which the ledger now remembers; none for a repeat.

    `unsent` is text that counts as told, but is still being carried to the model.
    """
    identity = _identity(call)
    if ledger.has("denied", identity):
        ledger.end_reply(marked=False)
        return []
    acting = [hit.memory for hit in hits if hit.memory.hold and hit.event.kind in HELD_KINDS]
    unseen = [
        memory
        for memory in acting
        if not _has_seen(ledger, memory.key, marks_replies)
        or (memory.title in unsent and not ledger.has("held", memory.key))
    ]
    violated = [
        memory
        for memory in [finding.memory for finding in findings if finding.memory.hold]
        if not ledger.has("violated", memory.key)
        or (marks_replies and ledger.in_this_reply("violated", memory.key))
    ]
    for word, memories in (("held", unseen), ("violated", violated)):
        for memory in dict.fromkeys(memories):
            ledger.add(word, memory.key)
    if unseen or violated:
        ledger.add("denied", identity)
    return list(dict.fromkeys(unseen + violated))


def _has_seen(ledger: Ledger, key: str, marks_replies: bool) -> bool:
    """What was told in answer to a sibling call is still on its way to the model."""
    if marks_replies and ledger.in_this_reply("held", key):
        return False
    return ledger.has("told", key) and not (
        ledger.has_marks() and ledger.in_this_reply("told", key)
    )


def _identity(call: Call) -> str:
    """What a repeat has in common with the call, whose id and description may differ."""
    actions = [f"{event.path}\n{event.text}" for event in call.events]
    return str(checksum(encode(call.command or "\n".join(dict.fromkeys(actions)))))
