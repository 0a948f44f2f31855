"""An editor, played by pytest-lsp's client against a real `deltadictum lsp`."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

from tests.support.project import DELTADICTUM, clean_environment

# For a module's `pytestmark`: its tests share servers, and so an event loop.
SHARED_LOOP = pytest.mark.asyncio(loop_scope="session")
PROFILES = {"utf-8": "neovim", "utf-16": "visual-studio-code", "utf-32": "emacs"}
WARNING, HINT = types.DiagnosticSeverity.Warning, types.DiagnosticSeverity.Hint
NEVER = [{"on": ["prompt"], "keywords": ["never said"]}]


def check(pattern="BAD", **keys):
    examples = {"violates": "BAD", "passes": "good"}
    return {"paths": ["**"], "if_content": pattern, "say": "Not this.", "examples": examples} | keys


def span(line, start, end_line=None, end=None):
    first = types.Position(line=line, character=start)
    last = first if end is None else types.Position(line=end_line, character=end)
    return types.Range(start=first, end=last)


def corners(place):
    return place.start.line, place.start.character, place.end.line, place.end.character


async def until(condition):
    """The first true value of `condition`, which may be a coroutine function."""
    deadline = time.monotonic() + 60
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.01)


@asynccontextmanager
async def started(home, encoding="utf-16", *, capabilities=None, command=DELTADICTUM, **initialize):
    client = make_test_lsp_client()
    client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: editor.redraws.append("lens"))
    client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: editor.redraws.append("hint"))
    client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: params.actions[-1])
    # lsprotocol would read a code action that has a command as a bare command.
    converter = client.protocol._converter
    converter.register_structure_hook(
        types.Command | types.CodeAction,
        lambda data, _: converter.structure(data, types.CodeAction),
    )
    editor = Editor(client)
    await client.start_io(*command, "lsp", env=clean_environment(home), cwd=home)
    capabilities = capabilities or client_capabilities(PROFILES[encoding])
    answer = await client.initialize_session(
        types.InitializeParams(capabilities=capabilities, **initialize)
    )
    assert answer.capabilities.position_encoding == encoding
    editor.encoding = encoding
    try:
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()


class Editor:
    def __init__(self, client):
        self.client, self.buffers, self.redraws = client, [], []

    async def open(self, file, text=None, language="plaintext"):
        """Open a path or an address; with `text`, the buffer holds that and not what is on disk."""
        uri = file if isinstance(file, str) else file.as_uri()
        buffer = Buffer(self.client, uri, file.read_bytes().decode() if text is None else text)
        item = types.TextDocumentItem(uri=uri, language_id=language, version=1, text=buffer.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))
        self.buffers.append(buffer)
        await until(lambda: uri in self.client.diagnostics)
        return buffer

    def configure(self, settings):
        params = types.DidChangeConfigurationParams(settings=settings)
        self.client.workspace_did_change_configuration(params)

    async def run(self, command, *arguments):
        if isinstance(command, types.Command):
            command, arguments = command.command, command.arguments
        params = types.ExecuteCommandParams(command=command, arguments=list(arguments))
        return await self.client.workspace_execute_command_async(params)

    async def symbols(self, query):
        return await self.client.workspace_symbol_async(types.WorkspaceSymbolParams(query=query))

    @property
    def messages(self):
        return [each.message for each in self.client.messages]

    @property
    def shown(self):
        return [each.uri for each in self.client.shown_documents]

    async def reset(self):
        for buffer in self.buffers:
            buffer.close()
        self.configure({})
        await self.symbols("")  # Its answer comes after all that the server still had to say.
        client = self.client
        for each in (self.buffers, client.messages, client.shown_documents, client.diagnostics):
            each.clear()


class Buffer:
    def __init__(self, client, uri, text):
        self.client, self.uri, self.text, self.version = client, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri=uri)
        self.is_open = True

    @property
    def diagnostics(self):
        return list(self.client.diagnostics[self.uri])

    @property
    def findings(self):
        return [(each.range.start.line, each.severity) for each in self.diagnostics]

    async def _published_after(self, send, params):
        del self.client.diagnostics[self.uri]
        send(params)
        await until(lambda: self.uri in self.client.diagnostics)

    async def type(self, text):
        self.text, self.version = text, self.version + 1
        params = types.DidChangeTextDocumentParams(
            text_document=types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version),
            content_changes=[types.TextDocumentContentChangeWholeDocument(text=text)],
        )
        await self._published_after(self.client.text_document_did_change, params)

    async def apply(self, edit):
        """Apply an edit to text in which every character is one unit."""
        starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", self.text))]
        start, end = (starts[at.line] + at.character for at in (edit.range.start, edit.range.end))
        await self.type(self.text[:start] + edit.new_text + self.text[end:])

    async def save(self, file):
        file.write_bytes(self.text.encode())
        params = types.DidSaveTextDocumentParams(text_document=self.id)
        await self._published_after(self.client.text_document_did_save, params)

    def close(self):
        if self.is_open:
            params = types.DidCloseTextDocumentParams(text_document=self.id)
            self.client.text_document_did_close(params)
        self.is_open = False

    async def hover(self, line, character=0):
        params = types.HoverParams(text_document=self.id, position=span(line, character).start)
        answer = await self.client.text_document_hover_async(params)
        return answer.contents.value if answer else ""

    async def lenses(self):
        params = types.CodeLensParams(text_document=self.id)
        return [each.command for each in await self.client.text_document_code_lens_async(params)]

    async def hints(self, within=None):
        params = types.InlayHintParams(text_document=self.id, range=within or span(0, 0, 9999, 0))
        return list(await self.client.text_document_inlay_hint_async(params))

    async def actions(self, place):
        context = types.CodeActionContext(diagnostics=[])
        params = types.CodeActionParams(text_document=self.id, range=place, context=context)
        found = await self.client.text_document_code_action_async(params)
        return {action.title: action for action in found}

    async def completions(self, line, character):
        position = span(line, character).start
        params = types.CompletionParams(text_document=self.id, position=position)
        answer = await self.client.text_document_completion_async(params)
        return {item.label: item.text_edit for item in answer.items} if answer else {}
