"""Change a JSON text that a person wrote, leaving what did not change exactly as it was."""

import json
import re
from typing import Any

_DECODER = json.JSONDecoder()
_STRING = r'"(?:[^"\\]|\\.)*"'
_BEFORE_ITEM = re.compile(r"\s*")
_BEFORE_MEMBER = re.compile(rf"\s*({_STRING})\s*:\s*")
_SEPARATOR = re.compile(r"\s*,")


def rewritten(text: str, value: Any) -> str:
    """`text`, which must be valid JSON, changed as little as possible to say `value`."""
    source = text.strip()
    first_indent = re.search(r"\n([ \t]+)", source)
    step = first_indent[1] if first_indent else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    return text.replace(source, _rewrite(source, value, newline, step), 1)


def _rewrite(source: str, value: Any, margin: str, step: str) -> str:
    """`margin` is the line break and indent of the line on which `source` starts."""
    old = json.loads(source)
    if old == value:
        return source
    if not (old and value and isinstance(old, (dict, list)) and type(old) is type(value)):
        return _dump(value, margin, step)
    members = _members(source)
    lead = members[-1][1].partition('"')[0]
    margin = lead if "\n" in lead else margin
    parts = []
    for key, item in value.items() if isinstance(value, dict) else [(v, v) for v in value]:
        kept = [member for member in members if member[0] == key]
        if kept:
            parts.append(kept[-1][1] + _rewrite(kept[-1][2], item, margin, step))
        else:
            name = f"{json.dumps(key)}: " if isinstance(value, dict) else ""
            parts.append(lead + name + _dump(item, margin, step))
    return source[0] + ",".join(parts) + source[len(source[:-1].rstrip()) :]


def _members(source: str) -> list[tuple[Any, str, str]]:
    """For each member: its key (in an array, its value), the text before its value, that value."""
    before = _BEFORE_MEMBER if source[0] == "{" else _BEFORE_ITEM
    members, position = [], 1
    while prefix := before.match(source, position):
        value, end = _DECODER.raw_decode(source, prefix.end())
        key = json.loads(prefix[1]) if prefix.groups() else value
        members.append((key, prefix[0], source[prefix.end() : end]))
        if not (comma := _SEPARATOR.match(source, end)):
            break
        position = comma.end()
    return members


def _dump(value: Any, margin: str, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)
