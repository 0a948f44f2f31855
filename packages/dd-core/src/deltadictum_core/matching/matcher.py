"""The one matcher: the memories that a list of events fires."""

from deltadictum_core.events import KINDS, Event
from deltadictum_core.index.reader import CompiledMemory, Index, path_keys
from deltadictum_core.matching.globs import comparable, covers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from deltadictum_core.matching.commands import CommandLine
    from deltadictum_core.matching.words import EventText

# In the order in which they are tried: the branch comes last, since it must be read from disk.
FIELDS = ("paths", "commands", "symbols", "keywords", "tools", "output", "branches")
VETOES = ("not_paths", "not")
KINDS_WITH = {
    "paths": ("read", "search", "edit", "write"),
    "commands": ("read", "search", "edit", "write", "run", "failure"),
    "symbols": ("search", "edit", "write", "run", "tool"),
    "keywords": ("prompt", "search", "tool"),
    "tools": ("tool", "failure"),
    "output": ("failure",),
    "branches": KINDS,
}


class Hit:
    """A memory that fired: at which event, by which trigger (from 0), through which fields.

    `specificity` is that of its most specific trigger that fired at the event.
    """

    def __init__(
        self, memory: CompiledMemory, event: Event, trigger: int, fields: list[str]
    ) -> None:
        self.memory = memory
        self.event = event
        self.trigger = trigger
        self.fields = fields
        self.specificity = -1


class Subject:
    """An event in the forms that triggers are compared with, each made when it is first needed.

    The events of one call often have the same text or command, so they keep those in one `shared`.
    `branch` gives the current branch. Where that is not known, `branches` rules nothing out.
    """

    def __init__(
        self,
        event: Event,
        fold_case: bool,
        shared: "dict[str | int, Any] | None" = None,
        branch: "Callable[[], str | None] | None" = None,
    ) -> None:
        self._shared = {} if shared is None else shared
        self._branch = branch
        self._output: str | None = None
        self._lines: list[CommandLine] | None = None
        self.event = event
        self.path = comparable(event.path, fold_case)

    def text(self) -> "EventText":
        if self.event.text not in self._shared:
            from deltadictum_core.matching.words import EventText

            self._shared[self.event.text] = EventText(self.event.text)
        text: EventText = self._shared[self.event.text]
        return text

    def lines(self) -> "list[CommandLine]":
        if self._lines is None and self.event.commands:
            from deltadictum_core.matching.commands import CommandLine

            given = filter(None, self.event.commands)
            self._lines = [self._shared.setdefault(id(it), CommandLine(it)) for it in given]
        return self._lines or []

    def tools(self) -> list[str]:
        from deltadictum_core.matching.names import plain_tool

        return [plain_tool(name) for name in self.event.tools]

    def output(self) -> str:
        if self._output is None:
            from deltadictum_core.matching.names import plain_output

            self._output = plain_output(self.event.text)
        return self._output

    def has(self, field: str, entries: "list[Any]") -> bool:
        """Whether any entry of a compiled trigger's field matches."""
        if field in KINDS_WITH and self.event.kind not in KINDS_WITH[field]:
            return False
        if field in ("paths", "not_paths"):
            return covers(entries, self.path)
        if field == "commands":
            return any(line.runs(entry) for line in self.lines() for entry in entries)
        if field == "tools":
            return any(covers(entries, name) for name in self.tools())
        if field == "output":
            return any(phrase in self.output() for phrase in entries)
        if field == "branches":
            return on_branch(entries, self._branch() if self._branch else None)
        return any(self.text().has(entry) for entry in entries)

    def fires(self, trigger: "dict[str, Any]") -> bool:
        return (
            self.event.kind in trigger["on"]
            and ("output" in trigger or not self.event.unconfirmed)
            and all(self.has(field, trigger[field]) for field in FIELDS if field in trigger)
            and not any(self.has(field, trigger[field]) for field in VETOES if field in trigger)
        )


def on_branch(globs: list[str], branch: str | None) -> bool:
    """Whether compiled globs allow a branch. An unknown one (None) passes, and no branch fails."""
    return branch is None or covers(globs, comparable(branch, False))


def _candidates(index: Index, subject: Subject) -> set[int]:
    """The offsets of all triggers that could fire on this event."""
    kind = subject.event.kind
    has_output = "o" in index.families and kind in KINDS_WITH["output"]
    found = index.offsets_in_output(subject.output()) if has_output else set()
    if subject.event.unconfirmed:
        return found
    found |= index.offsets([f"*{kind}", *path_keys(subject.path)])
    if "c" in index.families:
        for line in subject.lines():
            found |= line.offsets(index)
    if "s" in index.families and kind in KINDS_WITH["symbols"]:
        found |= subject.text().offsets(index, "s")
    if "w" in index.families and kind in KINDS_WITH["keywords"]:
        found |= subject.text().offsets(index, "w")
    if "t" in index.families and subject.event.tools:
        found |= index.offsets([f"t{part}" for name in subject.tools() for part in name.split("/")])
    return found


def match(
    index: Index, events: list[Event], branch: "Callable[[], str | None] | None" = None
) -> list[Hit]:
    """One hit for each memory and event that fires it, in the order of the events."""
    hits: list[Hit] = []
    shared: dict[str | int, Any] = {}
    for event in events:
        subject = Subject(event, index.fold_case, shared, branch)
        fired: dict[int, Hit] = {}
        for trigger in index.triggers(_candidates(index, subject)):
            if subject.fires(trigger):
                from deltadictum_core.matching.order import specificity

                fields = [field for field in FIELDS if field in trigger]
                memory = index.memory(trigger["memory"])
                hit = fired.setdefault(
                    trigger["memory"], Hit(memory, event, trigger["number"], fields)
                )
                hit.specificity = max(hit.specificity, specificity(trigger, subject.path))
        hits += fired.values()
    return hits
