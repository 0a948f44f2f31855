"""What lenses, code actions and the VS Code extension ask the server to do.

Each command's first argument is the open document from which it was chosen.
"""

from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from deltadictum_core.api import review
from deltadictum_core.api.store import Entry
from deltadictum_core.api.system import DDError
from deltadictum_lsp.code import actions, inline
from deltadictum_lsp.code.actions import write_draft
from deltadictum_lsp.code.markup import headline, memory_uri, plain
from deltadictum_lsp.server import Server
from deltadictum_lsp.workspace.document import Document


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


async def open_memory(ls: Server, uri: str, name: str) -> None:
    try:
        document = _document(ls, uri)
        await _open(ls, document, document.project.snapshot.find(name))
    except DDError as error:
        ls.tell(f"DD: {error}.", types.MessageType.Error)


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


def dispute(ls: Server, uri: str, name: str, *reason: str) -> None:
    """The protocol has no way to ask for text, so a reason is optional."""
    try:
        document = _document(ls, uri)
        why = " ".join(map(str, reason)).strip() or f"Disputed in an editor, at {document.path}."
        topic = review.dispute(document.project.store, name, why).entry.memory.topic
    except DDError as error:
        ls.tell(f"DD: {error}.", types.MessageType.Error)
        return
    ls.files_changed()
    ls.tell(f"{topic} is now marked as disputed. `deltadictum accept {topic}` ends the dispute.")


async def save_selection(ls: Server, uri: str, selection: types.Range) -> None:
    try:
        document = _document(ls, uri)
        file = write_draft(document, selection)
    except (DDError, OSError) as error:
        ls.tell(f"DD cannot start a memory: {error}.", types.MessageType.Error)
        return
    name = file.relative_to(document.root).as_posix()
    await _show(ls, file.as_uri(), f"Open {name} and fill it in to make the memory live.")


def register(server: Server) -> None:
    server.command(inline.OPEN)(open_memory)
    server.command(inline.CHOOSE)(choose_memory)
    server.command(actions.DISPUTE)(dispute)
    server.command(actions.SAVE_SELECTION)(save_selection)
    server.command("deltadictum.memoriesOf")(list_memories)
