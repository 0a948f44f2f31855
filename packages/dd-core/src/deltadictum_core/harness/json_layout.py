"""Change a JSON text that a person wrote, leaving what did not change exactly as it was."""

import json
import re
from typing import Any

_DECODER = json.JSONDecoder()
_STRING = r'"(?:[^"\\]|\\.)*"'
_BEFORE_ITEM = re.compile(r"\s*")
_BEFORE_MEMBER = re.compile(rf"\s*({_STRING})\s*:\s*")
_SEPARATOR = re.compile(r"\s*,")
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?\*/")


def without_comments(text: str) -> str:
    """`text` with spaces for its comments, so that all else keeps its place."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"\S", " ", found[0]), text)


def rewritten(text: str, value: Any) -> str:
    """`text`, which must be JSON but for comments, changed as little as possible to say `value`."""
    bare = without_comments(text)
    start, end = len(bare) - len(bare.lstrip()), len(bare.rstrip())
    first_indent = re.search(r'\n([ \t]+)(?=["\[{])', text[start:end])
    step = first_indent[1] if first_indent else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    return text[:start] + _rewrite(text[start:end], value, newline, step) + text[end:]


def _rewrite(source: str, value: Any, margin: str, step: str) -> str:
    """`margin` is the line break and indent of the line on which `source` starts."""
    bare = without_comments(source)
    old = json.loads(bare)
    if old == value:
        return source
    if not (isinstance(old, (dict, list)) and type(old) is type(value)):
        return _dump(value, margin, step)
    closing = source[len(bare[:-1].rstrip()) :]
    if not (old and value):
        dumped = _dump(value, margin, step)
        return dumped[:-1].rstrip() + closing if closing[:-1].strip() else dumped
    members = _members(source, bare)
    lead = without_comments(members[-1][1]).partition('"')[0]
    if "\n" in lead:
        lead = margin = margin.rstrip(" \t") + lead.rpartition("\n")[2]
    parts = []
    for key, item in value.items() if isinstance(value, dict) else [(v, v) for v in value]:
        kept = [member for member in members if member[0] == key]
        if kept:
            parts.append(kept[-1][1] + _rewrite(kept[-1][2], item, margin, step))
        else:
            name = f"{json.dumps(key)}: " if isinstance(value, dict) else ""
            parts.append(lead + name + _dump(item, margin, step))
    return source[0] + ",".join(parts) + closing


def _members(source: str, bare: str) -> list[tuple[Any, str, str]]:
    """For each member: its key (in an array, its value), the text before its value, that value."""
    before = _BEFORE_MEMBER if source[0] == "{" else _BEFORE_ITEM
    members, position, stray = [], 1, ""
    while prefix := before.match(bare, position):
        value, end = _DECODER.raw_decode(bare, prefix.end())
        key = json.loads(prefix[1]) if prefix.groups() else value
        members.append((key, stray + source[position : prefix.end()], source[prefix.end() : end]))
        if not (comma := _SEPARATOR.match(bare, end)):
            break
        position, stray = comma.end(), source[end : comma.end() - 1]
        stray = stray if stray.strip() else ""  # A comment before a comma moves behind it.
    return members


def _dump(value: Any, margin: str, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)
