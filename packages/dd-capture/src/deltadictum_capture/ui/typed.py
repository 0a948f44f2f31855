"""Reading lists, lines and paths in the ways that people type them into a form."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from deltadictum_core.api.system import relative

LINES_WANTED = "must be one line or a range of lines, such as 10-24"

_COMMANDS = ("commands", "unless_commands", "must_run", "before")
# In `cut -d, -f1` and `gh pr view --json title,body` the comma belongs to the command.
_BETWEEN_COMMANDS = re.compile(r",\s+(?=[\w./])")
_QUOTED = r"\"[^\"]+\"|`[^`]+`"
# Copied from a memory's file or from a guide. One entry in quotes may mean its quotes.
_AS_IN_A_FILE = re.compile(
    rf"\[(?:(?:{_QUOTED})[, ]*)+\]|(?:{_QUOTED})(?:, *(?:{_QUOTED}))+|`[^`]+`"
)
_RANGE = re.compile(r"[\[(]?\s*L?(\d+)(?:\s*(?:[-\u2013,:\s]|\.\.|to)\s*L?(\d+))?\s*[\])]?")


def entries_of(key: str, text: str, saved: Collection[str]) -> list[str]:
    """One entry a line, or several with commas between. Those that were `saved` stay whole."""
    lines = [line.strip() for line in text.split("\n")]
    parts = [part for line in lines for part in ([line] if line in saved else _split(key, line))]
    return list(filter(None, map(str.strip, parts)))


def _split(key: str, line: str) -> list[str]:
    if key == "output":  # An error's own words, commas and quotes included.
        return [line]
    if _AS_IN_A_FILE.fullmatch(line):
        return [quoted[1:-1] for quoted in re.findall(_QUOTED, line)]
    has_options = key in _COMMANDS and " -" in line
    return _BETWEEN_COMMANDS.split(line) if has_options else list(_outside_braces(line))


def _outside_braces(line: str) -> Iterator[str]:
    depth = start = 0
    for at, char in enumerate(line):
        depth += {"{": 1, "}": -1}.get(char, 0)
        if char == "," and depth <= 0:
            yield line[start:at]
            start = at + 1
    yield line[start:]


def as_range(text: str) -> str:
    """`[10, 24]` or `L10-L24` as `10-24`. Anything else is left for the model to refuse."""
    found = _RANGE.fullmatch(text.strip())
    return "-".join(filter(None, found.groups())) if found else text


def with_lines_apart(row: dict[str, str]) -> dict[str, str]:
    """Evidence whose file was typed as pages show it, such as `src/store.py:10-24`."""
    found = re.fullmatch(r"(.+)(?::|#L)(\d+(?:-L?\d+)?)", row["path"].strip())
    return row | {"path": found[1], "lines": found[2]} if found and not row["lines"] else row


def from_root(path: str, root: Path) -> str:
    """A path or glob that was pasted in full, as a teammate's checkout can use it."""
    if not Path(path).is_absolute():
        return path
    full = Path(path)
    places = (each.as_posix() for each in (full, full.parent.resolve() / full.name))
    inner = next(filter(None, (relative(place, root.as_posix()) for place in places)), None)
    return path if inner is None else f"{inner}/" if path.endswith("/") else inner
