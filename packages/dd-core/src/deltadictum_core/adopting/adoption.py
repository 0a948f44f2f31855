"""Adopting a project's guides: storing their memories in one transaction, then cutting the text."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from attrs import Factory, define, evolve

from deltadictum_core.adopting import slimming
from deltadictum_core.adopting.code_spans import names_in
from deltadictum_core.adopting.drafts import GuidePiece, pieces_of
from deltadictum_core.adopting.guides import ROOT_GUIDES, Guide, read_guides
from deltadictum_core.adopting.placement import MARKUP
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.adopting.vocabulary import topic_words
from deltadictum_core.importing import sections
from deltadictum_core.importing.records import is_edited, record_of, with_record
from deltadictum_core.importing.rules import as_note
from deltadictum_core.importing.sections import Members
from deltadictum_core.machine import git
from deltadictum_core.model.memory import Memory
from deltadictum_core.store import review
from deltadictum_core.store.store import Entry, Store
from deltadictum_core.store.transaction import Transaction, transaction

# Takes a description and a number of steps, and gives the function to call after each step.
Track = Callable[[str, int], Callable[[], None]]

LEFT = "as a person chose"
_ADOPTED = "adopted from {path}; accept it if it should arrive at these triggers"
# Shares of a text that another must have too: to be the same, to be a copy of it, and to be an
# older copy under the same heading.
_MOSTLY, _HALF, _SOME = 0.8, 0.5, 0.1


@define
class PieceResult:
    """What became of a piece. It has a `memory`, or `stays` says why it has none."""

    piece: GuidePiece
    stays: str = ""
    effect: str = ""
    memory: Memory | None = None
    file: str = ""

    @property
    def is_movable(self) -> bool:
        """Whether its memory says all that the piece does."""
        return self.memory is not None and _is_within(self.piece.text, self.memory.body)

    @property
    def is_carried(self) -> bool:
        return self.is_movable and self.memory is not None and self.memory.status != "candidate"


@define
class GuideResult:
    """`remaining` is the body once every movable piece is cut; `kept_because` is why none is."""

    guide: Guide
    pieces: list[PieceResult]
    archived: int = 0
    remaining: str = ""
    slimmed: bool = False
    kept_because: str = ""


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
    with (
        nullcontext(Transaction(store.root, store.load()))
        if dry_run
        else transaction(store) as change
    ):
        change.dated = False  # Two branches that adopt one guide then write the same files.
        merger = _Merger(change, accept)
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
    return tuple(each for each in moved.values() if not _is_within(each.body, guide.body))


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
    guide, all_pieces = result.guide, [each.piece for each in result.pieces]
    movable = [each.piece for each in result.pieces if each.is_movable]
    unsuited = slimming.why_unsuited(guide)
    result.remaining = guide.body if unsuited else slimming.without(guide, all_pieces, movable)
    carried = [each for each in result.pieces if each.is_carried]
    if not (slim and carried):
        return None
    result.kept_because = unsuited or slimming.why_unsafe(change.root, guide)
    if result.kept_because:
        return None
    for entry in change.each(each.file for each in carried):
        for version in change.having("topic", entry.memory.topic):
            _detach(change, version, guide.path)
    return slimming.without(guide, all_pieces, [each.piece for each in carried])


def _detach(change: Transaction, entry: Entry, path: str) -> None:
    memory = entry.memory
    if record_of(memory).source == path:
        sections.detach_from_source(change, entry, "")
    else:
        evidence = [as_note(path) if item.path == path else item for item in memory.evidence]
        change.put(entry, evolve(memory, evidence=tuple(evidence)))


class _Merger:
    """Brings the store in step with one guide after another."""

    def __init__(self, change: Transaction, accept: bool) -> None:
        self._change = change
        self._accept = accept
        self._known = sections.known_sections(change)
        self._taken = sections.taken_topics(change)
        self._vanished = [path for path in self._known if not os.path.lexists(change.root / path)]
        self._citing: dict[str | None, list[Entry]] = defaultdict(list)
        for entry in change.snapshot.entries:
            if sections.is_in_use(change, entry) and not record_of(entry.memory).source:
                for item in entry.memory.evidence:
                    self._citing[item.path].append(entry)
        # What the guides so far say, and what was cut from any, for finding copies.
        self._said: list[tuple[Entry, set[str]]] = [
            (entry, _words(entry.memory.body))
            for entry in change.snapshot.live
            if record_of(entry.memory).adopted and record_of(entry.memory).moved
        ]

    def merge(self, guide: Guide, pieces: list[GuidePiece]) -> GuideResult:
        results = [PieceResult(piece, piece.stays) for piece in pieces]
        known, decided = self._sections_of(guide, pieces)
        own = {record_of(members[-1].memory).text for members in known}
        stored = [_words(members[-1].memory.body) for members in known]
        texts: dict[str, PieceResult] = {}
        fresh: list[tuple[PieceResult, Memory]] = []
        repeats: list[tuple[PieceResult, PieceResult]] = []
        for result in results:
            draft = result.piece.draft
            if not draft or (result.stays and not _is_among(draft.body, stored)):
                self._find_carrier(guide, result)
                continue
            result.stays = ""
            first = texts.setdefault(f"{draft.triggers}{draft.body}", result)
            if first is not result:
                repeats.append((result, first))
            elif _is_among(draft.body, decided):
                result.stays = LEFT
            elif record_of(draft).text in own or not self._is_copy(guide, result, draft):
                fresh.append((result, draft))
        archived = self._store(guide, fresh, known)
        for result, first in repeats:
            result.stays, result.memory, result.file = first.stays, first.memory, first.file
        return GuideResult(guide, results, archived)

    def _find_carrier(self, guide: Guide, result: PieceResult) -> None:
        """A person or their agent may have found a trigger for a piece for which DD found none."""
        for entry in self._citing[guide.path] if result.stays != MARKUP else ():
            if _is_within(result.piece.text, entry.memory.body):
                entry = self._accepted(entry) if self._accept else entry
                result.stays, result.memory, result.file = "", entry.memory, entry.name

    def _sections_of(
        self, guide: Guide, pieces: list[GuidePiece]
    ) -> tuple[list[Members], list[set[str]]]:
        """The sections that the guide's pieces may be, and the words of those a person settled."""
        texts = {record_of(piece.draft).text for piece in pieces if piece.draft}
        known, decided = [], []
        for members in self._known.get(guide.path, []):
            memory, record = members[-1].memory, record_of(members[-1].memory)
            in_use = any(sections.is_in_use(self._change, entry) for entry in members)
            if not record.gone and (not in_use or (is_edited(memory) and not record.adopted)):
                decided.append(_words(memory.body))
            # What was cut from the guide must not be mistaken for a rule that was added since.
            elif not record.moved or record.text in texts:
                known.append(members)
        for path in self._vanished:  # The guide may have been renamed.
            same = [each for each in self._known[path] if record_of(each[-1].memory).text in texts]
            self._known[path] = [each for each in self._known[path] if each not in same]
            known += same
        return known, decided

    def _is_copy(self, guide: Guide, result: PieceResult, draft: Memory) -> bool:
        """Teams keep a guide for each tool. Two memories of one rule would both arrive."""
        for entry, _ in self._said:
            if (entry.memory.body, entry.memory.triggers) == (draft.body, draft.triggers):
                result.memory, result.file = entry.memory, entry.name
                return True
        words = _words(draft.body)
        for entry, others in self._said if guide.loading == "always on" else ():
            record = record_of(entry.memory)
            is_namesake = bool(record.heading) and record.heading == record_of(draft).heading
            is_rival = guide.entry and not set(entry.memory.triggers).isdisjoint(draft.triggers)
            enough = (
                0 if is_rival and record.source in ROOT_GUIDES else _SOME if is_namesake else _HALF
            )
            if record.source != guide.path and len(words & others) >= enough * len(words):
                result.stays = f"as {record.source} says much the same"
                return True
        return False

    def _store(
        self, guide: Guide, fresh: list[tuple[PieceResult, Memory]], known: list[Members]
    ) -> int:
        """Create or update each draft's memory, and give the number that were archived."""
        change = self._change
        were_live = [_words(e.memory.body) for each in known for e in each if change.is_live(e)]
        pairs = sections.pair([draft for _, draft in fresh], [each[-1].memory for each in known])
        gone = [members for at, members in enumerate(known) if at not in pairs.values()]
        archived = sum(bool(sections.retire(change, members)) for members in gone)
        for at, (result, draft) in enumerate(fresh):
            if at in pairs:
                result.effect = self._update(known[pairs[at]], draft)
                entry = sections.current_memory(change, sections.reloaded(change, known[pairs[at]]))
            else:
                stem = guide.name or guide.path.rpartition("/")[2].removesuffix(".md")
                topic = sections.new_topic(stem, _topic_name(result.piece), self._taken)
                result.effect = sections.create(
                    change, draft, topic, _ADOPTED.format(path=guide.path)
                )
                [entry] = change.having("topic", topic)
            if entry is None:
                result.stays = LEFT
                continue
            # Text that arrived before must go on arriving when it is divided anew.
            was_live = _is_among(draft.body, were_live)
            if entry.memory.status == "candidate" and (
                self._accept or (was_live and result.effect != "unchanged")
            ):
                entry = self._accepted(entry)
                result.effect = "accepted" if result.effect == "unchanged" else result.effect
            result.memory, result.file = entry.memory, entry.name
            self._said.append((entry, _words(entry.memory.body)))
        return archived

    def _accepted(self, entry: Entry) -> Entry:
        if entry.memory.status == "candidate":
            review.accept(self._change, entry.name)
        return next(self._change.each(entry.name))

    def _update(self, members: Members, draft: Memory) -> str:
        last, record = record_of(members[-1].memory), record_of(draft)
        if last.adopted and last.text == record.text and last.heading == record.heading:
            # Triggers are chosen when the text changes, not each time that the code does.
            draft = with_record(draft, evolve(record, digest=last.digest))
        effect = sections.update(self._change, members, draft)
        entry = sections.reloaded(self._change, members)[-1]
        # A hold on a forbidden command comes and goes with that command. Any other is a person's.
        only_commands = all(each.on == ("run",) for each in members[-1].memory.triggers)
        if effect == "updated" and not is_edited(entry.memory) and (draft.hold or only_commands):
            self._change.put(entry, evolve(entry.memory, hold=draft.hold))
        return effect

    def moved_earlier(self, paths: set[str]) -> list[Memory]:
        entries = self._change.each(entry.name for entry in self._change.snapshot.live)
        records = [(entry.memory, record_of(entry.memory)) for entry in entries]
        return [memory for memory, record in records if record.moved and record.source in paths]

    def retire_vanished(self) -> int:
        gone = [members for path in self._vanished for members in self._known[path]]
        adopted = [members for members in gone if record_of(members[-1].memory).adopted]
        return sum(bool(sections.retire(self._change, members)) for members in adopted)


def _topic_name(piece: GuidePiece) -> str:
    """The heading, or the opening words below one such as "Notes", which many pieces share."""
    heading = re.sub(r" \(.*\)$", "", piece.heading)
    return heading if topic_words(heading) else " ".join(piece.text.split()[:5])


def _is_within(text: str, body: str) -> bool:
    return " ".join(text.split()) in " ".join(body.split())


def _words(text: str) -> set[str]:
    """Pairs of neighbouring words, which two texts share only if one was copied from the other."""
    words = re.findall(r"\w+", text.lower())
    return {" ".join(words[at : at + 2]) for at in range(max(len(words) - 1, 1))}


def _is_among(text: str, others: list[set[str]]) -> bool:
    """Whether the texts that have these words say nearly all that `text` does."""
    words = _words(text)
    return len(words.intersection(set().union(*others))) >= _MOSTLY * len(words)
