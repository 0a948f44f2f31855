"""The pieces of a guide, each with the draft of its memory or the reason why it stays."""

import re
from collections.abc import Iterator

from attrs import frozen

from deltadictum_core.adopting.cues import Cues, globs_of, kinds_in
from deltadictum_core.adopting.guides import Guide
from deltadictum_core.adopting.passages import Passage, Section, text_of
from deltadictum_core.adopting.placement import Placed, place
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.adopting.vocabulary import CueKind, topic_words
from deltadictum_core.importing.markdown import LineRange
from deltadictum_core.importing.records import digest_of, short_hash, with_record
from deltadictum_core.importing.rules import NOT_DERIVABLE, evidence_of
from deltadictum_core.importing.scope import Scope
from deltadictum_core.importing.splitting import split
from deltadictum_core.model.memory import (
    BODY_LIMIT,
    TITLE_LIMIT,
    EventKind,
    ImportRecord,
    Kind,
    Memory,
    Trigger,
)

_ROOM_FOR_A_PART = len(" (part 99)")
_REMARK = re.compile(r" \([^()]*\)$")
_FILE_EVENTS: dict[CueKind, tuple[EventKind, ...]] = {
    "file": ("read", "edit", "write"),
    "change": ("edit", "write"),
    "new file": ("write",),
}


@frozen
class GuidePiece:
    """One piece of knowledge. `stays` says why it gets no memory, if it gets none.

    `lines` are its first and last in the file, from 1.
    `own` are the lines of the guide's body that `text` is made of. `headings` are those of the
    headings above it, and `titled` those that its title repeats.
    """

    title: str
    heading: str
    text: str
    lines: tuple[int, int]
    own: tuple[LineRange, ...]
    headings: tuple[LineRange, ...]
    titled: tuple[LineRange, ...] = ()
    draft: Memory | None = None
    stays: str = ""
    lead: str = ""

    def is_in(self, body: str) -> bool:
        """Whether `body` has all its text. Other items may stand between its `lead` and it."""
        return is_within(self.lead, body) and is_within(self.text.removeprefix(self.lead), body)


def is_within(text: str, body: str) -> bool:
    return " ".join(text.split()) in " ".join(body.split())


def pieces_of(guide: Guide, repository: Repository) -> list[GuidePiece]:
    return [
        piece for each in place(guide, repository) for piece in _pieces(guide, each, repository)
    ]


def _pieces(guide: Guide, placed: Placed, repository: Repository) -> Iterator[GuidePiece]:
    title, titled = _title(guide, placed.section)
    heading = placed.section.heading.words.replace("**", "")
    headings = (*(each.heading.lines for each in placed.section.trail), *placed.section.breaks)
    triggers = triggers_of(guide.scope, placed.cues, repository)
    number = 0
    # Of what stays, a person or their agent may find a trigger for any one passage.
    for passages in _packed(placed.passages) if triggers else [[it] for it in placed.passages]:
        own = tuple(each.lines for passage in passages for each in (passage, passage.lead) if each)
        text = text_of(passages)
        above = guide.rule.text.head.count("\n")
        lines = above + min(own)[0] + 1, above + max(own)[1]
        if not triggers:
            lead = passages[0].lead.text if passages[0].lead else ""
            yield GuidePiece(
                title, heading, text, lines, own, headings, titled, stays=placed.stays, lead=lead
            )
            continue
        if len(passages) == 1 and passages[0].is_item and not passages[0].lead:
            text = _without_list_mark(text)
        for part in split(text):
            number += 1
            numbered = f"{title} (part {number})" if number > 1 else title
            draft = _draft(guide, placed, numbered, part.text, triggers, _first_run(passages))
            yield GuidePiece(
                numbered, heading, part.text, lines, own, headings, titled, draft, placed.stays
            )


def _packed(passages: tuple[Passage, ...]) -> list[list[Passage]]:
    packs: list[list[Passage]] = []
    for passage in passages:
        if packs and len(text_of([*packs[-1], passage])) <= BODY_LIMIT:
            packs[-1].append(passage)
        else:
            packs.append([passage])
    return packs


def _without_list_mark(item: str) -> str:
    mark = re.match(r"\s*(?:[-*+\u2022]|\d+[.)])[ \t]+(?=\S)", item)
    return re.sub(rf"\n(?:\t| {{1,{mark.end()}}})", "\n", item[mark.end() :]) if mark else item


