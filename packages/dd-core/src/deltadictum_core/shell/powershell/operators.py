"""The operators whose results DD works out, since paths and short texts are built with them."""

from deltadictum_core.shell.powershell.cmdlets import MAX_ITEMS
from deltadictum_core.shell.steps import UNKNOWN

_LONGEST_FORMAT = 4096


class Array(list[str]):
    """A value that stays a list even with one item, as `@('a')` does."""

    __slots__ = ()


def added(left: list[str], right: list[str]) -> list[str]:
    """`+` joins texts, and lengthens a list. Numbers are not added up."""
    if isinstance(left, Array) or len(left) > 1:
        return Array(left + right)
    if not left:
        return right
    return [UNKNOWN] if left[0].isdecimal() else [left[0] + " ".join(right)]


def _number(value: list[str]) -> int | None:
    is_number = len(value) == 1 and value[0].isdecimal() and len(value[0]) < 10
    return int(value[0]) if is_number else None


def indexed(items: list[str], index: list[str]) -> list[str]:
    """`$items[0]`. Where one item is unknown, so is the place of each."""
    at = _number(index)
    is_list = isinstance(items, Array) or len(items) > 1
    if at is None or not is_list or any(UNKNOWN in item for item in items):
        return [UNKNOWN]
    return items[at : at + 1]


def ranged(first: list[str], last: list[str]) -> list[str]:
    """`1..3`."""
    start, end = _number(first), _number(last)
    if start is None or end is None or not 0 <= end - start < MAX_ITEMS:
        return [UNKNOWN]
    return [str(number) for number in range(start, end + 1)]


def formatted(form: str, values: list[str]) -> list[str]:
    """`-f`, if each place is a plain one such as `{0}`."""
    unknown = [UNKNOWN + "\n".join([form, *values])]
    if len(unknown[0]) > _LONGEST_FORMAT or form.count("{") > 20:
        return unknown
    text, *pieces = form.split("{")
    for piece in pieces:
        place, closed, rest = piece.partition("}")
        if not closed or (at := _number([place])) is None or at >= len(values) or "}" in rest:
            return unknown
        text += values[at] + rest
    return [text]
