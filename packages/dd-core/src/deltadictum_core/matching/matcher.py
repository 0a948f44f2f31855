"""The one matcher: the memories that a list of events fires. On the fast path."""

from deltadictum_core.events import Event
from deltadictum_core.index.reader import Index, Note, path_keys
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
    """A memory that fired: at which event, by which clause (from 0), through which fields."""

    __slots__ = ("clause", "event", "fields", "note")

    def __init__(self, note: Note, event: Event, clause: int, fields: list[str]) -> None:
        self.note = note
        self.event = event
        self.clause = clause
        self.fields = fields


class Subject:
    """An event in the forms that clauses are compared with, each worked out at most once."""

    __slots__ = ("_words", "event", "path", "text")

    def __init__(self, event: Event, fold_case: bool) -> None:
        self.event = event
        self.path = comparable(event.path, fold_case)
        self.text = event.text
        if "\\" in self.text:
            self.text += f"\n{without_escapes(self.text)}"
        self._words: list[str] | None = None

    def words(self) -> list[str]:
        if self._words is None:
            self._words = words(self.text)
        return self._words

    def has(self, field: str, entries: "list[Any]") -> bool:
        """Whether any entry of a compiled clause's field matches."""
        if field in KINDS_WITH and self.event.kind not in KINDS_WITH[field]:
            return False
        if field in ("paths", "not_paths"):
            return covers(entries, self.path)
        if field == "symbols":
            return any(has_symbol(self.text, symbol) for symbol in entries)
        if field == "commands":
            return any(_runs(line, entry) for line in self.event.commands for entry in entries)
        return any(has_phrase(self.words(), phrase) for phrase in entries)

    def fires(self, clause: "dict[str, Any]") -> bool:
        return (
            self.event.kind in clause["on"]
            and all(self.has(field, clause[field]) for field in FIELDS if field in clause)
            and not any(self.has(field, clause[field]) for field in VETOES if field in clause)
        )


def _program_names(program: str) -> tuple[str, str, str]:
    """`python3.12` also answers to `python3` and `python`."""
    bare = program.rstrip("0123456789.")
    if bare not in ("python", "pip", "pypy"):
        return program, program, program
    return program, program.partition(".")[0], bare


def _runs(line: list[str], entry: list[str]) -> bool:
    if not entry[0].startswith("-"):
        if not line or entry[0] not in _program_names(line[0]):
            return False
        entry = entry[1:]
    rest = iter(line[1:])
    return all(any(_is_word(word, wanted) for word in rest) for wanted in entry)


def _is_word(word: str, wanted: str) -> bool:
    return word.removeprefix("./") == wanted or (
        wanted[:2] == "--" and word.startswith(f"{wanted}=")
    )


def _keys(subject: Subject, families: str) -> list[str]:
    """Every index key under which a clause that fires on this event can be filed."""
    event = subject.event
    keys = [f"*{event.kind}", *path_keys(subject.path)]
    if "c" in families:
        for line in filter(None, event.commands):
            keys += [f"c{name}" for name in _program_names(line[0])]
            keys += [f"c{word.removeprefix('./').partition('=')[0]}" for word in line[1:]]
    if "s" in families and event.kind in KINDS_WITH["symbols"]:
        keys += [f"s{name}" for name in identifiers(subject.text)]
    if "w" in families and event.kind in KINDS_WITH["keywords"]:
        keys += [f"w{word}" for word in set(subject.words())]
    return keys


def match(index: Index, events: list[Event]) -> list[Hit]:
    """One hit for each memory and event that fires it, in the order of the events."""
    hits = []
    for event in events:
        subject = Subject(event, index.fold_case)
        fired = set()
        for clause in index.lookup(_keys(subject, index.families)):
            if clause["note"] not in fired and subject.fires(clause):
                fired.add(clause["note"])
                fields = [field for field in FIELDS if field in clause]
                hits.append(Hit(index.note(clause["note"]), event, clause["number"], fields))
    return hits
