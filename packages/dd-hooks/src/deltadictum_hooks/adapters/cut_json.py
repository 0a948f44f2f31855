"""Reading a JSON object whose end was cut off."""

import re
from collections import deque
from typing import Any

from deltadictum_core.api.system import encode, parse_json

# A string, which the cut may have left open, or a sign that gives the text its structure.
_TOKEN = re.compile(r'"(?:[^"\\]|\\u[0-9a-fA-F]{4}|\\[^u])*+(?P<closed>")?|[][{},]')
_CLOSERS = {"{": "}", "[": "]"}


def parse_start(text: str) -> dict[str, Any]:
    """The object's members up to the cut, the last with as much of its text as is left."""
    closers, endings = "", [text]
    # The last places at which the object could be closed. A mark of the cut may add false ones.
    stops: deque[tuple[int, str]] = deque(maxlen=3)
    for token in _TOKEN.finditer(text):
        sign = token[0][0]
        if sign == '"' and not token["closed"]:
            endings.append(f'{text[: token.end()]}"{closers}')
            break
        if sign in _CLOSERS:
            closers = _CLOSERS[sign] + closers
            stops.appendleft((token.end(), closers))
        elif sign == ",":
            stops.appendleft((token.start(), closers))
        elif sign != '"':
            closers = closers[1:]
    for ending in [*endings, *(text[:at] + rest for at, rest in stops)]:
        try:
            value = parse_json(encode(ending))
        except ValueError:
            continue
        return value if isinstance(value, dict) else {}
    return {}
