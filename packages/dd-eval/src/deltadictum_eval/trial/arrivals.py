"""What reached the model in a session, by which way, and when."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from pathlib import Path

from deltadictum_core.api.events import CHANGES, Event
from deltadictum_core.api.export import GUIDE
from deltadictum_core.api.model import Memory
from deltadictum_core.api.shell import read_command
from deltadictum_core.api.system import absolute, relative
from deltadictum_eval.trial.records import Arrival
from deltadictum_eval.trial.stream import Stream, ToolCall
from deltadictum_eval.workspace.leaks import letters
from deltadictum_hooks.api import claude_code_events

_OPENING_LETTERS = 120


class Timeline:
    """A session's tool calls, read as DD reads them, with paths relative to `root`."""

    def __init__(self, stream: Stream, root: Path) -> None:
        self._stream, self._root = stream, root.as_posix()
        self._calls = [
            (number, call, list(self._events(call)))
            for number, call in enumerate(stream.calls.values(), 1)
            if not call.stopped
        ]
        edits = (
            call.reply
            for _, call, events in self._calls
            if any(event.kind in CHANGES for event in events) and (call.command or not call.failed)
        )
        self._first_edit = min(edits, default=inf)

    def _events(self, call: ToolCall) -> Iterator[Event]:
        if call.command:
            events = read_command(call.command, self._root)
        else:
            events = claude_code_events(call.tool, call.input, self._root)
        for event in events:
            if path := event.path and relative(event.path, self._root):
                yield event.at(path)

    def guide_reads(self) -> int:
        return sum(
            any(event.kind == "read" and event.path == GUIDE for event in events)
            for _, call, events in self._calls
            if not call.failed
        )

    def arrivals(
        self, memories: Iterable[Memory], rule_loads: Mapping[str, str]
    ) -> dict[str, Arrival]:
        """How each topic first arrived.

        `rule_loads` maps a loaded rule's text to the file that loaded it.
        """
        seen = [
            (letters(shown.text), Arrival(shown.via, shown.calls, shown.reply < self._first_edit))
            for shown in self._stream.shown
        ]
        seen += [(letters(text), self._rule_arrival(file)) for text, file in rule_loads.items()]
        seen.sort(key=lambda pair: pair[1].calls)
        marks = _marks(memories)
        found: dict[str, Arrival] = {}
        for text, arrival in seen:
            for mark, topic in marks:
                if mark in text:
                    found.setdefault(topic, arrival)
                    text = text.replace(mark, " ")
        return found

    def _rule_arrival(self, file: str) -> Arrival:
        """When a rule was loaded.

        Claude Code names only the file, so the first call on it is taken.
        """
        if not file:
            return Arrival("rule", 0, before_first_edit=True)
        path = relative(absolute(file, self._root), self._root)
        for number, call, events in self._calls:
            if any(event.path == path and event.kind != "search" for event in events):
                return Arrival("rule", number, call.reply < self._first_edit)
        return Arrival("rule", len(self._stream.calls), self._first_edit == inf)


def _marks(memories: Iterable[Memory]) -> list[tuple[str, str]]:
    """Texts that show a memory came, with its topic. One body may hold another's words, as
    placebos do, so the longest go first and each is taken out of the text once found.
    """
    marks = []
    for memory in memories:
        opening = letters(memory.body.strip().partition("\n")[0])[:_OPENING_LETTERS]
        finding = letters(f"DD - check ({memory.title})") if memory.check else ""
        marks += [(it, memory.topic) for it in (letters(memory.body), opening, finding) if it]
    return sorted(marks, key=lambda pair: -len(pair[0]))
