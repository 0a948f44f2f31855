"""Cutting a rule into pieces that fit a memory: at headings, then paragraphs, lines and words.

Pieces are spans that tile the text, so nothing can be lost between them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from attrs import frozen

from deltadictum_core.model.memory import BODY_LIMIT

_FENCE = re.compile(r"\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_CLOSING_MARKS = re.compile(r"[ \t]#+$")  # The sign in "Use C#" is none.
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")

Span = tuple[int, int]


@frozen
class Piece:
    """`part` counts the pieces under one heading from 1, and `lines` the text's lines."""

    text: str
    heading: str
    part: int
    lines: tuple[int, int]


@frozen
class _Heading:
    start: int
    end: int
    level: int
    words: str


def split(text: str, limit: int = BODY_LIMIT) -> list[Piece]:
    headings, paragraphs, _ = _structure(text)
    line_starts = [found.end() for found in re.finditer(r"\n", text)]
    sentences = [found.end() for found in re.finditer(r"[.!?]\s|。", text)]
    cuts = [paragraphs, line_starts, sentences, [found.end() for found in re.finditer(r"\s", text)]]
    pieces = []
    for span, heading in _sections(text, (0, len(text)), headings, "", limit):
        for part, (start, end) in enumerate(_packed(text, span, cuts, limit), 1):
            lines = bisect_right(line_starts, start) + 1, bisect_right(line_starts, end - 1) + 1
            pieces.append(Piece(text[start:end], heading, part, lines))
    return pieces


def nested_under(level: int, text: str) -> str:
    """`text` made fit to stand under a heading: its own rank lower, and no fence stays open."""
    headings, _, fence = _structure(text)
    drop = level + 1 - min((heading.level for heading in headings), default=level + 1)
    for heading in reversed(headings) if drop > 0 else ():
        lowered = f"{'#' * min(heading.level + drop, 6)} {heading.words}"
        text = text[: heading.start] + lowered + text[heading.end - 1 :]
    return f"{text}\n{fence}" if fence else text


def _structure(text: str) -> tuple[list[_Heading], list[int], str]:
    """The headings and the starts of paragraphs outside code fences, and the fence left open."""
    headings: list[_Heading] = []
    paragraphs: list[int] = []
    fence, before, start = "", "", 0
    for line in text.split("\n"):
        end, mark = start + len(line) + 1, _FENCE.match(line)
        if fence:
            fence = "" if mark and mark[1].startswith(fence) and not mark[2].strip() else fence
        else:
            # A heading stays with the paragraph below it.
            if not before.strip() and not (headings and headings[-1].end >= start - 1):
                paragraphs.append(start)
            if mark:
                fence = mark[1]
            elif found := _HEADING.match(line):
                words = _CLOSING_MARKS.sub("", found[2].rstrip())
                headings.append(_Heading(start, end, len(found[1]), words.rstrip()))
            elif _UNDERLINE.fullmatch(line) and before[:1].isalnum():
                level = 1 if line[0] == "=" else 2
                headings.append(_Heading(start - len(before) - 1, end, level, before.strip()))
        before, start = line, end
    return headings, paragraphs, fence


def _sections(
    text: str, span: Span, headings: list[_Heading], above: str, limit: int
) -> Iterator[tuple[Span, str]]:
    """Cut at the highest headings, and lower only where a section is still too long.

    Short neighbours are not joined, so that moving one section changes no other.
    """
    start, end = span
    if not headings or len(text[start:end].strip()) <= limit:
        yield span, above
        return
    level = min(heading.level for heading in headings)
    tops = [at for at, heading in enumerate(headings) if heading.level == level]
    first = headings[tops[0]].start
    if _says_something(text[start:first]):
        yield from _sections(text, (start, first), headings[: tops[0]], above, limit)
        start = first
    for at, following in pairwise([*tops, len(headings)]):
        stop = headings[following].start if following < len(headings) else end
        if stop == end or _says_something(text[start:stop]):
            lower = headings[at + 1 : following]
            yield from _sections(text, (start, stop), lower, headings[at].words, limit)
            start = stop


def _says_something(text: str) -> bool:
    return any(line.strip() and not _HEADING.match(line) for line in text.split("\n"))


def _packed(text: str, span: Span, cuts: list[list[int]], limit: int) -> Iterator[Span]:
    """The span in pieces without outer blanks, each ending at the best kind of cut in reach."""
    start, end = span
    end = start + len(text[start:end].rstrip())
    while start < end:
        if text[start].isspace():
            start += 1
            continue
        stop = end if end - start <= limit else _last_cut(cuts, start, start + limit)
        yield start, start + len(text[start:stop].rstrip())
        start = stop


def _last_cut(cuts: list[list[int]], start: int, reach: int) -> int:
    for places in cuts:
        at = bisect_right(places, reach) - 1
        if at >= 0 and places[at] > start:
            return places[at]
    return reach
