"""Judging what was typed, with each fault placed at the control that it is about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import evolve, frozen

from deltadictum_capture.ui.form import FIRST_TICKED, KEYS
from deltadictum_capture.ui.typed import LINES_WANTED
from deltadictum_core.api import lint
from deltadictum_core.api.lint import Context
from deltadictum_core.api.model import FORM_KEYS, InvalidMemory, Memory, Problem, from_data, to_data
from deltadictum_core.api.review import TopicTaken
from deltadictum_core.api.store import Entry, with_hashes
from deltadictum_core.api.system import DDError, inside

_ADVICE = (
    lint.impossible_triggers,
    lint.globs_without_files,
    lint.broad_triggers,
    lint.dead_entries,
    lint.misleading_globs,
    lint.weak_phrases,
)
# What stands in for a faulty part, so that the others can be judged and triggers tried.
_PLACEHOLDERS: dict[str, Any] = {
    "topic": "draft/untitled",
    "kind": "trap",
    **dict.fromkeys(("title", "body", "not_derivable"), "…"),
    **dict.fromkeys(("check", "revisit_when"), None),
}
_ITEM_PLACEHOLDERS = {"triggers": {"on": ["read"], "paths": ["**"]}, "evidence": {"type": "note"}}
_SOME_EXAMPLES = {"violates": "…", "passes": "…"}
# The model words these faults in a file's syntax, which the form does not use.
_IN_FILE_SYNTAX = {
    "check.examples": "needs both: an example that violates it, and one that passes",
    "on": "needs at least one kind of event",
    "lines": LINES_WANTED,
}
_EMPTY_TRIGGER = (
    "is empty, so it would fire at every such event; fill in a field, or write `**` in Paths for "
    "every file"
)
_EVENT_OF = {"output": "failure", "tools": "tool", "commands": "run"}


@frozen
class Draft:
    """`memory` is None if the keys make none. It may be saved if no problem is an error."""

    memory: Memory | None
    problems: list[Problem]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]


def judge_draft(data: dict[str, Any], old: Memory | None, context: Context) -> Draft:
    """Every fault at once: where the keys make no memory, the parts that are whole are judged."""
    draft = _judge(data, old, context)
    if draft.memory:
        return draft
    rest = _judge(_patched(data, draft.problems), old, context)
    deeper = [*(rest.problems if rest.memory else ()), *_bad_patterns(data, context)]
    return Draft(None, list(dict.fromkeys(draft.problems + deeper)))


def judge_for_trial(data: dict[str, Any], old: Memory | None, context: Context) -> Draft:
    draft = judge_draft(data, old, context)
    if draft.memory:
        return draft
    patched = _patched(data, draft.errors) | {"triggers": data["triggers"]}
    # A field that is still empty is no fault yet.
    faults = [problem for problem in draft.problems if data.get(problem.field) != ""]
    return Draft(_judge(patched, old, context).memory, faults)


def _judge(data: dict[str, Any], old: Memory | None, context: Context) -> Draft:
    records = {k: v for k, v in to_data(old).items() if k not in KEYS} if old else {}
    try:
        memory = from_data(records | data, old.id if old else "draft")
    except InvalidMemory as error:
        return Draft(None, [_in_plain_words(problem) for problem in error.problems])
    entry = Entry(memory, "", memory.status, "")
    problems = [problem for rule in _ADVICE for problem in rule(entry, context)]
    # A check that was broken already need not stop a change to something else.
    untouched = old is not None and old.check == memory.check
    problems += [
        evolve(problem, severity="warning") if untouched else _as_refusal(problem)
        for problem in lint.bad_checks(entry, context)
    ]
    for rule in (_overlooked, _taken_topic, _uncitable, _watched_outside):
        problems += rule(memory, old, context)
    refused = {problem.field for problem in problems if problem.severity == "error"}
    return Draft(memory, [p for p in problems if p.severity == "error" or p.field not in refused])


def _as_refusal(problem: Problem) -> Problem:
    return evolve(problem, message=problem.message.removesuffix(" (the check is left out)"))


def _patched(data: dict[str, Any], faults: list[Problem]) -> dict[str, Any]:
    faulty = {problem.field.partition(".")[0] for problem in faults}
    parts = {name.partition("[")[0] for name in faulty}
    patched = data | {key: value for key, value in _PLACEHOLDERS.items() if key in parts}
    for part, placeholder in _ITEM_PLACEHOLDERS.items():
        items = [placeholder if f"{part}[{n}]" in faulty else it for n, it in enumerate(data[part])]
        patched[part] = items or [placeholder]
    return patched


def _bad_patterns(data: dict[str, Any], context: Context) -> list[Problem]:
    """What is wrong with the patterns of a check that lacks its message, files or examples."""
    if "check" not in data:
        return []
    files = {} if data["check"].keys() & FORM_KEYS["command"] else {"paths": ["**"]}
    check = {"say": "…", **files, **data["check"], "examples": _SOME_EXAMPLES}
    keys = _PLACEHOLDERS | {"triggers": [_ITEM_PLACEHOLDERS["triggers"]], "check": check}
    problems = _judge(keys, None, context).errors
    return [each for each in problems if each.field.startswith(("check.if_", "check.unless_"))]


def _in_plain_words(problem: Problem) -> Problem:
    plain = _IN_FILE_SYNTAX.get(re.sub(r"^\w+\[\d+\]\.", "", problem.field))
    return evolve(problem, message=plain or problem.message)


def _overlooked(memory: Memory, old: Memory | None, context: Context) -> Iterator[Problem]:
    """A file may have such a trigger on purpose. In a form, a field or a tick was overlooked."""
    for number, trigger in enumerate(memory.triggers):
        if old and trigger in old.triggers:
            continue
        if not trigger.conditions:
            yield Problem("", 1, f"triggers[{number}]", _EMPTY_TRIGGER)
        key = next((key for key in _EVENT_OF if key in trigger.conditions), None)
        if key and list(trigger.on) == FIRST_TICKED and not trigger.paths:
            message = f"needs `{_EVENT_OF[key]}` ticked, since {key.capitalize()} is filled in"
            yield Problem("", 1, f"triggers[{number}].on", message)


def _taken_topic(memory: Memory, old: Memory | None, context: Context) -> Iterator[Problem]:
    if memory.status in ("active", "contested") and not (old and old.topic == memory.topic):
        for holder in context.snapshot.live_on(memory.topic):
            taken = TopicTaken(holder, "edit that one, or choose another topic")
            yield Problem("", 1, "topic", str(taken))


def _watched_outside(memory: Memory, old: Memory | None, context: Context) -> Iterator[Problem]:
    for number, revisit in enumerate(memory.revisit_when):
        is_new = not (old and revisit in old.revisit_when)
        if is_new and revisit.path and not inside(context.root.as_posix(), revisit.path):
            yield Problem("", 1, f"revisit_when[{number}].path", "is outside the project")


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
