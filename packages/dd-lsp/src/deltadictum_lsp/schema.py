"""A memory file's JSON Schema, made from the model: `python -m deltadictum_lsp.schema`."""

import json
from collections.abc import Iterable
from types import UnionType
from typing import Any, Literal, get_args, get_origin

from attrs import fields_dict

from deltadictum_core.api import model
from deltadictum_core.api.model import (
    FORM_KEYS,
    FORMS_WITH_EXAMPLES,
    JAVASCRIPT_SCHEMA,
    NEEDS,
    PLACEHOLDER,
    SCHEMA_VERSION,
    Check,
    CheckForm,
    Evidence,
    Examples,
    Memory,
    Review,
    Revisit,
    Trigger,
    is_list,
    keys_of,
    keys_of_other_forms,
    unwrap,
)

Schema = dict[str, Any]

_PARTS = (Trigger, Check, Examples, Evidence, Revisit)
_SCALARS: dict[type, Schema] = {
    str: {"type": "string"},
    bool: {"type": "boolean"},
    int: {"type": "integer", "minimum": 0},
}
_FILLED = {"pattern": r"\S"}
_LINE = {"type": "integer", "minimum": 1}


def _has(*keys: str) -> Schema:
    given: Schema = {"not": {"enum": [None, [], False]}}
    return {"required": list(keys), "properties": dict.fromkeys(keys, given)}


def _is(key: str, value: Schema) -> Schema:
    return {"required": [key], "properties": {key: value}}


def _has_any(keys: Iterable[str]) -> Schema:
    return {"anyOf": [_has(key) for key in keys]}


def _holds(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "contains": item}]}


def _of_form(form: CheckForm) -> Schema:
    demands = [_has_any(FORM_KEYS[form]), {"not": _has_any(keys_of_other_forms(form))}]
    if form == "command":
        demands.append({"properties": {"on": _RUNS}})
    else:
        demands += [_has("paths"), {"not": _is("on", {"enum": ["run", ["run"]]})}]
    return {"allOf": [*demands, _EXAMPLES] if form in FORMS_WITH_EXAMPLES else demands}


def _when(condition: Schema, *demands: Schema) -> Schema:
    return {"if": condition, "then": {"allOf": list(demands)}}


_EXAMPLES = _is("examples", {"type": "object"} | _has("violates", "passes"))
_RUNS = {"anyOf": [{"enum": ["run", None, []]}, {"type": "array", "contains": {"const": "run"}}]}
_NAMED = {"type": "string", "pattern": PLACEHOLDER}
_MIGRATED = _is("review", {"type": "object"} | _is("migrated", {"const": True}))
_TEXT_LIMITS = {
    "body": {"maxLength": model.BODY_LIMIT},
    "not_derivable": {"type": "string", "maxLength": model.NOT_DERIVABLE_LIMIT} | _FILLED,
}
# Which keys need or exclude each other, as in the model's `constraints`.
_RULES: dict[type, list[Schema]] = {
    Memory: [
        _has("triggers"),
        _when({"not": _MIGRATED}, {"required": ["not_derivable"], "properties": _TEXT_LIMITS}),
    ],
    Trigger: [_has("on")],
    Check: [
        {"anyOf": [_of_form(form) for form in FORM_KEYS]},
        *(_when(_has(key), _has_any(needed)) for key, needed in NEEDS.items()),
        {"not": _has("commands", "if_command")},
        {"not": _is("on", _holds({"enum": ["tool", "failure"]}))},
        _when(
            {"anyOf": [_is(key, _holds(_NAMED)) for key in FORM_KEYS["companion"]]},
            {"properties": {"paths": {"pattern": PLACEHOLDER, "items": _NAMED}}},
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
# The types of these keys in a migrated memory. `_RULES` adds the limits for all others.
_UNLIMITED = {"body": model.Word, "not_derivable": str}


def memory_schema() -> Schema:
    memory = _table(Memory)
    memory["definitions"] = {part.__name__: _table(part) for part in _PARTS}
    versions = list(range(JAVASCRIPT_SCHEMA, SCHEMA_VERSION + 1))
    version = {"description": "The version of the file's format. DD fills this in."}
    memory["properties"]["schema_version"] = version | {"enum": versions}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A DD memory"} | memory


def _table(cls: type) -> Schema:
    properties, required = {}, []
    for name, key in keys_of(cls).items():
        forms = _forms(_UNLIMITED.get(name, key.type))
        if key.required and name not in _MAY_BE_ABSENT:
            required.append(name)
        else:
            forms.append({"type": "null"})  # In JSON, null is the same as leaving the key out.
        value = {"anyOf": forms} if forms[1:] else forms[0]
        properties[name] = {"description": key.help} | value
    table = {"type": "object", "properties": properties, "required": required}
    keeps_unknown_keys = "extra" in fields_dict(cls)
    rules = {"allOf": _RULES[cls]} if cls in _RULES else {}
    return table | {"additionalProperties": keeps_unknown_keys} | rules


def _forms(declared: Any) -> list[Schema]:
    """The ways in which a value of this type may be written."""
    annotation, reader = unwrap(declared)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if arguments == (int, int):
        span = {"type": "string", "pattern": r"^[1-9]\d*( ?- ?\d+)?$"}
        return [{"type": "array", "items": _LINE, "minItems": 1, "maxItems": 2}, _LINE, span]
    if is_list(annotation):
        [item] = _forms(arguments[0])
        return [{"type": "array", "items": item}, item]  # One item may stand for a list.
    if origin is UnionType and reader:
        return [{"type": ["string", "object"], **reader.schema}]
    if origin is Literal:
        return [{"enum": list(arguments)}]
    if origin is dict or annotation is Review:
        return [{"type": "object"}]
    if annotation in _PARTS:
        return [{"$ref": f"#/definitions/{annotation.__name__}"}]
    return [_SCALARS[annotation] | dict(reader.schema if reader else {})]


if __name__ == "__main__":
    print(json.dumps(memory_schema(), indent=2))
