"""Choosing the cues for a group of passages, or the reason why it stays in the guide."""

import re
from collections.abc import Iterable
from functools import cached_property

from attrs import evolve, frozen

from deltadictum_core.adopting import code_spans, vocabulary
from deltadictum_core.adopting.cues import (
    MOST_SHARE,
    Cues,
    Reading,
    file_cues,
    globs_of,
    is_rare,
    kinds_in,
    read_cues,
    runners_of_tests,
)
from deltadictum_core.adopting.guides import Guide
from deltadictum_core.adopting.passages import Passage, Section, text_of
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.adopting.subjects import HeadingScope
from deltadictum_core.adopting.vocabulary import Cue, CueKind

# The cues, or why the passages stay.
Choice = Cues | str

EVERY_TASK = "as it applies to every task"
NO_TRIGGER = "as no trigger is sure to meet it"
COMMANDS = "as commands must be known beforehand"
MAP = "as a map of the repository"

# In characters.
SHORT_PASSAGE, _LONG_PASSAGE, _LONG_MAP_ENTRY = 500, 1000, 120
# In files. A text that names more is a map, and a new file in a larger area says little.
_MOST_NAMED, _FEW_DEFINERS, _MOST_DEFINERS, _SMALL_AREA = 6, 3, 8, 100
# With fewer users, or users all over, the past says little of where a helper is needed.
_FEWEST_USERS, _MOST_USER_FOLDERS, _MOST_USERS_LISTED = 5, 4, 15

_MAP_HEADING = re.compile(
    r"\b(?:map|structure|layout|director(?:y|ies)|finding|locations)\b", re.IGNORECASE
)
_ANY_PROGRAM = re.compile(r"\w+ (?:run|exec)|(?:ba)?sh|python3?|node|git \w+")
_CONDITION = re.compile(
    r"^(?:for|when|if|while|in|on)\b|\b(?:directly|full|whole|entire)\b", re.IGNORECASE
)
_HELPER = re.compile(r"\b(?:use|call)\b[^`.]{0,20}`([^`]+)`", re.IGNORECASE)


def _as(kind: CueKind, entries: Iterable[str]) -> Cues:
    return frozenset(Cue(kind, entry) for entry in entries)


def _without_hold(cues: Cues) -> Cues:
    return frozenset(Cue("command", cue.entry) if cue.kind == "forbidden" else cue for cue in cues)


