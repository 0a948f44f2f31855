"""What a section is about, from its heading and the headings above it."""

import re
from itertools import pairwise

from attrs import frozen

from deltadictum_core.adopting import vocabulary
from deltadictum_core.adopting.code_spans import SPAN, is_distinctive
from deltadictum_core.adopting.cues import (
    MOST_SHARE,
    Cues,
    error_phrase,
    file_cues,
    globs_of,
    kinds_in,
    named_files,
    read_cues,
)
from deltadictum_core.adopting.repository import Repository
from deltadictum_core.adopting.vocabulary import Cue

# A smaller folder is likely to hold a helper, whose rules bind its callers.
_FEWEST_FILES = 8
_MOST_USERS = 20
_MOST_DEPTH = 4
_MAJOR_SHARE = 0.05
_BETWEEN_PARTS = re.compile(r" (?:and|vs\.?|[ye]|et|und|и|및) | ?[&/] ?| \+ |, |[与和及、・と]")
_SCRIPTS = re.compile(r"scripts?/\*\*")
_WORKING_ON = re.compile(r"(?:writing|working (?:on|in|with))\b", re.IGNORECASE)


@frozen
class HeadingScope:
    """When the text under a heading applies. `size` counts the characters of all that text.

    `folders` share a name with the heading. That places a description, but may not place a rule.
    """

    cues: Cues = frozenset()
    size: int = 0
    folders: tuple[str, ...] = ()

    @property
    def globs(self) -> list[str]:
        return globs_of(self.cues)

    @property
    def is_moment(self) -> bool:
        return not self.globs and any(cue.kind in ("command", "output") for cue in self.cues)


def subject_of(
    heading: str, size: int, outer: HeadingScope, repository: Repository, text: str = ""
) -> HeadingScope:
    """A heading's own subject, narrowed to that of the section around it, or else that one.

    `text` is what stands directly below the heading.
    """
    named = named_files(heading, repository, outer.globs)
    if named and all(map(_SCRIPTS.fullmatch, named)):
        return HeadingScope(outer.cues, outer.size)  # They are run, and not opened.
    if named and repository.share_of_sources(named) <= MOST_SHARE:
        return HeadingScope(file_cues(named), size)
    # "Dependencies and Security" has a subject only if each part has one.
    parts = _BETWEEN_PARTS.split(re.sub(r"\([^()]*\)", "", heading))
    found = [_cues_of(part, outer, repository) for part in parts]
    if not all(found) and re.search(r"\D: ", heading):  # "Integration tests: placement and markers"
        found = [_cues_of(heading.partition(": ")[0], outer, repository)]
    cues = frozenset().union(*found)
    if all(found) and (outer.cues or not _is_belied(heading, cues, text, repository)):
        inside, around = repository.covered(globs_of(cues)), repository.covered(outer.globs)
        # A heading that covers most of the subject around it narrows nothing.
        is_the_same = bool(around) and len(inside & around) * 2 > len(around)
        return HeadingScope(cues, outer.size if is_the_same else size)
    if not outer.cues and (cues := _cues_of_text(heading, text, repository)):
        return HeadingScope(cues, size)
    folders = _folders(vocabulary.topic_words(heading), outer, repository)
    return HeadingScope(outer.cues, outer.size, tuple(folders))


def _is_belied(heading: str, cues: Cues, text: str, repository: Repository) -> bool:
    """Whether the text names files, and none where its heading seemed to point.

    "Styling" in a terminal program is not about the style sheets of its web site.
    """
    if vocabulary.TESTS.search(heading) or any(cue.kind != "file" for cue in cues):
        return False
    named = repository.covered(read_cues(text, repository, ()).files)
    return bool(named & repository.sources) and named.isdisjoint(repository.covered(globs_of(cues)))


