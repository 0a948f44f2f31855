"""The protocol's methods, each handed to the module that does the work."""

from lsprotocol import types

from deltadictum_lsp import commands
from deltadictum_lsp.code import actions, inline
from deltadictum_lsp.code.markup import cards, memory_uri, plain
from deltadictum_lsp.memory_files import authoring
from deltadictum_lsp.server import Buffer, Server

_MOST_SYMBOLS = 100
_ACTION_KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]

server = Server()
commands.register(server)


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
            container_name="DD",
            location=types.Location(
                uri=memory_uri(entry.path, project.root), range=types.Range(start=top, end=top)
            ),
        )
        for project in ls.projects()
        for entry in project.search(params.query, _MOST_SYMBOLS)
    ]