@frozen
class CueChooser:
    """Chooses for the passages of one section.

    In a file that is loaded by path nothing stays: its globs are the trigger of last resort.
    """

    guide: Guide
    section: Section
    subject: HeadingScope
    repository: Repository
    is_english: bool

    @property
    def _can_stay(self) -> bool:
        return not self.guide.scope.paths

    @property
    def _area(self) -> list[str]:
        return self.subject.globs or list(self.subject.folders)

    @cached_property
    def _lists_orders(self) -> bool:
        """If most items of a list are orders, the others are too, with verbs that DD lacks."""
        items = [evolve(each, lead=None) for each in self.section.passages if each.is_item]
        return sum(bool(self.read([each]).orders) for each in items) * 2 > len(items)

    def read(self, passages: list[Passage]) -> Reading:
        return read_cues(text_of(passages), self.repository, tuple(self._area))

    def is_rule(self, passages: list[Passage], reading: Reading) -> bool:
        """In doubt a text is a rule, as all prose is in a language whose orders DD cannot see."""
        headings = [each.heading.words for each in self.section.trail[-2:] if not each.is_title]
        under_rules = any(map(vocabulary.RULES_HEADING.search, headings))
        text = text_of(passages)
        is_prose = len(code_spans.prose_and_code(text)[0]) * 4 > len(text)
        among_rules = self._lists_orders and all(passage.is_item for passage in passages)
        return bool(reading.orders) or (
            is_prose and (under_rules or among_rules or not self.is_english)
        )

    def is_map_entry(self, unit: list[Passage], reading: Reading) -> bool:
        """Whether this only says where files are, which is no news to an agent that opened one."""
        first = unit[0]
        if reading.orders or not first.is_item:
            return not reading.orders and len(reading.files) > _MOST_NAMED
        is_brief = (
            first.text.startswith("|") or len(" ".join(first.text.split())) <= _LONG_MAP_ENTRY
        )
        return is_brief and {cue.kind for cue in reading.deciding} == {"file"}

    def only_lists_files(self) -> bool:
        """Whether a guide's section is no more than a map of its folder."""
        passages = self.section.passages
        entries = (self.is_map_entry([each], self.read([each])) for each in passages)
        return self._can_stay and self.is_english and len(passages) > 2 and all(entries)

    def is_needed_beforehand(self, unit: list[Passage], reading: Reading) -> bool:
        """Whether this is a short order on how to run something, with no command to arrive at."""
        return self._can_stay and reading.how_to_run and len(text_of(unit)) <= SHORT_PASSAGE

    def within_scope(self, cues: Cues) -> Cues:
        """Adopting narrows a rule file's globs, and never goes beyond them."""
        if not (scope := self.guide.scope.paths):
            return cues
        files = {cue for cue in cues if cue.kind in ("file", "change", "new file")}
        inside = [_as(kind, self.repository.narrowed([glob], scope)) for kind, glob in files]
        return (cues - files).union(*inside) or file_cues(scope)

    def is_vague(self, cues: Cues) -> bool:
        """Whether all that a description has to go by is some new file in a large area."""
        new_files = self.repository.covered(cue.entry for cue in cues if cue.kind == "new file")
        return len(new_files) > _SMALL_AREA and not any(
            cue.kind in ("file", "change") for cue in cues
        )

    def deferred(self, passages: list[Passage], cues: Cues) -> Cues:
        """A long description of many files waits until one changes: most are only looked at."""
        if len(text_of(passages)) <= SHORT_PASSAGE:
            return cues
        wide = [
            glob for glob in globs_of(cues) if len(self.repository.covered([glob])) > _MOST_NAMED
        ]
        return cues - file_cues(wide) | _as("change", wide)

    def decided(self, passages: list[Passage], reading: Reading) -> Choice:
        """For a text that says itself when it applies."""
        forbidden = {cue.entry for cue in reading.deciding if cue.kind == "forbidden"}
        if forbidden and _can_hold(text_of(passages), reading, forbidden):
            return reading.deciding
        is_for_tests = reading.deciding == kinds_in("tests", self.repository)
        if self._can_stay and (forbidden or (is_for_tests and reading.commands)):
            return COMMANDS  # Without a hold it would arrive after the command had run.
        if (
            self._can_stay
            and self.repository.share_of_sources(globs_of(reading.deciding)) > MOST_SHARE
        ):
            return EVERY_TASK
        cues = _without_hold(reading.deciding)
        if self._can_stay and self.subject.globs and len(text_of(passages)) <= SHORT_PASSAGE:
            cues |= self.subject.cues if {cue.kind for cue in cues} == {"symbol"} else set()
        if not self.is_rule(passages, reading):
            return cues | _as("symbol", self._rare(reading))
        if not any(cue.kind in ("file", "symbol") for cue in cues):
            cues |= _as("change", [glob for glob in reading.files if "*" not in glob])
        others = [name for name in reading.symbols if Cue("symbol", f"{name}(") not in cues]
        return cues | _as("symbol", others)

    def by_subject(self, passages: list[Passage]) -> Choice:
        """For a text that applies wherever its heading does."""
        reading, text = self.read(passages), text_of(passages)
        cues = self.subject.cues | _without_hold(reading.deciding)
        if self.subject.is_moment:
            # The files and the plain words that a rule on commits names are its examples.
            return frozenset(
                cue for cue in cues if cue.kind != "symbol" or code_spans.is_distinctive(cue.entry)
            )
        if self._can_stay and (reading.commands or _is_how_to(text)):
            if _is_how_to(text):
                if not reading.commands or (len(text) <= SHORT_PASSAGE and not reading.deciding):
                    return COMMANDS
                cues |= _as(
                    "command",
                    [each for each in reading.commands if not _ANY_PROGRAM.fullmatch(each)],
                )
            if any(vocabulary.TESTS.search(each.heading.words) for each in self.section.trail):
                cues |= runners_of_tests(self.repository)
        cues |= _as("change", self._narrow_files(reading)[:_MOST_NAMED])
        if not self.is_rule(passages, reading):
            return cues | _as("symbol", self._rare(reading))
        # A rule about one module also binds its callers, wherever they are.
        modules = [glob for glob in self.subject.globs if "*" not in glob]
        defined = {name for module in modules for name in self.repository.defined_in(module)}
        provided = filter(
            code_spans.is_distinctive, defined.intersection(code_spans.names_in(text))
        )
        return cues | _as(
            "symbol", [*provided, *(reading.symbols if modules else self._rare(reading))]
        )

    def by_usage(self, passages: list[Passage], reading: Reading) -> Choice:
        """A rule to use a helper of the project applies where the helper is used so far."""
        repository = self.repository
        spans = _HELPER.findall(text_of(passages))
        names = [name for span in spans for name in code_spans.symbols_of(span)]
        users = {
            file for name in names if repository.definers(name) for file in repository.users(name)
        }
        folders = {re.sub(r"[^/]*(?=\.\w+$)", "*", file, count=1) for file in users}
        is_local = len(users) >= _FEWEST_USERS and len(folders) <= _MOST_USER_FOLDERS
        if not is_local or repository.share_of_sources(folders) > MOST_SHARE:
            return COMMANDS if reading.commands else NO_TRIGGER
        examples = "\n".join(code for _, code in code_spans.prose_and_code(text_of(passages))[1])
        calls = [call for call in code_spans.calls_in(examples) if is_rare(call, repository)]
        changed = users if len(users) <= _MOST_USERS_LISTED else folders
        return (
            _as("change", changed)
            | _as("new file", folders)
            | _as("symbol", [*reading.symbols, *calls])
        )

    def described(self, passages: list[Passage]) -> Choice:
        """For a text that gives no order."""
        reading, repository, subject = self.read(passages), self.repository, self.subject
        if subject.cues and not subject.globs:
            return self.by_subject(passages)
        if self._is_map(passages, reading):
            return self._new_work() if subject.globs else MAP
        if self._can_stay and _is_how_to(text_of(passages)):
            return self.by_subject(passages) if subject.cues else COMMANDS
        symbols = self._rare(reading)
        definers = {file for name in symbols for file in repository.definers(name)}
        named = self._narrow_files(reading)
        is_small = len(repository.covered(self._area)) <= _SMALL_AREA
        files = named or sorted(definers if len(definers) <= _MOST_DEFINERS else ())
        if not subject.cues:
            users = {file for name in symbols for file in repository.users(name)}
            known = users | repository.covered(named)
            files += [
                each for each in subject.folders if not known.isdisjoint(repository.covered([each]))
            ]
            if reading.commands and self._can_stay:
                return COMMANDS
            # What is said of a settings file, such as the formatter's, holds for the code.
            has_code = repository.share_of_sources(files) > 0
            if not (
                has_code and named == list(reading.files) and self._is_mostly_about_code(passages)
            ):
                return NO_TRIGGER
        elif not files and all(passage.is_item for passage in passages):
            # A list is often rules, put as facts.
            if self._can_stay:
                return self.by_subject(passages)
            if is_small and len(text_of(passages)) <= SHORT_PASSAGE:
                return _as("change", self._area) | _as("symbol", symbols)
        # Files that the text does not even name are a guess, which must be a cheap one.
        is_cheap = len(text_of(passages)) <= _LONG_PASSAGE and len(files) <= _FEW_DEFINERS
        kind: CueKind = "file" if named or is_cheap else "change"
        cues = _as(kind, files) | _as("symbol", symbols)
        return cues | self._new_work() if is_small or not files else cues

    def _rare(self, reading: Reading) -> list[str]:
        return [symbol for symbol in reading.symbols if is_rare(symbol, self.repository)]

    def _narrow_files(self, reading: Reading) -> list[str]:
        """The named files and folders, but for those that hold the whole subject or project."""
        repository, subject = self.repository, self.repository.covered(self.subject.globs)
        narrow = [
            g
            for g in reading.files
            if repository.share_of_sources([g]) <= MOST_SHARE / 2 or "*" not in g
        ]
        return [glob for glob in narrow if not (subject and repository.covered([glob]) >= subject)]

    def _is_mostly_about_code(self, passages: list[Passage]) -> bool:
        """A guide's opening is about the whole project, and an example about none of its names."""
        prose = [code_spans.prose_and_code(passage.with_lead)[0] for passage in passages]
        area = tuple(self._area)
        readings = [read_cues(text, self.repository, area) for text in prose if "`" in text]
        definers = self.repository.definers
        naming = [each for each in readings if each.files or any(map(definers, each.symbols))]
        is_opening = not self.guide.name and (self.section.is_title or not self.section.parent)
        return len(naming) * 2 >= len(passages) and not is_opening

    def _is_map(self, passages: list[Passage], reading: Reading) -> bool:
        entries = [each for each in passages if self.is_map_entry([each], self.read([each]))]
        looks_so = _MAP_HEADING.search(self.section.heading.words) or len(entries) * 2 > len(
            passages
        )
        return len(reading.files) > (2 if looks_so else _MOST_NAMED)

    def _new_work(self) -> Cues:
        """A new file in the area, or a request that names the heading's topic."""
        words = vocabulary.topic_words(self.section.heading.words)
        topic = " ".join(words[:2])
        is_phrase = len(words) > 1 and topic in self.section.heading.words.lower().replace("-", " ")
        places = {Cue("new file" if "*" in glob else "change", glob) for glob in self._area}
        return _as("keyword", [topic] if is_phrase else []) | places


