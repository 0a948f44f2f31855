"""Compiling a check into the plain data that the runner takes, and testing it on its examples.

A pattern's required text and size come from the standard library's parse tree. A pattern that only
the `regex` library understands yields neither, which costs speed and never a finding.
"""

import importlib
import json
import re
import warnings
from typing import Any

from deltadictum_core.checks.javascript import from_javascript
from deltadictum_core.checks.runner import CheckRunner, compile_pattern
from deltadictum_core.errors import DDError
from deltadictum_core.index.reader import CompiledCheck, CompiledMemory
from deltadictum_core.machine.system import sha256
from deltadictum_core.matching.globs import compile_globs
from deltadictum_core.model.memory import Check
from deltadictum_core.model.problems import shown

_MOST_COPIES = 10_000
_EXAMPLE_SECONDS = 0.1

_parser: Any = importlib.import_module("re._parser")

_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
# Syntax to which `regex` gives a meaning where `re` sees plain text: [[:alpha:]], {e<=1}, and in
# a verbose pattern {1, 2} and any space beyond ASCII.
_READ_DIFFERENTLY = re.compile(
    r"\[:|\{[^}]*[deis][^}]*\}|\(\?[a-z]*x.*(?:\{[^}]*[\s#]|[^\t-\r -~])", re.DOTALL
)
_NAMED_GROUP = re.compile(r"\(\?<(?=\w)")
_COUNT = re.compile(r"\{(\d+)")


class BadCheck(DDError):
    """A check that is left out, and the field of it that is at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(f"{field} {message}")
        self.field = f"check.{field}"
        self.message = message


def compile_check(check: Check, fold_case: bool = False) -> dict[str, Any]:
    subject = "command" if check.if_command is not None else "content"
    pattern = _pattern(check, f"if_{subject}")
    needs, any_case = required_literals(pattern) if pattern else ([], False)
    when = "turn" if check.also_change or check.when != "edit" else "edit"
    record = {
        "on": list(check.on or (["run"] if subject == "command" else ["edit", "write"])),
        "when": "run" if subject == "command" else when,
        "paths": compile_globs(check.paths, fold_case),
        "not_paths": compile_globs(check.not_paths, fold_case),
        "also_change": compile_globs(check.also_change, fold_case),
        "pattern": pattern,
        "unless": _pattern(check, f"unless_{subject}"),
        "needs": needs,
        "needs_any_case": any_case,
        "say": check.say,
        "severity": check.severity,
    }
    record["key"] = sha256(
        json.dumps([pattern, record["unless"], bool(check.also_change)]).encode()
    )[:12]
    if pattern is not None:
        _verify_examples(check, CompiledCheck(record))
    return record


def _pattern(check: Check, field: str) -> str | None:
    written: str | None = getattr(check, field)
    if written is None:
        return None
    pattern = from_javascript(written) if check.dialect == "javascript" else written
    if unrolled_size(pattern) > _MOST_COPIES:
        raise BadCheck(field, f"repeats something over {_MOST_COPIES:,} times; use + or *")
    try:
        compile_pattern(pattern)
    except Exception as error:  # Besides its own error, `regex` raises several built-in ones.
        raise BadCheck(field, f"is not a valid pattern: {error}") from None
    return pattern


def _verify_examples(check: Check, compiled: CompiledCheck) -> None:
    memory = CompiledMemory.__new__(CompiledMemory)
    memory.check, memory.topic, memory.key = compiled, "", ""
    for name, should_match in (("violates", True), ("passes", False)):
        for example in getattr(check.examples, name):
            runner, text = CheckRunner(_EXAMPLE_SECONDS), example.replace("\r\n", "\n")
            run = compiled.when == "run"
            found = runner.in_command(memory, text) if run else runner.in_text(memory, "", text)
            field = f"examples.{name}"
            if runner.timed_out:
                raise BadCheck(field, f"{shown(example)} times out; simplify the pattern")
            if bool(found) != should_match:
                verdict = "is not a finding" if should_match else "is a finding"
                raise BadCheck(field, f"{shown(example)} {verdict}; fix it or the pattern")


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
