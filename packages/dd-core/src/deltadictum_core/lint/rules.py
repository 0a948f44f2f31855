"""The lint rules. Each yields what it finds in one memory; the linter adds the file and line."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from attrs import frozen

from deltadictum_core.checks.compiling import BadCheck, compile_check
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.guesses import Guesser
from deltadictum_core.machine import paths
from deltadictum_core.machine.system import file_type
from deltadictum_core.matching.explain import why_never
from deltadictum_core.matching.globs import expand
from deltadictum_core.matching.triggers import command_words
from deltadictum_core.matching.words import words
from deltadictum_core.model.memory import Trigger
from deltadictum_core.model.problems import Problem
from deltadictum_core.shell.listed_tree import ListedTree
from deltadictum_core.shell.reader import read_command
from deltadictum_core.shell.steps import is_assignment
from deltadictum_core.store.citations import has_changed
from deltadictum_core.store.store import Entry, Snapshot
from deltadictum_core.unseen import spell_out

_SHELL_OPERATORS = {"|", "||", "&&", ">", ">>", "<", "2>&1"}


@frozen(slots=False)
class Context:
    """What a rule may know beside the memory. Pass a kept `coverage` to spare asking git."""

    root: Path
    snapshot: Snapshot
    coverage: Coverage

    @cached_property
    def live_by_topic(self) -> dict[str, list[Entry]]:
        topics = {entry.memory.topic for entry in self.snapshot.live}
        return {topic: self.snapshot.live_on(topic) for topic in topics}

    @cached_property
    def guesser(self) -> Guesser:
        return Guesser(self.coverage, self.root.as_posix())


Rule = Callable[[Entry, Context], Iterator[Problem]]


def _warning(field: str, message: str) -> Problem:
    return Problem("", 1, field, message, "warning")


def _triggers(entry: Entry) -> Iterator[tuple[str, Trigger]]:
    return ((f"triggers[{n}]", trigger) for n, trigger in enumerate(entry.memory.triggers))


def topic_conflicts(entry: Entry, context: Context) -> Iterator[Problem]:
    memory = entry.memory
    rivals = (
        other.name
        for other in context.live_by_topic.get(memory.topic, ())
        if other.name != entry.name and other.memory.id != memory.replaces
    )
    if entry.is_live and (rival := next(rivals, None)):
        fix = "keep one, and run `deltadictum archive` on the other's file name"
        yield Problem("", 1, "topic", f"{memory.topic} is also live in {rival}; {fix}")


def impossible_triggers(entry: Entry, context: Context) -> Iterator[Problem]:
    for field, trigger in _triggers(entry):
        if reason := why_never(trigger):
            yield _warning(field, f"can never fire: {reason}")
        elif trigger.not_paths and _leaves_out_all(trigger, context.coverage):
            yield _warning(f"{field}.not_paths", "leaves out every file in `paths`; narrow it")


def _leaves_out_all(trigger: Trigger, coverage: Coverage) -> bool:
    covered = coverage.covered(trigger.paths)
    return bool(covered) and covered <= coverage.covered(trigger.not_paths)


def globs_without_files(entry: Entry, context: Context) -> Iterator[Problem]:
    for field, trigger in _triggers(entry):
        yield from _idle_globs(f"{field}.paths", trigger.paths, trigger.on == ("write",), context)
    if check := entry.memory.check:
        yield from _idle_globs("check.paths", check.paths, check.on == ("write",), context)
        yield from _idle_globs("check.also_change", check.also_change, False, context)


def _idle_globs(
    field: str, globs: tuple[str, ...], awaits_creation: bool, context: Context
) -> Iterator[Problem]:
    for number, glob in enumerate(globs):
        if context.coverage.covered([glob]) or _covers_unlisted_files(glob, context):
            continue
        place = f"{field}[{number}]"
        if meant := context.guesser.meant(glob):
            yield _warning(place, f"`{glob}` covers no file; did you mean `{meant}`?")
        elif not awaits_creation:
            yield _warning(place, f"`{glob}` covers no file; correct it or remove it")


def _covers_unlisted_files(glob: str, context: Context) -> bool:
    """Whether it points into what git ignores, such as `.env` or `dist/`: agents touch that too."""
    for pattern in expand(glob):
        fixed = re.sub(r"/?[^/]*[*?].*", "", pattern)
        full = fixed and paths.inside(context.root.as_posix(), fixed)
        if full and file_type(full) and not context.coverage.covered([f"{fixed}/"]):
            return True
    return False


def broad_triggers(entry: Entry, context: Context) -> Iterator[Problem]:
    for field, trigger in _triggers(entry):
        reach = context.coverage.reach(trigger)
        if reach and reach.broad:
            place = f"{field}.paths" if trigger.paths else field
            yield _warning(place, f"is broad: it covers {reach}; narrow `paths` or add `symbols`")
        elif not trigger.conditions:
            kinds = " and ".join(trigger.on)
            yield _warning(field, f"is broad: it fires on every {kinds}; add a field to match")


def commands_that_never_match(entry: Entry, context: Context) -> Iterator[Problem]:
    for field, trigger in _triggers(entry):
        for number, command in enumerate(trigger.commands):
            if why := _why_no_match(command, trigger):
                yield _warning(f"{field}.commands[{number}]", f"`{command}` {why}")


def _why_no_match(command: str, trigger: Trigger) -> str:
    if _SHELL_OPERATORS.intersection(command.split()).intersection(command_words(command)):
        return "can never match: an entry is one simple command, without pipes, lists or `>`"
    if is_assignment("".join(command.split()[:1])):
        return "can never match: an entry starts with its program; leave the variable out"
    events = read_command(command, "/", ListedTree("/"))
    only_looks = events and all(event.kind in ("read", "search") for event in events)
    if only_looks and trigger.on == ("run",):
        return "only reads or searches, which is no `run`; add `read` and `search` to `on`"
    return ""


def single_word_keywords(entry: Entry, context: Context) -> Iterator[Problem]:
    for field, trigger in _triggers(entry):
        for number, keyword in enumerate(trigger.keywords):
            if len(words(keyword)) == 1:
                message = f"`{keyword}` is a single word, and will fire by chance; use a phrase"
                yield _warning(f"{field}.keywords[{number}]", message)


def bad_checks(entry: Entry, context: Context) -> Iterator[Problem]:
    if entry.memory.check is None:
        return
    try:
        compile_check(entry.memory.check)
    except BadCheck as error:
        yield Problem("", 1, error.field, f"{error.message} (the check is left out)")


def stale_evidence(entry: Entry, context: Context) -> Iterator[Problem]:
    for number, item in enumerate(entry.memory.evidence):
        if not has_changed(context.root, item):
            continue
        full = paths.inside(context.root.as_posix(), item.path or "")
        if full is None:
            cause = "is outside the project; cite a file inside it"
        elif not file_type(full):
            cause = "is gone; cite another file or remove this evidence"
        else:
            cause = f"changed; if the memory holds, run `deltadictum verify {entry.memory.topic}`"
        yield _warning(f"evidence[{number}]", f"is stale: {item.path} {cause}")


def unseen_characters(entry: Entry, context: Context) -> Iterator[Problem]:
    """An editor and the review form show a memory's text as it is, so this points them out."""
    memory = entry.memory
    say = memory.check.say if memory.check else ""
    for field, text in {"title": memory.title, "body": memory.body, "check.say": say}.items():
        for line in text.replace("\r\n", "\n").split("\n"):
            if spell_out(line) != line:
                yield _warning(field, f"has characters that cannot be seen: `{spell_out(line)}`")


def unreviewed(entry: Entry, context: Context) -> Iterator[Problem]:
    """Not in `RULES`: a team opts in to it."""
    if entry.is_live and not entry.memory.reviewed:
        fix = f"read it, then run `deltadictum review {entry.memory.topic}`"
        yield Problem("", 1, "origin", f"no person has reviewed this memory; {fix}")


RULES: tuple[Rule, ...] = (
    topic_conflicts,
    bad_checks,
    impossible_triggers,
    commands_that_never_match,
    globs_without_files,
    broad_triggers,
    single_word_keywords,
    stale_evidence,
    unseen_characters,
)