def _can_hold(text: str, reading: Reading, forbidden: set[str]) -> bool:
    """A hold costs a turn, so the ban must be the rule's whole point, and spare the right way."""
    prose, blocks = code_spans.prose_and_code(text)
    first = re.split(r"(?<=[.!?])\s|\n\n", prose.lstrip("-*+ \n"))[0]
    is_outright = not _CONDITION.search(first) and any(
        each.split()[-1] in first for each in forbidden
    )
    spans = [span.split() for span in code_spans.SPAN.findall(text) if span.strip()]
    entries = [entry.split() for entry in forbidden]
    allowed = [words for words in spans if [words[0].rpartition("/")[2], *words[1:]] not in entries]
    holds_another = any(set(entry) <= set(words) for words in allowed for entry in entries)
    # A command that the text shows as well as bans is right somewhere.
    is_shown = bool(blocks) or len(spans) - len(allowed) > len(entries)
    # A trigger on `pytest` also fires on `uv run pytest`.
    is_wrapped = any(words[-1] in ("run", "exec", "npx", "uvx") for words in allowed)
    says_no_more = len(forbidden) == len(reading.deciding) and reading.orders <= 2
    return is_outright and says_no_more and not (holds_another or is_shown or is_wrapped)


def _is_how_to(text: str) -> bool:
    """Whether the text has a block of commands, or one on every line."""
    prose, blocks = code_spans.prose_and_code(text)
    in_prose = code_spans.commands_in(prose, [])
    has_block = code_spans.has_shell_block(blocks) or code_spans.commands_in("", blocks)
    return bool(has_block or (in_prose and text.count("\n") <= len(in_prose)))
