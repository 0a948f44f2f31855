"""Memories beside the code: lenses, hints and hovers, at trigger symbols and at cited lines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from deltadictum_core.api.delivery import locate
from deltadictum_core.api.events import Event
from deltadictum_core.api.index import Subject, has_symbol, identifiers
from deltadictum_core.api.store import Entry
from deltadictum_lsp.code.markup import cards, headline
from deltadictum_lsp.workspace.document import Document

OPEN, CHOOSE = "deltadictum.open", "deltadictum.choose"
_MOST_LENSES = 2
_TITLE_WIDTH = 50
# A symbol's hint is not repeated within about a screenful.
_QUIET_LINES = 30


def open_command(document: Document, entry: Entry, title: str) -> types.Command:
    return types.Command(title=title, command=OPEN, arguments=[document.uri, entry.unique_name])


def lenses(document: Document) -> list[types.CodeLens]:
    """A lens for each memory that covers the file, or one for all if they would crowd the line."""
    entries = document.covering
    if len(entries) > _MOST_LENSES:
        title = f"DD: {len(entries)} memories cover this file"
        commands = [types.Command(title=title, command=CHOOSE, arguments=[document.uri])]
    else:
        commands = [
            open_command(document, entry, f"DD: {headline(entry, document.root, _TITLE_WIDTH)}")
            for entry in entries
        ]
    return [types.CodeLens(range=document.text.span(0, 0, 0), command=each) for each in commands]


def hints(document: Document, within: types.Range, markdown: bool) -> list[types.InlayHint]:
    """At most one hint a line, at its end, so that no code moves."""
    by_line: dict[int, list[Entry]] = defaultdict(list)
    for entry, first, _ in cited_lines(document):
        by_line[first].append(entry)
    quiet_until: dict[str, int] = {}
    for entry, line in sorted(symbol_lines(document), key=lambda pair: pair[1]):
        if line >= quiet_until.get(entry.unique_name, 0):
            quiet_until[entry.unique_name] = line + _QUIET_LINES
            by_line[line].append(entry)
    return [
        _hint(document, line, unique(entries), markdown)
        for line, entries in sorted(by_line.items())
        if within.start.line <= line <= within.end.line
    ]


def _hint(document: Document, line: int, entries: list[Entry], markdown: bool) -> types.InlayHint:
    more = f" +{len(entries) - 1}" if entries[1:] else ""
    return types.InlayHint(
        position=document.text.position(line, len(document.text.line(line))),
        label=f"DD: {headline(entries[0], document.root, _TITLE_WIDTH)}{more}",
        tooltip=cards(entries, document.root, markdown),
        padding_left=True,
    )


def entries_for(
    document: Document, position: types.Position, diagnostics: list[types.Diagnostic]
) -> list[Entry]:
    """The memories behind the findings at `position`, then those anchored there."""
    topics = {each.code for each in diagnostics if each.range.start <= position <= each.range.end}
    checking = [
        document.memories.by_id[memory.id]
        for memory in (document.memories.index.checks_on(document.path) if topics else ())
        if memory.topic in topics
    ]
    anchored = entries_at(document, position.line, document.text.column(position))
    return unique(checking + anchored)


_FILE_EVENTS = ("edit", "write", "search")


def unique(entries: list[Entry]) -> list[Entry]:
    return list({entry.unique_name: entry for entry in entries}.values())


def entries_at(document: Document, line: int, column: int) -> list[Entry]:
    """The memories for one character. The first line stands for the whole file."""
    source = document.text.line(line)
    found = [
        entry
        for entry, trigger, symbol in _symbols_in(document, source)
        if any(at <= column <= at + len(symbol) for at in _occurrences(source, symbol))
        if _fires(document, trigger, line)
    ]
    found += [entry for entry, first, last in cited_lines(document) if first <= line <= last]
    return unique(found + (document.covering if line == 0 else []))


def symbol_lines(document: Document) -> Iterator[tuple[Entry, int]]:
    """Each memory with each line that would fire it by a symbol."""
    text = document.text
    for entry, trigger, symbol in _symbols_in(document, text.content):
        for line in dict.fromkeys(map(text.line_at, _occurrences(text.content, symbol))):
            if _fires(document, trigger, line):
                yield entry, line


def cited_lines(document: Document) -> Iterator[tuple[Entry, int, int]]:
    """The first and last line, from 0, of each citation. Moved text is followed."""
    for entry, item in document.memories.citations.get(document.path, ()):
        if item.lines:
            place = locate(document.text.data, item.lines, item.sha256, item.size) or item.lines
            if place[0] <= len(document.text.lines):
                yield entry, place[0] - 1, place[1] - 1


def _symbols_in(document: Document, text: str) -> Iterator[tuple[Entry, dict[str, Any], str]]:
    """The symbols that `text` may hold, which spares searching it for all the others."""
    triggers = document.memories.symbol_triggers if document.is_source else []
    names = identifiers(text) if triggers else set()
    for entry, trigger in triggers:
        for symbol in trigger["symbols"] if entry.reaches(document.path) else ():
            if symbol in names or (not symbol.isidentifier() and identifiers(symbol) <= names):
                yield entry, trigger, symbol


def _occurrences(text: str, symbol: str) -> Iterator[int]:
    at = text.find(symbol)
    while at >= 0:
        if has_symbol(text[max(at - 1, 0) : at + len(symbol) + 1], symbol):
            yield at
        at = text.find(symbol, at + 1)


def _fires(document: Document, trigger: dict[str, Any], line: int) -> bool:
    source, fold_case = document.text.line(line), document.memories.index.fold_case
    kinds, branch = [it for it in _FILE_EVENTS if it in trigger["on"]], document.project.branch
    events = (Event(kind, name, source) for name in document.names for kind in kinds)
    return any(Subject(event, fold_case, branch=branch).fires(trigger) for event in events)
