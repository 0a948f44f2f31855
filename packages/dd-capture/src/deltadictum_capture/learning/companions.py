"""Files that nearly always change together, as `also_change` checks."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from math import log2
from pathlib import Path, PurePosixPath
from posixpath import commonpath

from deltadictum_capture.learning.calls import as_glob, on_edits
from deltadictum_capture.learning.history import LOCK, PROSE, TEST, Commit
from deltadictum_capture.learning.lesson import (
    Lesson,
    as_line,
    lesson_id,
    new_draft,
    new_topic,
    redacted,
)
from deltadictum_core.api.system import count, read_inside

# A larger commit is a reformatting, a move or a merged branch, and says nothing of pairs.
_MOST_FILES = 30
_FEWEST_TOGETHER, _ENOUGH_DAYS, _LEAST_SHARE, _USUAL_SHARE = 5, 5, 0.8, 0.2
# So many commits are more than the making of one feature.
_HABIT = 15
_MOST_NAMED, _MOST_BYTES, _HEAD_BYTES = 3, 4 << 20, 400
# A second pair of the same shape, or with the same second file, tells a reader little more.
_REPEAT = 0.8

_VERSIONS = re.compile(
    r"(?i)\bbump|^(?:\w+(?:\(\w+\))?: )?(?:release|prepare|version|v?\d+\.\d)|\((?:deps|release)"
)
_GENERATED = re.compile(
    r"(?i)(?:^|[/._])(?:generated|gen|pb|pb2)[/.]|\.d\.ts$|\.jar$|(?:^|/)(?:gradlew|mvnw)[^/]*$"
)
_LANGUAGE = re.compile(
    r"(?i)[/._-](?:ar|cn|cs|da|de|en|es|fi|fr|gl|he|hi|hu|id|it|ja|jp|ko|nl|pl|pt|ro|ru|sv|th|tr|uk"
    r"|vi|zh)(?:[-_](?:[a-z]{2}|han[st]))?(?=[/.])"
)
_LOG = re.compile(r"(?i)(?:^|/)(?:changelog|changes|history|news|release.?notes)[^/]*$")
_SAYS_GENERATED = re.compile(rb"(?i)do not edit|auto-?generated|@generated|(?:is|was) generated")
_DATA = (".json", ".jsonc", ".yml", ".yaml", ".toml")
_ENTRY_POINTS = ("index", "__init__", "mod", "main", "lib")
_COMPILED = {".java", ".kt", ".go", ".rs", ".swift", ".cs", ".c", ".h", ".cpp"}
_SCRIPTS = {".ts", ".tsx", ".js", ".jsx", ".mjs", ".vue", ".svelte"}


def companion_lessons(root: Path, commits: list[Commit], files: set[str]) -> Iterator[Lesson]:
    """One lesson for each group of files that change together, led by its surest pair."""
    commits = [it for it in commits if len(it.files) <= _MOST_FILES and not _is_routine(it)]
    touching: dict[str, list[Commit]] = defaultdict(list)
    for commit in commits:
        for name in files.intersection(commit.files):
            touching[name].append(commit)
    pairs = [
        (score, name, other)
        for name, own in touching.items()
        if len(own) >= _FEWEST_TOGETHER and not _only_follows(name, files)
        for other in touching.keys() & {each for commit in own for each in commit.files} - {name}
        if (score := _pair_score(name, other, touching, len(commits)))
    ]
    found = {(name, other) for _, name, other in pairs}
    pairs = [it for it in pairs if not ((it[2], it[1]) in found and _is_original(it[2], it[1]))]
    used: set[str] = set()
    told: Counter[str] = Counter()
    for score, name, other in sorted(pairs, key=lambda pair: (-pair[0], pair[1:])):
        is_another_copy = other in used and PurePosixPath(name).name == PurePosixPath(other).name
        if name in used or is_another_copy or _says_generated(root, name):
            continue
        others = {each for _, first, each in pairs if first == name}
        used.update(others, [name])
        likenesses = (other, *_shapes(name, other))
        worth = score * _REPEAT ** max(told[each] for each in likenesses)
        told.update(likenesses)
        is_made = _GENERATED.search(other) or _says_generated(root, other)
        verb, rest = "regenerate" if is_made else "change", sorted(others - {other})
        own = _commits_of(name, other, touching)
        yield _companion_lesson(name, other, rest, own, verb, worth)


def _is_translation(name: str, files: Container[str]) -> bool:
    """Whether the project also has `name` in English, or a page without its language's code."""
    for code in _LANGUAGE.finditer(path := f"/{name}"):
        start, end = path[: code.start()], path[code.end() :]
        originals = [f"{start}{code[0][0]}en{end}"[1:]]
        if name.endswith((*PROSE, ".properties", ".resx")):
            # A README's translations are often kept in a folder.
            originals += [f"{start}{end}"[1:], f"{start.rpartition('/')[2]}{end}"]
        if any(each != name and each in files for each in originals):
            return True
    return False


def _is_original(name: str, copy: str) -> bool:
    """Whether `copy` looks like a variant of `name`, which people edit first."""
    first, second = PurePosixPath(name), PurePosixPath(copy)
    is_alike = first.suffix == second.suffix and second.stem.startswith(first.stem)
    return is_alike and len(name) < len(copy)


