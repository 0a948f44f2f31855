"""Between a memory and the keys of its file."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from attrs import NOTHING, evolve, fields, has

from deltadictum_core.model.memory import SCHEMA_VERSION, Evidence, Memory, Revisit
from deltadictum_core.model.problems import InvalidMemory, Problem, closest, shown
from deltadictum_core.model.structure import REVISIT_KINDS, BadFields, file_keys, memory_reader
from deltadictum_core.model.values import free_form

JAVASCRIPT_SCHEMA = 8

_reader = cache(memory_reader)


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
        memory: Memory = _reader(migrated=migrated)(keys)
    except BadFields as error:
        raise _invalid(error.faults) from None
    if version == JAVASCRIPT_SCHEMA and memory.check:
        return evolve(memory, check=evolve(memory.check, dialect="javascript"))
    return memory


def _schema_version(value: object) -> object:
    if value in (JAVASCRIPT_SCHEMA, SCHEMA_VERSION):
        return value
    if isinstance(value, int | float) and value > SCHEMA_VERSION:
        message = f"{shown(value)} is from a newer version of DD; upgrade DD to use this memory"
    else:
        message = f"must be the number {SCHEMA_VERSION} or {JAVASCRIPT_SCHEMA}, not {shown(value)}"
    raise _invalid([("schema_version", message)])


def _invalid(faults: list[tuple[str, str]]) -> InvalidMemory:
    return InvalidMemory(Problem("", 1, field, message) for field, message in faults)


def to_data(memory: Memory) -> dict[str, Any]:
    """The keys of a memory's file, in JSON's types. Defaults are left out, but for its standing."""
    standing = {"status": memory.status, "origin": memory.origin}
    return {"schema_version": SCHEMA_VERSION} | _unstructure(memory) | standing


def _unstructure(part: Any) -> dict[str, Any]:
    data = {}
    for field in fields(type(part)):
        value = getattr(part, field.name)
        if field.default is NOTHING or value not in (field.default, {}):
            data[field.name.rstrip("_")] = _plain(value)
    extra: dict[str, Any] = data.pop("extra", {})
    return data | extra


def _plain(value: object) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return _unstructure(value) if has(type(value)) else free_form(value)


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
        elif meant := closest(key, file_keys(type(item)), 0.8):
            yield key, f"is kept but has no effect; did you mean `{meant}`?"
    foreign = item.kind if isinstance(item, Revisit) and item.kind not in REVISIT_KINDS else ""
    if foreign and (meant := closest(foreign, REVISIT_KINDS, 0.8)):
        yield "kind", f"{shown(foreign)} never comes due; did you mean `{meant}`?"
