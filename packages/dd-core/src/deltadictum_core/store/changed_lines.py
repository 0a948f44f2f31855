"""What cited text said when it was hashed, and where its lines are now that they have changed.

A memory keeps only a hash, so the text comes from git. A wrong place would tie the memory to
other code for good, so wherever there is doubt the answer is None, and a person gives the lines.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from attrs import frozen

from deltadictum_core.machine.file_history import versions_of
from deltadictum_core.model.memory import Evidence
from deltadictum_core.store import evidence

Lines = tuple[int, int]
_Step = tuple[str, int, int, int, int]
# The share of its words in common with the cited text, and a range of lines counted from 0.
_Match = tuple[float, range]

_NO_MATCH: _Match = (0.0, range(0))
# Shares of words: to be the cited text in its old place, to be it in another, to be taken for
# it at all, and to be clearly the better of two.
_IN_PLACE, _ELSEWHERE, _POSSIBLE, _LEAD = 0.5, 0.6, 0.3, 0.1
# A diff pairs blank lines and braces by chance, which cuts a moved block into pieces.
_GAP = 2
_EDGES_TRIED = 3
_WORD = re.compile(r"[^\W_]+")


@frozen
class CitedVersion:
    """A file that held the cited text, at `lines`, or as a whole if those are None."""

    content: bytes
    lines: Lines | None


def cited_version(root: Path, item: Evidence) -> CitedVersion | None:
    """The latest version in git that has the text which `item` hashed."""
    for content in versions_of(root, item.path) if item.path and item.sha256 else ():
        if item.lines is None:
            if evidence.citation(content, None)[0] == item.sha256:
                return CitedVersion(content, None)
        elif lines := evidence.locate(content, item.lines, item.sha256, item.size):
            return CitedVersion(content, lines)
    return None


def text_lines(content: bytes) -> list[str]:
    return (
        content.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n").split("\n")
    )


def lines_in(content: bytes, then: CitedVersion) -> Lines | None:
    """The lines of `content` that the cited ones have become."""
    if then.lines is None:
        return None
    old, new = ([line.strip() for line in text_lines(each)] for each in (then.content, content))
    cited = range(then.lines[0] - 1, then.lines[1])
    text, steps = old[cited.start : cited.stop], SequenceMatcher(None, old, new).get_opcodes()
    place, is_bounded = _same_place(steps, cited)
    here = _best_part(text, new, place)
    matches = [_best_part(text, new, each) for each in _new_stretches(steps, place)]
    best, second, *_ = sorted([*matches, _NO_MATCH, _NO_MATCH], key=lambda match: -match[0])
    if here[0] >= max(_IN_PLACE, best[0] - _LEAD):
        # Lines that were added between an unchanged first and last line belong to the text.
        start = place.start if new[place.start] == text[0] else here[1].start
        found = range(start, place.stop if new[place.stop - 1] == text[-1] else here[1].stop)
    elif best[0] >= max(_ELSEWHERE, second[0] + _LEAD):
        found = best[1]
    elif is_bounded and best[0] < _POSSIBLE and _words(new[place.start : place.stop]):
        found = place  # Rewritten between the same neighbours, with nothing like it elsewhere.
    else:
        return None
    return found.start + 1, found.stop


def _same_place(steps: Sequence[_Step], cited: range) -> tuple[range, bool]:
    """What the diff has in place of `cited`, and whether no change runs past the ends of that."""
    within = [step for step in steps if step[1] < cited.stop and step[2] > cited.start]
    how, old_start, _, start, _ = within[0]
    start += cited.start - old_start if how == "equal" else 0
    is_bounded = how == "equal" or old_start == cited.start
    how, _, old_stop, _, stop = within[-1]
    stop -= old_stop - cited.stop if how == "equal" else 0
    return range(start, stop), is_bounded and (how == "equal" or old_stop == cited.stop)


def _new_stretches(steps: Sequence[_Step], place: range) -> Iterator[range]:
    """The added and rewritten lines outside `place`. Code that stood there before is other code."""
    stretch = range(0)
    for how, _, _, start, stop in steps:
        if how != "equal" and start < stop and not place.start <= start < place.stop:
            if stretch and start - stretch.stop > _GAP:
                yield stretch
                stretch = range(0)
            stretch = range(stretch.start if stretch else start, stop)
    if stretch:
        yield stretch


def _best_part(text: list[str], lines: list[str], within: range) -> _Match:
    """The part of `within` that is most like `text`. Of equals, the nearest to it in length."""
    if not within:
        return _NO_MATCH

    def most_like(line: str) -> list[int]:
        words = _words([line])
        likeness = {n: (lines[n] == line, _share(words, _words([lines[n]]))) for n in within}
        return heapq.nlargest(_EDGES_TRIED, within, key=likeness.__getitem__)

    starts = {within.start, *most_like(text[0])}
    stops = {within.stop, *(n + 1 for n in most_like(text[-1]))}
    stops |= {min(start + len(text), within.stop) for start in starts}
    parts = [
        range(start, stop) for start in sorted(starts) for stop in sorted(stops) if start < stop
    ]
    words = _words(text)
    matches = [(_share(words, _words(lines[part.start : part.stop])), part) for part in parts]
    return max(matches, key=lambda match: (match[0], -abs(len(match[1]) - len(text))))


def _words(lines: list[str]) -> Counter[str]:
    return Counter(_WORD.findall("\n".join(lines).lower()))


def _share(first: Counter[str], second: Counter[str]) -> float:
    return 2 * (first & second).total() / max(first.total() + second.total(), 1)
