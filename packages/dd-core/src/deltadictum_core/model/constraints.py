"""Which keys of a table need or exclude each other. Each rule yields (key, message)."""

from collections.abc import Iterator
from typing import Any

from deltadictum_core.matching.globs import MOST_ALTERNATIVES
from deltadictum_core.model.values import listed

Faults = Iterator[tuple[str, str]]

_NEEDS = {"unless_content": "if_content", "unless_command": "if_command"}
_FILE_KEYS = ("paths", "not_paths", "if_content", "also_change")
_GLOB_KEYS = ("paths", "not_paths", "also_change")
# Every hook that considers a trigger reads all that its braces expand to.
_MOST_GLOB_CHARACTERS = 1_000_000


def memory_faults(data: dict[str, Any]) -> Faults:
    if data.get("triggers") in ([], ()):
        yield "triggers", "needs at least one trigger, or the memory reaches nobody"
    if sum(map(_expanded_length, _globs(data))) > _MOST_GLOB_CHARACTERS:
        yield "triggers", "its paths have too many alternatives in braces; use `*` for some"


def _globs(data: dict[str, Any]) -> Iterator[str]:
    for table in [*listed(data.get("triggers")), data.get("check")]:
        if isinstance(table, dict):
            entries = (entry for key in _GLOB_KEYS for entry in listed(table.get(key)))
            yield from (entry for entry in entries if isinstance(entry, str))


def _expanded_length(glob: str) -> int:
    """At most how many characters `glob` becomes, worked out without expanding it."""
    count, opened = 1, list[int]()
    for char in glob if "{" in glob else "":
        if char == "{":
            opened.append(1)
        elif char == "," and opened:
            opened[-1] += 1
        elif char == "}" and opened:
            count = min(count * opened.pop(), MOST_ALTERNATIVES)
    return count * len(glob)


def trigger_faults(data: dict[str, Any]) -> Faults:
    if data.get("on") in ([], ()):
        yield "on", 'needs at least one kind of event, such as ["read", "edit"]'


def check_faults(data: dict[str, Any]) -> Faults:
    for key, needed in _NEEDS.items():
        if key in data and needed not in data:
            yield key, f"has no effect without `{needed}`"
    if "if_command" in data:
        yield from _command_check_faults(data)
    elif "if_content" in data or data.get("also_change"):
        yield from _file_check_faults(data)
    else:
        yield "", "needs `if_content`, `if_command` or `also_change`"


def _command_check_faults(data: dict[str, Any]) -> Faults:
    for key in _FILE_KEYS:
        if data.get(key):
            yield key, "is for checks on files, and cannot go with `if_command`"
    if data.get("on") and "run" not in _words(data["on"]):
        yield "on", 'must be ["run"] in a check with `if_command`'
    yield from _example_faults(data)


def _file_check_faults(data: dict[str, Any]) -> Faults:
    if not data.get("paths"):
        yield "paths", "is missing; name the files that this check judges"
    if _words(data.get("on")) == {"run"}:
        yield "on", 'must be ["edit", "write"] in a check on files; for commands use `if_command`'
    if not data.get("also_change"):
        yield from _example_faults(data)


def _example_faults(data: dict[str, Any]) -> Faults:
    examples = data.get("examples", {})
    if isinstance(examples, dict) and any(
        examples.get(key) in (None, [], ()) for key in ("violates", "passes")
    ):
        yield "examples", 'needs both: examples = { violates = "...", passes = "..." }'


def _words(value: object) -> set[str]:
    return {part.strip().lower() for item in listed(value) for part in str(item).split(",")}


def evidence_faults(data: dict[str, Any]) -> Faults:
    if _words(data.get("type")) == {"file"} and "path" not in data:
        yield "path", "is missing; name the file that is the evidence"


def revisit_faults(data: dict[str, Any]) -> Faults:
    for kind, key in (("date", "date"), ("file_changed", "path")):
        if _words(data.get("kind")) == {kind} and key not in data:
            yield key, f'is missing; kind = "{kind}" needs it'
