"""Reading a rule file's front matter, which is often not valid YAML."""

import re

import yaml
from attrs import frozen

from deltadictum_core.errors import DDError

GLOB_KEYS = ("paths", "globs", "applyto", "filematchpattern", "glob")
_KEYS = (*GLOB_KEYS, "description", "alwaysapply", "trigger", "inclusion", "excludeagent")
_MOST_CHARACTERS = 8000

_OPENING = re.compile(r"\s*+(?:<!--.*?-->\s*+)*+---+[ \t]*(?:\n|\Z)", re.DOTALL)
_CLOSING = re.compile(r"^[ \t]?(?:---+|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_KEY = re.compile(r"""["']?([A-Za-z][\w-]*)["']?[ \t]*[:=](.*)""")
_COMMENT = re.compile(r"""("[^"]*"|'[^']*')|(?:^|\s)#.*""")
_BLOCK_SIGN = re.compile(r"[|>][+-]?")

# Lower-case keys without `_` or `-`, each with its scalar or its list's items.
Fields = dict[str, list[str]]


@frozen
class RuleText:
    """A rule file's text: `head` is its front matter as written, and `body` is the rest."""

    fields: Fields
    head: str
    body: str


class _Loader(yaml.SafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Merge keys are left to fail, since each line of them can double the work."""


def parse(text: str) -> RuleText:
    fields: Fields = {}
    end = 0
    # Cursor puts a blank front matter above one that was pasted in.
    while opening := _OPENING.match(text, end):
        if end and (_has_globs(fields) or not _starts_with_key(text[opening.end() :])):
            break
        closing = _CLOSING.search(text, opening.end())
        if closing is None:
            raise DDError("its front matter is never closed; add a line of --- after the keys")
        if closing.end() > _MOST_CHARACTERS:
            raise DDError(f"its front matter is over {_MOST_CHARACTERS:,} characters; shorten it")
        block, first_line = (
            text[opening.end() : closing.start()],
            text.count("\n", 0, opening.end()),
        )
        fields |= _as_yaml(block) or _by_lines(block, first_line + 1)
        # A doubled line of dashes opens one front matter; it does not close an empty one.
        doubled = not block.strip() and _starts_with_key(text[closing.end() :])
        end = closing.start() if doubled else closing.end()
    if not end and _starts_with_key(text, GLOB_KEYS):
        raise DDError("its front matter is never opened; add a line of --- before the keys")
    return RuleText(fields, text[:end], text[end:])


def _has_globs(fields: Fields) -> bool:
    return any(value for key in GLOB_KEYS for value in fields.get(key, ()))


def _starts_with_key(text: str, keys: tuple[str, ...] = _KEYS) -> bool:
    found = _KEY.match(text.lstrip())
    return found is not None and _plain(found[1]) in keys


def _plain(key: object) -> str:
    return re.sub(r"[_-]", "", str(key).lower())


def _as_yaml(block: str) -> Fields | None:
    """The fields as YAML reads them; None if it fails, or misreads a glob as other syntax."""
    try:
        data = None if "\\" in block else yaml.load(block, _Loader)
    except Exception:  # A value that does not fit its tag fails with whatever Python raises.
        return None
    if not isinstance(data, dict) or _repeats_a_glob_key(block):
        return None
    fields = {}
    for key, value in data.items():
        if _plain(key) in (*_KEYS, "type") and value is not None:
            items = value if isinstance(value, list) else [value]
            if not all(isinstance(item, str | bool) for item in items):
                return None
            fields[_plain(key)] = [str(item) for item in items]
    return fields


def _repeats_a_glob_key(block: str) -> bool:
    """Whether a key for globs is given twice, in which case YAML keeps only the last."""
    keys = [_plain(found[1]) for line in block.split("\n") if (found := _KEY.match(line))]
    return any(keys.count(key) > 1 for key in GLOB_KEYS)


def _by_lines(block: str, first_line: int) -> Fields:
    fields: Fields = {}
    key = ""
    lines = block.split("\n")
    margin = min((_indent(line) for line in lines if _KEY.match(line.strip())), default=0)
    for number, line in enumerate(lines, first_line):
        value = line.strip()
        if not value or value.startswith("#"):
            continue
        if _indent(line) <= margin and (found := _KEY.match(value)):
            key, value = _plain(found[1]), found[2].strip()
        elif key and value.startswith("-"):
            value = value[1:].strip()
        elif not key or (_indent(line) <= margin and key != "description" and value != "]"):
            raise DDError(f"line {number} is not `key: value`; close the front matter above it")
        value = value if key == "description" else _COMMENT.sub(r"\1", value).strip()
        if re.fullmatch(r"\[\s*\]", value):
            fields.setdefault(key, [])
        elif value and value not in ("null", "~", '""', "''") and not _BLOCK_SIGN.fullmatch(value):
            fields.setdefault(key, []).append(value)
    return {key: _joined(values) for key, values in fields.items()}


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _joined(values: list[str]) -> list[str]:
    """The lines of a value, as one if they are a list in brackets."""
    is_list = values and values[0].count("[") > values[0].count("]") and values[-1].endswith("]")
    return [",".join(values)] if is_list else values
