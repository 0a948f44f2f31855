"""The code actions on offer at a cursor or a selection."""

from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import CodeActionKind as Kind

from deltadictum_core.api.store import Entry
from deltadictum_lsp.code.ignoring import ignore_edit
from deltadictum_lsp.code.inline import entries_for, open_command
from deltadictum_lsp.workspace.document import Document

DISPUTE, SAVE_SELECTION = "deltadictum.dispute", "deltadictum.saveSelection"


def code_actions(
    document: Document, params: types.CodeActionParams, diagnostics: list[types.Diagnostic]
) -> list[types.CodeAction]:
    """Only `dd-ignore` is an edit. The rest are commands, which need nothing of the client."""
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
    if entry.memory.status != "contested":
        title, arguments = f"DD: Dispute {topic}", [document.uri, entry.name]
        commands.append(types.Command(title=title, command=DISPUTE, arguments=arguments))
    for command in commands:
        yield types.CodeAction(
            title=command.title, kind=Kind.QuickFix, command=command, diagnostics=findings or None
        )
