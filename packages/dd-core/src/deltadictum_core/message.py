"""Wording memories and findings as one message that fits a limit."""

from deltadictum_core.delivery import CLOSING, heading, place_of, render, shortened, source_mark
from deltadictum_core.index.reader import CompiledMemory
from deltadictum_core.ledger import Ledger, short_key
from deltadictum_core.matching.matcher import Hit
from deltadictum_core.unseen import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from deltadictum_core.checks.runner import Finding

OPENING = (
    "DD - this call was held, not run, so that you can read the following first. "
    "Repeating the call is fine: the repeat will pass."
)
_WAITING = "DD - no room here; these arrive at their next event: "
_ROOM_FOR_A_COUNT = len(f"{_WAITING}50000 more") + 1
_ROOM_FOR_NAMES, _ROOM_FOR_FINDINGS, _ROOM_FOR_MORE_FINDINGS = 400, 400, 90
_TIMES_PER_FILE, _LINES_PER_FILE = 2, 5


class Told:
    """One part of a message. Its `type` is delivery, hold or finding.

    `hit` is None for what a check brought. `repeated` marks a finding that was heard before.
    """

    def __init__(self, type: str, memory: CompiledMemory, text: str, place: str = "") -> None:
        self.type = type
        self.memory = memory
        self.text = text
        self.place = place
        self.hit: Hit | None = None
        self.repeated = False


