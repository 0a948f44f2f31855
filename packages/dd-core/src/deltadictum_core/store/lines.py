"""The line that each field is on, which neither tomllib nor json tells. For valid text only."""

import re
from collections import Counter, deque
from collections.abc import Iterable

from attrs import evolve

from deltadictum_core.model.problems import Problem

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|\#[^\n]*'''
    r"""|[\n\[\]{},=:.]|[^\s\[\]{},=:."'\#]+""",
    re.DOTALL,
)


def placed(problems: Iterable[Problem], text: str, file: str) -> list[Problem]:
    """`problems` in the order of their lines. A missing field is put at the table that lacks it."""
    lines = field_lines(text)
    found = [evolve(each, file=file, line=line_of(each.field, lines)) for each in problems]
    return sorted(found, key=lambda problem: problem.line)


def line_of(field: str, lines: dict[str, int]) -> int:
    while field:
        # A lone table or string may stand for a list of one.
        for spelling in (field, field.replace("[0]", "", 1), field.replace("[0]", "")):
            if spelling in lines:
                return lines[spelling]
        field = field[: max(field.rfind("."), field.rfind("["), 0)]
    return 1


def field_lines(text: str) -> dict[str, int]:
    """The first line of each field of a TOML or JSON document, keyed like `triggers[0].on`."""
    walk = _Walk(text)
    try:
        walk.document()
    except (IndexError, RecursionError):
        pass  # An editor may ask about half-typed text: the lines found so far still serve.
    return walk.lines


def comments(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]


class _Walk:
    def __init__(self, text: str) -> None:
        self.lines: dict[str, int] = {}
        self.repeats: Counter[str] = Counter()
        self.tokens: deque[tuple[str, int]] = deque()
        line = 1
        for token in _TOKEN.findall(text):
            if not token.startswith("#"):
                self.tokens.append((token, line))
            line += token.count("\n")
        self.tokens.append(("\n", line))

    def next_is(self, *tokens: str) -> bool:
        return self.tokens[0][0] in tokens

    def skip(self, *tokens: str) -> int:
        before = len(self.tokens)
        while self.tokens and self.next_is(*tokens):
            self.tokens.popleft()
        return before - len(self.tokens)

    def document(self) -> None:
        table = ""
        self.skip("\n")
        while self.tokens:
            if self.next_is("{"):
                self.value("")
            elif self.next_is("["):
                table = self.header()
            else:
                self.pair(table)
            self.skip("\n")

    def header(self) -> str:
        line = self.tokens[0][1]
        repeated = self.skip("[") == 2
        field = self.key("")
        self.skip("]")
        if repeated:
            self.repeats[field] += 1
            field += f"[{self.repeats[field] - 1}]"
            self.lines[field] = line
        return field

    def key(self, field: str) -> str:
        while True:
            token, line = self.tokens.popleft()
            if field in self.repeats:
                field += f"[{self.repeats[field] - 1}]"
            field += ("." if field else "") + token.strip("\"'")
            self.lines.setdefault(field, line)
            if not self.skip("."):
                return field

    def pair(self, table: str) -> None:
        field = self.key(table)
        self.skip("=", ":", "\n")
        self.value(field)

    def value(self, field: str) -> None:
        token, line = self.tokens.popleft()
        self.lines.setdefault(field, line)
        if token not in ("{", "["):
            while not self.next_is(",", "]", "}", "\n"):
                self.tokens.popleft()
            return
        number = 0
        self.skip("\n")
        while not self.next_is("]", "}"):
            if token == "{":
                self.pair(field)
            else:
                self.value(f"{field}[{number}]")
            number += 1
            self.skip(",", "\n")
        self.tokens.popleft()
