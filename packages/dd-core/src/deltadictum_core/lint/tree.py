"""The rules that read the project's files, and so are too slow to run at each keystroke."""

import re
from collections.abc import Callable, Iterator

from deltadictum_core.checks.changes import checks_by_path, read_judged
from deltadictum_core.checks.runner import (
    HOOK_SECONDS,
    MARKER,
    PATIENT_SECONDS,
    CheckRunner,
    ignored_topics,
)
from deltadictum_core.checks.versions import Version
from deltadictum_core.index.build import index_of
from deltadictum_core.index.reader import CompiledMemory
from deltadictum_core.lint.linter import place_in_entry
from deltadictum_core.lint.rules import Context
from deltadictum_core.model.problems import Problem, did_you_mean
from deltadictum_core.store.store import Snapshot

# Not a placeholder, such as the `<topic>` of a page that explains these comments.
_NAME = re.compile(r"\w[\w./-]*")


def lint_tree(context: Context, step: Callable[[], None] = lambda: None) -> list[Problem]:
    """Checks that time out, and idle `dd-ignore` comments. `step` is called for each file."""
    checked = {e.memory.id: e for e in context.snapshot.live if e.memory.check}
    index = index_of([entry.memory for entry in checked.values()], context.root)
    runner = CheckRunner(per_text=True)
    problems: list[Problem] = []
    slow: set[CompiledMemory] = set()
    files = sorted(context.coverage.files)
    judged = checks_by_path(index, files)
    for path in files:
        step()
        data = read_judged(index.root, path) or b""
        memories = [memory for memory in judged.get(path, ()) if memory not in slow]
        text = Version(data).text if memories or MARKER.encode() in data else None
        if text is None:
            continue
        problems += idle_ignores(text, path, context.snapshot)
        for memory in memories:
            runner.in_text(memory, path, text)
            if runner.failed_on(memory, path):
                slow.add(memory)
                found = [_time_out(memory, path, text)]
                problems += place_in_entry(found, checked[memory.id], context)
    return problems


def _time_out(memory: CompiledMemory, path: str, text: str) -> Problem:
    """An error if not even `deltadictum check` would wait for it."""
    patient = CheckRunner(PATIENT_SECONDS)
    patient.in_text(memory, path, text)
    fix = "simplify the pattern, or leave the file out with `not_paths`"
    if patient.timed_out:
        return Problem("", 1, "check.if_content", f"timed out on {path}; {fix}")
    message = f"timed out on {path} within a hook's {HOOK_SECONDS * 1000:.0f} ms; {fix}"
    return Problem("", 1, "check.if_content", message, "warning")


def idle_ignores(text: str, path: str, snapshot: Snapshot) -> Iterator[Problem]:
    """The `dd-ignore` comments of one file that name no live memory or candidate."""
    for number, line in enumerate(text.split("\n") if MARKER in text else (), 1):
        for topic in filter(_NAME.fullmatch, ignored_topics(line)):
            if fault := _fault(topic, snapshot):
                yield Problem(path, number, "dd-ignore", f"`{topic}` {fault}", "warning")


def _fault(topic: str, snapshot: Snapshot) -> str:
    if snapshot.live_on(topic):
        return ""
    statuses = {entry.status for entry in snapshot.entries if entry.memory.topic == topic}
    if statuses:
        return "" if "candidate" in statuses else "names no live memory; remove the comment"
    hint = did_you_mean(topic, {entry.memory.topic for entry in snapshot.live})
    return f"names no memory{hint or '; name a topic, or remove the comment'}"
