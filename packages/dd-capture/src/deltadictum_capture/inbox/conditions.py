"""Beside verified evidence, what a proposal must meet for DD to make it active."""

from collections.abc import Iterator
from typing import Any

from deltadictum_capture.inbox.surroundings import AdmissionContext
from deltadictum_capture.inbox.verdict import Reason
from deltadictum_core.api import lint
from deltadictum_core.api.model import Memory, Problem
from deltadictum_core.api.store import Entry, SearchIndex, Snapshot


def unmet_conditions(
    around: AdmissionContext, snapshot: Snapshot, memory: Memory, proposed: dict[str, Any]
) -> Iterator[Reason]:
    if not around.settings.auto_accept:
        yield Reason("auto_accept_off", "`auto_accept` is off in this project")
    entry = Entry(memory, "", "candidate", "")
    context = lint.Context(around.root, snapshot, around.coverage)
    for problem in (*lint.impossible_triggers(entry, context), *_without_files(entry, context)):
        yield Reason("dead_trigger", f"a trigger cannot fire: {problem}")
    for problem in lint.broad_triggers(entry, context):
        yield Reason("broad_trigger", str(problem))
    if memory.check:
        yield Reason("check", "it has a check, which a person must accept")
    if proposed.get("hold"):
        yield Reason("hold", "it asks for a hold, which only a person can set")
    yield from _overlaps(snapshot, memory, bool(proposed.get("replaces")))


def _without_files(entry: Entry, context: lint.Context) -> Iterator[Problem]:
    """A trigger can fire as long as one of its globs covers a file."""
    problems = list(lint.globs_without_files(entry, context))
    for number, trigger in enumerate(entry.memory.triggers):
        own = [problem for problem in problems if problem.field.startswith(f"triggers[{number}].")]
        if len(own) == len(trigger.paths):
            yield from own


def _overlaps(snapshot: Snapshot, memory: Memory, names_another: bool) -> Iterator[Reason]:
    if snapshot.live_on(memory.topic):
        yield Reason("revision", f"it is a revision of the live memory {memory.topic}")
    elif names_another:
        yield Reason("revision", "it names `replaces`; to revise a memory, use that one's topic")
    for found in SearchIndex(entry.memory for entry in snapshot.live).duplicates(memory):
        if found.memory.topic != memory.topic:
            yield Reason("duplicate", f"it duplicates the live memory {found.memory.topic}")
