"""A memory as new TOML text, laid out as a person would write it."""

from typing import Any

from deltadictum_core.model.convert import to_data
from deltadictum_core.model.memory import Memory
from deltadictum_core.model.values import TOML_NULL

SECTIONS = ("triggers", "check", "evidence", "revisit_when", "review")
_FIRST = ("topic", "kind", "title", "body", "not_derivable", "hold")
_WIDTH = 88


def to_toml(memory: Memory) -> str:
    """What the memory says comes first, then DD's bookkeeping, then its tables."""
    data = to_data(memory)
    blocks = [
        _pairs({key: data[key] for key in _FIRST if key in data}),
        _pairs({key: value for key, value in data.items() if key not in _FIRST + SECTIONS}),
    ]
    return "\n".join(blocks + [section(key, data[key]) for key in SECTIONS if key in data])


def section(key: str, value: dict[str, Any] | list[dict[str, Any]]) -> str:
    if isinstance(value, dict):
        return f"[{key}]\n{_pairs(value)}"
    return "\n".join(f"[[{key}]]\n{_pairs(table)}" for table in value)


def _pairs(table: dict[str, Any]) -> str:
    return "".join(f"{_key(key)} = {toml_value(value)}\n" for key, value in table.items())


def toml_value(value: object) -> str:
    """A value as it stands after `=`: on one line, unless it is a long list or has several."""
    if isinstance(value, str) and "\n" in value and "\r" not in value:
        return _scalar(value, multiline=True)
    text = _inline(value)
    if isinstance(value, list) and len(text) > _WIDTH:
        return "[\n" + "".join(f"  {_inline(item)},\n" for item in value) + "]"
    return text


def _inline(value: object) -> str:
    if value is None:
        return _inline(TOML_NULL)
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    # A pattern reads best without its backslashes doubled.
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return _scalar(value)


def _scalar(value: object, multiline: bool = False) -> str:
    if isinstance(value, str) and value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'  # Most values: sparing them the library halves the time of writing.
    import tomli_w

    return tomli_w.dumps({"v": value}, multiline_strings=multiline)[len("v = ") : -1]


def _key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else _scalar(key)
