"""Compiling a check into the plain data that the runner takes, and testing it on its examples.

A pattern's required text and size come from the standard library's parse tree. A pattern that only
the `regex` library understands yields neither, which costs speed and never a finding.
"""

import importlib
import json
import re
import warnings
from typing import Any

from deltadictum_core.checks import syntax, syntax_rules
from deltadictum_core.checks.commands import forbidden_steps
from deltadictum_core.checks.javascript import from_javascript
from deltadictum_core.checks.runner import CheckRunner, compile_pattern
from deltadictum_core.errors import DDError
from deltadictum_core.index.reader import CompiledCheck, CompiledMemory
from deltadictum_core.machine.system import sha256
from deltadictum_core.matching.globs import PLACEHOLDER, compile_globs
from deltadictum_core.matching.names import plain_tool
from deltadictum_core.matching.triggers import command_words
from deltadictum_core.model.memory import Check
from deltadictum_core.model.problems import shown
from deltadictum_core.shell.listed_tree import ListedTree
from deltadictum_core.shell.reader import simple_commands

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
    form = check.form
    subject = "command" if form == "command" else "content"
    pattern = _pattern(check, f"if_{subject}")
    needs, any_case = required_literals(pattern) if pattern else ([], False)

    def globs(written: tuple[str, ...]) -> list[str]:
        any_name = "*" if check.has_placeholder else PLACEHOLDER
        return compile_globs([glob.replace(PLACEHOLDER, any_name) for glob in written], fold_case)

    record: dict[str, Any] = {
        "form": form,
        "on": list(check.on or (["run"] if form == "command" else ["edit", "write"])),
        "when": _when(check),
        "paths": globs(check.paths),
        "not_paths": globs(check.not_paths),
        "branches": compile_globs(check.branches),
        "pattern": pattern,
        "unless": _pattern(check, f"unless_{subject}"),
        "needs": needs,
        "needs_any_case": any_case,
        "say": check.say,
        "severity": check.severity,
    }
    record |= _parts_of_form(check, record["paths"], fold_case)
    # Two checks with one key find the same in a text, or are met by the same runs.
    same = [pattern, record["unless"], form == "companion"]
    same += [record["syntax"], record["languages"]] if form == "syntax" else []
    same += [record["paths"], record["not_paths"]] if form == "must_run" else []
    record["key"] = sha256(json.dumps(same).encode())[:12]
    if form == "syntax":
        _verify_syntax(check, record)
    elif pattern is not None or form == "command":
        _verify_examples(check, CompiledCheck(record))
    return record


def _when(check: Check) -> str:
    if check.form == "command" or check.before:
        return "run"
    return "edit" if check.when == "edit" and check.form in ("content", "syntax") else "turn"


def _parts_of_form(check: Check, paths: list[str], fold_case: bool) -> dict[str, Any]:
    if check.form == "companion":
        groups = [check.also_change, *[(glob,) for glob in check.also_change_all]]
        return {
            "companions": [compile_globs(group, fold_case) for group in groups if group],
            "named_paths": compile_globs(check.paths, fold_case) if check.has_placeholder else [],
            "new_files": check.new_files,
        }
    if check.form == "command":
        return {name: _entries(getattr(check, name)) for name in ("commands", "unless_commands")}
    if check.form == "must_run":
        # Nothing tells `WebFetch` or `scripts/release` from a program, so an entry may be either.
        tools = [entry for entry in check.before if "/" in entry or " " not in entry]
        return {
            "must_run": {
                entry: words for entry in check.must_run if (words := command_words(entry))
            },
            "before": _entries(check.before),
            "before_tools": [plain_tool(entry) for entry in tools],
        }
    return _syntax_parts(check, paths) if check.form == "syntax" else {}


def _entries(written: tuple[str, ...]) -> list[list[str]]:
    return list(filter(None, map(command_words, written)))


def _syntax_parts(check: Check, paths: list[str]) -> dict[str, Any]:
    named = syntax_rules.language_named(check.language or "")
    known = ", ".join(sorted(syntax.EXTENSIONS))
    if check.language and not named:
        raise BadCheck("language", f"{shown(check.language)} is not one of {known}")
    if not (languages := syntax_rules.languages(paths, named)):
        raise BadCheck("language", f"is missing, and `paths` do not tell it; name one of {known}")
    try:
        config = json.loads(json.dumps(syntax_rules.as_config(check.if_syntax or "")))
    except TypeError:
        raise BadCheck("if_syntax", "holds a date; put it in quotes") from None
    words = syntax_rules.required_words(config["rule"], _exact_literals)
    return {"syntax": config, "syntax_words": words, "languages": languages}


def _exact_literals(pattern: str) -> list[str]:
    """`required_literals` for ast-grep's `regex`, in which `\\<` and `\\>` are a word's ends."""
    texts, any_case = required_literals(pattern)
    return [] if any_case or re.search(r"\\[<>]|\\b\{|\[[^]]*\[", pattern) else texts


def _verify_syntax(check: Check, record: dict[str, Any]) -> None:
    """The examples must hold in one language of the check's files.

    Without ast-grep the check stays, so that whatever would run it can say what is missing.
    """
    faults = []
    for language in dict.fromkeys(record["languages"].values()) if syntax.is_installed() else ():
        try:
            syntax.search(syntax.parse("", language), record["syntax"], language)
            _verify_examples(check, CompiledCheck(record | {"languages": {"": language}}))
            return
        except BadCheck as error:
            faults.append(error)
        except ValueError as error:
            faults.append(BadCheck("if_syntax", f"is not a valid rule for {language}: {error}"))
    if faults:
        raise faults[0]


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
    tested = "entries" if compiled.commands else "pattern"
    for name, should_match in (("violates", True), ("passes", False)):
        for example in getattr(check.examples, name):
            runner, text = CheckRunner(_EXAMPLE_SECONDS), example.replace("\r\n", "\n")
            if compiled.commands:
                steps = simple_commands(text, "", ListedTree("/"))
                found = bool(forbidden_steps(compiled, steps, None))
            elif compiled.form == "command":
                found = bool(runner.in_command(memory, text))
            else:
                found = bool(runner.in_text(memory, "", text))
            field = f"examples.{name}"
            if runner.timed_out:
                raise BadCheck(field, f"{shown(example)} times out; simplify the pattern")
            if found != should_match:
                verdict = "is not a finding" if should_match else "is a finding"
                raise BadCheck(field, f"{shown(example)} {verdict}; fix it or the {tested}")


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
