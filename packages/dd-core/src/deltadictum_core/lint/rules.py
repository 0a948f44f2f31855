"""The lint rules. Each yields what it finds in one memory; the linter adds the file and line."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from attrs import frozen

from deltadictum_core.checks import syntax
from deltadictum_core.checks.compiling import BadCheck, compile_check
from deltadictum_core.importing.records import is_edited, record_of
from deltadictum_core.lint import entries
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.guesses import Guesser
from deltadictum_core.machine import paths
from deltadictum_core.machine.system import file_type
from deltadictum_core.matching.explain import why_never
from deltadictum_core.matching.globs import expand
from deltadictum_core.model.keys import filled
from deltadictum_core.model.memory import PLACEHOLDER, Check, Trigger, glob_keys
from deltadictum_core.model.problems import Problem
from deltadictum_core.shell.listed_tree import ListedTree
from deltadictum_core.shell.reader import read_command
from deltadictum_core.store.citations import command_that_follows, has_changed
from deltadictum_core.store.store import Entry, Snapshot
from deltadictum_core.unseen import spell_out

# `**` crosses folders only as a whole name. Beside other characters it is a plain `*`.
_STARS_BEFORE_TEXT = re.compile(r"(?<![^/{,])\*\*+(?=[^/*,}])")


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


def _triggers_and_check(entry: Entry) -> Iterator[tuple[str, Trigger | Check]]:
    yield from _triggers(entry)
    if entry.memory.check:
        yield "check", entry.memory.check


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
        only_new = check.on == ("write",) or check.new_files
        for key, awaited in (
            ("paths", only_new),
            ("also_change", False),
            ("also_change_all", False),
        ):
            globs = getattr(check, key)
            yield from _idle_globs(f"check.{key}", globs, awaited, context, check.has_placeholder)


def _idle_globs(
    field: str, globs: tuple[str, ...], awaits_creation: bool, context: Context, named: bool = False
) -> Iterator[Problem]:
    for number, written in enumerate(globs):
        glob = written.replace(PLACEHOLDER, "*") if named else written
        if context.coverage.covered([glob]) or _covers_unlisted_files(glob, context):
            continue
        place, idle = f"{field}[{number}]", f"`{written}` covers no file"
        if glob.startswith("!"):
            yield _warning(place, f"{idle}, as `!` is literal; put `{glob[1:]}` in `not_paths`")
        elif PLACEHOLDER in glob:
            yield _warning(place, f"{idle}: {PLACEHOLDER} is for a check's companions; write `*`")
        elif other := re.search(r"<\w+>", glob):
            yield _warning(place, f"{idle}: {other[0]} is literal, unlike {PLACEHOLDER}")
        elif meant := context.guesser.meant(glob):
            meant = meant if glob == written else PLACEHOLDER.join(meant.rsplit("*", 1))
            yield _warning(place, f"{idle}; did you mean `{meant}`?")
        elif not awaits_creation:
            yield _warning(place, f"{idle}; correct it or remove it")


def misleading_globs(entry: Entry, context: Context) -> Iterator[Problem]:
    """Globs that `globs_without_files` lets through, and that do less than they seem to."""
    for field, part in _triggers_and_check(entry):
        for key in glob_keys(type(part)):
            for number, glob in enumerate(getattr(part, key.attribute)):
                covers = bool(context.coverage.covered([glob.replace(PLACEHOLDER, "*")]))
                excludes = key.name == "not_paths"
                why = _stays_in_one_folder(glob) if covers or excludes else ""
                if not why and excludes and not covers:
                    why = _excludes_nothing(glob, part.paths, context)
                if why:
                    yield _warning(f"{field}.{key.name}[{number}]", f"`{glob}` {why}")


def _stays_in_one_folder(glob: str) -> str:
    meant = _STARS_BEFORE_TEXT.sub("**/*", glob)
    return "" if meant == glob else f"does not reach into subfolders; did you mean `{meant}`?"


def _excludes_nothing(glob: str, paths: tuple[str, ...], context: Context) -> str:
    """Silent without a likely correction, since an exclusion may be for files yet to come."""
    if glob.startswith("!"):
        return f"excludes nothing, as `!` is literal; did you mean `{glob[1:]}`?"
    meant = context.guesser.meant(glob)
    paths = tuple(_STARS_BEFORE_TEXT.sub("**/*", each) for each in paths)  # As they were meant.
    within = context.coverage.covered([each.replace(PLACEHOLDER, "*") for each in paths or ["**"]])
    if meant and within & context.coverage.covered([meant]):
        return f"excludes nothing; did you mean `{meant}`?"
    return ""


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
        elif not _narrows(trigger):
            kinds = " and ".join(trigger.on)
            yield _warning(field, f"is broad: it fires on every {kinds}; add a field to match")


def _narrows(trigger: Trigger) -> bool:
    """A branch holds for a whole session, and `*/*` for every server's tools."""
    any_tool = any(not tool.removeprefix("mcp__").strip("*/_.") for tool in trigger.tools)
    return bool(trigger.conditions.keys() - {"branches", "tools" if any_tool else ""})


