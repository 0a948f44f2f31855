"""Which keys of a table need or exclude each other. Each rule yields (key, message)."""

from collections.abc import Callable, Iterator
from typing import Any

from deltadictum_core.matching.globs import MOST_ALTERNATIVES
from deltadictum_core.model.converter import Faults
from deltadictum_core.model.keys import keys_of
from deltadictum_core.model.memory import (
    FORM_KEYS,
    Check,
    Evidence,
    Examples,
    Memory,
    Revisit,
    Trigger,
    form_of,
    glob_keys,
)
from deltadictum_core.model.values import listed

NEEDS = {"unless_content": "if_content", "unless_command": "if_command"}
FILE_KEYS = ("paths", "not_paths", "if_content", "also_change")
_GLOB_KEYS = {key.name for part in (Trigger, Check) for key in glob_keys(part)}
# Every hook that considers a trigger reads all that its braces expand to.
_MOST_GLOB_CHARACTERS = 1_000_000


def memory_faults(data: dict[str, Any]) -> Faults:
    for key in sorted(data.keys() & keys_of(Trigger)):
        yield key, "belongs to a trigger; move it below a [[triggers]] line"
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


def _keys_of_the_memory(data: dict[str, Any]) -> Faults:
    """A line added at the end of a TOML file lands in its last table."""
    for key in data:
        if key in keys_of(Memory):
            yield key, "belongs to the memory itself; move it above the first [table]"


def trigger_faults(data: dict[str, Any]) -> Faults:
    yield from _keys_of_the_memory(data)
    if data.get("on") in ([], ()):
        yield "on", 'needs at least one kind of event, such as ["read", "edit"]'


def check_faults(data: dict[str, Any]) -> Faults:
    yield from _keys_of_the_memory(data)
    for key, needed in NEEDS.items():
        if key in data and needed not in data:
            yield key, f"has no effect without `{needed}`"
    form = form_of(data)
    if form == "command":
        yield from _command_check_faults(data)
    elif form:
        yield from _file_check_faults(data)
    else:
        *others, last = (f"`{key}`" for keys in reversed(FORM_KEYS.values()) for key in keys)
        yield "", f"needs {', '.join(others)} or {last}"


def _command_check_faults(data: dict[str, Any]) -> Faults:
    for key in FILE_KEYS:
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
    if form_of(data) != "companion":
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


RULES: dict[type, Callable[[dict[str, Any]], Faults]] = {
    Memory: memory_faults,
    Trigger: trigger_faults,
    Check: check_faults,
    Examples: _keys_of_the_memory,
    Evidence: evidence_faults,
    Revisit: revisit_faults,
}
