"""Importing a project's rule files in one transaction, and removing those that were moved."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from attrs import Factory, define, evolve

from deltadictum_core.delivery import estimate_tokens, render
from deltadictum_core.importing import sections
from deltadictum_core.importing.records import record_of
from deltadictum_core.importing.rules import RuleFile, read_rule, stem_of
from deltadictum_core.importing.sections import Members
from deltadictum_core.importing.sources import (
    FOR_REVIEWERS,
    KEPT_FOR_REVIEWERS,
    MOST_BYTES,
    find_sources,
)
from deltadictum_core.index.build import compile_memory, folds_case
from deltadictum_core.lint.coverage import PathFinder
from deltadictum_core.machine import git, paths
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.transaction import Transaction, transaction

ADOPTED = "`deltadictum adopt` keeps its memories in step"
_FOR_REVIEWER = "written for a code reviewer; accept what a coding agent should hear too"


@define
class FileResult:
    """What became of one rule file: a row of the report.

    `effects` counts its sections by what happened to each. `written` counts the memory files that
    change, which they also do when only the lines that they cite have moved.
    """

    path: str
    why_not: str = ""
    broken: bool = False
    effects: dict[str, int] = Factory(dict)
    topics: list[str] = Factory(list)
    candidates: int = 0
    tokens: int = 0
    unmatched: tuple[str, ...] = ()
    removed: bool = False
    kept_because: str = ""
    notes: tuple[str, ...] = ()
    written: int = 0


def read_rules(
    root: Path, folder: Path | None, track: Callable[[int], Callable[[], None]]
) -> list[RuleFile]:
    """Read every rule file. `track` takes their number and gives a function to call after each."""
    files = git.project_files(root)
    sources, finder = find_sources(root, files, folder), PathFinder(files, folds_case(root))
    rules, advance = [], track(len(sources))
    for source in sources:
        rules.append(read_rule(source, finder))
        advance()
    return rules


def import_rules(
    store: Store, rules: list[RuleFile], *, everything: bool, move: bool, dry_run: bool
) -> list[FileResult]:
    """Store the rules. With `everything`, also archive the memories of deleted rule files."""
    root = store.root
    with nullcontext(Transaction(root, store.load())) if dry_run else transaction(store) as change:
        change.dated = False
        known = sections.known_sections(change)
        adopted = {source for source, found in known.items() if any(map(_is_adopted, found))}
        known = {source: found for source, found in known.items() if source not in adopted}
        rules = [_skipped(rule, ADOPTED) if rule.source.path in adopted else rule for rule in rules]
        vanished = [source for source in known if _has_vanished(root, source)]
        duplicates = _duplicates(rules, known)
        rules = [_without_duplicate(rule, duplicates) for rule in rules]
        _follow_renames(rules, known, vanished)
        taken = sections.taken_topics(change)
        results = [_merge(change, rule, known.pop(rule.source.path, []), taken) for rule in rules]
        for source in vanished if everything else ():
            if effects := _retire(change, known.get(source, [])):
                results.append(FileResult(source, "the file is gone", effects=dict(effects)))
        stored = _stored_by_source(change, taken)
        for result in results:
            _describe(result, stored[result.path])
        if move:
            _choose_moves(change, rules, results, stored, duplicates)
        written = Counter(record_of(entry.memory).source for entry in change.changed())
        for result in results:
            result.written = written[result.path]
    for rule, result in zip(rules, results, strict=False):
        if result.removed and not dry_run:
            _remove_source(root, rule, result)
    return sorted(results, key=lambda result: result.path)


def _is_adopted(members: Members) -> bool:
    return record_of(members[-1].memory).adopted


def _skipped(rule: RuleFile, why: str) -> RuleFile:
    return evolve(rule, drafts=(), unmatched=(), notes=(), why_not=why)


def _has_vanished(root: Path, source: str) -> bool:
    full = paths.inside(root.as_posix(), source)
    return full is not None and not os.path.lexists(full)


def _duplicates(rules: list[RuleFile], known: dict[str, list[Members]]) -> dict[str, str]:
    """Map each copy of a rule, as a team keeps for each of its tools, to the one imported."""
    first: dict[object, str] = {}
    duplicates = {}
    for rule in sorted(rules, key=lambda rule: rule.source.path not in known):
        says = tuple((draft.body, draft.triggers) for draft in rule.drafts)
        if says and first.setdefault(says, rule.source.path) != rule.source.path:
            duplicates[rule.source.path] = first[says]
    return duplicates


def _without_duplicate(rule: RuleFile, duplicates: dict[str, str]) -> RuleFile:
    original = duplicates.get(rule.source.path)
    return _skipped(rule, f"the same as {original}") if original else rule


def _follow_renames(
    rules: list[RuleFile], known: dict[str, list[Members]], vanished: list[str]
) -> None:
    """Give a new file the memories of a vanished one, if most of its sections came from there."""
    owners = {
        (last.text, members[-1].memory.triggers if last.moved else None): source
        for source in vanished
        for members in known[source]
        for last in [record_of(members[-1].memory)]
    }
    for rule in rules:
        texts = [(record_of(draft).text, draft.triggers) for draft in rule.drafts]
        votes = Counter(owners.get(text) or owners.get((text[0], None)) for text in texts)
        for source, number in votes.items():
            if source in known and rule.source.path not in known and number * 2 >= len(texts):
                known[rule.source.path] = known.pop(source)


def _merge(
    change: Transaction, rule: RuleFile, known: list[Members], taken: set[str]
) -> FileResult:
    result = FileResult(rule.source.path, rule.why_not, rule.broken, unmatched=rule.unmatched)
    result.notes = rule.notes
    if rule.broken:
        return result
    why = (_FOR_REVIEWER,) if rule.source.kind in FOR_REVIEWERS else ()
    pairs = sections.pair(rule.drafts, [members[-1].memory for members in known])
    effects = _retire(change, [known[at] for at in set(range(len(known))) - set(pairs.values())])
    for at, draft in enumerate(rule.drafts):
        if at in pairs:
            effects[sections.update(change, known[pairs[at]], draft)] += 1
        else:
            topic = sections.new_topic(stem_of(rule.source), record_of(draft).heading, taken)
            effects[sections.create(change, draft, topic, *why)] += 1
    result.effects = dict(effects)
    return result


def _retire(change: Transaction, gone: list[Members]) -> Counter[str]:
    return Counter(effect for members in gone if (effect := sections.retire(change, members)))


def _stored_by_source(change: Transaction, topics: set[str]) -> dict[str, list[Entry]]:
    """The live memories and candidates of each rule file, as they will be."""
    found = defaultdict(list)
    for entry in (entry for topic in sorted(topics) for entry in change.having("topic", topic)):
        if sections.is_in_use(change, entry):
            found[record_of(entry.memory).source].append(entry)
    return found


def _describe(result: FileResult, entries: list[Entry]) -> None:
    memories = {entry.memory.topic: entry.memory for entry in entries}
    result.topics = sorted(memories)
    result.candidates = sum(entry.memory.status == "candidate" for entry in entries)
    result.tokens = sum(estimate_tokens(render(compile_memory(each))) for each in memories.values())


def _choose_moves(
    change: Transaction,
    rules: list[RuleFile],
    results: list[FileResult],
    stored: dict[str, list[Entry]],
    duplicates: dict[str, str],
) -> None:
    by_path = {rule.source.path: rule for rule in rules}
    readers = Counter(rule.source.real for rule in rules)
    for rule, result in zip(rules, results, strict=False):
        original = by_path[duplicates.get(result.path, result.path)]
        bodies = {entry.memory.body for entry in stored[original.source.path]}
        if not original.drafts:
            continue
        if (
            rule.source.real != (change.root / result.path).as_posix()
            or readers[rule.source.real] > 1
        ):
            result.kept_because = "it is a link, or a link leads to it"
        elif rule.source.kind in FOR_REVIEWERS:
            result.kept_because = KEPT_FOR_REVIEWERS
        elif rule.source.is_yaml:
            result.kept_because = "it may hold more than the rules that were imported"
        elif original.outside:
            result.kept_because = f"DD cannot deliver it at {', '.join(original.outside)}"
        elif not all(draft.body in bodies for draft in original.drafts):
            result.kept_because = "part of its text is in no live memory or candidate"
        else:
            result.removed = True
            for at, entry in enumerate(stored[result.path]):
                sections.detach_from_source(change, entry, "" if at else rule.head)


def _remove_source(root: Path, rule: RuleFile, result: FileResult) -> None:
    file = root / result.path
    try:
        if paths.read_file(str(file), MOST_BYTES) == rule.content:
            file.unlink()
            return
        result.kept_because = "it changed during the import"
    except OSError as error:
        result.kept_because = f"it cannot be removed ({error.strerror})"
    result.removed = False
