"""The settings that an editor sends."""

from typing import Annotated

from attrs import evolve, frozen

from deltadictum_core.api.model import Key, between, did_you_mean, good_keys, keys_of, shown

SECTION = "deltadictum"


@frozen
class Options:
    diagnostics: bool = True
    old_findings: Annotated[bool, Key(name="oldFindings")] = True
    code_lens: Annotated[bool, Key(name="codeLens")] = True
    inlay_hints: Annotated[bool, Key(name="inlayHints")] = True
    hover: bool = True
    debounce_ms: Annotated[int, between(0, 5000), Key(name="debounceMs")] = 25


def read_options(given: object, base: Options) -> tuple[Options, list[str]]:
    """`base` with the good settings of `given`, and what is wrong with the others."""
    sectioned = isinstance(given, dict) and SECTION in given
    if isinstance(given, dict) and sectioned:
        given = given[SECTION]
    if not isinstance(given, dict):  # Lua cannot tell an empty table from an empty list.
        return base, [f"they must be keys and values, not {shown(given)}"] if given else []
    good, bad = good_keys(Options, given)
    known = keys_of(Options)
    faults = [f"`{key}` {message}" for key, message in bad.items()]
    for key, value in given.items():
        # Outside DD's section, a table is probably meant for another server.
        if key not in known and (sectioned or not isinstance(value, dict)):
            faults.append(f"{shown(key)} is not a setting{did_you_mean(key, known)}")
    return evolve(base, **good), faults
