"""Where a cursor stands in a memory's file, which is half typed and so cannot be parsed."""

import re
from collections import deque
from collections.abc import Iterator

from attrs import Factory, define, evolve

_TOKEN = re.compile(
    r"""(?P<header>^[ \t]*\[\[?[\w. ]*\]?\]?)"""
    r'''|(?P<string>"""(?:\\.|[^\\])*?(?:"{3,5}|\Z)|\'\'\'.*?(?:'{3,5}|\Z)'''
    r"""|"(?:\\[^\n]|[^"\\\n])*"?|'[^'\n]*'?)"""
    r"|(?P<comment>#[^\n]*)|(?P<word>[\w./*?-]+)|(?P<sign>[\n\[\]{},=:])",
    re.DOTALL | re.MULTILINE,
)


@define
class Cursor:
    """`key` is set within a value. `token`, of the sort `within`, begins at the offset `start`."""

    table: str = ""
    key: str = ""
    within: str = ""
    token: str = ""
    start: int = 0
    # The keys that the table already has.
    taken: set[str] = Factory(set)
    # Each open bracket, with the table and key that it interrupted.
    brackets: list[tuple[str, str, str]] = Factory(list)

    def step(self, sort: str, token: str, previous: str) -> None:
        if sort == "header":
            self.table, self.taken = token.strip("[] \t").rpartition(".")[2], set()
        elif token in ("=", ":") and not self.key:
            self.key = previous.strip("\"'")
            self.taken.add(self.key)
        elif token in ("[", "{"):
            self.brackets.append((token, self.table, self.key))
            if token == "{":
                self.table, self.key, self.taken = self.key, "", set()
        elif token in ("]", "}") and self.brackets:
            _, self.table, self.key = self.brackets.pop()
        elif token == ("," if self.brackets else "\n") and not self.in_list:
            self.key = ""

    @property
    def in_list(self) -> bool:
        return bool(self.brackets) and self.brackets[-1][0] == "["


def _walk(cursor: Cursor, text: str) -> Iterator[tuple[str, str, int]]:
    """Each token's sort, text and offset, with `cursor` standing just before it."""
    previous, at = "", 0
    while found := _TOKEN.search(text, at):
        sort, token, start = found.lastgroup or "", found[0], found.start()
        if sort == "header" and cursor.brackets:  # A list that starts a line, inside another.
            sort, token, start = "sign", "[", text.index("[", start)
        yield sort, token, start
        cursor.step(sort, token, previous)
        previous, at = token, start + len(token)


def cursor_at(text: str, offset: int) -> Cursor:
    walker = Cursor(start=offset)
    tokens = _walk(walker, text)
    for sort, token, start in tokens:
        if sort != "sign" and start <= offset <= start + len(token):
            walker.within, walker.token, walker.start = sort, token, start
            break
        if start >= offset:
            break
    cursor = evolve(walker, brackets=list(walker.brackets))
    deque(tokens, maxlen=0)  # The table's later keys join `taken`, which the two share.
    return cursor
