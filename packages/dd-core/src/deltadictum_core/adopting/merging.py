"""Bringing the store in step with the pieces of each guide, without undoing what a person did."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from attrs import define, evolve

from deltadictum_core.adopting.drafts import GuidePiece
from deltadictum_core.adopting.guides import ROOT_GUIDES, Guide
from deltadictum_core.adopting.passages import MARKUP
from deltadictum_core.adopting.vocabulary import topic_words
from deltadictum_core.importing import sections
from deltadictum_core.importing.markdown import LineRange
from deltadictum_core.importing.records import is_edited, record_of, with_record
from deltadictum_core.importing.sections import Members
from deltadictum_core.model.memory import Memory, Status
from deltadictum_core.store import review
from deltadictum_core.store.store import Entry
from deltadictum_core.store.transaction import Transaction

LEFT = "as a person chose"
_ADOPTED = "adopted from {path}; accept it if it should arrive at these triggers"
# Shares of a text that another must have too: to be the same, to be a copy of it, and to be an
# older copy under the same heading.
_MOSTLY, _HALF, _SOME = 0.8, 0.5, 0.1


@define(eq=False)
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
        return self.memory is not None and self.piece.is_in(self.memory.body)

    @property
    def carried_lines(self) -> tuple[LineRange, ...]:
        """Its text's lines, and its headings' if the memory's title still repeats them."""
        has_title = self.memory is not None and self.piece.title in self.memory.title
        return self.piece.own + self.piece.titled if has_title else self.piece.own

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


class Merger:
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
        cut = [entry for entry in change.snapshot.live if record_of(entry.memory).moved]
        last = [each[-1] for known in self._known.values() for each in known if self._is_left(each)]
        # For finding copies: what was cut from any guide or turned down, then what each one says.
        self._said: list[tuple[Entry, set[str]]] = [
            (entry, _words(entry.memory.body))
            for entry in cut + last
            if record_of(entry.memory).adopted
        ]

    def _is_left(self, members: Members) -> bool:
        """Whether a person rejected or archived what a section became."""
        in_use = any(sections.is_in_use(self._change, entry) for entry in members)
        return not (in_use or record_of(members[-1].memory).gone)

    def merge(self, guide: Guide, pieces: list[GuidePiece]) -> GuideResult:
        results = [PieceResult(piece, piece.stays) for piece in pieces]
        known, decided = self._sections_of(guide, pieces)
        own = {record_of(members[-1].memory).text for members in known}
        stored = _words_of(members[-1] for members in known)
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
            elif record_of(draft).text in own:
                fresh.append((result, draft))
            elif _is_among(draft.body, decided):
                result.stays = LEFT
            elif not self._is_copy(guide, result, draft):
                fresh.append((result, draft))
        archived = self._store(guide, fresh, known)
        for result, first in repeats:
            result.stays, result.memory, result.file = first.stays, first.memory, first.file
        return GuideResult(guide, results, archived)

    def _find_carrier(self, guide: Guide, result: PieceResult) -> None:
        """A person or their agent may have found a trigger for a piece for which DD found none."""
        for entry in self._citing[guide.path] if result.stays != MARKUP else ():
            if result.piece.is_in(entry.memory.body):
                [entry] = self._change.each(entry.name)  # An earlier piece may have accepted it.
                if self._accept and entry.memory.status == "candidate":
                    entry, result.effect = self._accepted(entry), "accepted"
                result.stays, result.memory, result.file = "", entry.memory, entry.name

    def _sections_of(
        self, guide: Guide, pieces: list[GuidePiece]
    ) -> tuple[list[Members], set[str]]:
        """The sections that the guide's pieces may be, and the words of those a person settled."""
        drafts = [piece.draft for piece in pieces if piece.draft]
        texts = {record_of(draft).text for draft in drafts}
        known, decided = [], []
        for members in self._known.get(guide.path, []):
            memory, record = members[-1].memory, record_of(members[-1].memory)
            if self._is_left(members) or (
                is_edited(memory) and not (record.adopted or record.gone)
            ):
                decided.append(members[-1])
            # What was cut from the guide must not be mistaken for a rule that was added since.
            elif not record.moved or record.text in texts or _is_reworded_in(drafts, memory):
                known.append(members)
        for path in self._vanished:  # The guide may have been renamed.
            same = [each for each in self._known[path] if record_of(each[-1].memory).text in texts]
            self._known[path] = [each for each in self._known[path] if each not in same]
            known += same
        return known, _words_of(decided)

    def _is_copy(self, guide: Guide, result: PieceResult, draft: Memory) -> bool:
        """Teams keep a guide for each tool. Two memories of one rule would both arrive."""
        for entry, _ in self._said:
            if (entry.memory.body, entry.memory.triggers) == (draft.body, draft.triggers):
                if sections.is_in_use(self._change, entry):
                    result.memory, result.file = entry.memory, entry.name
                else:
                    result.stays = LEFT
                return True
        words = _words(draft.body)
        for entry, others in self._said if guide.loading == "always on" else ():
            record = record_of(entry.memory)
            if (
                guide.entry
                and record.source in ROOT_GUIDES
                and _share_a_trigger(entry.memory, draft)
            ):
                enough = 0.0  # Each tool's guide has its own words for the same moment.
            else:
                enough = _SOME if record.heading == record_of(draft).heading != "" else _HALF
            if record.source != guide.path and len(words & others) >= enough * len(words):
                result.stays = f"as {record.source} says much the same"
                return True
        return False

    def _store(
        self, guide: Guide, fresh: list[tuple[PieceResult, Memory]], known: list[Members]
    ) -> int:
        """Create or update each draft's memory, and give the number that were archived."""
        change = self._change
        were_live = _words_of(entry for each in known for entry in each if change.is_live(entry))
        pairs = sections.pair([draft for _, draft in fresh], [each[-1].memory for each in known])
        gone = [members for at, members in enumerate(known) if at not in pairs.values()]
        archived = sum(bool(sections.retire(change, members)) for members in gone)
        for at, (result, draft) in enumerate(fresh):
            # Text that arrived before must go on arriving when it is divided anew.
            was_live = _is_among(draft.body, were_live)
            if at in pairs:
                result.effect = self._update(known[pairs[at]], draft)
                entry = sections.current_memory(change, sections.reloaded(change, known[pairs[at]]))
            else:
                status: Status = "active" if self._accept or was_live else "candidate"
                result.effect, entry = (
                    "new",
                    self._create(guide, result, evolve(draft, status=status)),
                )
            if entry is None:
                result.stays = LEFT
                continue
            goes_live = self._accept or (was_live and result.effect == "updated")
            if goes_live and entry.memory.status == "candidate":
                entry, result.effect = self._accepted(entry), "accepted"
            result.memory, result.file = entry.memory, entry.name
            self._said.append((entry, _words(entry.memory.body)))
        return archived

    def _create(self, guide: Guide, result: PieceResult, draft: Memory) -> Entry:
        stem = guide.name or guide.path.rpartition("/")[2].removesuffix(".md")
        topic = sections.new_topic(stem, _topic_name(result.piece), self._taken)
        sections.create(self._change, draft, topic, _ADOPTED.format(path=guide.path))
        return self._change.having("topic", topic)[0]

    def _accepted(self, entry: Entry) -> Entry:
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


