"""The one matcher: the memories that a list of events fires."""

from deltadictum_core.events import Event
from deltadictum_core.index.reader import CompiledMemory, Index, path_keys
from deltadictum_core.matching.globs import comparable, covers
from deltadictum_core.matching.words import (
    has_phrase,
    has_symbol,
    identifiers,
    without_escapes,
    words,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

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

    __slots__ = ("event", "fields", "memory", "trigger")

    def __init__(
        self, memory: CompiledMemory, event: Event, trigger: int, fields: list[str]
    ) -> None:
        self.memory = memory
        self.event = event
        self.trigger = trigger
        self.fields = fields


class _Text:
    """An event's text. It may be huge and shared by many events, so its answers are kept."""

    __slots__ = ("_answers", "_offsets", "_text", "_words")

    def __init__(self, text: str) -> None:
        self._text = f"{text}\n{without_escapes(text)}" if "\\" in text else text
        self._words: list[str] | None = None
        self._answers: dict[str, bool] = {}
        self._offsets: dict[str, set[int]] = {}

    def words(self) -> list[str]:
        if self._words is None:
            self._words = words(self._text)
        return self._words

    def has(self, entry: "str | list[list[str]]") -> bool:
        """Whether it holds a symbol, or a phrase."""
        if (key := repr(entry)) not in self._answers:
            self._answers[key] = (
                has_symbol(self._text, entry)
                if isinstance(entry, str)
                else has_phrase(self.words(), entry)
            )
        return self._answers[key]

    def offsets(self, index: Index, family: str) -> set[int]:
        if family not in self._offsets:
            names = identifiers(self._text) if family == "s" else set(self.words())
            self._offsets[family] = index.offsets_of_family(family, names)
        return self._offsets[family]


class _Line:
    """A simple command's words. Each file that it names shares them, so its answers are kept."""

    __slots__ = ("_answers", "_line", "_offsets")

    def __init__(self, line: list[str]) -> None:
        self._line = line
        self._answers: dict[tuple[str, ...], bool] = {}
        self._offsets: set[int] | None = None

    def runs(self, entry: list[str]) -> bool:
        if (key := tuple(entry)) not in self._answers:
            self._answers[key] = _runs(self._line, entry)
        return self._answers[key]

    def offsets(self, index: Index) -> set[int]:
        if self._offsets is None:
            keys = [f"c{name}" for name in _program_names(self._line[0])]
            keys += [f"c{word.removeprefix('./').partition('=')[0]}" for word in self._line[1:]]
            self._offsets = index.offsets(keys)
        return self._offsets


class Subject:
    """An event in the forms that triggers are compared with. A call has one `shared`."""

    __slots__ = ("event", "lines", "path", "text")

    def __init__(
        self, event: Event, fold_case: bool, shared: "dict[str | int, Any] | None" = None
    ) -> None:
        shared = {} if shared is None else shared
        self.event = event
        self.path = comparable(event.path, fold_case)
        self.text: _Text = shared.get(event.text) or shared.setdefault(
            event.text, _Text(event.text)
        )
        self.lines: list[_Line] = [
            shared.get(id(line)) or shared.setdefault(id(line), _Line(line))
            for line in event.commands
            if line
        ]

    def has(self, field: str, entries: "list[Any]") -> bool:
        """Whether any entry of a compiled trigger's field matches."""
        if field in KINDS_WITH and self.event.kind not in KINDS_WITH[field]:
            return False
        if field in ("paths", "not_paths"):
            return covers(entries, self.path)
        if field == "commands":
            return any(line.runs(entry) for line in self.lines for entry in entries)
        return any(self.text.has(entry) for entry in entries)

    def fires(self, trigger: "dict[str, Any]") -> bool:
        return (
            self.event.kind in trigger["on"]
            and all(self.has(field, trigger[field]) for field in FIELDS if field in trigger)
            and not any(self.has(field, trigger[field]) for field in VETOES if field in trigger)
        )


def _program_names(program: str) -> tuple[str, str, str]:
    """`python3.12` also answers to `python3` and `python`."""
    bare = program.rstrip("0123456789.")
    if bare not in ("python", "pip", "pypy"):
        return program, program, program
    return program, program.partition(".")[0], bare


def _runs(line: list[str], entry: list[str]) -> bool:
    if not entry[0].startswith("-"):
        if entry[0] not in _program_names(line[0]):
            return False
        entry = entry[1:]
    rest = iter(line[1:])
    return all(any(_is_word(word, wanted) for word in rest) for wanted in entry)


def _is_word(word: str, wanted: str) -> bool:
    return word.removeprefix("./") == wanted or (
        wanted[:2] == "--" and word.startswith(f"{wanted}=")
    )


def _candidates(index: Index, subject: Subject) -> set[int]:
    """The offsets of all triggers that could fire on this event."""
    kind = subject.event.kind
    found = index.offsets([f"*{kind}", *path_keys(subject.path)])
    if "c" in index.families:
        for line in subject.lines:
            found |= line.offsets(index)
    if "s" in index.families and kind in KINDS_WITH["symbols"]:
        found |= subject.text.offsets(index, "s")
    if "w" in index.families and kind in KINDS_WITH["keywords"]:
        found |= subject.text.offsets(index, "w")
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
