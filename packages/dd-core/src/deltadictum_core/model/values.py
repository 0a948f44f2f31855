"""Single values as people write them, and the types that name their readers.

Each reader returns the clean value or raises ValueError.
"""

import datetime
import json
import re
from collections.abc import Sequence
from typing import Annotated, Any

from deltadictum_core.model.keys import Read
from deltadictum_core.model.problems import did_you_mean, shown

# TOML has no null, so one that came from a JSON memory is written as this table.
TOML_NULL = {"null": True}
MAX_DEPTH = 20

_TOPIC = re.compile(r"[^\W_][\w.-]*(/[^\W_][\w.-]*){1,3}")
_CONTROL = re.compile(r"[\x00-\x1f]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_FILLED = {"pattern": r"\S"}
# Outside ASCII every character is let through, since validators disagree on what a letter is.
_SCHEMA_LETTER = r"[^\x00-/:-`{-\x7f]"
_SCHEMA_SEGMENT = rf"{_SCHEMA_LETTER}(?:{_SCHEMA_LETTER}|[._-])*"
_LOST_BACKSLASH = "write it in 'single quotes' (TOML), or double each backslash"


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text in quotes, not {shown(value)}")
    if not value.isascii() and _SURROGATE.search(value):
        raise ValueError("holds half of a Unicode surrogate pair; retype the character")
    return value


def word(value: object) -> str:
    """Text that says something, without the blanks around it."""
    if found := text(value).strip():
        return found
    raise ValueError("must not be empty")


def prose(limit: int) -> Read:
    def read(value: object) -> str:
        found = word(value)
        if len(found) > limit:
            raise ValueError(f"has {len(found):,} characters; shorten it to {limit:,}")
        return found

    return Read(read, _FILLED | {"maxLength": limit})


def between(least: int, most: int) -> Read:
    def read(value: object) -> int:
        if least <= (number := count(value)) <= most:
            return number
        raise ValueError(f"must be from {least} to {most}, not {shown(value)}")

    return Read(read, {"minimum": least, "maximum": most})


def one_line(value: object) -> str:
    if _CONTROL.search(text(value)):
        raise ValueError(f"{shown(value)} holds a control character; {_LOST_BACKSLASH}")
    return word(value)


def topic(value: object) -> str:
    found = word(value)
    if _TOPIC.fullmatch(found) and found == found.lower() and len(found) <= 200:
        return found
    tidy = re.sub(r"\s+", "-", re.sub(r"\s*[\\/]+\s*", "/", found.lower())).strip("/")
    fits = _TOPIC.fullmatch(tidy) and len(tidy) <= 200
    hint = f"; did you mean `{tidy}`?" if fits else ", such as `testing/close-stores`"
    raise ValueError(f"{shown(value)} must be 2 to 4 short lower-case segments{hint}")


def flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    raise ValueError(f"must be true or false, without quotes, not {shown(value)}")


def count(value: object) -> int:
    if isinstance(value, int) and not isinstance(value, bool) and value >= 0:
        return value
    raise ValueError(f"must be a whole number from 0 up, without quotes, not {shown(value)}")


def choice(value: object, choices: Sequence[str]) -> str:
    found = text(value).strip().lower().replace("-", "_").replace(" ", "_")
    if found in choices:
        return found
    hint = did_you_mean(found, choices)
    raise ValueError(f"{shown(value)} is not one of {', '.join(choices)}{hint}")


def open_choice(choices: Sequence[str]) -> Read:
    """Reads one of `choices` however it is spelt, and any other word as it stands."""

    def read(value: object) -> str:
        try:
            return choice(value, choices)
        except ValueError:
            return word(value)

    return Read(read, _FILLED | {"examples": list(choices)})


def path(value: object) -> str:
    """A path or glob with forward slashes and no leading `./`."""
    found = one_line(value)
    if "\\]" in found or "\\)" in found:
        raise ValueError(f"brackets are literal here; remove the backslashes from {shown(value)}")
    found = found.replace("\\", "/")
    while found.startswith("./"):
        found = found[2:].lstrip("/") or "**"
    return found


def pattern(value: object) -> str:
    found = text(value)
    if "\b" in found:
        raise ValueError(f"holds a backspace where `\\b` was meant; {_LOST_BACKSLASH}")
    if not found:
        raise ValueError("must not be empty")
    return found


def syntax_rule(value: object) -> str | dict[str, Any]:
    if not isinstance(value, str | dict):
        raise ValueError(f"must be a pattern in quotes, or a rule as a table, not {shown(value)}")
    if not value:
        raise ValueError("must not be empty")
    return free_table(value) if isinstance(value, dict) else word(value)


def rule_or_pattern(typed: str) -> str | dict[str, Any]:
    """An `if_syntax` as typed into a flag or a form, where a rule is written as a JSON object."""
    try:
        rule = json.loads(typed)
    except (ValueError, RecursionError):
        return typed
    return rule if isinstance(rule, dict) and rule else typed


def listed(value: object) -> Sequence[object]:
    """A list, of which a single item may stand alone."""
    return value if isinstance(value, list | tuple) else [value]


def comma_separated(value: object) -> Sequence[object]:
    return value.split(",") if isinstance(value, str) else listed(value)


def unjoined(value: object) -> Sequence[object]:
    """`listed`, refusing a lone string that could be one entry or several."""
    if isinstance(value, str) and "," in value and _has_bare_comma(value):
        raise ValueError(f'{shown(value)} holds a comma; write a list, such as ["a", "b"]')
    return listed(value)


def _has_bare_comma(value: str) -> bool:
    depth = 0
    for char in value:
        depth += (char == "{") - (char == "}")
        if char == "," and depth <= 0:
            return True
    return False


def line_range(value: object) -> tuple[int, int]:
    if isinstance(value, str) and (found := re.fullmatch(r"(\d{1,9})(?: ?- ?(\d{1,9}))?", value)):
        value = [int(number) for number in found.groups() if number]
    given = listed(value)
    numbers = [item for item in given if type(item) is int]
    if len(numbers) == len(given) in (1, 2) and 1 <= numbers[0] <= numbers[-1]:
        return numbers[0], numbers[-1]
    raise ValueError(f"must be [first, last], counted from 1, not {shown(value)}")


def moment(value: object) -> str:
    """An ISO 8601 date or time, whether or not the file put it in quotes."""
    found = word(free_form(value))
    try:
        datetime.datetime.fromisoformat(found)
    except ValueError:
        raise ValueError(f"{shown(value)} must be a date written as YYYY-MM-DD") from None
    return found


def free_form(value: object, depth: int = 0) -> Any:
    """A copy of data that DD keeps without understanding it, in the types that JSON has."""
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested more than {MAX_DEPTH} deep; flatten it")
    if isinstance(value, dict):
        if value == TOML_NULL:
            return None
        return {text(key): free_form(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [free_form(item, depth + 1) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().replace("+00:00", "Z")
    return text(value) if isinstance(value, str) else value


def table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"must be a table of keys and values, not {shown(value)}")
    return value


def free_table(value: object) -> dict[str, Any]:
    return free_form(table(value)) or {}


Word = Annotated[str, Read(word, _FILLED)]
Words = Annotated[tuple[Word, ...], Read(unjoined)]
Name = Annotated[str, Read(one_line, _FILLED)]
Glob = Annotated[str, Read(path, _FILLED)]
Globs = Annotated[tuple[Glob, ...], Read(unjoined)]
Pattern = Annotated[str, Read(pattern, {"minLength": 1})]
SyntaxRule = Annotated[
    str | dict[str, Any], Read(syntax_rule, {"pattern": r"\S", "minProperties": 1})
]
Moment = Annotated[str, Read(moment, {"pattern": r"^\d{4}-?\d\d-?\d\d"})]
Lines = Annotated[tuple[int, int], Read(line_range)]
Topic = Annotated[
    str,
    Read(topic, {"pattern": f"^{_SCHEMA_SEGMENT}(?:/{_SCHEMA_SEGMENT}){{1,3}}$", "maxLength": 200}),
]
