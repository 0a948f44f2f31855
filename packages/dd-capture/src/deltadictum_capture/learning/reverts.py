"""Commits that were reverted, as abandoned approaches."""

import re
from collections import Counter
from collections.abc import Iterator

from deltadictum_capture.learning.calls import as_glob, on_edits
from deltadictum_capture.learning.history import COMMITS_READ, LOCK, PROSE, TEST, Commit
from deltadictum_capture.learning.lesson import Lesson, as_line, lesson_id, new_draft, redacted

_MOST_PATHS = 3
_REVERT = re.compile(
    r"""(?i)revert(?:ed|s|ing)?(?:\([^)]*\))?[:\s]+["']?(.*?)["']?(?: \(#\d+\))?"""
)
_REVERTED_COMMIT = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_NO_REASON = re.compile(
    r"(?im)^\s*(?:This reverts commit .*|Reverts \S*#\d+|[A-Z]\w*(?:-\w+)+: .*|#.*|\* Revert .*"
    r"|-{2,}|Summary|Test Plan|[-*] \[.\] .*|.*Generated with .*|Made with .*)$|(?s:<!--.*?-->)"
)
_NO_APPROACH = re.compile(
    r"(?i)^(?:\w+\((?:deps|release)|docs?\b|merge\b|wip\b|revert\b)"
    r"|\b(?:bump|release|version packages|changelog|typo|debug)|^(?:[\w-]+ ){0,2}changes?$"
)
# The change was in the wrong place or came too early, and nothing was wrong with it.
_HOUSEKEEPING = re.compile(
    r"(?i)\b(?:accident|mistake|temporar|unrelated|unintended|re-?land|out of scope)"
    r"|\b(?:separate|another|own|wrong|this|docs) (?:PR|branch) ?(?:$|[#.,]|should)"
)
_HARM = re.compile(
    r"(?i)\b(?:because|caus|br[eo]a?k|regress|fail|crash|slow|leak|hang|deadlock|flak|bug"
    r"|wrong|incorrect|incompatib|can't|cannot|turn(?:s|ed) out|(?:not|\w+n't) work)"
)
_REFERENCE = re.compile(r"(?i)(?:see:? )?https?://\S+|\breverts? \S*#\d+\.?")


def revert_lessons(commits: list[Commit], files: set[str]) -> Iterator[Lesson]:
    """`files` are the project's today."""
    changes = Counter(name for commit in commits for name in commit.files)
    for at, commit in enumerate(commits):
        if not (found := _REVERT.fullmatch(commit.subject.strip())):
            continue
        tried = re.sub(r'"? \(#\d+\)"?', "", found[1]).rstrip(".")
        paths = [name for name in commit.files if name in files and _is_handwritten(name)]
        came_back = any(tried in later.subject for later in commits[:at])
        message = f"{tried}\n{commit.body[:300]}"
        is_chore = _NO_APPROACH.search(tried) or _HOUSEKEEPING.search(message)
        if tried and paths and not came_back and not is_chore:
            # The files that change least are the most particular to the approach.
            paths = sorted(paths, key=lambda name: (changes[name], name))[:_MOST_PATHS]
            yield _revert_lesson(commit, tried, paths, at)


def _is_handwritten(name: str) -> bool:
    return not (TEST.search(name) or LOCK.search(name) or name.endswith(PROSE))


def _reason_score(reason: str) -> float:
    """Only the harm that an approach did tells an agent whether to try it again."""
    if _HARM.search(reason):
        return 2.3
    return 1.4 if len(_REFERENCE.sub("", reason)) > 20 else 1.1


def _revert_lesson(commit: Commit, tried: str, paths: list[str], age: int) -> Lesson:
    tried, reason = redacted(tried), as_line(redacted(_NO_REASON.sub("", commit.body)), 600)
    original = _REVERTED_COMMIT.search(commit.body)
    what = f"Commit {commit.hash[:10]} ({commit.day}) reverted " + (
        f"{original[1][:10]}, {tried}." if original else f"this: {tried}."
    )
    title = f"Tried and reverted: {tried}"
    body = f"{what} {reason or 'It gave no reason: find out why before trying that again.'}"
    trigger = on_edits([as_glob(path) for path in paths])
    why = "The code no longer shows what was tried."
    return Lesson(
        ids=(lesson_id("revert", commit.hash),),
        source="revert",
        sessions=0,
        summary=as_line(title),
        evidence=tuple(filter(None, (as_line(what), as_line(reason, 300)))),
        draft=new_draft("reverted", "failed_approach", title, body, why, [trigger]),
        subject=tried,
        score=_reason_score(reason) - 0.5 * age / COMMITS_READ,
    )
