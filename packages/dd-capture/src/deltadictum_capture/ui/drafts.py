"""Judging what was typed, with each fault placed at the control that it is about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import evolve, frozen

from deltadictum_capture.ui.form import KEYS
from deltadictum_core.api import lint
from deltadictum_core.api.lint import Context
from deltadictum_core.api.model import InvalidMemory, Memory, Problem, from_data, to_data
from deltadictum_core.api.store import Entry, with_hashes
from deltadictum_core.api.system import DDError

_ADVICE = (
    lint.impossible_triggers,
    lint.globs_without_files,
    lint.broad_triggers,
    lint.dead_entries,
    lint.misleading_globs,
    lint.weak_phrases,
)
# What a dry run can do without, so that triggers can be tried before the rest is right.
_PLACEHOLDERS: dict[str, Any] = {
    "topic": "draft/untitled",
    **dict.fromkeys(("title", "body", "not_derivable"), "…"),
    **dict.fromkeys(("check", "evidence", "revisit_when"), None),
}
# The model words these faults in a file's syntax, which the form does not use.
_IN_FILE_SYNTAX = {
    "check.examples": "needs both: an example that violates it, and one that passes",
    "on": "needs at least one kind of event",
}


@frozen
class Draft:
    """`memory` is None if the keys make none. It may be saved if no problem is an error."""

    memory: Memory | None
    problems: list[Problem]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]


def judge_draft(data: dict[str, Any], old: Memory | None, context: Context) -> Draft:
    records = {k: v for k, v in to_data(old).items() if k not in KEYS} if old else {}
    try:
        memory = from_data(records | data, "draft")
    except InvalidMemory as error:
        return Draft(None, [_in_plain_words(problem) for problem in error.problems])
    entry = Entry(memory, "", memory.status, "")
    problems = [problem for rule in _ADVICE for problem in rule(entry, context)]
    for problem in lint.bad_checks(entry, context):
        # A check that was broken already need not stop a change to something else.
        untouched = old is not None and old.check == memory.check
        refused = evolve(problem, message=problem.message.removesuffix(" (the check is left out)"))
        problems.append(evolve(problem, severity="warning") if untouched else refused)
    return Draft(memory, problems + list(_uncitable(memory, old, context)))


def judge_for_trial(data: dict[str, Any], old: Memory | None, context: Context) -> Draft:
    draft = judge_draft(data, old, context)
    if draft.memory:
        return draft
    faulty = {re.split(r"[.\[]", problem.field)[0] for problem in draft.problems}
    patched = judge_draft(
        data | {k: v for k, v in _PLACEHOLDERS.items() if k in faulty}, old, context
    )
    # A field that is still empty is no fault yet.
    faults = [problem for problem in draft.problems if data.get(problem.field) != ""]
    return Draft(patched.memory, list(dict.fromkeys(faults + patched.problems)))


def _in_plain_words(problem: Problem) -> Problem:
    plain = _IN_FILE_SYNTAX.get(re.sub(r"^triggers\[\d+\]\.", "", problem.field))
    return evolve(problem, message=plain or problem.message)


def _uncitable(memory: Memory, old: Memory | None, context: Context) -> Iterator[Problem]:
    for number, item in enumerate(memory.evidence):
        try:
            with_hashes(context.root, evolve(memory, evidence=(item,)), old, strict=True)
        except DDError as error:
            key = "lines" if str(error).endswith("its lines") else "path"
            yield Problem("", 1, f"evidence[{number}].{key}", str(error).removeprefix("evidence "))


def by_control(problems: Iterable[Problem]) -> dict[str, list[Problem]]:
    """The lines of one control share it: `triggers[0].paths[2]` belongs to `triggers[0].paths`."""
    placed = defaultdict(list)
    for problem in problems:
        control = re.sub(r"(\.\w+)\[\d+\]$", r"\1", problem.field)
        placed[control].append(problem)
    return dict(placed)
