"""A suite's TOML files to its classes, with every bad field named."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, TypeVar

from deltadictum_core.api.model import (
    BadFields,
    Faults,
    FileConverter,
    InvalidFile,
    Problem,
    decode_text,
    did_you_mean,
    parse_document,
    placed,
    shown,
)
from deltadictum_core.api.model import text as plain_text
from deltadictum_eval.suite.model import Commit, InnerPath, Pattern, Project, Text

T = TypeVar("T")


def read_file(
    file: Path, cls: type[T], converter: FileConverter, rules: Callable[[T], Faults] | None = None
) -> T:
    """The `cls` that `file` describes and `rules` finds no fault in; else InvalidFile."""
    try:
        text = decode_text(file.read_bytes(), str(file))
    except OSError as error:
        raise InvalidFile(
            [Problem(str(file), 1, "", f"cannot be read: {error.strerror}")]
        ) from None
    try:
        value = converter.read(parse_document(text, str(file)), cls)
        faults = list(rules(value)) if rules else []
    except BadFields as error:
        faults = error.faults
    if faults:
        raise InvalidFile(placed([Problem("", 1, *fault) for fault in faults], text, str(file)))
    return value


def make_converter(projects: Mapping[str, Project] | None = None) -> FileConverter:
    """Given `projects`, it reads a project as its name."""
    readers: dict[Any, Callable[[Any], Any]] = {
        str: _string,
        int: _seconds,
        Text: _text,
        InnerPath: _path,
        Pattern: _pattern,
        Commit: _commit,
    }
    if projects is not None:
        readers[Project] = lambda name: _named(name, projects)
    return FileConverter(readers=readers)


def _string(value: Any) -> str:
    if "\0" in plain_text(value):
        raise ValueError("holds a NUL character; remove it")
    return str(value)


def _seconds(value: Any) -> int:
    if type(value) is not int or not 0 < value <= 86_400:
        raise ValueError(f"must be a whole number of seconds, from 1 to 86400, not {shown(value)}")
    return value


def _text(value: Any) -> str:
    if not _string(value).strip():
        raise ValueError("is empty; fill it in")
    return str(value.strip())


def _path(value: Any) -> str:
    path = PurePosixPath(_text(value).replace("\\", "/"))
    outside = path.is_absolute() or PureWindowsPath(value).drive or not path.parts
    if outside or {"..", ".git"} & {part.lower() for part in path.parts}:
        raise ValueError(f"must be a path inside the project's tree, not {shown(value)}")
    return str(path)


def _pattern(value: Any) -> str:
    try:
        return re.compile(_string(value)).pattern
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None


def _commit(value: Any) -> str:
    # A branch moves, and would change a task without changing its hash.
    if not re.fullmatch(r"[0-9a-f]{7,64}[~^]?\d*", _string(value)):
        raise ValueError(f"must be a commit's hash (see `git rev-parse`), not {shown(value)}")
    return str(value)


def _named(name: Any, projects: Mapping[str, Project]) -> Project:
    if _string(name) not in projects:
        raise ValueError(f"{shown(name)} is not in projects/{did_you_mean(name, projects)}")
    return projects[name]
