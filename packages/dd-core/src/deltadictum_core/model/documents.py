"""Reading a TOML or JSON file as people save it, and finding the line of each fault."""

import json
import re
import tomllib
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from attrs import evolve

from deltadictum_core.model.problems import InvalidFile, Problem

_CONFLICT = re.compile(r"^<{7}(?: .*)?$", re.MULTILINE)
_CONFLICT_END = re.compile(r"^>{7}(?: .*)?$", re.MULTILINE)
# tomllib takes the square of a dotted key's parts in time and memory: gigabytes within 64 KB.
_DEEP_KEY = re.compile(
    r"""(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){100}""",
    re.MULTILINE,
)
_TOO_DEEP = "is nested too deeply; flatten it"
_ANY_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})(?: .*)?$", re.MULTILINE)
_HINTS = {
    r"^```": "remove the Markdown fence around it",
    r"^\s*[}\]],?\s*$": "look for a comma too many, or a missing bracket, before this line",
    r"[“”‘’]": "replace the curly quotes with straight ones",
    r"\xa0": "replace the non-breaking space with a plain one",
    r'"[^"]*\\[^"\\nt]': "double each backslash, or in TOML use 'single quotes'",
    r"^\s*(//|/\*)": "remove the comment",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"^\s*\w+\s*:": 'write key = "value" in TOML, and "key": "value" in JSON',
    r"^\s*\[triggers\]": "start each trigger with [[triggers]]",
    r"^\s*\w+\s*=\s*\[?[A-Za-z*.]": "put text in quotes",
}


def is_json(file: str) -> bool:
    return file.lower().endswith(".json")


def parse_document(text: str, file: str) -> Any:
    """The data in `text`, which is JSON if `file` is named so and TOML if not; else InvalidFile."""
    if not text.strip():
        raise _invalid(file, 1, "is empty; fill it in or delete it")
    # Markers inside a multi-line string are valid TOML, and would be delivered as advice.
    if "<<<<<<<" in text and _CONFLICT.search(text) and _CONFLICT_END.search(text):
        raise _syntax_error(text, file, 1, "")
    if not is_json(file) and text.count(".") >= 100 and (deep := _DEEP_KEY.search(text)):
        raise _invalid(file, text.count("\n", 0, deep.end()) + 1, _TOO_DEEP)
    try:
        if is_json(file):
            return json.loads(text, object_pairs_hook=lambda pairs: _unique(pairs, text, file))
        return tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise _syntax_error(text, file, error.lineno, error.msg) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", place)
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        raise _syntax_error(text, file, line, cause) from None
    except RecursionError:
        raise _invalid(file, 1, _TOO_DEEP) from None


def _unique(pairs: list[tuple[str, Any]], text: str, file: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            line = text.count("\n", 0, max(text.rfind(f'"{key}"'), 0)) + 1
            raise InvalidFile([Problem(file, line, key, "is given twice; keep one")])
        table[key] = value
    return table


def _syntax_error(text: str, file: str, line: int, cause: str) -> InvalidFile:
    if marker := _ANY_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        return _invalid(file, line, "has merge-conflict markers; resolve the conflict")
    source = "".join(text.split("\n")[line - 1 : line])[:500]
    hint = next((f"; {fix}" for sign, fix in _HINTS.items() if re.search(sign, source)), "")
    return _invalid(
        file, line, f"is not valid {'JSON' if is_json(file) else 'TOML'}: {cause}{hint}"
    )


def _invalid(file: str, line: int, message: str) -> InvalidFile:
    return InvalidFile([Problem(file, line, "", message)])


def decode_text(content: bytes | str, file: str = "") -> str:
    """UTF-8 or UTF-16, without a byte-order mark and with LF line ends; else InvalidFile."""
    if isinstance(content, bytes):
        try:
            content = content.decode(json.detect_encoding(content))
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            problem = Problem(file, line, "", "is not UTF-8 text; save the file as UTF-8")
            raise InvalidFile([problem]) from None
    return content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|\#[^\n]*'''
    r"""|[\n\[\]{},=:.]|[^\s\[\]{},=:."'\#]+""",
    re.DOTALL,
)


def placed(problems: Iterable[Problem], text: str, file: str) -> list[Problem]:
    """`problems` in the order of their lines. A missing field is put at the table that lacks it."""
    lines = _Walk(text).lines
    found = [evolve(each, file=file, line=_line_of(each.field, lines)) for each in problems]
    return sorted(found, key=lambda problem: problem.line)


def _line_of(field: str, lines: dict[str, int]) -> int:
    while field:
        # A lone table or string may stand for a list of one.
        for spelling in (field, field.replace("[0]", "", 1), field.replace("[0]", "")):
            if spelling in lines:
                return lines[spelling]
        field = field[: max(field.rfind("."), field.rfind("["), 0)]
    return 1


def comments(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]


class _Walk:
    """Finds the first line of each field, keyed like `triggers[0].on`, which no parser tells."""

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
        # An editor may ask about half-typed text: the lines found so far still serve.
        with suppress(IndexError, RecursionError):
            self.document()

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