def _first_run(passages: list[Passage]) -> tuple[int, int]:
    """The first lines, from 1, that hold no other piece: cutting one must not make these stale."""
    start, end = passages[0].lines
    for passage in passages[1:]:
        if passage.lines[0] == end:
            end = passage.lines[1]
    return start + 1, end


def _title(guide: Guide, section: Section) -> tuple[str, tuple[LineRange, ...]]:
    """The headings above a piece, and the lines of those that the title repeats in full."""
    trail = [each for each in section.trail if not each.is_title]
    if guide.name and not any(topic_words(each.heading.words) for each in trail):
        trail = section.trail  # "Best practices" of what?
    names = [" ".join(re.sub(r"\*\*", "", each.heading.words).split()) for each in trail]
    # A remark in parentheses belongs to its own section's title, and is not paid for again below.
    remarked = [each for each in trail[:-1] if each.passages and _REMARK.search(each.heading.words)]
    pairs = zip(trail, names, strict=True)
    names = [_REMARK.sub("", name) if each in remarked else name for each, name in pairs]
    room = TITLE_LIMIT - _ROOM_FOR_A_PART
    while len(names) > 1 and len(": ".join(names)) > room:
        del names[0], trail[0]
    title = ": ".join(filter(None, names)) or (guide.name or guide.path)[-room:]
    repeated = [each for each in trail if not each.is_title and each not in remarked]
    whole = [each.heading.lines for each in repeated if len(title) <= room]
    return title[:room].strip(), (*whole, *section.breaks)


def _draft(
    guide: Guide,
    placed: Placed,
    title: str,
    body: str,
    triggers: tuple[Trigger, ...],
    lines: tuple[int, int],
) -> Memory:
    """The topic is chosen later, when the taken ones are known."""
    memory = Memory(
        id="",
        topic="",
        kind=_kind(placed),
        title=title,
        body=body,
        not_derivable=NOT_DERIVABLE,
        triggers=triggers,
        hold=any(cue.kind == "forbidden" for cue in placed.cues),
        evidence=(evidence_of(guide.source, guide.rule, lines),),
        status="candidate",
    )
    heading = placed.section.heading.words[:TITLE_LIMIT]
    record = ImportRecord(
        guide.path,
        "",
        heading,
        short_hash(body),
        digest_of(memory),
        adopted=True,
        position=lines[0],
    )
    return with_record(memory, record)


def _kind(placed: Placed) -> Kind:
    if any(cue.kind in ("output", "forbidden") for cue in placed.cues):
        return "trap"
    return "decision" if placed.is_rule else "fact"


def triggers_of(scope: Scope, cues: Cues, repository: Repository) -> tuple[Trigger, ...]:
    def entries(*kinds: CueKind) -> tuple[str, ...]:
        return tuple(sorted({cue.entry for cue in cues if cue.kind in kinds}))

    triggers, wider = list[Trigger](), list[str]()
    for kind, events in _FILE_EVENTS.items():
        if globs := repository.without_redundant(entries(kind), wider):
            left_out = (
                *scope.not_paths,
                *(_tests_among(globs, repository) if kind == "new file" else ()),
            )
            triggers.append(Trigger(events, tuple(sorted(globs)), not_paths=left_out))
            wider += globs
    covers_scope = scope.paths and entries("file") == tuple(sorted(scope.paths))
    if (symbols := entries("symbol")) and not covers_scope:
        on_text: tuple[EventKind, ...] = ("search", "edit", "write")
        triggers.append(Trigger(on_text, scope.paths, symbols, not_paths=scope.not_paths))
    if commands := entries("command", "forbidden"):
        triggers.append(Trigger(("run",), commands=commands))
    if tasks := [
        f"{each}:" for each in entries("forbidden") if re.fullmatch(r"ra(ils|ke) \w+", each)
    ]:
        triggers.append(Trigger(("run",), symbols=tuple(tasks)))  # `rails db` has `rails db:drop`.
    if tools := entries("tool"):
        triggers.append(Trigger(("tool",), tools=tools))
    if output := entries("output"):
        triggers.append(Trigger(("failure",), output=output))
    if keywords := entries("keyword"):
        triggers.append(Trigger(("prompt",), keywords=keywords))
    return tuple(triggers)


def _tests_among(globs: list[str], repository: Repository) -> list[str]:
    """The globs of tests that stand beside the code in an area. A new one starts no new work."""
    area, tests = repository.covered(globs), globs_of(kinds_in("tests", repository))
    beside = [glob for glob in tests if not area.isdisjoint(repository.covered([glob]))]
    return beside if len(area - repository.covered(beside)) * 4 > len(area) else []
