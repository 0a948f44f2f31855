"""Changing a TOML file that exists, keeping its comments, layout, encoding and line ends."""

import re
import tomllib
from contextlib import suppress
from difflib import SequenceMatcher
from json import detect_encoding
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array

from deltadictum_core.model.convert import to_data
from deltadictum_core.model.documents import comments
from deltadictum_core.model.memory import BASE_SCHEMA, SCHEMA_VERSION, Memory
from deltadictum_core.model.problems import InvalidMemory
from deltadictum_core.store.files import parse_memory
from deltadictum_core.store.layout import SECTIONS, section, to_toml, toml_value, without_nulls

# A table's header, after the blank lines and comments that come before it.
_HEADER = re.compile(r"^((?:[ \t]*(?:#.*)?\n)*)([ \t]*\[.*\n|\Z)", re.MULTILINE)
_LEAD_KEY = "dd-lines-above"
_MARKED_HEADER = re.compile(rf"^(?:[ \t]*\n)*(.*\n){_LEAD_KEY} = (\d+)\n", re.MULTILINE)


def rewrite(text: str, name: str, memory: Memory) -> str:
    """`text` made to describe `memory`, touching only the values that differ."""
    old = to_data(parse_memory(text, name))
    with suppress(TOMLKitError, InvalidMemory, ValueError):
        edited = _edit(text, old, to_data(memory))
        if parse_memory(edited, name) == memory:
            return edited
    # A few legal layouts, such as a table split in two, defeat tomlkit. The comments still stay.
    return "".join(f"{comment}\n" for comment in comments(text)) + to_toml(memory)


def saved_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding, and with the line ends, of `original`."""
    encoding = detect_encoding(original)
    old = original.decode(encoding, "replace")
    crlf = old.count("\r\n") * 2 > old.count("\n")
    return (text.replace("\n", "\r\n") if crlf else text).encode(encoding)


def _edit(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    marked, leads, ending = _detach_comments(text if text.endswith("\n") else f"{text}\n")
    document = tomlkit.parse(marked)
    added = {key: new.pop(key) for key in SECTIONS if key in new and key not in document}
    if document.get("schema_version") in (BASE_SCHEMA, SCHEMA_VERSION):
        # A person who adds a newer key by hand leaves this line as it was.
        old = old | {"schema_version": document["schema_version"]}
    _edit_table(document, old, new)
    edited = _MARKED_HEADER.sub(lambda m: leads[int(m[2])] + m[1], document.as_string())
    blocks = [edited.rstrip("\n") + "\n" + (ending if ending.strip() else "")]
    return "\n".join(blocks + [section(key, value) for key, value in added.items()])


def _detach_comments(text: str) -> tuple[str, list[str], str]:
    """Swap the lines above each header for a numbered key in its table. Also gives the last lines.

    To tomlkit a comment belongs to the table before it, so a new key would land below the comment,
    and removing that table would take the comment along.
    """
    leads: list[str] = []
    ending = [""]

    def detach(found: re.Match[str]) -> str:
        if not _is_whole(text[: found.start()]):  # This is inside a string or a list.
            return found[0]
        # Comments that touch the table above, and not the header, stay with that table.
        parts = re.fullmatch(r"((?:[ \t]*#.*\n)*)([ \t]*\n[\s\S]*)", found[1])
        stays, lead = parts.groups() if parts else ("", found[1])
        if not found[2]:
            ending[0] += lead
            return stays
        leads.append(lead)
        return f"{stays}{found[2]}{_LEAD_KEY} = {len(leads) - 1}\n"

    return _HEADER.sub(detach, text), leads, ending[0]


def _is_whole(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _edit_table(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if key not in old or (
            old[key] != value and not _edit_item(table.get(key), old[key], value)
        ):
            table[key] = _inline(value)


def _edit_item(item: Any, old: Any, new: Any) -> bool:
    """Change `item` where it stands; False if it must be replaced instead."""
    if isinstance(item, dict) and isinstance(old, dict) and isinstance(new, dict):
        _edit_table(item, old, new)
        return True
    if not (isinstance(old, list) and isinstance(new, list)):
        return False
    if isinstance(item, dict) and len(old) == len(new) == 1:
        return _edit_item(item, old[0], new[0])
    if isinstance(item, AoT | Array) and len(item) == len(old) and new:
        _edit_list(item, old, new)
        return True
    return False


def _edit_list(items: Any, old: list[Any], new: list[Any]) -> None:
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for tag, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if tag == "equal":
            continue
        values = new[new_start:new_end]
        # Where one entry goes and its neighbour changes, the neighbour must keep its comments.
        by_likeness = sorted(range(start, end), key=lambda at: -_likeness(old[at], values))
        for index in sorted(by_likeness[len(values) :], reverse=True):
            del items[index]
        kept = [old[index] for index in sorted(by_likeness[: len(values)])]
        for number, value in enumerate(values):
            if number >= len(kept):
                items.insert(start + number, _element(items, value))
            elif not _edit_item(items[start + number], kept[number], value):
                items[start + number] = _element(items, value)


def _likeness(value: Any, others: list[Any]) -> float:
    ratios = (SequenceMatcher(None, repr(value), repr(other)).ratio() for other in others)
    return max(ratios, default=0)


def _element(items: object, value: Any) -> Any:
    if isinstance(items, AoT):
        return tomlkit.parse(section("table", value) + "\n")["table"]
    return _inline(value)


def _inline(value: Any) -> Any:
    """A value that can stand after `=` wherever its key is, which a `[table]` cannot."""
    value = without_nulls(value)
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(True)
    return tomlkit.value(toml_value(value))
