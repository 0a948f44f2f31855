"""Memories beside the code: lenses, inlay hints and hovers."""

from collections import defaultdict

from lsprotocol import types

from deltadictum_core.api.store import Entry
from deltadictum_lsp.code import anchors
from deltadictum_lsp.code.markup import cards, headline
from deltadictum_lsp.workspace.document import Document

OPEN, CHOOSE = "deltadictum.open", "deltadictum.choose"
_MOST_LENSES = 2
_TITLE_WIDTH = 50
# A symbol's hint is not repeated within about a screenful.
_QUIET_LINES = 30


def open_command(document: Document, entry: Entry, title: str) -> types.Command:
    return types.Command(title=title, command=OPEN, arguments=[document.uri, entry.name])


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
    for entry, first, _ in anchors.cited_lines(document):
        by_line[first].append(entry)
    quiet_until: dict[str, int] = {}
    for entry, line in sorted(anchors.symbol_lines(document), key=lambda pair: pair[1]):
        if line >= quiet_until.get(entry.name, 0):
            quiet_until[entry.name] = line + _QUIET_LINES
            by_line[line].append(entry)
    return [
        _hint(document, line, anchors.unique(entries), markdown)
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
        document.memories.by_id[note.id]
        for note in (document.memories.index.checks_on(document.path) if topics else ())
        if note.topic in topics
    ]
    anchored = anchors.entries_at(document, position.line, document.text.column(position))
    return anchors.unique(checking + anchored)
