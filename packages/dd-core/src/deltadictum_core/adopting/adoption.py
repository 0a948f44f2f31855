"""Adopting a project's guides: storing their memories in one transaction, then cutting the text."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from attrs import Factory, define, evolve

from deltadictum_core.adopting import slimming
from deltadictum_core.adopting.code_spans import names_in
from deltadictum_core.adopting.drafts import GuidePiece, is_within, pieces_of
from deltadictum_core.adopting.guides import Guide, read_guides
from deltadictum_core.adopting.merging import GuideResult, Merger
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.importing import sections
from deltadictum_core.importing.records import record_of
from deltadictum_core.importing.rules import as_note
from deltadictum_core.machine import git
from deltadictum_core.model.memory import Memory
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.transaction import Transaction, transaction

# Takes a description and a number of steps, and gives the function to call after each step.
Track = Callable[[str, int], Callable[[], None]]


@define
class Adoption:
    """`moved` are the live memories whose text an earlier run has cut from these guides."""

    guides: list[GuideResult]
    unread: dict[str, str]
    moved: list[Memory] = Factory(list)
    archived: int = 0


def _untracked(description: str, total: int) -> Callable[[], None]:
    return lambda: None


def adopt(
    root: Path,
    files: Sequence[str] = (),
    *,
    accept: bool = False,
    slim: bool = False,
    dry_run: bool = False,
    track: Track = _untracked,
) -> Adoption:
    """Adopt `files`, given from the root, or else every guide and rule file of the project."""
    store = Store(root.resolve())
    repository = Repository(store.root, git.project_files(root))
    adopted = [each.memory for each in store.load().entries if record_of(each.memory).adopted]
    guides, unread = read_guides(repository, files, sorted({record_of(m).source for m in adopted}))
    guides = [evolve(guide, cut=_cut_from(guide, adopted)) for guide in guides]
    pieces = _pieces_by_guide(guides, repository, track)
    opened = nullcontext(Transaction(store.root, store.load())) if dry_run else transaction(store)
    with opened as change:
        change.dated = False  # Two branches that adopt one guide then write the same files.
        merger = Merger(change, accept)
        adoption = Adoption(
            [merger.merge(*each) for each in zip(guides, pieces, strict=True)], unread
        )
        adoption.moved = merger.moved_earlier({guide.path for guide in guides})
        if not files:
            adoption.archived = merger.retire_vanished()
        cuts = [_prepare_cut(change, result, slim) for result in adoption.guides]
    for result, body in zip(adoption.guides, cuts, strict=True):
        if body is not None:
            result.kept_because = "" if dry_run else slimming.write(store, result.guide, body)
            result.slimmed = not result.kept_because
    return adoption


def _cut_from(guide: Guide, memories: list[Memory]) -> tuple[Memory, ...]:
    """One memory for each section that is no longer in the guide, which a checkout may restore."""
    records = [(record_of(memory), memory) for memory in memories]
    moved = {
        each.section: memory for each, memory in records if each.moved and each.source == guide.path
    }
    return tuple(each for each in moved.values() if not is_within(each.body, guide.body))


def _pieces_by_guide(
    guides: list[Guide], repository: Repository, track: Track
) -> list[list[GuidePiece]]:
    if names := {name for guide in guides for name in names_in(guide.body)}:
        repository.scan(names, track("Reading the code", len(repository.sources)))
    pieces, advance = [], track("Choosing triggers", len(guides))
    for guide in guides:
        pieces.append(pieces_of(guide, repository))
        advance()
    return pieces


def _prepare_cut(change: Transaction, result: GuideResult, slim: bool) -> str | None:
    """The guide's new body if it is to be cut, in which case its memories stop citing it."""
    guide, unsuited = result.guide, slimming.why_unsuited(result.guide)
    movable = [each for each in result.pieces if each.is_movable and not unsuited]
    result.remaining = slimming.without(result, movable)
    carried = [each for each in result.pieces if each.is_carried]
    if not (slim and carried):
        return None
    body = slimming.without(result, carried)
    too_little = "it would get no shorter" if body == guide.body else ""
    result.kept_because = unsuited or slimming.why_unsafe(change.root, guide) or too_little
    if result.kept_because:
        return None
    for entry in change.each(each.file for each in carried):
        for version in change.having("topic", entry.memory.topic):
            _detach(change, version, guide.path)
    return body


def _detach(change: Transaction, entry: Entry, path: str) -> None:
    memory = entry.memory
    if record_of(memory).source == path:
        sections.detach_from_source(change, entry, "")
    else:
        evidence = [as_note(path) if item.path == path else item for item in memory.evidence]
        change.put(entry, evolve(memory, evidence=tuple(evidence)))
