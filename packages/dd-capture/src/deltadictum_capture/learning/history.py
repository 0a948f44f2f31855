"""Lessons in git history: commits that were reverted, and files that change together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log2
from pathlib import Path, PurePosixPath

from attrs import frozen

from deltadictum_capture.learning.lesson import (
    Lesson,
    as_line,
    lesson_id,
    new_draft,
    redacted,
)
from deltadictum_core.api import git
from deltadictum_core.api.system import count

_COMMITS_READ = 2000
# A larger commit is a reformatting, a move or a merged branch, and says nothing of pairs.
_MOST_FILES = 30
_FEWEST_TOGETHER, _ENOUGH_DAYS, _LEAST_SHARE, _USUAL_SHARE = 5, 5, 0.8, 0.2
_MOST_PATHS = 3

_REVERT = re.compile(
    r"""(?i)revert(?:ed|s|ing)?(?:\([^)]*\))?[:\s]+["']?(.*?)["']?(?: \(#\d+\))?"""
)
_REVERTED_COMMIT = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_NO_REASON = re.compile(
    r"(?im)^\s*(?:This reverts commit .*|Reverts \S*#\d+|[A-Z]\w*(?:-\w+)+: .*|#.*|\* Revert .*"
    r"|-{2,}|Summary|Test Plan|[-*] \[.\] .*|.*Generated with .*|Made with .*)$|(?s:<!--.*?-->)"
)
_HOUSEKEEPING = re.compile(
    r"(?i)^(?:\w+\((?:deps|release)|docs?\b|merge\b|wip\b|revert\b)"
    r"|\b(?:bump|release|version packages|changelog|typo|accident|mistake|temporar|debug|unrelated)"
    r"|\b(?:separate|another|own) PR\b"
)
_VERSIONS = re.compile(
    r"(?i)\bbump|^(?:\w+(?:\(\w+\))?: )?(?:release|prepare|version|v?\d+\.\d)|\((?:deps|release)"
)
_BOT = re.compile(r"(?i)^(?:dependabot|renovate|github-actions|pre-commit-ci)")
_GENERATED = re.compile(r"(?i)(?:^|[/._])(?:generated|gen)[/.]")
_TEST = re.compile(
    r"(?i:(?:^|[/._-])(?:tests?|specs?|__tests__|snap\w*|fixtures?|fakes?|mocks?)[/._-])|Tests?\."
)
_LOCK = re.compile(r"[.-]lock\b|\.sum$|\.lockb$")
_LOG = re.compile(r"(?i)(?:^|/)(?:changelog|changes|history|news|release.?notes)[^/]*$")
_PROSE = (".md", ".mdx", ".rst", ".txt")
_DATA = (".json", ".yml", ".yaml", ".toml")


@frozen
class Commit:
    hash: str
    day: str
    subject: str
    body: str
    files: list[str]
    by_bot: bool


def read_commits(root: Path) -> list[Commit]:
    """The latest commits that changed the project, newest first."""
    options = ("-z", "--no-merges", "--no-renames", "--name-only", "--relative")
    shape = "--format=%x01%H%x02%as%x02%s%x02%b%x02%an%x02"
    log = git.git_text(root, "log", f"-{_COMMITS_READ}", "--no-show-signature", *options, shape)
    commits = []
    for parts in (entry.split("\2") for entry in log.split("\1")):
        names = (name.lstrip("\n") for name in parts[-1].split("\0"))
        files = [name for name in names if name and not name.startswith(".dd/")]
        if len(parts) == 6 and files:
            commits.append(
                Commit(parts[0], parts[1], parts[2], parts[3], files, bool(_BOT.search(parts[4])))
            )
    return commits


def revert_lessons(commits: list[Commit], files: set[str]) -> Iterator[Lesson]:
    """`files` are the project's today."""
    changes = Counter(name for commit in commits for name in commit.files)
    for at, commit in enumerate(commits):
        if not (found := _REVERT.fullmatch(commit.subject.strip())):
            continue
        tried = re.sub(r'"? \(#\d+\)"?', "", found[1]).rstrip(".")
        paths = [name for name in commit.files if name in files and _is_handwritten(name)]
        came_back = any(tried in later.subject for later in commits[:at])
        if tried and paths and not came_back and not _HOUSEKEEPING.search(tried):
            # The files that change least are the most particular to the approach.
            paths = sorted(paths, key=lambda name: (changes[name], name))[:_MOST_PATHS]
            yield _revert_lesson(commit, tried, paths, at)


def _is_handwritten(name: str) -> bool:
    return not (_TEST.search(name) or _LOCK.search(name) or name.endswith(_PROSE))


def _revert_lesson(commit: Commit, tried: str, paths: list[str], age: int) -> Lesson:
    tried, reason = redacted(tried), as_line(redacted(_NO_REASON.sub("", commit.body)), 600)
    original = _REVERTED_COMMIT.search(commit.body)
    what = f"Commit {commit.hash[:10]} ({commit.day}) reverted " + (
        f"{original[1][:10]}, {tried}." if original else f"this: {tried}."
    )
    title = f"Tried and reverted: {tried}"
    body = f"{what} {reason or 'It gave no reason: find out why before trying that again.'}"
    trigger = {"on": ["edit", "write"], "paths": [_as_glob(path) for path in paths]}
    why = "The code no longer shows what was tried."
    score = 2.2 if len(reason) > 40 and not _HOUSEKEEPING.search(reason) else 1.1
    return Lesson(
        ids=(lesson_id("revert", commit.hash),),
        source="revert",
        sessions=0,
        summary=as_line(title),
        evidence=tuple(filter(None, (as_line(what), as_line(reason, 300)))),
        draft=new_draft("reverted", "failed_approach", title, body, why, [trigger]),
        subject=tried,
        score=score - 0.5 * age / _COMMITS_READ,
    )


