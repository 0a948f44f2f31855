"""The cattrs converter that makes untrusted tables typed, and gathers every fault on the way."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, get_args, get_origin

from attrs import fields
from cattrs import ClassValidationError, Converter
from cattrs.gen import make_dict_structure_fn, override

from deltadictum_core.model import constraints, values
from deltadictum_core.model.memory import (
    Check,
    EventKind,
    Evidence,
    Examples,
    Kind,
    Memory,
    Origin,
    Revisit,
    Status,
    Trigger,
)
from deltadictum_core.model.problems import closest, did_you_mean, shown

TITLE_LIMIT, BODY_LIMIT, NOT_DERIVABLE_LIMIT = 200, 1500, 300
REVISIT_KINDS = ("manual", "date", "file_changed")

Reader = Callable[[Any], Any]
Rule = Callable[[dict[str, Any]], constraints.Faults]

_converter = Converter(detailed_validation=True)


class BadFields(ValueError):
    """Each (field, message) that is wrong within one value; an empty field is the value itself."""

    def __init__(self, faults: list[tuple[str, str]]) -> None:
        super().__init__(faults)
        self.faults = faults


def file_keys(cls: type) -> list[str]:
    """The keys that a file may use for `cls`. A trailing underscore only dodges a keyword."""
    return [field.name.rstrip("_") for field in fields(cls) if field.name != "extra"]


def _under(step: str, error: Exception) -> Iterator[tuple[str, str]]:
    for field, message in error.faults if isinstance(error, BadFields) else [("", str(error))]:
        yield step + ("." if field and not field.startswith("[") else "") + field, message


def _each(read: Reader, split: Callable[[Any], Sequence[Any]] = values.listed) -> Reader:
    def read_all(value: object) -> tuple[Any, ...]:
        items = []
        faults: list[tuple[str, str]] = []
        for number, item in enumerate(split(value)):
            try:
                items.append(read(item))
            except ValueError as error:
                faults += _under(f"[{number}]", error)
        if faults:
            raise BadFields(faults)
        return tuple(items)

    return read_all


def _one_of(literal: Any) -> Reader:
    # `Literal[...] | None` holds its choices one level down.
    choices = get_args(get_args(literal)[0] if get_origin(get_args(literal)[0]) else literal)
    return lambda value: values.choice(value, choices)


def _table(cls: type, rule: Rule | None = None, **readers: Reader) -> Reader:
    """A reader of `cls`. Unknown keys go to its `extra` if it has one, and are faults if not."""
    hooks: dict[str, Any] = {
        name: override(rename=name.rstrip("_"), struct_hook=_hook(read))
        for name, read in readers.items()
    }
    structure: Any = make_dict_structure_fn(cls, _converter, **hooks)
    known = frozenset(file_keys(cls))

    def read(value: object) -> Any:
        if not isinstance(value, dict):
            raise ValueError(f"must be a table of keys and values, not {shown(value)}")
        data = {key: item for key, item in value.items() if key in known and item is not None}
        unknown = {key: item for key, item in value.items() if key not in known}
        faults = list(rule(data)) if rule else []
        if "extra" in readers:
            data["extra"] = unknown
        try:
            result = structure(data, cls)
        except ClassValidationError as error:
            faults += _field_faults(error)
        if faults or (unknown and "extra" not in readers):
            raise BadFields(_with_unknown_keys(faults, list(unknown), cls, data))
        return result

    return read


def _hook(read: Reader) -> Callable[[Any, Any], Any]:
    return lambda value, _: read(value)


def _field_faults(group: ClassValidationError) -> Iterator[tuple[str, str]]:
    for error, note in group.group_exceptions()[0]:
        key = "" if note.name == "extra" else note.name.rstrip("_")
        if isinstance(error, KeyError):
            yield key, "is missing; add it"
        elif isinstance(error, ValueError):
            yield from _under(key, error)
        else:
            raise error


def _with_unknown_keys(
    faults: list[tuple[str, str]], unknown: list[str], cls: type, data: dict[str, Any]
) -> list[tuple[str, str]]:
    """A misspelt key is one fault: not an unknown key and a missing one."""
    absent = [key for key in file_keys(cls) if key not in data]
    missing = {field for field, message in faults if message.startswith("is missing")}
    for key in unknown:
        meant = closest(key, absent)
        if "extra" not in data or meant in missing:
            faults = [fault for fault in faults if not (fault[0] == meant in missing)]
            faults.append((key, _unknown_key(key, cls)))
    return faults


def _unknown_key(key: str, cls: type) -> str:
    if cls is not Memory and key in file_keys(Memory):
        return "belongs to the memory itself; move it above the first [table]"
    if cls is Memory and key in file_keys(Trigger):
        return "belongs to a trigger; move it below a [[triggers]] line"
    keys = file_keys(cls) + ["schema_version"] * (cls is Memory)
    return "is not a known key" + (did_you_mean(key, keys) or f"; the keys are {', '.join(keys)}")


def _split_words(value: object) -> Sequence[object]:
    return value.split(",") if isinstance(value, str) else values.listed(value)


def _revisit_kind(value: object) -> str:
    try:
        return values.choice(value, REVISIT_KINDS)
    except ValueError:
        return values.word(value)


_kinds = _each(_one_of(EventKind), _split_words)
_globs = _each(values.path, values.unjoined)
_words = _each(values.word, values.unjoined)

_trigger = _table(
    Trigger,
    constraints.trigger_faults,
    on=_kinds,
    paths=_globs,
    not_paths=_globs,
    **dict.fromkeys(("symbols", "commands", "keywords", "not_"), _words),
)
_check = _table(
    Check,
    constraints.check_faults,
    say=values.prose(BODY_LIMIT),
    on=_kinds,
    examples=_table(Examples, violates=_each(values.text), passes=_each(values.text)),
    **dict.fromkeys(("paths", "not_paths", "also_change"), _globs),
    **dict.fromkeys(("if_content", "unless_content"), values.pattern),
    **dict.fromkeys(("if_command", "unless_command"), values.pattern),
    when=_one_of(fields(Check).when.type),
    severity=_one_of(fields(Check).severity.type),
    dialect=_one_of(fields(Check).dialect.type),
)
_evidence = _table(
    Evidence,
    constraints.evidence_faults,
    type=_one_of(fields(Evidence).type.type),
    path=values.path,
    lines=values.line_range,
    size=values.count,
    extra=values.table,
    **dict.fromkeys(("summary", "sha256", "ref"), values.text),
)
_revisit = _table(
    Revisit,
    constraints.revisit_faults,
    kind=_revisit_kind,
    date=values.moment,
    path=values.path,
    extra=values.table,
    **dict.fromkeys(("description", "sha256"), values.text),
)


def memory_reader(*, migrated: bool) -> Reader:
    """A memory that was migrated from before the limits on its text is not held to them."""
    return _table(
        Memory,
        constraints.memory_faults,
        topic=values.topic,
        kind=_one_of(Kind),
        title=values.prose(TITLE_LIMIT),
        body=values.word if migrated else values.prose(BODY_LIMIT),
        not_derivable=values.text if migrated else values.prose(NOT_DERIVABLE_LIMIT),
        triggers=_each(_trigger),
        hold=values.flag,
        check=_check,
        evidence=_each(_evidence),
        status=_one_of(Status),
        origin=_one_of(Origin),
        revisit_when=_each(_revisit),
        review=values.table,
        **dict.fromkeys(("id", "replaces", "project_id"), values.one_line),
        **dict.fromkeys(("created", "updated"), values.moment),
    )
