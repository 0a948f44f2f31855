"""The places in a file that memories point at: trigger symbols, and lines cited as evidence."""

from collections.abc import Iterator
from typing import Any

from deltadictum_core.api.delivery import locate
from deltadictum_core.api.events import Event
from deltadictum_core.api.index import Subject, has_symbol, identifiers
from deltadictum_core.api.store import Entry
from deltadictum_lsp.workspace.document import Document

_FILE_EVENTS = ("edit", "write", "search")


def unique(entries: list[Entry]) -> list[Entry]:
    return list({entry.name: entry for entry in entries}.values())


def entries_at(document: Document, line: int, column: int) -> list[Entry]:
    """The memories for one character. The first line stands for the whole file."""
    source = document.text.line(line)
    found = [
        entry
        for entry, clause, symbol in _symbols_in(document, source)
        if any(at <= column <= at + len(symbol) for at in _occurrences(source, symbol))
        if _fires(document, clause, line)
    ]
    found += [entry for entry, first, last in cited_lines(document) if first <= line <= last]
    return unique(found + (document.covering if line == 0 else []))


def symbol_lines(document: Document) -> Iterator[tuple[Entry, int]]:
    """Each memory with each line that would fire it by a symbol."""
    text = document.text
    for entry, clause, symbol in _symbols_in(document, text.content):
        for line in dict.fromkeys(map(text.line_at, _occurrences(text.content, symbol))):
            if _fires(document, clause, line):
                yield entry, line


def cited_lines(document: Document) -> Iterator[tuple[Entry, int, int]]:
    """First and last lines from 0, following text that moved. Changed text keeps its old place."""
    for entry, item in document.memories.citations.get(document.path, ()):
        if item.lines:
            place = locate(document.text.data, item.lines, item.sha256, item.size) or item.lines
            if place[0] <= len(document.text.lines):
                yield entry, place[0] - 1, place[1] - 1


def _symbols_in(document: Document, text: str) -> Iterator[tuple[Entry, dict[str, Any], str]]:
    """The symbols that `text` may hold, which spares searching it for all the others."""
    clauses = document.memories.symbol_clauses if document.is_source else []
    names = identifiers(text) if clauses else set()
    for entry, clause in clauses:
        for symbol in clause["symbols"]:
            if symbol in names or (not symbol.isidentifier() and identifiers(symbol) <= names):
                yield entry, clause, symbol


def _occurrences(text: str, symbol: str) -> Iterator[int]:
    at = text.find(symbol)
    while at >= 0:
        if has_symbol(text[max(at - 1, 0) : at + len(symbol) + 1], symbol):
            yield at
        at = text.find(symbol, at + 1)


def _fires(document: Document, clause: dict[str, Any], line: int) -> bool:
    source, fold_case = document.text.line(line), document.memories.index.fold_case
    events = (Event(kind, document.path, source) for kind in _FILE_EVENTS if kind in clause["on"])
    return any(Subject(event, fold_case).fires(clause) for event in events)