def _as_glob(path: str) -> str:
    return re.sub(r"[*{}]", "?", path)  # A glob cannot quote these.


def companion_lessons(commits: list[Commit], files: set[str]) -> Iterator[Lesson]:
    """One lesson for each group of files that change together, led by its surest pair."""
    commits = [it for it in commits if len(it.files) <= _MOST_FILES and not _is_routine(it)]
    touching: dict[str, list[Commit]] = defaultdict(list)
    for commit in commits:
        for name in files.intersection(commit.files):
            touching[name].append(commit)
    pairs = [
        (score, name, other)
        for name, own in touching.items()
        if len(own) >= _FEWEST_TOGETHER and not _only_follows(name)
        for other in touching.keys() & {each for commit in own for each in commit.files} - {name}
        if (score := _pair_score(name, other, touching, len(commits)))
    ]
    used: set[str] = set()
    for score, name, other in sorted(pairs, key=lambda pair: (-pair[0], pair[1:])):
        if name not in used:
            others = [each for _, first, each in pairs if first == name]
            used.update(others, [name])
            yield _companion_lesson(name, other, sorted({*others} - {other}), touching[name], score)


def _is_routine(commit: Commit) -> bool:
    """Whether it is a release or an upgrade, in which a tool changes every file with a version."""
    return commit.by_bot or bool(_VERSIONS.search(commit.subject))


def _only_follows(name: str) -> bool:
    """Whether it is a test, a changelog or a generated file, which only follow changes."""
    return any(pattern.search(name) for pattern in (_TEST, _LOCK, _LOG, _GENERATED))


def _pair_score(name: str, other: str, touching: dict[str, list[Commit]], total: int) -> float:
    """How surely `other` must change when `name` does; 0 if that is no rule."""
    own = touching[name]
    both = [commit for commit in own if other in commit.files]
    share = len(both) / len(own)
    # A changelog changes with everything.
    changes_anyway = len(touching[other]) - len(both) > _USUAL_SHARE * (total - len(own))
    if len(both) < _FEWEST_TOGETHER or share < _LEAST_SHARE or changes_anyway:
        return 0
    # Within a few days, they may only be the files of one feature.
    spread = min(len({commit.day for commit in both}) / _ENOUGH_DAYS, 1)
    return (0.8 + log2(len(both)) / 2.5) * share**2 * spread * _surprise(name, other)


def _surprise(name: str, other: str) -> float:
    """How likely it is that nothing else would tell an agent of the second file."""
    first, second = PurePosixPath(name), PurePosixPath(other)
    if _LOCK.search(other):  # A package manager keeps its own up to date, but not one for a page.
        return 1 if name.endswith(_PROSE) else 0.45
    if _TEST.search(other) or (name.endswith(_PROSE) and not other.endswith((*_PROSE, *_DATA))):
        return 0.45  # Tests are expected, and it is the page that follows the code.
    is_code = first.suffix == second.suffix and not name.endswith((*_PROSE, *_DATA))
    is_copy = first.name == second.name
    # A compiler or a test usually finds the second of two source files.
    return 0.6 if is_code and not is_copy else 1


def _companion_lesson(
    name: str, other: str, rest: list[str], own: list[Commit], score: float
) -> Lesson:
    alone = [commit for commit in own if other not in commit.files]
    history = (
        f"{len(own) - len(alone)} of the {len(own)} commits that changed {name} changed {other}."
    )
    latest = [f"{it.hash[:10]} {as_line(redacted(it.subject), 80)}" for it in alone[:1]]
    tripped = f"The check would have tripped on {count(len(alone), 'commit')}"
    evidence = [history, ", most recently ".join([tripped, *latest]) + "."]
    evidence += (
        [f"These nearly always changed too: {', '.join(rest[:_MOST_PATHS])}"] if rest else []
    )
    title = f"{name} changes with {other}"
    trigger = {"on": ["edit", "write"], "paths": [_as_glob(name)]}
    body = f"When you change {name}, change {other} to match. {history}"
    draft = new_draft("together", "procedure", title, body, "Only git history shows it.", [trigger])
    draft["topic"] = new_draft("together", "", PurePosixPath(name).name, "", "", [])["topic"]
    draft["check"] = {
        "paths": trigger["paths"],
        "also_change": [_as_glob(other)],
        "say": f"{other} nearly always changes with this file.",
    }
    ids = [lesson_id("companion", f"{name}\0{each}") for each in (other, *rest)]
    ids += [lesson_id("companion", f"{each}\0{name}") for each in (other, *rest)]
    summary = f"{title} ({len(own) - len(alone)} of {len(own)} commits)"
    return Lesson(tuple(ids), "companion", 0, summary, tuple(evidence), draft, title, score)
