"""A buffer's text, and positions in it in the units that the editor counts."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from lsprotocol import types

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BYTE_ORDER_MARK = "\ufeff"


def _starts(lines: list[str]) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in lines[:-1])]


class Text:
    """Lines break where the protocol says. pygls's own also break at a form feed and U+2028."""

    def __init__(self, source: str, encoding: str) -> None:
        # A search for one character is many times faster than one for two.
        self.line_end = "\r\n" if "\r" in source and "\r\n" in source else "\n"
        self.content = source.replace(self.line_end, "\n")
        self._codec, self._unit = _CODECS[encoding]

    @cached_property
    def data(self) -> bytes:
        return self.content.encode("utf-8", "replace")

    @cached_property
    def lines(self) -> list[str]:
        return self.content.replace("\r", "\n").split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return _starts(self.lines)

    @cached_property
    def _counts_as_checks_do(self) -> bool:
        """Checks see no byte-order mark, and no line break in a lone carriage return."""
        return "\r" not in self.content and not self.content.startswith(_BYTE_ORDER_MARK)

    @cached_property
    def _judged_starts(self) -> list[int]:
        starts = _starts(self.content.split("\n"))
        starts[0] = 1 if self.content.startswith(_BYTE_ORDER_MARK) else 0
        return starts

    def line(self, number: int) -> str:
        return self.lines[number] if number < len(self.lines) else ""

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def position(self, line: int, column: int) -> types.Position:
        """The editor's position for a line and a count of characters, both from 0."""
        before = self.line(line)[:column].encode(self._codec, "surrogatepass")
        return types.Position(line=line, character=len(before) // self._unit)

    def judged_position(self, line: int, column: int) -> types.Position:
        """The editor's position for a finding's line and column, both from 1."""
        if self._counts_as_checks_do:
            return self.position(line - 1, column - 1)
        offset = self._judged_starts[line - 1] + column - 1
        number = self.line_at(offset)
        return self.position(number, offset - self._line_starts[number])

    def column(self, position: types.Position) -> int:
        """How many characters of its line stand before `position`."""
        line = self.line(position.line).encode(self._codec, "replace")
        return len(line[: position.character * self._unit].decode(self._codec, "ignore"))

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self.lines):
            return len(self.content)
        return self._line_starts[position.line] + self.column(position)

    def span(self, line: int, start: int, end: int) -> types.Range:
        return types.Range(start=self.position(line, start), end=self.position(line, end))

    def whole_line(self, number: int) -> types.Range:
        """A line without the blanks around it; the last one if there are too few."""
        number = min(number, len(self.lines) - 1)
        line = self.lines[number].rstrip()
        return self.span(number, len(line) - len(line.lstrip()), len(line))