def _shapes(name: str, other: str) -> list[str]:
    """What a pair shares with others of its kind, such as each page and its template."""
    first, second = PurePosixPath(name), PurePosixPath(other)
    shapes = [f"{first.name} {second.name}"]
    if first.name.partition(".")[0] == second.name.partition(".")[0]:
        shapes.append(" ".join([*first.parent.parts[:2], *sorted([first.suffix, second.suffix])]))
    return shapes


def _says_generated(root: Path, name: str) -> bool:
    head = (read_inside(root.as_posix(), name, _MOST_BYTES) or b"")[:_HEAD_BYTES]
    return bool(_SAYS_GENERATED.search(head))


def _is_routine(commit: Commit) -> bool:
    """Whether it is a release or an upgrade, in which a tool changes every file with a version."""
    return commit.by_bot or bool(_VERSIONS.search(commit.subject))


def _only_follows(name: str, files: set[str]) -> bool:
    """Whether it is a test, a changelog, a generated file or a translation."""
    patterns = (TEST, LOCK, _LOG, _GENERATED)
    return any(pattern.search(name) for pattern in patterns) or _is_translation(name, files)


def _pair_score(name: str, other: str, touching: dict[str, list[Commit]], total: int) -> float:
    """How surely `other` must change when `name` does; 0 if that is no rule."""
    own = _commits_of(name, other, touching)
    both = [commit for commit in own if other in commit.files]
    share = len(both) / len(own)
    # A manifest may change with everything, which a few commits together cannot rule out.
    usual = _USUAL_SHARE if len(both) >= _HABIT else _USUAL_SHARE / 2
    changes_anyway = len(touching[other]) - len(both) > max(usual * (total - len(own)), 2)
    if len(both) < _FEWEST_TOGETHER or share < _LEAST_SHARE or changes_anyway:
        return 0
    # Within a few days, they may only be the files of one feature.
    spread = min(len({commit.day for commit in both}) / _ENOUGH_DAYS, 1)
    return (0.8 + log2(len(both)) / 2.5) * share**2 * spread * _surprise(name, other, len(both))


def _commits_of(name: str, other: str, touching: dict[str, list[Commit]]) -> list[Commit]:
    """A file's commits. If `other` is a translation, only those since it was begun."""
    own = touching[name]
    if not _is_translation(other, touching):
        return own
    return own[: 1 + max(at for at, commit in enumerate(own) if other in commit.files)]


def _surprise(name: str, other: str, together: int) -> float:
    """How likely it is that nothing else would tell an agent of the second file."""
    first, second = PurePosixPath(name), PurePosixPath(other)
    if LOCK.search(other):  # A package manager keeps its own up to date, but not one for a page.
        return 1 if name.endswith(PROSE) else 0.45
    if _LOG.search(other) and name.endswith(PROSE):
        return 0
    if TEST.search(other) or (name.endswith(PROSE) and not other.endswith((*PROSE, *_DATA))):
        return 0  # Tests are expected, and it is the page that follows the code.
    is_copy = first.name == second.name and first.stem not in _ENTRY_POINTS
    if is_copy or _GENERATED.search(other) or _is_translation(other, [name]):
        return 1
    if name.endswith(PROSE) and other.endswith(PROSE) and together < _HABIT:
        return 0.6  # Pages are often brought up to date in one sweep.
    if any(it.endswith((*PROSE, *_DATA)) for it in (name, other)):
        return 1
    # A compiler or a test usually finds the second of two files in one language.
    suffixes = {first.suffix, second.suffix}
    if suffixes <= _COMPILED:
        return 0.5
    if len(suffixes) > 1 and not suffixes <= _SCRIPTS:
        return 0.9
    return 0.7 if together >= _HABIT else 0.6


def _companion_lesson(
    name: str, other: str, rest: list[str], own: list[Commit], verb: str, score: float
) -> Lesson:
    alone = [commit for commit in own if other not in commit.files]
    history = (
        f"{len(own) - len(alone)} of the {len(own)} commits that changed {name} changed {other}."
    )
    latest = [f"{it.hash[:10]} {as_line(redacted(it.subject), 80)}" for it in alone[:1]]
    tripped = f"The check would have tripped on {count(len(alone), 'commit')}"
    evidence = [history, ", most recently ".join([tripped, *latest]) + "."]
    evidence += (
        [f"These nearly always changed too: {', '.join(rest[:_MOST_NAMED])}"] if rest else []
    )
    pair = f"{name} changes with {other}"
    trigger = on_edits([as_glob(name)])
    body = f"When you change {name}, {verb} {other} to match. {history}"
    body += "".join(f" {line}." for line in evidence[2:])
    folder = f"{commonpath([name, other])}/"
    title = f"Keep {other.removeprefix(folder)} in step with {name.removeprefix(folder)}"
    draft = new_draft("together", "procedure", title, body, "Only git history shows it.", [trigger])
    draft["topic"] = new_topic("together", PurePosixPath(name).name)
    draft["check"] = {
        "paths": trigger["paths"],
        "also_change": [as_glob(other)],
        "say": f"{other} nearly always changes with this file.",
    }
    ids = [lesson_id("companion", f"{name}\0{each}") for each in (other, *rest)]
    ids += [lesson_id("companion", f"{each}\0{name}") for each in (other, *rest)]
    summary = f"{pair} ({len(own) - len(alone)} of {len(own)} commits)"
    return Lesson(tuple(ids), "companion", 0, summary, tuple(evidence), draft, pair, score)
