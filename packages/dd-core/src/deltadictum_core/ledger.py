"""What one agent has been told since it last forgot, and so what holds its call.

A ledger is lines of text, each a word and perhaps a key, so a damaged line costs a repeat at
worst. The hook keeps it in a file. Replay and `explain` keep it in memory.
"""

from deltadictum_core.decision import Decision
from deltadictum_core.events import Call
from deltadictum_core.index.reader import CompiledMemory
from deltadictum_core.machine.system import checksum, encode


def short_key(*parts: str) -> str:
    """A key for any text, which does not put that text in the ledger."""
    return str(checksum(encode("\n".join(parts))))


class Ledger:
    """Lines added within a `with` block count once that block has ended."""

    def __init__(self) -> None:
        self._text = "\n"
        self._added: list[str] = []

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._added and failure is None:
            lines = self._added if self._text.endswith("\n") else ["", *self._added]
            self._append("".join([f"{line}\n" for line in lines]))
        self._added = []

    def _append(self, text: str) -> None:
        self._text += text

    def has(self, word: str, key: str) -> bool:
        return f"\n{word} {key}\n" in self._text

    def count(self, word: str, key: str) -> int:
        return self._text.count(f"{word} {key}\n")

    def add(self, word: str, key: str) -> None:
        self._added.append(f"{word} {key}")

    def keys(self, word: str) -> set[str]:
        return {rest.partition("\n")[0] for rest in self._text.split(f"\n{word} ")[1:]}

    def end_reply(self, *, marked: bool) -> None:
        """A reply ends at the harness's mark, or at something that only a new reply can bring."""
        line = "reply marked" if marked else "reply inferred"
        if self._added or not self._text.endswith(f"\n{line}\n"):
            self._added.append(line)

    def in_this_reply(self, word: str, key: str) -> bool:
        """Whether the line was written during a reply whose results the model has yet to see."""
        return self._text.rfind(f"\n{word} {key}\n") > self._text.rfind("\nreply ")


def hold_call(
    ledger: Ledger, call: Call, decision: Decision, marks_replies: bool = True, unsent: str = ""
) -> list[CompiledMemory]:
    """The memories that hold this call, which the ledger now remembers; none for a repeat.

    `unsent` is text that counts as told, but is still queued for the model.
    """
    by_trigger, by_check = decision.holding_by_trigger(), decision.holding_by_check()
    if not (by_trigger or by_check):
        return []
    # A repeat has these in common with the call, while its id and description may differ.
    actions = dict.fromkeys(["\n".join([e.path, *e.tools, e.text]) for e in call.events])
    identity = short_key(call.command.strip() or "\n".join(actions))
    if is_repeat := ledger.has("denied", identity):
        ledger.end_reply(marked=False)
    unseen = [
        memory
        for memory in ([] if is_repeat else by_trigger)
        if not _has_seen(ledger, memory.key, marks_replies)
        or (memory.title in unsent and not ledger.has("held", memory.key))
    ]
    # The same commit is a new violation once the session has made another change.
    violations = {
        short_key(finding.memory.key, identity, finding.occasion): finding.memory
        for finding in decision.findings
        if finding.memory in by_check and (finding.occasion or not is_repeat)
    }
    violated = {key: each for key, each in violations.items() if not ledger.has("violated", key)}
    for memory in unseen:
        ledger.add("held", memory.key)
    for key in violated:
        ledger.add("violated", key)
    if unseen or violated:
        ledger.add("denied", identity)
    return list(dict.fromkeys([*unseen, *violated.values()]))


def _has_seen(ledger: Ledger, key: str, marks_replies: bool) -> bool:
    """Whether the model has read a memory. One told at a sibling call is still on its way."""
    if marks_replies and ledger.in_this_reply("held", key):
        return False
    on_its_way = ledger.has("reply", "marked") and ledger.in_this_reply("told", key)
    return ledger.has("told", key) and not on_its_way
