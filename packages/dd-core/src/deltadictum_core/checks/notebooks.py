"""A Jupyter notebook's cells as one text, and the way back to the lines of its JSON."""

import json
import re
from functools import lru_cache
from typing import Any

from attrs import frozen

_SOURCE_KEY = re.compile(r'"source"\s*:\s*')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_DECODER = json.JSONDecoder()


@frozen
class Place:
    """Where a line of a cell is. Each number counts from 1."""

    cell: int
    line: int
    line_of_file: int


@frozen
class Cells:
    """`text` has every cell. `code` has the same lines, blank but for the kernel's own code."""

    text: str
    code: str
    language: str
    places: list[Place]


@lru_cache(maxsize=2)
def read_cells(text: str) -> Cells | None:
    """None if the text is no notebook. Text after the JSON, as `explain` adds, is one more cell."""
    try:
        notebook, end = _DECODER.raw_decode(text, len(text) - len(text.lstrip()))
        cells = [(cell.get("cell_type"), cell.get("source", "")) for cell in notebook["cells"]]
        cells += [("code", text[end:].strip("\n"))] if text[end:].strip() else []
        lines, code, places = [], [], []
        starts = _line_starts(text, [source for _, source in cells])
        for number, (kind, source) in enumerate(cells):
            own = "".join(source).replace("\r\n", "\n").removesuffix("\n").split("\n")
            lines += own
            code += [line if kind == "code" and not _is_magic(line) else "" for line in own]
            known = starts[number]
            places += [
                Place(number + 1, n + 1, known[min(n, len(known) - 1)]) for n in range(len(own))
            ]
        return Cells("\n".join(lines), "\n".join(code), _language(notebook), places)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None


def cell_type(text: str, name: str) -> str:
    """The type of the cell with this id, or at the place `cell-N` from 0. Empty if none is."""
    try:
        cells = json.loads(text)["cells"]
        named = {f"cell-{number}": cell for number, cell in enumerate(cells)}
        named |= {cell.get("id"): cell for cell in cells}
        return str(named[name]["cell_type"])
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return ""


def _is_magic(line: str) -> bool:
    return re.match(r"\s*(%%?|!)[a-z]", line) is not None


def _language(notebook: dict[str, Any]) -> str:
    about = notebook.get("metadata") or {}
    named = (about.get("kernelspec") or {}).get("language")
    return str(named or (about.get("language_info") or {}).get("name") or "python").lower()


def _line_starts(text: str, sources: list[Any]) -> list[list[int]]:
    """For each cell, the line of the file on which each string of its source stands."""
    found: list[list[int]] = []
    line, counted = 1, 0
    for key in _SOURCE_KEY.finditer(text):
        if len(found) == len(sources) or key.start() < counted:
            continue
        value, end = _DECODER.raw_decode(text, key.end())
        if value == sources[len(found)]:  # Outputs and metadata can have such a key too.
            found.append([])
            strings = [each.start() for each in _STRING.finditer(text, key.end(), end)]
            for start in strings or [key.end()]:
                line, counted = line + text.count("\n", counted, start), start
                found[-1].append(line)
    return found + [[line]] * (len(sources) - len(found))
