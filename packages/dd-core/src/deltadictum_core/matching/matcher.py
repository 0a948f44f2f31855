"""The one matcher: the memories that a list of events fires."""

from deltadictum_core.events import Event
from deltadictum_core.index.reader import CompiledMemory, Index, path_keys
from deltadictum_core.matching.globs import comparable, covers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from deltadictum_core.matching.commands import CommandLine
    from deltadictum_core.matching.words import EventText

FIELDS = ("paths", "commands", "symbols", "keywords")
VETOES = ("not_paths", "not")
KINDS_WITH = {
    "paths": ("read", "search", "edit", "write"),
    "commands": ("read", "search", "edit", "write", "run"),
    "symbols": ("search", "edit", "write", "run"),
    "keywords": ("prompt", "search"),
}


class Hit:
    """A memory that fired: at which event, by which trigger (from 0), through which fields."""

    def __init__(
        self, memory: CompiledMemory, event: Event, trigger: int, fields: list[str]
    ) -> None:
        self.memory = memory
        self.event = event
        self.trigger = trigger
        self.fields = fields


class Subject:
    """An event in the forms that triggers are compared with, each made when it is first needed.

    The events of one call often have the same text or command, so they keep those in one `shared`.
    """

    def __init__(
        self, event: Event, fold_case: bool, shared: "dict[str | int, Any] | None" = None
    ) -> None:
        self._shared = {} if shared is None else shared
        self.event = event
        self.path = comparable(event.path, fold_case)

    def text(self) -> "EventText":
        if self.event.text not in self._shared:
            from deltadictum_core.matching.words import EventText

            self._shared[self.event.text] = EventText(self.event.text)
        text: EventText = self._shared[self.event.text]
        return text

    def lines(self) -> "list[CommandLine]":
        for line in self.event.commands:
            if line and id(line) not in self._shared:
                from deltadictum_core.matching.commands import CommandLine

                self._shared[id(line)] = CommandLine(line)
        return [self._shared[id(line)] for line in self.event.commands if line]

    def has(self, field: str, entries: "list[Any]") -> bool:
        """Whether any entry of a compiled trigger's field matches."""
        if field in KINDS_WITH and self.event.kind not in KINDS_WITH[field]:
            return False
        if field in ("paths", "not_paths"):
            return covers(entries, self.path)
        if field == "commands":
            return any(line.runs(entry) for line in self.lines() for entry in entries)
        return any(self.text().has(entry) for entry in entries)

    def fires(self, trigger: "dict[str, Any]") -> bool:
        return (
            self.event.kind in trigger["on"]
            and all(self.has(field, trigger[field]) for field in FIELDS if field in trigger)
            and not any(self.has(field, trigger[field]) for field in VETOES if field in trigger)
        )


def _candidates(index: Index, subject: Subject) -> set[int]:
    """The offsets of all triggers that could fire on this event."""
    kind = subject.event.kind
    found = index.offsets([f"*{kind}", *path_keys(subject.path)])
    if "c" in index.families:
        for line in subject.lines():
            found |= line.offsets(index)
    if "s" in index.families and kind in KINDS_WITH["symbols"]:
        found |= subject.text().offsets(index, "s")
    if "w" in index.families and kind in KINDS_WITH["keywords"]:
        found |= subject.text().offsets(index, "w")
    return found


def match(index: Index, events: list[Event]) -> list[Hit]:
    """One hit for each memory and event that fires it, in the order of the events."""
    hits = []
    shared: dict[str | int, Any] = {}
    for event in events:
        subject = Subject(event, index.fold_case, shared)
        fired = set()
        for trigger in index.triggers(_candidates(index, subject)):
            if trigger["memory"] not in fired and subject.fires(trigger):
                fired.add(trigger["memory"])
                fields = [field for field in FIELDS if field in trigger]
                hits.append(Hit(index.memory(trigger["memory"]), event, trigger["number"], fields))
    return hits