def _cues_of_text(heading: str, text: str, repository: Repository) -> Cues:
    """Where the work that a heading names is done, if its text says so."""
    if vocabulary.RECIPE.search(heading):
        # Whoever forgets one of the steps has taken another.
        files = read_cues(text, repository, ()).files
        beside = [re.sub(r"[^/]+$", "*", file) for file in files if "/" in file]
        if len(files) > 1 and 0 < repository.share_of_sources(files) <= MOST_SHARE:
            return file_cues(files) | {Cue("new file", glob) for glob in beside}
    # "Registry", and then "Before adding a tool to `registry/`".
    folders = globs_of(read_cues(text.partition("\n\n")[0], repository, ()).deciding)
    words = set(vocabulary.topic_words(heading)) - vocabulary.SHARED_CONCERNS
    named = {glob for word in words for glob in repository.folders_named(word)}
    is_meant = named.issuperset(folders) and repository.share_of_sources(folders) <= MOST_SHARE
    return file_cues(folders if is_meant else ())


def _cues_of(heading: str, outer: HeadingScope, repository: Repository) -> Cues:
    words = vocabulary.topic_words(heading)
    for moment in vocabulary.MOMENTS:
        if moment.heading.fullmatch(" ".join(words)) or moment.phrase.search(heading):
            return moment.cues
    quoted = re.findall(r'["`]([^"`]+ [^"`]+)["`]', heading)
    if errors := [phrase for each in quoted if (phrase := error_phrase(each))]:
        return frozenset(Cue("output", phrase) for phrase in errors)
    for name in SPAN.findall(heading):
        users = repository.users(name)
        if outer.globs and is_distinctive(name) and 0 < len(users) <= _MOST_USERS:
            return file_cues(users) | {
                Cue("symbol", name),
                *(Cue("new file", g) for g in outer.globs),
            }
    own = [word for word in words if word not in vocabulary.SHARED_CONCERNS]
    kinds = kinds_in(SPAN.sub("", heading), repository)
    folders = _folders(own, outer, repository)
    if kinds:
        # "Integration tests" are the tests in a folder of that name.
        inner = [each for each in repository.within(folders, globs_of(kinds)) if _is_shallow(each)]
        kinds = file_cues(inner) or kinds
        if not outer.globs:
            return kinds
        return file_cues(repository.narrowed(globs_of(kinds), outer.globs))
    is_large = len(repository.covered(folders)) >= _FEWEST_FILES
    # "Schema awareness" is about the code that uses the schema, wherever that is.
    names = [re.sub(r"[_-]", "", folder.lower()) for folder in folders]
    is_all_named = any(all(word.removesuffix("y") in name for word in words) for name in names)
    is_role = _names_a_role(heading, words) and words[-1] in "".join(names)
    only_narrows = bool(outer.globs) and len(words) <= 3
    # A small folder may share a word with the heading by chance.
    is_major = len(repository.covered(folders)) >= _MAJOR_SHARE * len(repository.files)
    is_meant = is_all_named and (is_major or bool(_WORKING_ON.match(heading)))
    is_sure = is_meant or is_role or only_narrows
    return file_cues(folders) if is_large and is_sure else frozenset()


def _names_a_role(heading: str, words: list[str]) -> bool:
    """True of "React components", but not of "Branching model" or "Git hooks"."""
    if not words or words[-1] not in vocabulary.ROLES or {"git", "commit", "ci"} & set(words):
        return False
    return len(words) == 1 or f"{words[-1]}s" in heading.lower()


def _is_shallow(folder: str) -> bool:
    """Deep in a large tree, some folder has almost any name."""
    return folder.count("/") <= _MOST_DEPTH


def _folders(words: list[str], outer: HeadingScope, repository: Repository) -> list[str]:
    """The folders named by two neighbouring words, or else by single ones."""
    single = [word for word in words if not kinds_in(word, repository)]
    for names in (["".join(pair) for pair in pairwise(words)], single):
        found = [glob for name in names for glob in repository.folders_named(name)]
        found = repository.within(found, outer.globs) if outer.globs else found
        if not any(map(vocabulary.TESTS.search, [*words, *outer.globs])):
            found = [glob for glob in found if not re.search(r"(?:^|/)(?:tests?|docs?)/", glob)]
        if found and len(found) <= 6 and repository.share_of_sources(found) <= MOST_SHARE:
            return found
    return []
