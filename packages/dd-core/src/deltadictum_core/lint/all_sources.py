"""Linting every source of a project, each as its own files are written."""

from collections.abc import Iterator, Sequence

from deltadictum_core.lint import rules
from deltadictum_core.lint.coverage import Coverage
from deltadictum_core.lint.linter import lint_entry, lint_store, moved_checks
from deltadictum_core.lint.rules import Context, Rule
from deltadictum_core.model.problems import Problem, did_you_mean
from deltadictum_core.settings import CONFIG, load_settings
from deltadictum_core.sources.combined import CombinedStore, problem_in_project
from deltadictum_core.sources.source import PROJECT, Source
from deltadictum_core.store.store import Entry, Store

# A pack is mended where it comes from, so only what keeps it from working is told.
_FOR_A_PACK = (rules.topic_conflicts, rules.bad_checks)
# A personal memory serves many repositories, and need fit the files of none.
PERSONAL_RULES = (
    *_FOR_A_PACK,
    rules.impossible_triggers,
    rules.dead_entries,
    rules.commands_that_only_look,
    rules.weak_phrases,
    rules.unseen_characters,
)


def lint_sources(
    memories: CombinedStore, coverage: Coverage, chosen: Sequence[Rule]
) -> list[Problem]:
    """`coverage` is the project's."""
    problems = [
        problem_in_project(problem, source)
        for source in memories.sources
        for problem in _lint_source(memories, source, coverage, chosen)
    ]
    return [*problems, *_idle_switches(memories)]


def _lint_source(
    memories: CombinedStore, source: Source, coverage: Coverage, chosen: Sequence[Rule]
) -> list[Problem]:
    store = memories.store_of(source)
    if source.kind in ("pack", "personal"):
        context = Context(store.root, store.load(), Coverage([], ()))
        return lint_store(context, _FOR_A_PACK if source.kind == "pack" else PERSONAL_RULES)
    coverage = coverage if source == PROJECT else Coverage.of(store.root)
    context = Context(store.root, store.load(), coverage)
    moved = {(problem.file, problem.field): problem for problem in moved_checks(context)}
    problems = lint_store(context, chosen)
    return [*(p for p in problems if (p.file, p.field) not in moved), *moved.values()]


def lint_saved(entry: Entry, store: Store) -> list[Problem]:
    """The problems of a memory that was just saved in its source's own `store`."""
    is_personal = entry.source.kind == "personal"
    coverage = Coverage([], ()) if is_personal else Coverage.of(store.root)
    context = Context(store.root, store.load(), coverage)
    problems = lint_entry(entry, context, PERSONAL_RULES if is_personal else rules.RULES)
    return [problem_in_project(problem, entry.source) for problem in problems]


def _idle_switches(memories: CombinedStore) -> Iterator[Problem]:
    in_packs = {e.memory.topic for e in memories.load().entries if e.source.kind == "pack"}
    for topic in load_settings(memories.root).packs_off:
        if topic not in in_packs:
            hint = did_you_mean(topic, in_packs) or f"; run `deltadictum pack on {topic}`"
            yield Problem(CONFIG, 1, "packs.off", f"`{topic}` is in no pack{hint}", "warning")
