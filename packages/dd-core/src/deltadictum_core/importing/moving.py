"""Removing the rule files whose whole text is in the store."""

from collections import Counter
from pathlib import Path

from deltadictum_core.importing import sections
from deltadictum_core.importing.outcome import Outcome
from deltadictum_core.importing.rules import Rule
from deltadictum_core.importing.sources import MOST_BYTES
from deltadictum_core.machine import paths
from deltadictum_core.store.store import Entry
from deltadictum_core.store.transaction import Transaction


def choose_moves(
    change: Transaction,
    rules: list[Rule],
    outcomes: list[Outcome],
    stored: dict[str, list[Entry]],
    twins: dict[str, str],
) -> None:
    by_path = {rule.source.path: rule for rule in rules}
    readers = Counter(rule.source.real for rule in rules)
    for rule, outcome in zip(rules, outcomes, strict=False):
        original = by_path[twins.get(outcome.path, outcome.path)]
        bodies = {entry.memory.body for entry in stored[original.source.path]}
        if not original.drafts:
            continue
        if (
            rule.source.real != (change.root / outcome.path).as_posix()
            or readers[rule.source.real] > 1
        ):
            outcome.kept_because = "it is a link, or a link leads to it"
        elif not all(draft.body in bodies for draft in original.drafts):
            outcome.kept_because = "part of its text is in no live memory or candidate"
        else:
            outcome.removed = True
            for at, entry in enumerate(stored[outcome.path]):
                sections.cut_loose(change, entry, "" if at else rule.head)


def remove_source(root: Path, rule: Rule, outcome: Outcome) -> None:
    file = root / outcome.path
    try:
        if paths.read_file(str(file), MOST_BYTES) == rule.content:
            file.unlink()
            return
        outcome.kept_because = "it changed during the import"
    except OSError as error:
        outcome.kept_because = f"it cannot be removed ({error.strerror})"
    outcome.removed = False
