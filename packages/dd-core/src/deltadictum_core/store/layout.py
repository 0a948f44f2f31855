"""A memory as new TOML text. tomli-w writes it; this module orders it and keeps it short."""

import re
from typing import Any

import tomli_w

from deltadictum_core.model.convert import to_data
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.values import TOML_NULL

SECTIONS = ("triggers", "check", "evidence", "revisit_when", "review")
_FIRST = ("topic", "kind", "title", "body", "not_derivable", "hold")
_WIDTH = 88
# Neither can match inside a string: tomli-w escapes its quotes, and line breaks in a table's.
_LIST = re.compile(r'\[\n((?:    (?:".*"|\d+),\n)+)\]$', re.MULTILINE)
_ONLY_BACKSLASHES = re.compile(r"""^(\w+ = )"((?:[^"'\\\n]*+\\\\)++[^"'\\\n]*+)"$""", re.MULTILINE)


def to_toml(memory: Memory) -> str:
    """What the memory says comes first, then DD's bookkeeping, then its tables."""
    data = to_data(memory)
    others = [key for key in data if key not in _FIRST + SECTIONS]
    blocks = [
        "".join(f"{key} = {toml_value(data[key])}\n" for key in keys if key in data)
        for keys in (_FIRST, others)
    ]
    return "\n".join(blocks + [section(key, data[key]) for key in SECTIONS if key in data])


def section(key: str, value: dict[str, Any] | list[dict[str, Any]]) -> str:
    """A `[key]` table, or a `[[key]]` table for each item of a list."""
    if isinstance(value, dict):
        return _dumps({key: value})
    return "\n".join(_dumps({key: table}).replace(f"[{key}]", f"[[{key}]]", 1) for table in value)


def toml_value(value: object) -> str:
    """Text, a number, a flag or a list of them, as it stands after `=`."""
    if isinstance(value, str) and "\n" in value and "\r" not in value:
        return tomli_w.dumps({"v": value}, multiline_strings=True)[len("v = ") : -1]
    return _dumps({"v": value})[len("v = ") : -1]


def _dumps(data: dict[str, Any]) -> str:
    text = _LIST.sub(_on_one_line, tomli_w.dumps(without_nulls(data)))
    # A pattern reads best in single quotes, without its backslashes doubled.
    return _ONLY_BACKSLASHES.sub(lambda m: f"{m[1]}'{m[2]}'".replace("\\\\", "\\"), text)


def _on_one_line(found: re.Match[str]) -> str:
    line = "[" + found[1].strip().rstrip(",").replace(",\n    ", ", ") + "]"
    return line if len(line) <= _WIDTH else found[0]


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_nulls(item) for item in value]
    return TOML_NULL if value is None else value
