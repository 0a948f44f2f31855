"""Between a memory and the keys of its file."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve

from deltadictum_core.model import values
from deltadictum_core.model.constraints import RULES
from deltadictum_core.model.converter import BadFields, FileConverter
from deltadictum_core.model.keys import keys_of
from deltadictum_core.model.memory import (
    BASE_SCHEMA,
    JAVASCRIPT_SCHEMA,
    REVISIT_KINDS,
    SCHEMA_VERSION,
    Body,
    Evidence,
    Memory,
    NotDerivable,
    Revisit,
)
from deltadictum_core.model.problems import InvalidMemory, Problem, closest, shown

CONVERTER = FileConverter(RULES)
# A memory that was migrated from before the limits on its text is not held to them.
_WITHOUT_LIMITS = FileConverter(RULES, {Body: values.word, NotDerivable: values.text})


def from_data(data: object, default_id: str) -> Memory:
    """The memory that a file's keys describe, or InvalidMemory with every bad field."""
    if not isinstance(data, dict):
        raise _invalid([("", f"a memory is a table of keys and values, not {shown(data)}")])
    keys = dict(data)
    version = _schema_version(keys.pop("schema_version", SCHEMA_VERSION))
    if keys.get("id") is None:
        keys["id"] = default_id or "draft"
    migrated = isinstance(keys.get("review"), dict) and keys["review"].get("migrated") is True
    if migrated and keys.get("not_derivable") is None:
        keys["not_derivable"] = ""
    try:
        memory = (_WITHOUT_LIMITS if migrated else CONVERTER).read(keys, Memory)
    except BadFields as error:
        raise _invalid(error.faults) from None
    if version == JAVASCRIPT_SCHEMA and memory.check:
        return evolve(memory, check=evolve(memory.check, dialect="javascript"))
    return memory


def _schema_version(value: object) -> object:
    if value in (JAVASCRIPT_SCHEMA, BASE_SCHEMA, SCHEMA_VERSION):
        return value
    if isinstance(value, int | float) and value > SCHEMA_VERSION:
        message = f"{shown(value)} is from a newer version of DD; upgrade DD to use this memory"
    else:
        message = f"must be the number 8, 9 or 10, not {shown(value)}"
    raise _invalid([("schema_version", message)])


def _invalid(faults: list[tuple[str, str]]) -> InvalidMemory:
    return InvalidMemory(Problem("", 1, field, message) for field, message in faults)


def to_data(memory: Memory) -> dict[str, Any]:
    """The keys of a memory's file, in JSON's types. Of defaults, only status and origin stay."""
    keys: dict[str, Any] = CONVERTER.unstructure(memory)
    always = {"status": memory.status, "origin": memory.origin}
    return {"schema_version": memory.schema_version} | keys | always


def doubts(memory: Memory) -> Iterator[Problem]:
    """Warnings for what is valid, since foreign keys and kinds are kept, yet looks like a slip."""
    parts: dict[str, tuple[Evidence | Revisit, ...]] = {
        "evidence": memory.evidence,
        "revisit_when": memory.revisit_when,
    }
    for name, items in parts.items():
        for number, item in enumerate(items):
            for key, message in _slips(item):
                yield Problem("", 1, f"{name}[{number}].{key}", message, "warning")


def _slips(item: Evidence | Revisit) -> Iterator[tuple[str, str]]:
    for key in item.extra:
        if key in ("hold", "status", "origin", "replaces"):
            # A line added at the end of a TOML file lands in its last table.
            yield key, "has no effect here; move it above the first [table]"
        elif meant := closest(key, keys_of(type(item)), 0.8):
            yield key, f"is kept but has no effect; did you mean `{meant}`?"
    foreign = item.kind if isinstance(item, Revisit) and item.kind not in REVISIT_KINDS else ""
    if foreign and (meant := closest(foreign, REVISIT_KINDS, 0.8)):
        yield "kind", f"{shown(foreign)} never comes due; did you mean `{meant}`?"
