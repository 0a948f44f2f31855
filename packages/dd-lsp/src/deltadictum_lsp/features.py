"""The protocol's methods, and the commands that lenses, actions and the VS Code extension send.

Each command's first argument is the open document from which it was chosen.
"""

from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from deltadictum_core.api import review
from deltadictum_core.api.sources import PROJECT
from deltadictum_core.api.store import Entry
from deltadictum_core.api.system import DDError
from deltadictum_lsp.code import actions, inline
from deltadictum_lsp.code.actions import write_draft
from deltadictum_lsp.code.markup import cards, headline, memory_uri, plain
from deltadictum_lsp.memory_files import authoring
from deltadictum_lsp.server import Buffer, Server
from deltadictum_lsp.workspace.document import Document

_MOST_SYMBOLS = 100
_ACTION_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]

server = Server()


@server.feature(types.INITIALIZE)
def initialize(ls: Server, params: types.InitializeParams) -> None:
    ls.client_name = params.client_info.name if params.client_info else ""
    ls.configure(params.initialization_options)
    ls.initial_options = ls.options


@server.feature(types.INITIALIZED)
def initialized(ls: Server, params: types.InitializedParams) -> None:
    ls.poll()


@server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def did_change_configuration(ls: Server, params: types.DidChangeConfigurationParams) -> None:
    ls.configure(params.settings)
    ls.catch_up(everything=True)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_watched_files(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.files_changed()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    buffer = Buffer(item.uri, item.language_id, item.version, ls.text_of(item.uri))
    ls.buffers[item.uri] = buffer
    ls.publish(buffer)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if buffer := ls.buffers.get(params.text_document.uri):
        buffer.text, buffer.version = ls.text_of(buffer.uri), params.text_document.version
        ls.publish_soon(buffer)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.files_changed(saved=params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.close(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
def code_lens(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = ls.document(params.text_document.uri)
    return inline.lenses(document) if document and ls.options.code_lens else []


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
def inlay_hint(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = ls.document(params.text_document.uri)
    if document is None or not ls.options.inlay_hints:
        return []
    return inline.hints(document, params.range, ls.reads_markdown)


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    document = ls.document(params.text_document.uri)
    if document is None or not ls.options.hover:
        return None
    if document.memory_name:
        return authoring.explanation(document, params.position, ls.reads_markdown)
    entries = inline.entries_for(document, params.position, ls.diagnostics(document.uri))
    if not entries:
        return None
    return types.Hover(contents=cards(entries, document.root, ls.reads_markdown))


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=_ACTION_KINDS)
)
def code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    document = ls.document(params.text_document.uri)
    return actions.code_actions(document, params, ls.diagnostics(document.uri)) if document else []


# No trigger characters: they would apply to every file, and disturb other servers' completion.
@server.feature(types.TEXT_DOCUMENT_COMPLETION)
def completion(ls: Server, params: types.CompletionParams) -> types.CompletionList | None:
    document = ls.document(params.text_document.uri)
    if document is None or not document.memory_name.lower().endswith(".toml"):
        return None
    return authoring.completions(document, params.position)


@server.feature(types.WORKSPACE_SYMBOL)
def workspace_symbol(
    ls: Server, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    top = types.Position(line=0, character=0)
    return [
        types.SymbolInformation(
            name=plain(f"{entry.memory.topic}: {entry.memory.title}"),
            kind=types.SymbolKind.Key,
            container_name="DD" if entry.source == PROJECT else plain(f"DD, {entry.source.label}"),
            location=types.Location(
                uri=memory_uri(entry.path, project.root), range=types.Range(start=top, end=top)
            ),
        )
        for project in ls.projects()
        for entry in project.search(params.query, _MOST_SYMBOLS)
    ]


def _document(ls: Server, uri: str) -> Document:
    if document := ls.document(uri):
        return document
    raise DDError(
        "there is no .dd/ above this file; save it in a project, or run `deltadictum init`"
    )


async def _show(ls: Server, uri: str, otherwise: str) -> None:
    """Open a file in the editor; tell one that cannot do that where the file is."""
    if ls.opens_files:
        with suppress(JsonRpcException):
            params = types.ShowDocumentParams(uri=uri, take_focus=True)
            if (await ls.window_show_document_async(params)).success:
                return
    ls.tell(otherwise)


async def _open(ls: Server, document: Document, entry: Entry) -> None:
    told = f"{entry.path}: {headline(entry, document.root)} - {entry.memory.body}"
    await _show(ls, memory_uri(entry.path, document.root), told)


@server.command(inline.OPEN)
async def open_memory(ls: Server, uri: str, name: str) -> None:
    try:
        document = _document(ls, uri)
        await _open(ls, document, document.project.snapshot.find(name))
    except DDError as error:
        ls.tell(f"DD: {error}.", types.MessageType.Error)


@server.command(inline.CHOOSE)
async def choose_memory(ls: Server, uri: str) -> None:
    if document := ls.document(uri):
        entries = {entry.memory.topic: entry for entry in document.covering}
        question = types.ShowMessageRequestParams(
            type=types.MessageType.Info,
            message="Open which memory?",
            actions=[types.MessageActionItem(title=topic) for topic in entries],
        )
        chosen = await ls.window_show_message_request_async(question)
        if chosen and chosen.title in entries:
            await _open(ls, document, entries[chosen.title])


@server.command("deltadictum.memoriesOf")
def list_memories(ls: Server, uri: str) -> list[dict[str, str]]:
    """Every memory that covers the file or points into it."""
    document = ls.document(uri)
    if document is None:
        return []
    entries = document.covering + [entry for entry, _ in inline.symbol_lines(document)]
    entries += [entry for entry, _ in document.memories.citations.get(document.path, ())]
    return [
        {
            "topic": entry.memory.topic,
            "headline": headline(entry, document.root),
            "body": plain(entry.memory.body),
            "uri": memory_uri(entry.path, document.root),
        }
        for entry in inline.unique(entries)
    ]


@server.command(actions.DISPUTE)
def dispute(ls: Server, uri: str, name: str, *reason: str) -> None:
    """The protocol has no way to ask for text, so a reason is optional."""
    try:
        document = _document(ls, uri)
        why = " ".join(map(str, reason)).strip() or f"Disputed in an editor, at {document.path}."
        entry = document.project.snapshot.find(name)
        store = document.project.store.store_to_change(entry.source)
        topic = review.dispute(store, entry.name, why).entry.memory.topic
    except DDError as error:
        ls.tell(f"DD: {error}.", types.MessageType.Error)
        return
    ls.files_changed()
    ls.tell(f"{topic} is now marked as disputed. `deltadictum accept {topic}` ends the dispute.")


@server.command(actions.SAVE_SELECTION)
async def save_selection(ls: Server, uri: str, selection: types.Range) -> None:
    try:
        document = _document(ls, uri)
        file = write_draft(document, selection)
    except (DDError, OSError) as error:
        ls.tell(f"DD cannot start a memory: {error}.", types.MessageType.Error)
        return
    name = file.relative_to(document.root).as_posix()
    await _show(ls, file.as_uri(), f"Open {name} and fill it in to make the memory live.")
