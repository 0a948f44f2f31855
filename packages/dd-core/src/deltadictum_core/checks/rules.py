"""A check turned into the plain data that the engine runs, once its examples have behaved."""

import json
from typing import Any

from deltadictum_core.checks.javascript import from_javascript
from deltadictum_core.checks.judge import Judge, compile_pattern
from deltadictum_core.checks.literals import required_literals, unrolled_size
from deltadictum_core.errors import DDError
from deltadictum_core.index.reader import Note, Rule
from deltadictum_core.machine.system import sha256
from deltadictum_core.matching.globs import compile_globs
from deltadictum_core.model.memory import Check
from deltadictum_core.model.problems import shown

_MOST_COPIES = 10_000
_EXAMPLE_SECONDS = 0.1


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
        _verify_examples(check, Rule(record))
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


def _verify_examples(check: Check, rule: Rule) -> None:
    note = Note.__new__(Note)
    note.check, note.topic, note.key = rule, "", ""
    for name, should_match in (("violates", True), ("passes", False)):
        for example in getattr(check.examples, name):
            judge, text = Judge(_EXAMPLE_SECONDS), example.replace("\r\n", "\n")
            run = rule.when == "run"
            found = judge.in_command(note, text) if run else judge.in_text(note, "", text)
            if judge.timed_out:
                raise BadCheck(
                    f"examples.{name}", f"{shown(example)} times out; simplify the pattern"
                )
            if bool(found) != should_match:
                verdict = "is not a finding" if should_match else "is a finding"
                raise BadCheck(
                    f"examples.{name}", f"{shown(example)} {verdict}; fix it or the pattern"
                )
