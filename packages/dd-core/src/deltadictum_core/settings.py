"""`.dd/config.json`, overridden by one person's `.dd/local/settings.json`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from attrs import frozen

from deltadictum_core import __version__, limits
from deltadictum_core.errors import DDError
from deltadictum_core.machine import system
from deltadictum_core.machine.paths import read_inside
from deltadictum_core.model import values
from deltadictum_core.model.converter import good_keys
from deltadictum_core.model.documents import decode_text, parse_document, placed
from deltadictum_core.model.keys import NOT_IN_FILE, Key, Read, keys_of
from deltadictum_core.model.problems import InvalidFile, Problem, did_you_mean, shown
from deltadictum_core.store.disk import locked, replace_file

CONFIG, LOCAL_SETTINGS = ".dd/config.json", ".dd/local/settings.json"


def _version(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"v?\d{1,9}(\.\d{1,9}){0,2}", value.strip()):
        return value.strip().removeprefix("v")
    raise ValueError(f'must be a version in quotes, such as "0.1.0", not {shown(value)}')


_AnyCaseTopic = Annotated[str, Read(lambda value: values.word(value).lower())]


@frozen
class Settings:
    project_id: values.Name | None = None
    auto_accept: bool = True
    delivery_limit: Annotated[int, values.between(2_000, 50_000)] = 10_000
    retire_after_sessions: Annotated[int, Key(name="retire.after_sessions")] = 20
    capture_ask: Annotated[bool, Key(name="capture.ask")] = True
    capture_hint: Annotated[bool, Key(name="capture.hint")] = True
    min_version: Annotated[str | None, Read(_version)] = None
    muted: Annotated[tuple[_AnyCaseTopic, ...], Read(values.unjoined)] = ()
    wrappers: Annotated[tuple[values.Word, ...], Read(values.unjoined)] = ()
    packs_off: Annotated[
        tuple[_AnyCaseTopic, ...], Read(values.unjoined), Key(name="packs.off")
    ] = ()
    problems: Annotated[tuple[Problem, ...], NOT_IN_FILE] = ()

    @property
    def outdated(self) -> bool:
        """Whether the project asks for a newer DD than this one."""
        return _is_newer(self.min_version or "0")


def _is_newer(version: str) -> bool:
    wanted, ours = ([*map(int, re.findall(r"\d+", v)), 0, 0][:3] for v in (version, __version__))
    return wanted > ours


def load_settings(root: Path) -> Settings:
    """The settings in effect. What is wrong goes to `problems` and is passed over, never raised."""
    chosen: dict[str, Any] = {}
    problems: list[Problem] = []
    for file in (CONFIG, LOCAL_SETTINGS):
        try:
            text, data = read_settings_file(root, file)
        except InvalidFile as error:
            problems += error.problems
            continue
        if faults := list(_choose(data, chosen)):
            problems += placed(faults, text, file)
    return Settings(**chosen, problems=tuple(problems))


def read_settings_file(root: Path, file: str) -> tuple[str, dict[str, Any]]:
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
    given, known = dict(_flattened(data)), keys_of(Settings)
    good, faults = good_keys(Settings, given)
    chosen |= good
    for key in given:
        if key in faults:
            yield Problem("", 1, key, faults[key])
        elif key not in known:
            hint = did_you_mean(key, known) or f"; the settings are {', '.join(known)}"
            yield Problem("", 1, key, f"is not a known setting{hint}", "warning")
    if _is_newer(wanted := good.get("min_version", "0")):
        message = f"asks for DD {wanted} and this is {__version__}; upgrade DD"
        yield Problem("", 1, "min_version", message)


def _flattened(data: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        if isinstance(value, dict) and key not in keys_of(Settings):
            yield from ((f"{key}.{k}", item) for k, item in value.items() if item is not None)
        elif value is not None and key not in ("$schema", "schema_version"):
            yield key, value


def set_muted(root: Path, topic: str, muted: bool = True) -> bool:
    """Mute or unmute a topic for this person alone. False if it already was so."""
    with locked(root):
        data = read_settings_file(root, LOCAL_SETTINGS)[1]
        good, faults = good_keys(Settings, {"muted": data.get("muted") or []})
        if faults:
            raise DDError(f"{LOCAL_SETTINGS}: muted: {faults['muted']}")
        topics = set(good["muted"])
        if (topic in topics) == muted:
            return False
        data["muted"] = sorted(topics ^ {topic})
        replace_file(Path(root, LOCAL_SETTINGS), f"{json.dumps(data, indent=2)}\n".encode())
    return True
