"""How two memories differ, field by field and word by word."""

import re
from difflib import SequenceMatcher
from typing import Any

from attrs import frozen

from deltadictum_core.api.model import Memory, to_data

_FIELDS = {
    "topic": "Topic",
    "kind": "Kind",
    "title": "Title",
    "body": "Body",
    "not_derivable": "Why the code does not show it",
    "hold": "Hold",
    "triggers": "Triggers",
    "check": "Check",
    "evidence": "Evidence",
    "revisit_when": "Revisit when",
}
_UNSAID = ("sha256", "size")
_PIECE = re.compile(r"\w+|\s+|.")
# Comparing is quadratic. Longer texts are shown whole, as replaced.
_MOST_PIECES = 1500

# Stretches of text, each with whether the other side lacks it.
Side = list[tuple[str, bool]]


@frozen
class FieldDifference:
    label: str
    old: Side
    new: Side


def differences(old: Memory, new: Memory | dict[str, Any]) -> list[FieldDifference]:
    """`new` may be the keys of a draft that is not valid yet."""
    before, after = to_data(old), to_data(new) if isinstance(new, Memory) else new
    texts = [
        (label, _text(before.get(key)), _text(after.get(key))) for key, label in _FIELDS.items()
    ]
    return [FieldDifference(label, *_sides(was, now)) for label, was, now in texts if was != now]


def _text(value: object) -> str:
    if isinstance(value, dict):
        keys = sorted((key for key in value if key not in _UNSAID), key=_leading_first)
        return "\n".join(f"{key}: {_text(value[key])}" for key in keys if value[key])
    if isinstance(value, list):
        tables = any(isinstance(item, dict) for item in value)
        are_lines = all(isinstance(item, int) for item in value)
        return ("\n\n" if tables else "-" if are_lines else ", ").join(map(_text, value))
    return "yes" if value is True else str(value or "")


def _leading_first(key: str) -> tuple[bool, str]:
    return key not in ("on", "say", "type", "kind"), key


def _sides(was: str, now: str) -> tuple[Side, Side]:
    old, new = _PIECE.findall(was), _PIECE.findall(now)
    if max(len(old), len(new)) > _MOST_PIECES:
        return [(was, True)], [(now, True)]
    # As junk, blanks never anchor a match, so a rewritten phrase stays one stretch.
    steps = SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[a:b]), how != "equal") for how, a, b, _, _ in steps if a < b],
        [("".join(new[a:b]), how != "equal") for how, _, _, a, b in steps if a < b],
    )
