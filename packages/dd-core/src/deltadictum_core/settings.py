"""`.dd/config.json`, overridden by one person's `.dd/local/settings.json`."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from deltadictum_core import __version__, limits
from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.machine.paths import read_inside
from deltadictum_core.model import values
from deltadictum_core.model.documents import decode_text, parse_document, placed
from deltadictum_core.model.problems import InvalidFile, Problem, did_you_mean, shown

CONFIG, LOCAL_SETTINGS = ".dd/config.json", ".dd/local/settings.json"


@frozen
class Settings:
    project_id: str | None = None
    auto_accept: bool = True
    delivery_limit: int = 10_000
    retire_after_sessions: int = 20
    capture_ask: bool = True
    min_version: str | None = None
    muted: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def outdated(self) -> bool:
        """Whether the project asks for a newer DD than this one."""
        return _is_newer(self.min_version or "0")


def _is_newer(version: str) -> bool:
    wanted, ours = ([*map(int, re.findall(r"\d+", v)), 0, 0][:3] for v in (version, __version__))
    return wanted > ours


def _delivery_limit(value: object) -> int:
    if 2_000 <= (limit := values.count(value)) <= 50_000:
        return limit
    raise ValueError(f"must be from 2000 to 50000, not {shown(value)}")


def _version(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"v?\d{1,9}(\.\d{1,9}){0,2}", value.strip()):
        return value.strip().removeprefix("v")
    raise ValueError(f'must be a version in quotes, such as "0.1.0", not {shown(value)}')


def _topics(value: object) -> tuple[str, ...]:
    return tuple(values.word(topic).lower() for topic in values.unjoined(value))


_READERS: dict[str, Callable[[object], Any]] = {
    "project_id": values.one_line,
    "auto_accept": values.flag,
    "delivery_limit": _delivery_limit,
    "retire.after_sessions": values.count,
    "capture.ask": values.flag,
    "min_version": _version,
    "muted": _topics,
}


def load_settings(root: Path) -> Settings:
    """The settings in effect. What is wrong goes to `problems` and is passed over, never raised."""
    chosen: dict[str, Any] = {}
    problems: list[Problem] = []
    for file in (CONFIG, LOCAL_SETTINGS):
        try:
            text, data = _read(root, file)
        except InvalidFile as error:
            problems += error.problems
            continue
        if faults := list(_choose(data, chosen)):
            problems += placed(faults, text, file)
    return Settings(**chosen, problems=tuple(problems))


def _read(root: Path, file: str) -> tuple[str, dict[str, Any]]:
    if not system.file_type(f"{root}/{file}"):
        return "", {}
    content = read_inside(Path(root).absolute().as_posix(), file, limits.MEMORY_FILE_BYTES)
    if content is None or len(content) > limits.MEMORY_FILE_BYTES:
        message = "must be a readable file of at most 64 KB, inside the project; replace it"
        raise InvalidFile([Problem(file, 1, "", message)])
    text = decode_text(content, file)
    data = parse_document(text, file) if text.strip() else {}
    if not isinstance(data, dict):
        raise InvalidFile([Problem(file, 1, "", 'must be an object, such as {"key": "value"}')])
    return text, data


def _choose(data: dict[str, Any], chosen: dict[str, Any]) -> Iterator[Problem]:
    """Put the good values of `data` in `chosen`, and yield what is wrong with the others."""
    for key, value in _flattened(data):
        if key not in _READERS:
            hint = did_you_mean(key, _READERS) or f"; the settings are {', '.join(_READERS)}"
            yield Problem("", 1, key, f"is not a known setting{hint}", "warning")
            continue
        try:
            chosen[key.replace(".", "_")] = value = _READERS[key](value)
        except ValueError as error:
            yield Problem("", 1, key, str(error))
            continue
        if key == "min_version" and _is_newer(value):
            yield Problem("", 1, key, f"asks for DD {value} and this is {__version__}; upgrade DD")


def _flattened(data: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        if isinstance(value, dict) and key not in _READERS:
            yield from ((f"{key}.{k}", item) for k, item in value.items() if item is not None)
        elif value is not None and key not in ("$schema", "schema_version"):
            yield key, value


def set_muted(root: Path, topic: str, muted: bool = True) -> bool:
    """Mute or unmute a topic for this person alone. False if it already was so."""
    from deltadictum_core.store.disk import locked, replace_file

    with locked(root):
        data = _read(root, LOCAL_SETTINGS)[1]
        try:
            topics = set(_topics(data.get("muted") or []))
        except ValueError as error:
            raise DDError(f"{LOCAL_SETTINGS}: muted: {error}") from None
        if (topic in topics) == muted:
            return False
        data["muted"] = sorted(topics ^ {topic})
        replace_file(Path(root, LOCAL_SETTINGS), f"{json.dumps(data, indent=2)}\n".encode())
    return True
