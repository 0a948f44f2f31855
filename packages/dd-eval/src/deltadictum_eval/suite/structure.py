"""A suite's TOML files to its classes, with every bad field named."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, Literal, TypeVar, get_args, get_origin

from attrs import fields, has
from cattrs import BaseValidationError, Converter
from cattrs.cols import homogenous_tuple_structure_factory, mapping_structure_factory
from cattrs.gen import make_dict_structure_fn

from deltadictum_core.api.model import (
    InvalidFile,
    Problem,
    decode_text,
    did_you_mean,
    parse_document,
    placed,
    shown,
)
from deltadictum_eval.suite.model import Commit, InnerPath, Pattern, Project, Text

T = TypeVar("T")
Faults = Iterator[tuple[str, str]]
Hook = Callable[[Any, Any], Any]

# Fields that loading fills in, which a file may not.
_DERIVED = {
    "Project": ("name", "memories"),
    "Task": ("id",),
    "Suite": ("folder", "projects", "tasks"),
}


class _BadKeys(ValueError):
    def __init__(self, faults: list[tuple[str, str]]) -> None:
        self.faults = faults


def read_file(
    file: Path, cls: type[T], converter: Converter, rules: Callable[[T], Faults] | None = None
) -> T:
    """The `cls` that `file` describes and `rules` finds no fault in; else InvalidFile."""
    try:
        text = decode_text(file.read_bytes(), str(file))
    except OSError as error:
        raise InvalidFile(
            [Problem(str(file), 1, "", f"cannot be read: {error.strerror}")]
        ) from None
    try:
        value = converter.structure(parse_document(text, str(file)), cls)
        faults = list(rules(value)) if rules else []
    except _BadKeys as error:
        faults = error.faults
    if faults:
        raise InvalidFile(placed([Problem("", 1, *fault) for fault in faults], text, str(file)))
    return value


def make_converter(projects: Mapping[str, Project] | None = None) -> Converter:
    """Given `projects`, it reads a project as its name."""
    converter = Converter(detailed_validation=True)
    converter.register_structure_hook_factory(has, lambda cls: _table(cls, converter))
    converter.register_structure_hook_factory(_is_a(tuple), lambda kind: _list(kind, converter))
    converter.register_structure_hook_factory(_is_a(dict), lambda kind: _mapping(kind, converter))
    converter.register_structure_hook_func(_is_a(Literal), _choice)
    hooks: dict[Any, Hook] = {str: _string, bool: _flag, int: _seconds, Text: _text}
    for kind, hook in (hooks | {InnerPath: _path, Pattern: _pattern, Commit: _commit}).items():
        converter.register_structure_hook(kind, hook)
    if projects is not None:
        converter.register_structure_hook(Project, lambda name, _: _named(name, projects))
    return converter


def _is_a(origin: object) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) is origin


def _table(cls: type, converter: Converter) -> Hook:
    structure: Hook = make_dict_structure_fn(cls, converter)
    derived = _DERIVED.get(cls.__name__, ())
    known = [field.name for field in fields(cls) if field.name not in derived]
    blanks = {name: "" for name in derived if name in ("id", "name")}

    def read(value: Any, _: Any) -> Any:
        _expect(value, dict, "a table")
        faults = [(key, _unknown(key, known)) for key in value if key not in known]
        try:
            result = structure({key: value[key] for key in known if key in value} | blanks, cls)
        except BaseValidationError as error:
            faults += _faults(error, "")
        if faults:
            raise _BadKeys(faults)
        return result

    return read


def _unknown(key: str, known: list[str]) -> str:
    return "is not a known key" + (did_you_mean(key, known) or f"; use {', '.join(known)}")


def _faults(error: Exception, field: str) -> Faults:
    if isinstance(error, BaseValidationError):
        for inner, note in error.group_exceptions()[0]:  # type: ignore[attr-defined]
            # A note is a string, whose own `index` is a method.
            step = getattr(note, "name", None) or note.index
            yield from _faults(inner, f"{field}[{step}]" if type(step) is int else _at(field, step))
    elif isinstance(error, _BadKeys):
        yield from ((_at(field, key), message) for key, message in error.faults)
    else:
        yield field, "is missing; add it" if isinstance(error, KeyError) else str(error)


def _at(field: str, key: str) -> str:
    return f"{field}.{key}" if field else key


def _list(kind: Any, converter: Converter) -> Hook:
    structure: Hook = homogenous_tuple_structure_factory(kind, converter)
    return lambda value, _: structure(value if isinstance(value, list) else [value], kind)


def _mapping(kind: Any, converter: Converter) -> Hook:
    structure: Hook = mapping_structure_factory(kind, converter)
    return lambda value, _: structure(_expect(value, dict, "a table"), kind)


def _expect(value: Any, kind: type[T], name: str) -> T:
    if type(value) is not kind:
        raise ValueError(f"must be {name}, not {shown(value)}")
    return value


def _string(value: Any, _: Any = None) -> str:
    if "\0" in _expect(value, str, "text in quotes"):
        raise ValueError("holds a NUL character; remove it")
    return str(value)


def _flag(value: Any, _: Any) -> bool:
    return _expect(value, bool, "true or false")


def _seconds(value: Any, _: Any) -> int:
    if not 0 < _expect(value, int, "a whole number of seconds") <= 86_400:
        raise ValueError("must be from 1 to 86400 seconds")
    return int(value)


def _text(value: Any, _: Any = None) -> str:
    if not _string(value).strip():
        raise ValueError("is empty; fill it in")
    return str(value.strip())


def _choice(value: Any, kind: Any) -> Any:
    if value not in get_args(kind):
        raise ValueError(f"must be one of {', '.join(get_args(kind))}, not {shown(value)}")
    return value


def _path(value: Any, _: Any) -> str:
    path = PurePosixPath(_text(value).replace("\\", "/"))
    outside = path.is_absolute() or PureWindowsPath(value).drive or not path.parts
    if outside or {"..", ".git"} & {part.lower() for part in path.parts}:
        raise ValueError(f"must be a path inside the project's tree, not {shown(value)}")
    return str(path)


def _pattern(value: Any, _: Any) -> str:
    try:
        return re.compile(_string(value)).pattern
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None


def _commit(value: Any, _: Any) -> str:
    # A branch moves, and would change a task without changing its hash.
    if not re.fullmatch(r"[0-9a-f]{7,64}[~^]?\d*", _string(value)):
        raise ValueError(f"must be a commit's hash (see `git rev-parse`), not {shown(value)}")
    return str(value)


def _named(name: Any, projects: Mapping[str, Project]) -> Project:
    if _string(name) not in projects:
        raise ValueError(f"{shown(name)} is not in projects/{did_you_mean(name, projects)}")
    return projects[name]
