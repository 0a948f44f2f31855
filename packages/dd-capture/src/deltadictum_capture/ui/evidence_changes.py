"""What happened to the files that made a memory stale or due: the text then and now."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import Literal

from attrs import frozen

from deltadictum_capture.ui.excerpts import clipped, is_binary
from deltadictum_capture.ui.state import State
from deltadictum_core.api import git
from deltadictum_core.api.delivery import FILE_BYTES, citation
from deltadictum_core.api.model import Evidence, Revisit
from deltadictum_core.api.store import (
    CitedVersion,
    Entry,
    cited_version,
    command_that_follows,
    due_revisits,
    lines_in,
    stale_evidence,
    text_lines,
)
from deltadictum_core.api.system import count, read_inside

_MOST_LINES, _AROUND = 400, 3

# A line's number, its text, and what became of it. A gap has no number.
Line = tuple[int | None, str, Literal["", "removed", "added"]]
Answer = Literal["", "verify", "follow", "give lines", "drop"]


@frozen
class EvidenceChange:
    """`number` is the item's place in the evidence, and `answer` what a person can do about it.

    `diff` is None where git never had the cited text. `lines` are where that text is now, and
    `file` has today's lines for a person who must say where it is.
    """

    number: int
    item: Evidence
    answer: Answer
    moved_to: str | None
    is_gone: bool
    lines: tuple[int, int] | None
    diff: list[Line] | None
    file: list[Line]


def evidence_changes(state: State, entry: Entry) -> list[EvidenceChange]:
    """A watched file that came due is shown as evidence is, and has no answer of its own."""
    memory, stale = entry.memory, stale_evidence(state.root, entry.memory)
    changes = [
        _change(state, number, item, answerable=not command_that_follows(memory, item))
        for number, item in enumerate(memory.evidence)
        if item in stale
    ]
    watched = [each for each in due_revisits(state.root, entry) if each.kind == "file_changed"]
    items = [_as_evidence(state.root, entry, each) for each in watched]
    return changes + [_change(state, -1, item, answerable=False) for item in items]


def _as_evidence(root: Path, entry: Entry, watched: Revisit) -> Evidence:
    """One that was written by hand has no hash, and counts from its memory's last commit."""
    sha256, path = watched.sha256, watched.path or ""
    if sha256 is None:
        last = git.git_text(root, "--literal-pathspecs", "rev-list", "-1", "HEAD", "--", entry.path)
        sha256 = citation(git.read_checked_out(root, [last], [path])[0].get(path, b""), None)[0]
    return Evidence("file", watched.description, path, sha256=sha256)


def _change(state: State, number: int, item: Evidence, *, answerable: bool) -> EvidenceChange:
    place, path = state.root.as_posix(), item.path or ""
    content = read_inside(place, path, FILE_BYTES)
    moved_to = state.renames.moved_to(path) if content is None else None
    content = read_inside(place, moved_to, FILE_BYTES) if moved_to else content
    then = _version(state.root, state.on_disk.head, path, item.lines, item.sha256, item.size)
    lines = lines_in(content, then) if then and content is not None else None
    now = [] if content is None or is_binary(content) else text_lines(content)
    answer: Answer = "follow" if moved_to else "verify"
    if content is None:
        answer = "drop"
    elif item.lines and not lines:
        answer = "give lines"
    start = max((item.lines or (1,))[0] - _MOST_LINES // 2, 0)
    shown = list(enumerate(now, 1))[start : start + _MOST_LINES]
    return EvidenceChange(
        number,
        item,
        answer if answerable else "",
        moved_to,
        is_gone=content is None,
        lines=lines,
        diff=_diff(then, now, lines) if then and not is_binary(then.content) else None,
        file=[(n, clipped(text), "") for n, text in shown],
    )


@lru_cache(maxsize=64)
def _version(
    root: Path,
    head: str,
    path: str,
    lines: tuple[int, int] | None,
    sha256: str | None,
    size: int | None,
) -> CitedVersion | None:
    """`head` is only here to be part of the cache's key."""
    return cited_version(root, Evidence("file", "", path, lines, sha256, size))


def _diff(then: CitedVersion, now: list[str], lines: tuple[int, int] | None) -> list[Line]:
    old = text_lines(then.content)
    if then.lines is None:
        return _cut_short(list(_diff_lines(old, 1, now, 1, _AROUND)))
    (was, until), (first, last) = then.lines, lines or (1, 0)
    diff = _diff_lines(old[was - 1 : until], was, now[first - 1 : last], first, _MOST_LINES)
    return _cut_short(list(diff))


def _cut_short(diff: list[Line]) -> list[Line]:
    more = len(diff) - _MOST_LINES
    return [*diff[:_MOST_LINES], (None, count(more, "more line"), "")] if more > 0 else diff


def _diff_lines(old: list[str], was: int, new: list[str], now: int, around: int) -> Iterator[Line]:
    """`was` and `now` are the numbers of the first line on each side."""
    for at, steps in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(around)):
        if at:
            yield None, "", ""
        for how, a, b, c, d in steps:
            if how == "equal":
                yield from ((now + n, clipped(new[n]), "") for n in range(c, d))
            else:
                yield from ((was + n, clipped(old[n]), "removed") for n in range(a, b))
                yield from ((now + n, clipped(new[n]), "added") for n in range(c, d))
