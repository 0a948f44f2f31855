"""Cutting a rule into pieces that fit a memory: at headings, then paragraphs, lines and words.

The pieces tile the text, so nothing can be lost between them. A code block that has to be cut is
closed at the end of one piece and opened again in the next.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from attrs import frozen

from deltadictum_core.importing.markdown import Fence, outline
from deltadictum_core.model.memory import BODY_LIMIT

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


@frozen
class _Layout:
    """Where things stand in a text, in characters. `cuts` has the best kind of place first."""

    text: str
    line_starts: list[int]
    headings: list[_Heading]
    fences: list[tuple[Span, Fence]]
    cuts: list[list[int]]

    def fence_around(self, at: int) -> Fence | None:
        """The code block that a cut at `at` would leave open."""
        found = bisect_right(self.fences, at - 1, key=lambda each: each[0][0]) - 1
        if found < 0:
            return None
        (_, end), fence = self.fences[found]
        return fence if at < end or (at == end and not fence.closed) else None


def split(text: str, limit: int = BODY_LIMIT) -> list[Piece]:
    layout, pieces = _layout_of(text), []
    for span, heading in _sections(text, (0, len(text)), layout.headings, "", limit):
        for part, (start, end, fenced) in enumerate(_packed(layout, span, limit), 1):
            first, last = (bisect_right(layout.line_starts, at) for at in (start, end - 1))
            pieces.append(Piece(fenced, heading, part, (first, last)))
    return pieces


def nested_under(level: int, text: str) -> str:
    """`text` made fit to stand under a heading: its own rank lower, and no fence stays open."""
    layout = _layout_of(text)
    fence = layout.fence_around(len(text.rstrip()))
    drop = level + 1 - min((heading.level for heading in layout.headings), default=level + 1)
    for heading in reversed(layout.headings) if drop > 0 else ():
        lowered = f"{'#' * min(heading.level + drop, 6)} {heading.words}"
        text = text[: heading.start] + lowered + text[heading.end - 1 :]
    return f"{text}\n{fence.closing}" if fence else text


def _layout_of(text: str) -> _Layout:
    found, lines = outline(text), text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    headings = [
        _Heading(starts[block.lines[0]], starts[block.lines[1]], block.level, block.words)
        for block in found.blocks
        if block.kind == "heading"
    ]
    fences = [
        ((starts[first] + lines[first].find(mark), starts[end - 1] + len(last)), fence)
        for fence in found.fences
        for first, end in [fence.lines]
        for mark, last in [(fence.closing[-1], lines[end - 1].rstrip())]
    ]
    # A heading stays with the block below it, and a fence with a line of its code.
    blocks = [block for above, block in pairwise(found.blocks) if above.kind != "heading"]
    at_fence = {line for each in found.fences for line in (each.lines[0] + 1, each.lines[1] - 1)}
    cuts = [
        [starts[block.lines[0]] for block in blocks],
        [starts[item[0]] for block in found.blocks for item in block.items[1:]],
        [start for line, start in enumerate(starts) if line not in at_fence],
        [end.end() for end in re.finditer(r"[.!?]\s|。", text)],
        [space.end() for space in re.finditer(r"\s", text)],
    ]
    return _Layout(text, starts, headings, fences, cuts)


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
    return any(block.kind != "heading" for block in outline(text).blocks)


def _packed(layout: _Layout, span: Span, limit: int) -> Iterator[tuple[int, int, str]]:
    """The start, end and text of each piece of the span, cut at the best place in reach."""
    text, (start, end) = layout.text, span
    end = start + len(text[start:end].rstrip())
    while start < end:
        reopened = layout.fence_around(start)
        if text[start] == "\n" or (text[start].isspace() and not reopened):
            start += 1
            continue
        head = f"{reopened.opening}\n" if reopened else ""
        stop, tail = _end_of_piece(layout, (start, end), limit - len(head))
        if content := text[start:stop].rstrip():
            yield start, start + len(content), head + content + tail
        start = stop


def _end_of_piece(layout: _Layout, span: Span, room: int) -> tuple[int, str]:
    """Where a piece ends, and the fence that must follow it. Both fit in `room` characters."""
    start, end = span
    for reach in range(room, 0, -1):
        stop = end if end - start <= reach else _last_cut(layout.cuts, start, start + reach)
        length = len(layout.text[start:stop].rstrip())
        fence = layout.fence_around(start + length)
        tail = f"\n{fence.closing}" if fence else ""
        if length + len(tail) <= room:
            return stop, tail
    return start + 1, ""


def _last_cut(cuts: list[list[int]], start: int, reach: int) -> int:
    for places in cuts:
        at = bisect_right(places, reach) - 1
        if at >= 0 and places[at] > start:
            return places[at]
    return reach
