"""The code actions at a cursor or a selection, and the new memory that a selection starts."""

import re
import uuid
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from lsprotocol import types
from lsprotocol.types import CodeActionKind as Kind

from deltadictum_core.api.delivery import citation
from deltadictum_core.api.output import template
from deltadictum_core.api.store import Entry, memories_folder, write_new
from deltadictum_lsp.code.ignoring import ignore_edit
from deltadictum_lsp.code.inline import entries_for, open_command
from deltadictum_lsp.workspace.document import Document

DISPUTE, SAVE_SELECTION = "deltadictum.dispute", "deltadictum.saveSelection"


def code_actions(
    document: Document, params: types.CodeActionParams, diagnostics: list[types.Diagnostic]
) -> list[types.CodeAction]:
    """The actions on offer. Only `dd-ignore` is an edit: commands need nothing of the client."""
    if not document.is_source:
        return []
    start, end = params.range.start, params.range.end
    here = [
        each
        for each in diagnostics
        if each.code and each.range.start.line <= end.line and start.line <= each.range.end.line
    ]
    actions = list(_ignoring(document, here))
    # A finding anywhere on the cursor's lines counts as being at the cursor.
    widened = [types.Diagnostic(range=params.range, message="", code=each.code) for each in here]
    for entry in entries_for(document, start, widened):
        fixed = [each for each in here if each.code == entry.memory.topic]
        actions += _for_memory(document, entry, fixed)
    if start != end:
        title, arguments = "DD: Save the selection as a memory", [document.uri, params.range]
        command = types.Command(title=title, command=SAVE_SELECTION, arguments=arguments)
        actions.append(types.CodeAction(title=title, kind=Kind.Refactor, command=command))
    only = params.context.only
    return [action for action in actions if not only or action.kind in only]


def _ignoring(document: Document, here: list[types.Diagnostic]) -> Iterator[types.CodeAction]:
    findings = [each for each in here if each.severity != types.DiagnosticSeverity.Information]
    for topic, finding in {str(each.code): each for each in reversed(findings)}.items():
        if edit := ignore_edit(document, finding.range.start.line, topic):
            yield types.CodeAction(
                title=f"DD: Add dd-ignore for {topic}",
                kind=Kind.QuickFix,
                diagnostics=[finding],
                edit=types.WorkspaceEdit(changes={document.uri: [edit]}),
            )


def _for_memory(
    document: Document, entry: Entry, findings: list[types.Diagnostic]
) -> Iterator[types.CodeAction]:
    topic = entry.memory.topic
    commands = [open_command(document, entry, f"DD: Open {topic}")]
    if entry.memory.status != "contested" and not entry.source.is_read_only:
        title, arguments = f"DD: Dispute {topic}", [document.uri, entry.unique_name]
        commands.append(types.Command(title=title, command=DISPUTE, arguments=arguments))
    for command in commands:
        yield types.CodeAction(
            title=command.title, kind=Kind.QuickFix, command=command, diagnostics=findings or None
        )


_HEADING = "# A new memory. It becomes live when you fill in the empty values and save.\n"


def write_draft(document: Document, selection: types.Range) -> Path:
    """Start a memory's file.

    Its required values are empty, so it is not live until they are filled in.
    """
    given = {"triggers": [_trigger(document, selection)]}
    given["evidence"] = [_evidence(document, selection)]
    stem = re.sub(r"[\W_]+", "-", PurePosixPath(document.path).stem.lower())[:40].strip("-")
    folder = memories_folder(document.root)
    folder.mkdir(exist_ok=True)
    file = folder / f"{stem or 'memory'}-{uuid.uuid4().hex[:8]}.toml"
    write_new(file, (_HEADING + template(given).partition("\n")[2]).encode())
    return file


def _trigger(document: Document, selection: types.Range) -> dict[str, Any]:
    text = document.text
    selected = text.content[text.offset(selection.start) : text.offset(selection.end)].strip()
    paths = [re.sub(r"[*{}]", "?", document.path)]  # A glob cannot quote these.
    if len(selected) > 2 and selected.isidentifier():
        return {"on": ["search", "edit", "write"], "paths": paths, "symbols": [selected]}
    return {"on": ["read", "edit", "write"], "paths": paths}


def _evidence(document: Document, selection: types.Range) -> dict[str, Any]:
    text = document.text
    start, end = sorted(text.offset(each) for each in (selection.start, selection.end))
    # The last character decides, so a selection of whole lines leaves out the one after them.
    offsets = [min(at, len(text.content) - 1) for at in (start, max(start, end - 1))]
    first, last = (text.content.count("\n", 0, max(at, 0)) + 1 for at in offsets)
    sha256, size = citation(text.data, (first, last))
    cited = {"lines": [first, last], "sha256": sha256, "size": size}
    return {"type": "file", "path": document.path} | cited
