"""Putting memories and findings into one message that fits a limit. On the fast path."""

from deltadictum_core.delivery import CLOSING, heading, render, shortened
from deltadictum_core.index.reader import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_WAITING = "DD - no room here; these arrive at their next event: "
_ROOM_FOR_A_COUNT = len(f"{_WAITING}50000 more") + 1


class Message:
    """Lines that will end with the closing one. Nothing is added in part."""

    __slots__ = ("_lines", "_measure", "_room", "_whole_room")

    def __init__(self, limit: int, measure: "Callable[[str], int]") -> None:
        self._measure = measure
        self._room = self._whole_room = limit - measure(CLOSING)
        self._lines: list[str] = []

    def size(self, text: str) -> int:
        return self._measure(text) + 1

    def reserve(self, text: str) -> None:
        """Keep room for a text that `finish` will be given."""
        self._room -= self.size(text)

    def add(self, text: str, spare: int = 0) -> bool:
        """Add the text if it leaves `spare` room."""
        fits = self.size(text) + spare <= self._room
        if fits:
            self._lines.append(text)
            self._room -= self.size(text)
        return fits

    def finish(self, *before_closing: str) -> str:
        lines = [*self._lines, *filter(None, before_closing)]
        return "\n".join([*lines, CLOSING]) if self._lines else ""

    def add_memories(self, places: dict[Note, str], spare: int = 0) -> dict[Note, str]:
        """Add the memories that fit, each under its place, and name the others.

        Returns the text of each one that the agent has now been told.
        """
        notes, last_place = list(places), None
        told: dict[Note, str] = {}
        names = sum([self.size(_name(note)) + 1 for note in notes]) + len(_WAITING)
        waiting: list[Note] = []
        for number, note in enumerate(notes, 1):
            names -= self.size(_name(note)) + 1
            if len(waiting) > 20:  # The message is full: spare reading more evidence.
                waiting.append(note)
                continue
            text, head = self._text(note, places[note]), heading(places[note])
            for_names = min(names, self._whole_room // 3) if told else _ROOM_FOR_A_COUNT
            for_names *= bool(waiting) or number < len(notes)
            block = text if places[note] == last_place else f"{head}\n{text}"
            if self.add(block, for_names + (spare if told else 0)):
                told[note], last_place = text, places[note]
            else:
                waiting.append(note)
                names += self.size(_name(note)) + 1
        self._name_waiting(waiting, spare)
        return told

    def _text(self, note: Note, place: str) -> str:
        """The memory; or, if no message could ever hold it, where to read it."""
        text = render(note)
        if self.size(f"{heading(place)}\n{text}") + _ROOM_FOR_A_COUNT <= self._whole_room:
            return text
        return f"{_name(note)} is too long to show here. Read it in {note.file}"

    def _name_waiting(self, waiting: list[Note], spare: int) -> None:
        names: list[str] = []
        room = self._room - spare - _ROOM_FOR_A_COUNT
        for note in waiting:
            room -= self.size(_name(note)) + 1
            if room < 0:
                names.append(f"{len(waiting) - len(names)} more")
                break
            names.append(_name(note))
        if names:
            self.add(_WAITING + "; ".join(names))


def _name(note: Note) -> str:
    return f"{shortened(note.title, 80)} ({note.topic})"
