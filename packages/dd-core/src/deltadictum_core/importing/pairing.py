"""Which section of a rule file is which memory, after the file was reordered or edited."""

from collections import defaultdict
from collections.abc import Sequence

from deltadictum_core.importing.records import record_of
from deltadictum_core.model.memory import Memory

# A kept heading is enough by itself, and so is keeping half of the words.
_ENOUGH = 0.5


def pair(drafts: Sequence[Memory], known: Sequence[Memory]) -> dict[int, int]:
    """The position in `known` of each draft that has one."""
    with_text = defaultdict(list)
    for at, memory in enumerate(known):
        with_text[record_of(memory).text].append(at)
    pairs = {}
    for at, draft in enumerate(drafts):
        if same := with_text[record_of(draft).text]:
            digest = record_of(draft).digest
            pairs[at] = next(
                (old for old in same if record_of(known[old]).digest == digest), same[0]
            )
            same.remove(pairs[at])
    new = {at: _traits(draft) for at, draft in enumerate(drafts) if at not in pairs}
    old = {at: _traits(known[at]) for left in with_text.values() for at in left}
    # A rule that is one memory has no other to be mistaken for.
    enough = 0 if len(drafts) == len(known) == 1 else _ENOUGH
    for unlikeness, at, other in sorted(
        (-_likeness(new[a], old[b]), a, b) for a in new for b in old
    ):
        if -unlikeness >= enough and at not in pairs and other in old:
            del old[other]
            pairs[at] = other
    return pairs


def _traits(memory: Memory) -> tuple[str, set[str]]:
    return record_of(memory).heading, set(memory.body.lower().split())


def _likeness(first: tuple[str, set[str]], second: tuple[str, set[str]]) -> float:
    shared = len(first[1] & second[1]) / max(min(len(first[1]), len(second[1])), 1)
    return shared + _ENOUGH * (first[0] == second[0])
