"""Findings and lint problems as the editor's diagnostics."""

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from deltadictum_core.api.checks import Finding
from deltadictum_core.api.index import CompiledMemory
from deltadictum_core.api.lint import PERSONAL_RULES, RULES, lint_text
from deltadictum_core.api.model import Problem
from deltadictum_lsp.code.markup import memory_uri, plain
from deltadictum_lsp.options import Options
from deltadictum_lsp.workspace.document import Document

SOURCE = "DD"
# Editors draw no more than about this many, and each one costs time at every keystroke.
_MOST = 1000
_SEVERITIES = {"warning": Severity.Warning, "error": Severity.Error}


def diagnose(document: Document, options: Options) -> list[types.Diagnostic]:
    if not options.diagnostics:
        return []
    if document.memory_name:
        return [_of_problem(document, problem) for problem in _lint(document)]
    findings = document.checker.content(document.text.data)
    new = document.checker.missing_companions() + findings.new
    rated = [(finding, _SEVERITIES[finding.check.severity]) for finding in new]
    rated += [(finding, Severity.Hint) for finding in findings.old if options.old_findings]
    found = [_of_finding(document, finding, severity) for finding, severity in rated[:_MOST]]
    slow = "This check timed out on this file; simplify its pattern."
    found += [_notice(document, slow, memory) for memory in findings.unchecked]
    if findings.skipped:
        found.append(_notice(document, f"Checks skip this file, since it is {findings.skipped}."))
    if len(rated) > _MOST:
        found.append(_notice(document, f"{len(rated) - _MOST:,} more findings are not shown."))
    return found


def range_of(document: Document, finding: Finding) -> types.Range:
    text = document.text
    if finding.check.companions:
        return text.whole_line(0)
    if document.path.endswith(".ipynb"):  # The columns are those of a cell, and not of its JSON.
        return text.whole_line(finding.line - 1)
    return types.Range(
        start=text.judged_position(finding.line, finding.column),
        end=text.judged_position(finding.end_line, finding.end_column),
    )


def _of_finding(document: Document, finding: Finding, severity: Severity) -> types.Diagnostic:
    place = range_of(document, finding)
    return _diagnostic(document, place, finding.message, severity, finding.memory)


def _notice(
    document: Document, message: str, memory: CompiledMemory | None = None
) -> types.Diagnostic:
    return _diagnostic(document, document.text.whole_line(0), message, Severity.Information, memory)


def _diagnostic(
    document: Document,
    place: types.Range,
    message: str,
    severity: Severity,
    memory: CompiledMemory | None,
) -> types.Diagnostic:
    diagnostic = types.Diagnostic(range=place, message=message, severity=severity, source=SOURCE)
    if memory:
        link = memory_uri(document.memories.by_id[memory.id].path, document.root)
        diagnostic.code = memory.topic
        diagnostic.source = f"{SOURCE}, {memory.source_label}" if memory.source_label else SOURCE
        diagnostic.code_description = types.CodeDescription(href=link)
    return diagnostic


def _lint(document: Document) -> list[Problem]:
    context = document.project.lint_context()
    rules = PERSONAL_RULES if document.is_personal else RULES
    problems = lint_text(document.text.content, document.memory_name, context, rules)
    # Only the store as a whole knows that two files share an id.
    of_store = [each for each in context.snapshot.problems if each.file == document.path]
    return problems + [each for each in of_store if each.field == "id" and each not in problems]


def _of_problem(document: Document, problem: Problem) -> types.Diagnostic:
    message = plain(f"{problem.field}: {problem.message}" if problem.field else problem.message)
    place = document.text.whole_line(problem.line - 1)
    return _diagnostic(document, place, message, _SEVERITIES[problem.severity], None)
