"""Importing a project's rule files, all in one transaction."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from attrs import evolve

from deltadictum_core.delivery import estimate_tokens, render
from deltadictum_core.importing import sections
from deltadictum_core.importing.moving import choose_moves, remove_source
from deltadictum_core.importing.outcome import Outcome
from deltadictum_core.importing.pairing import pair
from deltadictum_core.importing.records import record_of
from deltadictum_core.importing.rules import Rule, read_rule, stem_of
from deltadictum_core.importing.sources import find_sources
from deltadictum_core.importing.topics import new_topic
from deltadictum_core.index.build import compile_memory, folds_case
from deltadictum_core.lint.coverage import PathFinder
from deltadictum_core.machine import git, paths
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.transaction import Transaction, transaction

# The memories of one section of a rule file, oldest first.
Members = list[Entry]


def read_rules(
    root: Path, folder: Path | None, track: Callable[[int], Callable[[], None]]
) -> list[Rule]:
    """`track` is told the number of files, and gives the function to call after each."""
    files = git.project_files(root)
    sources, finder = find_sources(root, files, folder), PathFinder(files, folds_case(root))
    rules, advance = [], track(len(sources))
    for source in sources:
        rules.append(read_rule(source, finder))
        advance()
    return rules


def import_rules(
    store: Store, rules: list[Rule], *, everything: bool, move: bool, dry_run: bool
) -> list[Outcome]:
    """With `everything`, the rules are all that the project has: deleted files are noticed."""
    root = store.root
    with nullcontext(Transaction(root, store.load())) if dry_run else transaction(store) as change:
        known = _known_sections(change)
        vanished = [source for source in known if _has_vanished(root, source)]
        twins = _twins(rules, known)
        rules = [_without_twin(rule, twins) for rule in rules]
        _follow_renames(rules, known, vanished)
        taken = {entry.memory.topic for entry in change.snapshot.entries}
        taken |= {record_of(entry.memory).section for entry in change.snapshot.entries}
        outcomes = [_merge(change, rule, known.pop(rule.source.path, []), taken) for rule in rules]
        for source in vanished if everything else ():
            if effects := _retire(change, known.get(source, [])):
                outcomes.append(Outcome(source, "the file is gone", effects=dict(effects)))
        stored = _standing(change, taken)
        for outcome in outcomes:
            _describe(outcome, stored[outcome.path])
        if move:
            choose_moves(change, rules, outcomes, stored, twins)
    for rule, outcome in zip(rules, outcomes, strict=False):
        if outcome.removed and not dry_run:
            remove_source(root, rule, outcome)
    return sorted(outcomes, key=lambda outcome: outcome.path)


def _known_sections(change: Transaction) -> dict[str, list[Members]]:
    found: dict[str, dict[str, Members]] = defaultdict(lambda: defaultdict(list))
    for entry in sorted(change.snapshot.entries, key=lambda e: record_of(e.memory).version):
        if (record := record_of(entry.memory)).source:
            found[record.source][record.section].append(entry)
    return {source: list(members.values()) for source, members in found.items()}


def _has_vanished(root: Path, source: str) -> bool:
    full = paths.inside(root.as_posix(), source)
    return full is not None and not os.path.lexists(full)


def _twins(rules: list[Rule], known: dict[str, list[Members]]) -> dict[str, str]:
    """For each rule that a team keeps once for every tool, the copy that is imported."""
    first: dict[object, str] = {}
    twins = {}
    for rule in sorted(rules, key=lambda rule: rule.source.path not in known):
        says = tuple((draft.body, draft.triggers) for draft in rule.drafts)
        if says and first.setdefault(says, rule.source.path) != rule.source.path:
            twins[rule.source.path] = first[says]
    return twins


def _without_twin(rule: Rule, twins: dict[str, str]) -> Rule:
    twin = twins.get(rule.source.path)
    return evolve(rule, drafts=(), unmatched=(), why_not=f"the same as {twin}") if twin else rule


def _follow_renames(
    rules: list[Rule], known: dict[str, list[Members]], vanished: list[str]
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


def _merge(change: Transaction, rule: Rule, known: list[Members], taken: set[str]) -> Outcome:
    outcome = Outcome(rule.source.path, rule.why_not, rule.broken, unmatched=rule.unmatched)
    if rule.broken:
        return outcome
    pairs = pair(rule.drafts, [members[-1].memory for members in known])
    effects = _retire(change, [known[at] for at in set(range(len(known))) - set(pairs.values())])
    for at, draft in enumerate(rule.drafts):
        if at in pairs:
            effects[sections.update(change, known[pairs[at]], draft)] += 1
        else:
            topic = new_topic(stem_of(rule.source), record_of(draft).heading, taken)
            effects[sections.create(change, draft, topic)] += 1
    outcome.effects = dict(effects)
    return outcome


def _retire(change: Transaction, gone: list[Members]) -> Counter[str]:
    return Counter(effect for members in gone if (effect := sections.retire(change, members)))


def _standing(change: Transaction, topics: set[str]) -> dict[str, list[Entry]]:
    """The live memories and candidates of each rule file, as they will be."""
    found = defaultdict(list)
    for entry in (entry for topic in sorted(topics) for entry in change.having("topic", topic)):
        if sections.stands(change, entry):
            found[record_of(entry.memory).source].append(entry)
    return found


def _describe(outcome: Outcome, entries: list[Entry]) -> None:
    memories = {entry.memory.topic: entry.memory for entry in entries}
    outcome.topics = sorted(memories)
    outcome.candidates = sum(entry.memory.status == "candidate" for entry in entries)
    outcome.tokens = sum(
        estimate_tokens(render(compile_memory(each))) for each in memories.values()
    )
