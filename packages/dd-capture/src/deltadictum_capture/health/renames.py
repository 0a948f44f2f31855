"""Pointing memories at where their files and folders moved."""

from attrs import evolve, frozen

from deltadictum_core.api.lint import Renames, globs_of, with_globs
from deltadictum_core.api.model import Memory
from deltadictum_core.api.store import Store, transaction


@frozen
class Move:
    topic: str
    old: str
    new: str


def _moves_of(memory: Memory, renames: Renames) -> dict[str, str]:
    """The memory's paths and globs whose files moved, with where each went."""
    named = [item.path for item in memory.evidence] + [each.path for each in memory.revisit_when]
    for part in filter(None, (*memory.triggers, memory.check)):
        named += globs_of(part)
    return {path: new for path in named if path and (new := renames.moved_to(path))}


def _pointed(memory: Memory, moves: dict[str, str]) -> Memory:
    globs = {old: (new,) for old, new in moves.items()}
    return evolve(
        memory,
        check=memory.check and with_globs(memory.check, globs),
        triggers=tuple(with_globs(trigger, globs) for trigger in memory.triggers),
        evidence=tuple(evolve(e, path=moves.get(e.path or "", e.path)) for e in memory.evidence),
        revisit_when=tuple(
            evolve(each, path=moves.get(each.path or "", each.path)) for each in memory.revisit_when
        ),
    )


def follow_renames(store: Store, *, dry_run: bool = False) -> list[Move]:
    """Point live memories at where their files went. Changed text still shows as stale."""
    renames = Renames(store.root)
    found = [(e, moves) for e in store.load().live if (moves := _moves_of(e.memory, renames))]
    if found and not dry_run:
        with transaction(store) as change:
            for entry in change.each([entry for entry, _ in found]):
                change.put(entry, _pointed(entry.memory, _moves_of(entry.memory, renames)))
    return [Move(e.memory.topic, old, new) for e, moves in found for old, new in moves.items()]
