"""Running the lint rules on a store, on one memory, on unsaved text, or on the project's files."""

import re
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from deltadictum_core.checks.changes import checks_by_path, read_judged
from deltadictum_core.checks.runner import (
    HOOK_SECONDS,
    MARKER,
    PATIENT_SECONDS,
    CheckRunner,
    ignored_topics,
)
from deltadictum_core.checks.versions import Version
from deltadictum_core.index.build import index_of_entries
from deltadictum_core.index.reader import CompiledMemory
from deltadictum_core.lint.rules import RULES, Context, Rule
from deltadictum_core.matching.globs import expand
from deltadictum_core.model.convert import doubts
from deltadictum_core.model.documents import decode_text, placed
from deltadictum_core.model.problems import InvalidMemory, Problem, did_you_mean
from deltadictum_core.model.status import RETIRED
from deltadictum_core.renames import Renames, how_to_follow
from deltadictum_core.settings import load_settings
from deltadictum_core.store.files import parse_memory, place_in_file
from deltadictum_core.store.store import Entry, Snapshot
from deltadictum_core.wording import count


def lint_store(context: Context, rules: Sequence[Rule] = RULES) -> list[Problem]:
    """Bad files and settings, and what `rules` find in live memories and candidates."""
    problems = [*load_settings(context.root).problems, *context.snapshot.problems]
    # The sections of one rule file share its globs, and so would each repeat a warning.
    alike: dict[tuple[str, str, str], list[Problem]] = {}
    for entry in context.snapshot.entries:
        record = entry.memory.review.imported
        for problem in lint_entry(entry, context, rules):
            if record and record.source and problem.severity == "warning":
                alike.setdefault((record.source, problem.field, problem.message), []).append(
                    problem
                )
            else:
                problems.append(problem)
    for (source, _, _), (first, *others) in alike.items():
        more = f" (also in {count(len(others), 'other memory')} from {source})" if others else ""
        problems.append(evolve(first, message=first.message + more))
    return sorted(problems, key=lambda problem: (problem.file, problem.line))


def lint_entry(entry: Entry, context: Context, rules: Sequence[Rule] = RULES) -> list[Problem]:
    return place_in_file(_apply(rules, entry, context), context.root, entry.name)


def lint_text(
    text: str, name: str, context: Context, rules: Sequence[Rule] = RULES
) -> list[Problem]:
    """The problems that the memory file `name` would have if it held `text`."""
    try:
        memory = parse_memory(text, name)
    except InvalidMemory as error:
        return list(error.problems)
    replaced = any(other.memory.replaces == memory.id for other in context.snapshot.live)
    entry = Entry(memory, name, "superseded" if replaced else memory.status, "")
    return placed([*doubts(memory), *_apply(rules, entry, context)], decode_text(text), entry.path)


def _apply(rules: Sequence[Rule], entry: Entry, context: Context) -> list[Problem]:
    if entry.status in RETIRED:
        return []
    return [problem for rule in rules for problem in rule(entry, context)]


# Not a placeholder, such as the `<topic>` of a page that explains these comments.
_NAME = re.compile(r"\w[\w./-]*")


def lint_tree(context: Context, step: Callable[[], None] = lambda: None) -> list[Problem]:
    """Checks that time out, and idle `dd-ignore` comments. Too slow to run at each keystroke."""
    checked = {e.memory.id: e for e in context.snapshot.live if e.memory.check}
    index = index_of_entries(checked.values(), context.root)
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
                entry, found = checked[memory.id], [_time_out(memory, path, text)]
                found = place_in_file(found, entry.source.store_root(context.root), entry.name)
                problems += [evolve(problem, file=entry.path) for problem in found]
    return problems


def moved_checks(context: Context) -> Iterator[Problem]:
    """An error for each glob of a check whose files moved away, since it now passes anything."""
    renames = Renames(context.root)
    for entry in context.snapshot.live:
        check = entry.memory.check
        found = [
            Problem("", 1, f"check.paths[{number}]", how_to_follow(glob, new))
            for number, glob in enumerate(check.paths if check and check.on != ("write",) else ())
            if not all(context.coverage.covered([part]) for part in expand(glob))
            if (new := renames.moved_to(glob))
        ]
        yield from place_in_file(found, context.root, entry.name)


def _time_out(memory: CompiledMemory, path: str, text: str) -> Problem:
    """An error if not even `deltadictum check` would wait for it."""
    patient = CheckRunner(PATIENT_SECONDS)
    patient.in_text(memory, path, text)
    fix = "simplify the pattern, or leave the file out with `not_paths`"
    field = "check.if_syntax" if memory.check and memory.check.syntax else "check.if_content"
    if patient.timed_out:
        return Problem("", 1, field, f"timed out on {path}; {fix}")
    message = f"timed out on {path} within a hook's {HOOK_SECONDS * 1000:.0f} ms; {fix}"
    return Problem("", 1, field, message, "warning")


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
