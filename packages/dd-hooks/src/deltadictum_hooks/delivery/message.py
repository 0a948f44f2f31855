"""Putting memories and findings into one message that fits a limit. On the fast path."""

from deltadictum_core.api.delivery import CLOSING, heading, render, shortened
from deltadictum_core.api.index import CompiledMemory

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

    def add_memories(
        self, places: dict[CompiledMemory, str], spare: int = 0
    ) -> dict[CompiledMemory, str]:
        """Add the memories that fit, each under its place, and name the others.

        Returns the text of each one that the agent has now been told.
        """
        memories, last_place = list(places), None
        told: dict[CompiledMemory, str] = {}
        names = sum([self.size(_name(memory)) + 1 for memory in memories]) + len(_WAITING)
        waiting: list[CompiledMemory] = []
        for number, memory in enumerate(memories, 1):
            names -= self.size(_name(memory)) + 1
            if len(waiting) > 20:  # The message is full: spare reading more evidence.
                waiting.append(memory)
                continue
            text, head = self._text(memory, places[memory]), heading(places[memory])
            for_names = min(names, self._whole_room // 3) if told else _ROOM_FOR_A_COUNT
            for_names *= bool(waiting) or number < len(memories)
            block = text if places[memory] == last_place else f"{head}\n{text}"
            if self.add(block, for_names + (spare if told else 0)):
                told[memory], last_place = text, places[memory]
            else:
                waiting.append(memory)
                names += self.size(_name(memory)) + 1
        self._name_waiting(waiting, spare)
        return told

    def _text(self, memory: CompiledMemory, place: str) -> str:
        """The memory; or, if no message could ever hold it, where to read it."""
        text = render(memory)
        if self.size(f"{heading(place)}\n{text}") + _ROOM_FOR_A_COUNT <= self._whole_room:
            return text
        return f"{_name(memory)} is too long to show here. Read it in {memory.file}"

    def _name_waiting(self, waiting: list[CompiledMemory], spare: int) -> None:
        names: list[str] = []
        room = self._room - spare - _ROOM_FOR_A_COUNT
        for memory in waiting:
            room -= self.size(_name(memory)) + 1
            if room < 0:
                names.append(f"{len(waiting) - len(names)} more")
                break
            names.append(_name(memory))
        if names:
            self.add(_WAITING + "; ".join(names))


def _name(memory: CompiledMemory) -> str:
    return f"{shortened(memory.title, 80)} ({memory.topic})"
