"""TOML or JSON text to data, with syntax errors that name their line and likely cause."""

import json
import re
import tomllib
from typing import Any

from deltadictum_core.model.problems import InvalidFile, Problem

_CONFLICT = re.compile(r"^<{7}(?: .*)?$", re.MULTILINE)
_CONFLICT_END = re.compile(r"^>{7}(?: .*)?$", re.MULTILINE)
# tomllib takes the square of a dotted key's parts in time and memory: gigabytes within 64 KB.
_DEEP_KEY = re.compile(
    r"""(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){100}""",
    re.MULTILINE,
)
_TOO_DEEP = "is nested too deeply; flatten it"
_ANY_MARKER = re.compile(r"^(?:<{7}|={7}|>{7})(?: .*)?$", re.MULTILINE)
_HINTS = {
    r"^```": "remove the Markdown fence around it",
    r"^\s*[}\]],?\s*$": "look for a comma too many, or a missing bracket, before this line",
    r"[“”‘’]": "replace the curly quotes with straight ones",
    r"\xa0": "replace the non-breaking space with a plain one",
    r'"[^"]*\\[^"\\nt]': "double each backslash, or in TOML use 'single quotes'",
    r"^\s*(//|/\*)": "remove the comment",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"^\s*\w+\s*:": 'write key = "value" in TOML, and "key": "value" in JSON',
    r"^\s*\[triggers\]": "start each trigger with [[triggers]]",
    r"^\s*\w+\s*=\s*\[?[A-Za-z*.]": "put text in quotes",
}


def is_json(file: str) -> bool:
    return file.lower().endswith(".json")


def parse_document(text: str, file: str) -> Any:
    """The data in `text`, which is JSON if `file` is named so and TOML if not; else InvalidFile."""
    if not text.strip():
        raise _invalid(file, 1, "is empty; fill it in or delete it")
    # Markers inside a multi-line string are valid TOML, and would be delivered as advice.
    if "<<<<<<<" in text and _CONFLICT.search(text) and _CONFLICT_END.search(text):
        raise _syntax_error(text, file, 1, "")
    if not is_json(file) and text.count(".") >= 100 and (deep := _DEEP_KEY.search(text)):
        raise _invalid(file, text.count("\n", 0, deep.end()) + 1, _TOO_DEEP)
    try:
        if is_json(file):
            return json.loads(text, object_pairs_hook=lambda pairs: _unique(pairs, text, file))
        return tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise _syntax_error(text, file, error.lineno, error.msg) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", place)
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        raise _syntax_error(text, file, line, cause) from None
    except RecursionError:
        raise _invalid(file, 1, _TOO_DEEP) from None


def _unique(pairs: list[tuple[str, Any]], text: str, file: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            line = text.count("\n", 0, max(text.rfind(f'"{key}"'), 0)) + 1
            raise InvalidFile([Problem(file, line, key, "is given twice; keep one")])
        table[key] = value
    return table


def _syntax_error(text: str, file: str, line: int, cause: str) -> InvalidFile:
    if marker := _ANY_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        return _invalid(file, line, "has merge-conflict markers; resolve the conflict")
    source = "".join(text.split("\n")[line - 1 : line])[:500]
    hint = next((f"; {fix}" for sign, fix in _HINTS.items() if re.search(sign, source)), "")
    return _invalid(
        file, line, f"is not valid {'JSON' if is_json(file) else 'TOML'}: {cause}{hint}"
    )


def _invalid(file: str, line: int, message: str) -> InvalidFile:
    return InvalidFile([Problem(file, line, "", message)])
