"""What compiling works out from an `if_syntax` rule: its languages, and the words it needs."""

import re
from collections.abc import Callable
from typing import Any

from deltadictum_core.checks.syntax import EXTENSIONS, language_of

_OTHER_NAMES = {"golang": "go", "c#": "csharp", "shell": "bash", "terraform": "hcl"}
_SCRIPTS = ("javascript", "typescript", "tsx")
_FAMILIES = (_SCRIPTS, ("c", "cpp"))
_WORD = re.compile(r"\$+[A-Z_0-9]*|(\w+)", re.ASCII)
_COMMENT = re.compile(r"#|//|/\*|--")


def as_config(written: str | dict[str, Any]) -> dict[str, Any]:
    """A table with a `rule` key is whole, and may also have `constraints` and `utils`."""
    if isinstance(written, str):
        return {"rule": {"pattern": written}}
    return written if "rule" in written else {"rule": written}


def language_named(name: str) -> str:
    """A language from its name or its extension; empty if ast-grep lacks it."""
    name = name.lower()
    return name if name in EXTENSIONS else _OTHER_NAMES.get(name) or language_of(f".{name}")


def languages(globs: list[str], named: str) -> dict[str, str]:
    """For each language that a file's name can tell ("" for none), the one to parse it as."""
    told = [language_of(glob) for glob in globs]
    if not named:
        is_open = any(re.search(r"[*?][^./]*$", glob) for glob in globs)
        return {each: each for each in [*told, *(EXTENSIONS if is_open else ())] if each}
    family = next((family for family in _FAMILIES if named in family), ())
    parsed_as = dict.fromkeys([named, "", *told, *family], named)
    # Neither of the grammars for JSX and for types reads the other's files.
    return parsed_as | {each: each for each in family if family == _SCRIPTS}


def required_words(rule: Any, literals: Callable[[str], list[str]]) -> list[list[str]]:
    """Groups of texts: a file with a match holds one of each. `literals` reads a `regex`."""
    if not isinstance(rule, dict):
        return []
    groups: list[list[str]] = []
    for key, value in rule.items():
        if key == "pattern" and isinstance(value, str) and not _COMMENT.search(value):
            groups += [[word] for word in _WORD.findall(value) if word]
        elif key == "regex" and isinstance(value, str):
            groups += filter(None, [literals(value)])
        elif key in ("has", "inside", "precedes", "follows"):
            groups += required_words(value, literals)
        elif key == "all" and isinstance(value, list):
            groups += [group for each in value for group in required_words(each, literals)]
        elif key == "any" and isinstance(value, list):
            each_needs = [required_words(each, literals) for each in value]
            if each_needs and all(each_needs):
                groups.append([word for needs in each_needs for word in needs[0]])
    return sorted(groups, key=lambda group: -min(map(len, group)))
