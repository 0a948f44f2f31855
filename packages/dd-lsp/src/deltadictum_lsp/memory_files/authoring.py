"""Help with writing a memory's file: completion, and hovers on keys and globs."""

from collections.abc import Iterator
from functools import cache

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from deltadictum_core.api import model
from deltadictum_core.api.model import Check, Trigger, glob_keys, toml_value
from deltadictum_core.api.system import count
from deltadictum_lsp.code.markup import paragraphs, plain
from deltadictum_lsp.memory_files.cursor import Cursor, cursor_at
from deltadictum_lsp.schema import Schema, memory_schema
from deltadictum_lsp.workspace.document import Document

_GLOB_KEYS = {key.name for part in (Trigger, Check) for key in glob_keys(part)}
_HEADERS = {
    "triggers": "[[triggers]]",
    "check": "[check]",
    "evidence": "[[evidence]]",
    "revisit_when": "[[revisit_when]]",
}
_PARTS = {
    "triggers": "Trigger",
    "check": "Check",
    "examples": "Examples",
    "evidence": "Evidence",
    "revisit_when": "Revisit",
}
_MOST_PATHS, _SAMPLE_PATHS = 200, 5

# A label, the text to insert, its sort and what it means.
Offer = tuple[str, str, Kind, str]


@cache
def _keys_by_table() -> dict[str, dict[str, Schema]]:
    schema = memory_schema()
    tables = {"": schema} | {key: schema["definitions"][part] for key, part in _PARTS.items()}
    return {name: table["properties"] for name, table in tables.items()}


def _keys(table: str) -> dict[str, Schema]:
    return _keys_by_table().get(table, {})


def completions(document: Document, position: types.Position) -> types.CompletionList:
    text = document.text
    offset, column = text.offset(position), text.column(position)
    cursor = cursor_at(text.content, offset)
    typed = text.content[cursor.start : offset]
    quoted = cursor.within == "string" and bool(typed)
    closed = quoted and len(typed) > 1 and typed[-1] == typed[0]
    if cursor.within == "comment" or closed or "\n" in typed:
        return types.CompletionList(is_incomplete=False, items=[])
    typed = typed[1:] if quoted else typed.lstrip()
    # An editor may have closed a header's brackets already.
    rest = len(cursor.token) - (offset - cursor.start) if cursor.within == "header" else 0
    place = text.span(position.line, column - len(typed), column + rest)
    offers = _values(document, cursor, typed, quoted) if cursor.key else _new_keys(cursor)
    items = [
        types.CompletionItem(
            label=label,
            kind=kind,
            detail=meaning or None,
            text_edit=types.TextEdit(range=place, new_text=inserted),
        )
        for label, inserted, kind, meaning in offers
    ]
    return types.CompletionList(is_incomplete=cursor.key in (*_GLOB_KEYS, "path"), items=items)


def _new_keys(cursor: Cursor) -> Iterator[Offer]:
    for key, value in _keys(cursor.table).items() if cursor.within != "header" else ():
        if key not in cursor.taken and key not in _HEADERS:
            yield key, f"{key} = ", Kind.Property, value["description"]
    for key, header in _HEADERS.items() if not cursor.brackets else ():
        yield header, header, Kind.Struct, _keys("")[key]["description"]


def _values(document: Document, cursor: Cursor, typed: str, quoted: bool) -> Iterator[Offer]:
    value = _keys(cursor.table).get(cursor.key, {})
    forms = value.get("anyOf", [value])
    if {"type": "boolean"} in forms and not quoted:
        yield from ((word, word, Kind.Value, "") for word in ("true", "false"))
    choices = [each for form in forms for each in form.get("enum", form.get("examples", ()))]
    found = [(choice, Kind.EnumMember) for choice in choices if isinstance(choice, str)]
    if value and cursor.key in (*_GLOB_KEYS, "path"):
        paths = [] if document.is_personal else _paths(document, typed)
        found = [(path, Kind.Folder if path[-1] == "/" else Kind.File) for path in paths]
    for choice, kind in found:
        yield choice, choice if quoted else toml_value(choice), kind, ""


def _paths(document: Document, typed: str) -> list[str]:
    """The files and folders that continue `typed`, one level at a time."""
    depth = typed.rfind("/") + 1
    steps = {
        path[: path.find("/", depth) + 1 or None]
        for path in document.project.coverage().files
        if path.startswith(typed)
    }
    writable = (step for step in steps if step.isprintable() and not {'"', "'", "\\"} & set(step))
    return sorted(writable)[:_MOST_PATHS]


def explanation(document: Document, position: types.Position, markdown: bool) -> types.Hover | None:
    cursor = cursor_at(document.text.content, document.text.offset(position))
    word = cursor.token.strip("\"'")
    if cursor.within == "string" and cursor.key in _GLOB_KEYS and word:
        return types.Hover(contents=paragraphs(_reach(document, word), markdown))
    if not cursor.key and word in _keys(cursor.table):
        return types.Hover(
            contents=paragraphs([_keys(cursor.table)[word]["description"]], markdown)
        )
    return None


def _reach(document: Document, glob: str) -> list[str]:
    if document.is_personal:
        return ["Starts at the top of each of your repositories."]
    coverage = document.project.coverage()
    try:
        files = sorted(coverage.covered([model.path(glob).replace(model.PLACEHOLDER, "*")]))
    except ValueError as error:
        return [str(error)]
    total = f"Covers {count(len(files), 'file')} of {len(coverage.files):,}."
    sample = [plain(file) for file in files[:_SAMPLE_PATHS]]
    if len(files) > _SAMPLE_PATHS:
        sample.append("…")
    return [total, "\n".join(sample)] if files else [total]
