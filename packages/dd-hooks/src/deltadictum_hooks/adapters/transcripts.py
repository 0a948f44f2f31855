"""Reading the end of a harness's transcript, for what its payloads leave out."""

from deltadictum_core.api.system import encode, open_file, os, parse_json, read_at
from deltadictum_hooks.adapters.common import table_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The line is among the last, but it holds the command's output and so can be long.
_TAIL_BYTES = (1 << 16, 1 << 20, 1 << 24)


def last_record(
    transcript: str, kind: str, mention: str, pick: "Callable[[dict[str, Any]], dict[str, Any]]"
) -> "dict[str, Any]":
    """What `pick` takes from the last line from which it takes anything; empty if none is near.

    Only lines that hold the texts `kind` and `mention` are parsed.
    """
    try:
        descriptor = open_file(transcript)
    except (OSError, ValueError):
        return {}
    try:
        size, first, second = os.fstat(descriptor).st_size, encode(mention), encode(kind)
        for length in _TAIL_BYTES:
            for line in reversed(read_at(descriptor, max(0, size - length), length).split(b"\n")):
                if first in line and second in line and (record := pick(_parsed(line))):
                    return record
            if length >= size:
                break
        return {}
    finally:
        os.close(descriptor)


def _parsed(line: bytes) -> "dict[str, Any]":
    try:
        return table_of(parse_json(line))
    except ValueError:
        return {}  # The tail begins inside this line, or the harness is still writing it.
