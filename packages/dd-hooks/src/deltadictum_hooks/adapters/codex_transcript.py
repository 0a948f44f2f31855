"""How a command ended, which Codex tells only its transcript."""

from deltadictum_core.api.system import encode, open_file, os, parse_json, read_at
from deltadictum_hooks.adapters.common import table_of

# The line is among the last, but it holds the command's output and so can be long.
_TAIL_BYTES = (1 << 16, 1 << 20, 1 << 24)


def completed_item(transcript: str, call: str) -> dict[str, object]:
    """The transcript's record of a call; empty if that is not near the file's end."""
    try:
        descriptor = open_file(transcript)
    except (OSError, ValueError):
        return {}
    try:
        size = os.fstat(descriptor).st_size
        for length in _TAIL_BYTES:
            item = _last_item(read_at(descriptor, max(0, size - length), length), call)
            if item or length >= size:
                return item
        return {}
    finally:
        os.close(descriptor)


def _last_item(tail: bytes, call: str) -> dict[str, object]:
    quoted = encode(f'"{call}"')
    for line in reversed(tail.split(b"\n")):
        if quoted not in line or b'"item_completed"' not in line:
            continue
        try:
            item = table_of(table_of(table_of(parse_json(line)).get("payload")).get("item"))
        except ValueError:
            continue  # The tail begins inside this line, or Codex is still writing it.
        if item.get("id") == call:
            return item
    return {}
