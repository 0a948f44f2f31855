"""Running the rules on a store, on one memory, or on text that is not yet saved."""

from collections.abc import Sequence
from pathlib import Path

from deltadictum_core.errors import DDError
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.rules import RULES, Context, Rule
from deltadictum_core.model.convert import doubts
from deltadictum_core.model.documents import decode_text, placed
from deltadictum_core.model.problems import InvalidMemory, Problem
from deltadictum_core.model.status import RETIRED
from deltadictum_core.settings import load_settings
from deltadictum_core.store.files import parse_memory, read_content
from deltadictum_core.store.store import Entry, Store


def context_of(root: Path) -> Context:
    return Context(root, Store(root).load(), Coverage.of(root))


def lint_store(context: Context, rules: Sequence[Rule] = RULES) -> list[Problem]:
    """Bad files and settings, and what `rules` find in live memories and candidates."""
    problems = [*load_settings(context.root).problems, *context.snapshot.problems]
    for entry in context.snapshot.entries:
        problems += lint_entry(entry, context, rules)
    return sorted(problems, key=lambda problem: (problem.file, problem.line))


def lint_entry(entry: Entry, context: Context, rules: Sequence[Rule] = RULES) -> list[Problem]:
    return place_in_entry(_apply(rules, entry, context), entry, context)


def place_in_entry(found: list[Problem], entry: Entry, context: Context) -> list[Problem]:
    """`found` with the memory's file, and each field's line in it."""
    if not found:
        return []
    try:
        text = decode_text(read_content(context.root, entry.name))
    except DDError:
        text = ""  # The file has just gone: its findings stay at line 1.
    return placed(found, text, entry.path)


def lint_text(text: str, name: str, context: Context) -> list[Problem]:
    """The problems that the memory file `name` would have if it held `text`."""
    try:
        memory = parse_memory(text, name)
    except InvalidMemory as error:
        return list(error.problems)
    replaced = any(other.memory.replaces == memory.id for other in context.snapshot.live)
    entry = Entry(memory, name, "superseded" if replaced else memory.status, "")
    return placed([*doubts(memory), *_apply(RULES, entry, context)], decode_text(text), entry.path)


def _apply(rules: Sequence[Rule], entry: Entry, context: Context) -> list[Problem]:
    if entry.status in RETIRED:
        return []
    return [problem for rule in rules for problem in rule(entry, context)]