class Message:
    """Lines that end with `last` and the closing line. Nothing is added in part.

    `measure` gives a text's length in the units of `limit`. `waiting` has the memories that did
    not fit.
    """

    def __init__(self, limit: int, measure: "Callable[[str], int]" = len, last: str = "") -> None:
        self._measure, self._last = measure, last
        self._whole_room = limit - measure(CLOSING)
        self._room = self._whole_room - self._size(last)
        self._lines: list[str] = []
        self.told: list[Told] = []
        self.waiting: list[CompiledMemory] = []

    def fill(
        self, ledger: Ledger, hits: list[Hit], findings: "list[Finding]", held: list[CompiledMemory]
    ) -> None:
        """Add what the agent has not heard enough of, and note that in the ledger.

        Held memories come first, then findings, then the other memories in the order of `hits`.
        """
        if held:
            self._add(OPENING)
        known = ledger.keys("told")
        first_hits: dict[CompiledMemory, Hit] = {}
        for hit in hits:
            if hit.memory in held or hit.memory.key not in known:
                known.add(hit.memory.key)
                first_hits.setdefault(hit.memory, hit)
        holding = dict.fromkeys([*[memory for memory in first_hits if memory in held], *held])
        others = {memory: hit for memory, hit in first_hits.items() if memory not in holding}
        names = self._room_for_names([*holding, *others])
        spare = _ROOM_FOR_FINDINGS if findings else 0
        self._add_memories(
            "hold", {m: first_hits.get(m) for m in holding}, spare + (names if others else 0)
        )
        self._add_findings(ledger, findings, held, names if others or self.waiting else 0)
        self._add_memories("delivery", dict(others), 0)
        self._name_waiting()
        for part in self.told:
            if part.type != "finding":
                ledger.add("told", part.memory.key)

    def text(self) -> str:
        return "\n".join(filter(None, [*self._lines, self._last, CLOSING])) if self._lines else ""

    def _size(self, text: str) -> int:
        return self._measure(text) + 1

    def _add(self, text: str, spare: int = 0) -> bool:
        """Add the text if it leaves `spare` room."""
        fits = self._size(text) + spare <= self._room
        if fits:
            self._lines.append(text)
            self._room -= self._size(text)
        return fits

    def _add_findings(
        self, ledger: Ledger, findings: "list[Finding]", held: list[CompiledMemory], spare: int
    ) -> None:
        by_file: dict[tuple[CompiledMemory, str], list[Finding]] = {}
        for finding in findings:
            by_file.setdefault((finding.memory, finding.path), []).append(finding)
        left_out = 0
        for (memory, path), group in by_file.items():
            first = group[0]  # A finding with no path has its command as its source.
            key = short_key(memory.id, path or f"{first.source}\n{first.occasion}")
            times = ledger.count("heard", key)
            # With nothing changed since, being sent back for the same run is not worth a turn.
            most = 1 if first.occasion and first.check.when == "turn" else _TIMES_PER_FILE
            if times >= most and memory not in held:
                continue
            text = _finding_lines(group, _LINES_PER_FILE)
            room = spare + _ROOM_FOR_MORE_FINDINGS
            if self._add(text, room) or self._add(text := _finding_lines(group, 1), room):
                ledger.add("heard", key)
                self.told.append(Told("finding", memory, text, path))
                self.told[-1].repeated = times > 0
            else:
                left_out += len(group)
        if left_out:
            self._add(f"DD - and {left_out} more findings; `deltadictum check` lists them.")

    def _add_memories(self, type: str, hits: dict[CompiledMemory, Hit | None], spare: int) -> None:
        """Add memories, each under its place, until one does not fit. The rest then wait."""
        memories = list(hits)
        for number, (memory, hit) in enumerate(hits.items()):
            if self.waiting:
                self.waiting += memories[number:]
                return
            place = place_of(hit.event) if hit else "this call"
            text, last = self._text(memory, place), self.told[-1] if self.told else None
            has_heading = last and last.type != "finding" and last.place == place
            kept = spare + self._room_for_names(memories[number + 1 : number + 50])
            block = text if has_heading else f"{heading(place)}\n{text}"
            # The first memory goes in even if that leaves room only for a count of the others.
            if self._add(block, kept if last else min(kept, _ROOM_FOR_A_COUNT)):
                self.told.append(Told(type, memory, text, place))
                self.told[-1].hit = hit
            else:
                self.waiting.append(memory)

    def _room_for_names(self, memories: list[CompiledMemory]) -> int:
        """What it would take to name these memories, should they not fit."""
        room = len(_WAITING) + 1 if memories else 0
        for memory in memories:
            if (room := room + self._size(_name(memory)) + 1) > _ROOM_FOR_NAMES:
                return _ROOM_FOR_NAMES
        return room

    def _text(self, memory: CompiledMemory, place: str) -> str:
        """The memory; or, if no message could ever hold it, where to read it."""
        text = render(memory)
        if self._size(f"{heading(place)}\n{text}") + _ROOM_FOR_A_COUNT <= self._whole_room:
            return text
        return f"{_name(memory)} is too long to show here. Read it in {memory.file}"

    def _name_waiting(self) -> None:
        names = [_name(memory) for memory in self.waiting[:50]]
        for shown in range(len(names), -1, -1) if names else ():
            more = [f"{len(self.waiting) - shown} more"] if self.waiting[shown:] else []
            line = _WAITING + "; ".join([*names[:shown], *more])
            if self._size(line) <= _ROOM_FOR_NAMES and self._add(line):
                return


def _name(memory: CompiledMemory) -> str:
    return f"{shortened(memory.title, 80)} ({memory.topic})"


def _finding_lines(group: "list[Finding]", most: int) -> str:
    """One check's findings in one file: a line for each of the first, then the others' places."""
    first, numbers = group[0], list(dict.fromkeys([finding.line for finding in group]))
    said = f"DD - check ({source_mark(first.memory)}{first.memory.title}): {first.check.say}"
    said += f" {printable(first.detail)}" if first.detail else ""
    if not first.path:
        return said
    lines = [f"{said} ({printable(first.path)}:{number})" for number in numbers[:most]]
    if others := numbers[most:]:
        more = f" and {len(others) - 20} more" if others[20:] else ""
        lines[-1] += f" Also at line {', '.join(map(str, others[:20]))}{more}."
    return "\n".join(lines)
