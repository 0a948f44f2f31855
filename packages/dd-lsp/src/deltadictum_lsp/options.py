"""The settings that an editor sends."""

from collections.abc import Callable

from attrs import evolve, frozen

from deltadictum_core.api import model
from deltadictum_core.api.model import did_you_mean, shown

SECTION = "deltadictum"


@frozen
class Options:
    diagnostics: bool = True
    old_findings: bool = True
    code_lens: bool = True
    inlay_hints: bool = True
    hover: bool = True
    debounce_ms: int = 25


def _delay(value: object) -> int:
    if (delay := model.count(value)) <= 5000:
        return delay
    raise ValueError(f"must be from 0 to 5000, not {shown(value)}")


_READERS: dict[str, tuple[str, Callable[[object], object]]] = {
    "diagnostics": ("diagnostics", model.flag),
    "oldFindings": ("old_findings", model.flag),
    "codeLens": ("code_lens", model.flag),
    "inlayHints": ("inlay_hints", model.flag),
    "hover": ("hover", model.flag),
    "debounceMs": ("debounce_ms", _delay),
}


def read_options(given: object, base: Options) -> tuple[Options, list[str]]:
    """`base` with the good settings of `given`, and what is wrong with the others."""
    sectioned = isinstance(given, dict) and SECTION in given
    if isinstance(given, dict) and sectioned:
        given = given[SECTION]
    if not isinstance(given, dict):  # Lua cannot tell an empty table from an empty list.
        return base, [f"they must be keys and values, not {shown(given)}"] if given else []
    faults = []
    for key, value in given.items():
        if key in _READERS and value is not None:
            field, read = _READERS[key]
            try:
                base = evolve(base, **{field: read(value)})  # type: ignore[arg-type]
            except ValueError as error:
                faults.append(f"`{key}` {error}")
        # Outside DD's section, a table is probably meant for another server.
        elif key not in _READERS and (sectioned or not isinstance(value, dict)):
            faults.append(f"{shown(key)} is not a setting{did_you_mean(key, _READERS)}")
    return base, faults
