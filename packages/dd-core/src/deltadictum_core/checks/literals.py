"""What can be learned of a pattern without running it.

This reads the standard library's parse tree. A pattern that only the `regex` library understands
yields nothing, which costs speed and never a finding.
"""

import importlib
import re
import warnings
from typing import Any

_parser: Any = importlib.import_module("re._parser")

_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
# Syntax to which `regex` gives a meaning where `re` sees plain text: [[:alpha:]], {e<=1}, and in
# a verbose pattern {1, 2} and any space beyond ASCII.
_READ_DIFFERENTLY = re.compile(
    r"\[:|\{[^}]*[deis][^}]*\}|\(\?[a-z]*x.*(?:\{[^}]*[\s#]|[^\t-\r -~])", re.DOTALL
)
_NAMED_GROUP = re.compile(r"\(\?<(?=\w)")
_COUNT = re.compile(r"\{(\d+)")


def _parse(pattern: str) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _parser.parse(_NAMED_GROUP.sub("(?P<", pattern))
    except (re.error, OverflowError, RecursionError, ValueError):
        return None


def required_literals(pattern: str) -> tuple[list[str], bool]:
    """Texts of which one must be there for a match, and whether their case is free."""
    tree = None if _READ_DIFFERENTLY.search(pattern) or r"\(?<" in pattern else _parse(pattern)
    if tree is None:
        return [], False
    found = _required(tree)
    if not tree.state.flags & re.IGNORECASE:
        return found, False
    return ([text.lower() for text in found] if "".join(found).isascii() else []), True


def _required(sequence: Any) -> list[str]:
    options, run = [], ""
    for operation, value in sequence:
        if operation.name == "LITERAL":
            run += chr(value)
        else:
            options += [[run], _required_within(operation.name, value)]
            run = ""
    return max([[], *options, [run]], key=lambda texts: min(map(len, texts), default=0))


def _required_within(operation: str, value: Any) -> list[str]:
    if operation == "SUBPATTERN" and not value[1] & re.IGNORECASE:
        return _required(value[3])
    if operation in _REPEATS and value[0] > 0:
        return _required(value[2])
    if operation == "ASSERT":  # What a lookaround demands is in the text, if not in the match.
        return _required(value[1])
    if operation == "BRANCH":
        branches = [_required(branch) for branch in value[1]]
        return [text for texts in branches for text in texts] if all(branches) else []
    return []


def unrolled_size(pattern: str) -> int:
    """Roughly how many copies `regex` makes of counted repeats, which it does before any timer."""
    tree = _parse(pattern)
    if tree is not None:
        return _copies(tree)
    size = 1
    for count in _COUNT.findall(pattern):
        size *= max(1, int(count[:9]))
    return size


def _copies(node: Any) -> int:
    if isinstance(node, tuple) and node and getattr(node[0], "name", "") in _REPEATS:
        return max(1, int(node[1][0])) * max(1, _copies(node[1][2]))
    if isinstance(node, (tuple, list, _parser.SubPattern)):
        return sum(_copies(child) for child in node)
    return 0
