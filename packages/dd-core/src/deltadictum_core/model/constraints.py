"""Which keys of a table need or exclude each other. Each rule yields (key, message)."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from deltadictum_core.matching.globs import MOST_ALTERNATIVES
from deltadictum_core.model.converter import Faults
from deltadictum_core.model.keys import keys_of
from deltadictum_core.model.memory import (
    FORM_KEYS,
    PLACEHOLDER,
    Check,
    CheckForm,
    Evidence,
    Examples,
    Memory,
    Revisit,
    Trigger,
    form_of,
    glob_keys,
)
from deltadictum_core.model.values import listed

# The keys that a check of each form may have, besides those that every form may.
_FILES, _PATTERNS = ("paths", "not_paths"), ("if_content", "unless_content")
FORM_ALLOWS: dict[CheckForm, tuple[str, ...]] = {
    "must_run": (*FORM_KEYS["must_run"], *_FILES, "before"),
    "command": (*FORM_KEYS["command"], "unless_commands", "unless_command"),
    "companion": (*FORM_KEYS["companion"], *_FILES, *_PATTERNS, "new_files"),
    "syntax": (*FORM_KEYS["syntax"], *_FILES, "language", "unless_content"),
    "content": (*_FILES, *_PATTERNS),
}
FORMS_WITH_EXAMPLES = ("command", "syntax", "content")
# A key, and those of which it needs one beside it.
NEEDS = {
    "unless_content": ("if_content", "if_syntax"),
    "unless_command": ("if_command",),
    "unless_commands": ("commands",),
    "language": ("if_syntax",),
    "before": ("must_run",),
    "new_files": FORM_KEYS["companion"],
}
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
    given = [key for key, value in data.items() if value is not False and value not in ([], ())]
    alone = [key for key in given if key in NEEDS and not set(NEEDS[key]).intersection(given)]
    for key in alone:
        yield key, f"has no effect without {_one_of(NEEDS[key])}"
    form = form_of(data)
    if form is None:
        yield "", f"needs {_one_of([k for keys in reversed(FORM_KEYS.values()) for k in keys])}"
        return
    main = next(key for key in FORM_KEYS[form] if key in given)
    for key in given:
        if key in keys_of_other_forms(form) and key not in alone:
            yield key, _misfit(key, main)
    if form == "command":
        yield from _command_check_faults(data, main)
    else:
        yield from _file_check_faults(data, form)
    if _words(data.get("on")) & {"tool", "failure"}:
        yield "on", "takes `tool` and `failure` only in a trigger; a check judges files or commands"
    if form in FORMS_WITH_EXAMPLES:
        yield from _example_faults(data)


def keys_of_other_forms(form: CheckForm) -> list[str]:
    every = dict.fromkeys(key for keys in FORM_ALLOWS.values() for key in keys)
    return [key for key in every if key not in FORM_ALLOWS[form]]


def _one_of(keys: Sequence[str]) -> str:
    *others, last = (f"`{key}`" for key in keys)
    return f"{', '.join(others)} or {last}" if others else last


def _misfit(key: str, main: str) -> str:
    if (key, main) == ("commands", "must_run"):
        return "cannot go with `must_run`; to judge it at these commands, write `before`"
    if main in FORM_KEYS["command"]:
        return f"is for checks on files, and cannot go with `{main}`"
    return f"cannot go with `{main}`; a memory has one check, so give it a memory of its own"


def _command_check_faults(data: dict[str, Any], main: str) -> Faults:
    if main == "commands" and "if_command" in data:
        yield "if_command", "cannot go with `commands`; keep one of the two"
    if data.get("on") and "run" not in _words(data["on"]):
        yield "on", f'must be ["run"] in a check with `{main}`'


def _file_check_faults(data: dict[str, Any], form: CheckForm) -> Faults:
    if not data.get("paths") and form == "must_run":
        yield "paths", 'is missing; name the files whose change calls for a run, or write "**"'
    elif not data.get("paths"):
        yield "paths", "is missing; name the files that this check judges"
    elif form == "companion":
        yield from _placeholder_faults(data)
    if _words(data.get("on")) == {"run"}:
        fix = "name commands in `before`" if form == "must_run" else "for commands use `commands`"
        yield "on", f'must be ["edit", "write"] in a check on files; {fix}'


def _placeholder_faults(data: dict[str, Any]) -> Faults:
    companions = [glob for key in FORM_KEYS["companion"] for glob in listed(data.get(key))]
    if any(PLACEHOLDER in str(glob) for glob in companions):
        for number, glob in enumerate(listed(data["paths"])):
            if PLACEHOLDER not in str(glob):
                fix = f"as in src/{PLACEHOLDER}.py, since a companion is named after it"
                yield f"paths[{number}]", f"needs {PLACEHOLDER}, {fix}"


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