def _entry_faults(entry: Entry, judges: dict[str, Callable[[str], str]]) -> Iterator[Problem]:
    for field, part in _triggers_and_check(entry):
        for key, texts in filled(part).items():
            for number, text in enumerate(texts if key.name in judges else ()):
                if why := judges[key.name](text):
                    yield _warning(f"{field}.{key.name}[{number}]", f"`{text}` {why}")


def dead_entries(entry: Entry, context: Context) -> Iterator[Problem]:
    judges: dict[str, Callable[[str], str]] = {
        **dict.fromkeys(("commands", "unless_commands", "must_run"), entries.command_fault),
        "before": entries.command_or_tool_fault,
        "tools": entries.tool_fault,
        "branches": entries.branch_fault,
    }
    return _entry_faults(entry, judges)


def commands_that_only_look(entry: Entry, context: Context) -> Iterator[Problem]:
    for field, trigger in _triggers(entry):
        for number, command in enumerate(trigger.commands if trigger.on == ("run",) else ()):
            events = read_command(command, "/", ListedTree("/"))
            only_looks = events and all(event.kind in ("read", "search") for event in events)
            if only_looks and not entries.command_fault(command):
                why = "only reads or searches, which is no `run`; add `read` and `search` to `on`"
                yield _warning(f"{field}.commands[{number}]", f"`{command}` {why}")


def weak_phrases(entry: Entry, context: Context) -> Iterator[Problem]:
    return _entry_faults(entry, {"keywords": entries.keyword_fault, "output": entries.output_fault})


def bad_checks(entry: Entry, context: Context) -> Iterator[Problem]:
    if entry.memory.check is None:
        return
    try:
        compile_check(entry.memory.check)
    except BadCheck as error:
        yield Problem("", 1, error.field, f"{error.message} (the check is left out)")
    if entry.memory.check.form == "syntax" and not syntax.is_installed():
        yield Problem("", 1, "check.if_syntax", f"cannot run: {syntax.MISSING}")


def stale_evidence(entry: Entry, context: Context) -> Iterator[Problem]:
    for number, item in enumerate(entry.memory.evidence):
        if not has_changed(context.root, item):
            continue
        full = paths.inside(context.root.as_posix(), item.path or "")
        if command := command_that_follows(entry.memory, item):
            cause = f"has changed or gone since this was made from it; run `{command}`"
        elif full is None:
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


def _unless_as_adopted(rule: Rule) -> Rule:
    """`adopt` chose its triggers on purpose, against having the text in every session."""

    def judge(entry: Entry, context: Context) -> Iterator[Problem]:
        if not record_of(entry.memory).adopted or is_edited(entry.memory):
            yield from rule(entry, context)

    return judge


RULES: tuple[Rule, ...] = (
    topic_conflicts,
    bad_checks,
    impossible_triggers,
    dead_entries,
    commands_that_only_look,
    globs_without_files,
    misleading_globs,
    _unless_as_adopted(broad_triggers),
    _unless_as_adopted(weak_phrases),
    stale_evidence,
    unseen_characters,
)