def _is_reworded_in(drafts: list[Memory], cut: Memory) -> bool:
    """Whether a piece that was cut is back in other words, as after a merge with an edit of it."""
    old, heading = _words(cut.body), record_of(cut).heading
    texts = (_words(draft.body) for draft in drafts if record_of(draft).heading == heading)
    return any(len(old & new) >= _HALF * max(len(old), len(new)) for new in texts)


def _share_a_trigger(first: Memory, second: Memory) -> bool:
    """Whether they have one trigger in common, or fire on the same name."""
    mine, theirs = (
        {entry for trigger in memory.triggers for entry in (trigger, *trigger.symbols)}
        for memory in (first, second)
    )
    return not mine.isdisjoint(theirs)


def _topic_name(piece: GuidePiece) -> str:
    """The heading, or the opening words below one such as "Notes", which many pieces share."""
    heading = re.sub(r" \(.*\)$", "", piece.heading)
    return heading if topic_words(heading) else " ".join(piece.text.split()[:5])


def _words(text: str) -> set[str]:
    """Pairs of neighbouring words, which two texts share only if one was copied from the other."""
    words = re.findall(r"\w+", text.lower())
    return {" ".join(words[at : at + 2]) for at in range(max(len(words) - 1, 1))}


def _words_of(entries: Iterable[Entry]) -> set[str]:
    return {pair for entry in entries for pair in _words(entry.memory.body)}


def _is_among(text: str, others: set[str]) -> bool:
    """Whether the texts that have the words `others` say nearly all that `text` does."""
    words = _words(text)
    return len(words & others) >= _MOSTLY * len(words)
