"""A memory file's JSON Schema, made from the model: `python -m deltadictum_lsp.schema`."""

import json
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from attrs import NOTHING, fields

from deltadictum_core.api import model
from deltadictum_core.api.model import (
    JAVASCRIPT_SCHEMA,
    SCHEMA_VERSION,
    Check,
    Evidence,
    Examples,
    Memory,
    Revisit,
    Trigger,
)
from deltadictum_lsp.memory_files.descriptions import DESCRIPTIONS

Schema = dict[str, Any]

_PARTS = (Trigger, Check, Examples, Evidence, Revisit)
_SCALARS: dict[type, Schema] = {
    str: {"type": "string"},
    bool: {"type": "boolean"},
    int: {"type": "integer", "minimum": 0},
}
_FILLED = {"pattern": r"\S"}
_LINE = {"type": "integer", "minimum": 1}
_DATE = {"pattern": r"^\d{4}-?\d\d-?\d\d"}
# Outside ASCII every character is let through, since validators disagree on what a letter is.
_START = r"[^\x00-/:-`{-\x7f]"
_SEGMENT = rf"{_START}(?:{_START}|[._-])*"

# What the model's readers ask of a value beyond its type. For a list it holds of each item.
_VALUES: dict[tuple[type, str], Schema] = {
    (Memory, "topic"): {"pattern": f"^{_SEGMENT}(?:/{_SEGMENT}){{1,3}}$", "maxLength": 200},
    (Memory, "title"): _FILLED | {"maxLength": model.TITLE_LIMIT},
    (Check, "say"): _FILLED | {"maxLength": model.BODY_LIMIT},
    (Revisit, "kind"): _FILLED | {"examples": list(model.REVISIT_KINDS)},
    (Revisit, "date"): _DATE,
    **{(Memory, key): _DATE for key in ("created", "updated")},
    **{(Memory, key): _FILLED for key in ("id", "body", "replaces", "project_id")},
    **{(Trigger, key): _FILLED for key in model.file_keys(Trigger) if key != "on"},
    **{(Check, key): _FILLED for key in ("paths", "not_paths", "also_change")},
    **{(Check, key): {"minLength": 1} for key in ("if_content", "unless_content")},
    **{(Check, key): {"minLength": 1} for key in ("if_command", "unless_command")},
    **{(part, "path"): _FILLED for part in (Evidence, Revisit)},
}


def _has(*keys: str) -> Schema:
    given: Schema = {"not": {"enum": [None, []]}}
    return {"required": list(keys), "properties": dict.fromkeys(keys, given)}


def _is(key: str, value: Schema) -> Schema:
    return {"required": [key], "properties": {key: value}}


def _when(condition: Schema, *demands: Schema) -> Schema:
    return {"if": condition, "then": {"allOf": list(demands)}}


_EXAMPLES = _is("examples", {"type": "object"} | _has("violates", "passes"))
_FILE_KEYS = ("paths", "not_paths", "if_content", "also_change")
_RUNS = {"anyOf": [{"enum": ["run", None, []]}, {"type": "array", "contains": {"const": "run"}}]}
_MIGRATED = _is("review", {"type": "object"} | _is("migrated", {"const": True}))
_TEXT_LIMITS = {
    "body": {"maxLength": model.BODY_LIMIT},
    "not_derivable": {"type": "string", "maxLength": model.NOT_DERIVABLE_LIMIT} | _FILLED,
}
# Which keys need or exclude each other, as in the model's `rules`.
_RULES: dict[type, list[Schema]] = {
    Memory: [
        _has("triggers"),
        _when({"not": _MIGRATED}, {"required": ["not_derivable"], "properties": _TEXT_LIMITS}),
    ],
    Trigger: [_has("on")],
    Check: [
        {"anyOf": [_has(key) for key in ("if_content", "if_command", "also_change")]},
        _when(_has("unless_content"), _has("if_content")),
        _when(_has("unless_command"), _has("if_command")),
        _when({"not": _has("also_change")}, _EXAMPLES),
        _when(
            _has("if_command"),
            {"not": {"anyOf": [_has(key) for key in _FILE_KEYS]}},
            {"properties": {"on": _RUNS}},
        ),
        _when(
            {"not": _has("if_command")},
            _has("paths"),
            {"not": _is("on", {"enum": ["run", ["run"]]})},
        ),
    ],
    Evidence: [_when(_is("type", {"const": "file"}), _has("path"))],
    Revisit: [
        _when(_is("kind", {"const": "date"}), _has("date")),
        _when(_is("kind", {"const": "file_changed"}), _has("path")),
    ],
}
# An id comes from the file's name, and `_RULES` says when the other is needed.
_MAY_BE_ABSENT = ("id", "not_derivable")


def memory_schema() -> Schema:
    memory = _table(Memory)
    memory["definitions"] = {part.__name__: _table(part) for part in _PARTS}
    version = {"description": DESCRIPTIONS[Memory]["schema_version"]}
    memory["properties"]["schema_version"] = version | {"enum": [SCHEMA_VERSION, JAVASCRIPT_SCHEMA]}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A DD memory"} | memory


def _table(cls: type) -> Schema:
    properties, required = {}, []
    for key, field in zip(model.file_keys(cls), fields(cls), strict=False):
        forms = _forms(field.type, _VALUES.get((cls, key), {}))
        if field.default is NOTHING and key not in _MAY_BE_ABSENT:
            required.append(key)
        else:
            forms.append({"type": "null"})  # In JSON, null is the same as leaving the key out.
        value = {"anyOf": forms} if forms[1:] else forms[0]
        properties[key] = {"description": DESCRIPTIONS[cls][key]} | value
    table = {"type": "object", "properties": properties, "required": required}
    keeps_unknown_keys = hasattr(fields(cls), "extra")
    rules = {"allOf": _RULES[cls]} if cls in _RULES else {}
    return table | {"additionalProperties": keeps_unknown_keys} | rules


def _forms(annotation: Any, demands: Schema) -> list[Schema]:
    """The ways in which a value of this type may be written."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return [
            form for each in arguments if each is not NoneType for form in _forms(each, demands)
        ]
    if arguments == (int, int):
        span = {"type": "string", "pattern": r"^[1-9]\d*( ?- ?\d+)?$"}
        return [{"type": "array", "items": _LINE, "minItems": 1, "maxItems": 2}, _LINE, span]
    if origin is tuple:
        [item] = _forms(arguments[0], demands)
        return [{"type": "array", "items": item}, item]  # One item may stand for a list.
    if origin is Literal:
        return [{"enum": list(arguments)}]
    if origin is dict:
        return [{"type": "object"}]
    if annotation in _PARTS:
        return [{"$ref": f"#/definitions/{annotation.__name__}"}]
    return [_SCALARS[annotation] | demands]


if __name__ == "__main__":
    print(json.dumps(memory_schema(), indent=2))
