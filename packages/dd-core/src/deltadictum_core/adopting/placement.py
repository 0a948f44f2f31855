"""Sorting a guide's passages into pieces, each of which stays there or leaves with its cues.

A rule leaves only for a trigger that its breach would meet. A description needs less: it arrives
at the files and identifiers that it names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from attrs import evolve, frozen

from deltadictum_core.adopting import vocabulary
from deltadictum_core.adopting.choosing import (
    COMMANDS,
    EVERY_TASK,
    NO_TRIGGER,
    SHORT_PASSAGE,
    Choice,
    CueChooser,
)
from deltadictum_core.adopting.cues import Cues, Reading, file_cues, globs_of
from deltadictum_core.adopting.guides import Guide
from deltadictum_core.adopting.passages import Passage, Section, read_sections, text_of
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.adopting.subjects import HeadingScope, subject_of
from deltadictum_core.importing.markdown import LineRange

# In characters. All that is said on a short subject arrives together: narrowing saves little.
_SHORT_SUBJECT = 1600
_LONG_TOPIC = 2500
_MOST_FILES_ON_REQUEST = 8


@frozen
class Placed:
    """Passages of one section that belong together, which leave unless `stays` says why not.

    Those that stay may have `cues` all the same: a last resort, if a memory has them already.
    """

    section: Section
    passages: tuple[Passage, ...]
    cues: Cues = frozenset()
    stays: str = ""
    is_rule: bool = False


def place(guide: Guide, repository: Repository) -> list[Placed]:
    """Every passage of the guide, in the order of the text.

    What stays is judged again without what left, as it will be once the guide is cut. Otherwise
    a second run could find more to adopt.
    """
    gone: list[Placed] = []
    cut: set[int] = set()
    is_english, sizes = vocabulary.is_english(guide.body), _sizes(guide)
    while True:
        placed = list(
            _place_once(guide, read_sections(guide.body, cut), sizes, repository, is_english)
        )
        if not (leaving := [each for each in placed if not each.stays]):
            return sorted(gone + placed, key=lambda each: each.passages[0].lines)
        gone += leaving
        needed = {passage.lead for each in placed if each.stays for passage in each.passages}
        passages = [passage for each in leaving for passage in each.passages]
        for passage in {*passages, *(each.lead for each in passages)} - needed:
            cut.update(range(*passage.lines) if passage else ())


def _sizes(guide: Guide) -> Counter[LineRange | None]:
    """The characters under each heading and, for None, in all, as they were before any cut."""
    sections, sizes = read_sections(guide.body), Counter[LineRange | None]()
    for section in sections:
        for key in (None, *(each.heading.lines for each in section.trail)):
            sizes[key] += sum(len(each.text) for each in section.passages if not each.fixed)
        if heading := section.heading.words.replace("**", ""):
            below = [each for each in guide.cut if section.is_title or heading in each.title]
            sizes[section.heading.lines] += sum(len(memory.body) for memory in below)
    sizes[None] += sum(len(memory.body) for memory in guide.cut)
    return sizes


def _place_once(
    guide: Guide,
    sections: list[Section],
    sizes: Counter[LineRange | None],
    repository: Repository,
    is_english: bool,
) -> Iterator[Placed]:
    whole = HeadingScope(file_cues(guide.scope.paths), sizes[None])
    if guide.name and guide.loading == "always on":
        whole = subject_of(re.sub(r"[-_/]", " ", guide.name), whole.size, whole, repository)
    subjects: dict[Section | None, HeadingScope] = {}
    for section in sections:
        subject = subjects.get(section.parent, whole)
        if guide.name or not section.is_title:
            size = sizes[section.heading.lines]
            text = text_of(section.passages)
            subject = subject_of(section.heading.words, size, subject, repository, text)
        is_wide = len(repository.covered(subject.globs)) > _MOST_FILES_ON_REQUEST
        if guide.loading == "manual" and is_wide:
            subject = whole  # Its author chose not to have it at every file of a kind.
        if not (guide.scope.paths or subject.is_moment) and _is_met_anywhere(section):
            subject = whole
        subjects[section] = subject
        yield from _place_section(CueChooser(guide, section, subject, repository, is_english))


def _is_met_anywhere(section: Section) -> bool:
    """Tests are run without one being opened, and "TDD" is broken by writing none."""
    heading = section.heading.words
    return bool(vocabulary.RUNNING_TESTS.search(heading) or vocabulary.EVERY_TASK.search(heading))


def _place_section(chooser: CueChooser) -> Iterator[Placed]:
    section, subject = chooser.section, chooser.subject

    def placed(passages: list[Passage], choice: Choice) -> Placed:
        if isinstance(choice, str):
            return Placed(section, tuple(passages), stays=choice)
        is_rule = chooser.is_rule(passages, chooser.read(passages))
        cues = chooser.within_scope(choice)
        if is_rule:
            return Placed(section, tuple(passages), cues, is_rule=True)
        stays = NO_TRIGGER if chooser.is_vague(cues) else ""
        return Placed(section, tuple(passages), chooser.deferred(passages, cues), stays)

    is_short = (
        bool(subject.cues) and subject.size <= _SHORT_SUBJECT and not chooser.only_lists_files()
    )
    decided: dict[Cues, list[Passage]] = defaultdict(list)
    general: list[Passage] = []
    described = general if is_short else []
    yield from (placed([each], each.fixed) for each in section.passages if each.fixed)
    for unit in _units(chooser):
        reading = chooser.read(unit)
        if chooser.is_map_entry(unit, reading):
            described += unit
        elif chooser.is_needed_beforehand(unit, reading):
            yield placed(unit, COMMANDS)
        elif reading.is_decided and not is_short:
            decided[reading.deciding] += unit
        elif not chooser.is_rule(unit, reading):
            described += unit
        elif reading.every_task and not chooser.guide.scope.paths:
            yield placed(unit, EVERY_TASK)
        elif subject.cues:
            orders = _orders_in(unit, chooser) if subject.globs else unit
            general += orders
            described += [passage for passage in unit if passage not in orders]
        else:
            yield placed(unit, chooser.by_usage(unit, reading))
    for deciding, unit in decided.items():
        yield placed(unit, chooser.decided(unit, evolve(chooser.read(unit), deciding=deciding)))
    if general := sorted(general, key=lambda passage: passage.lines):
        yield placed(general, chooser.by_subject(general))
    if not is_short and (described := sorted(described, key=lambda passage: passage.lines)):
        yield placed(described, chooser.described(described))


def _units(chooser: CueChooser) -> list[list[Passage]]:
    """Prose on one topic is judged as a whole, and each item of a list alone."""
    passages = [passage for passage in chooser.section.passages if not passage.fixed]
    prose = [passage for passage in passages if not passage.is_item]
    has_topic = vocabulary.topic_words(chooser.section.heading.words)
    if not (has_topic and prose) or len(text_of(prose)) > _LONG_TOPIC:
        return [[passage] for passage in passages]
    # A list that only adds to a rule against something belongs to that rule.
    whole = chooser.read(passages)
    is_one_rule = whole.is_decided and not whole.undecided and not globs_of(whole.deciding)
    if is_one_rule and len(text_of(passages)) <= _LONG_TOPIC and chooser.read(prose).is_decided:
        return [passages]
    return [prose, *([passage] for passage in passages if passage.is_item)]


def _orders_in(unit: list[Passage], chooser: CueChooser) -> list[Passage]:
    """Of a long text, the passages that give orders, without their examples and reasons."""
    if len(text_of(unit)) <= SHORT_PASSAGE or not chooser.is_english:
        return unit
    readings = {passage: chooser.read([passage]) for passage in unit}
    if not any(reading.orders for reading in readings.values()):
        return [] if vocabulary.topic_words(chooser.section.heading.words) else unit
    return [passage for passage, reading in readings.items() if _is_order(passage, reading)]


def _is_order(passage: Passage, reading: Reading) -> bool:
    """A long account of some files, with a word of advice in it, belongs to those files."""
    is_account = len(passage.text) > SHORT_PASSAGE and reading.orders * 3 < reading.sentences
    names_things = bool(reading.files) or len(reading.symbols) > 1
    return bool(reading.orders) and not (is_account and names_things)
