"""Findings for programs. `prefix` leads from git's top level to the project, as GitHub needs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from deltadictum_core import __version__
from deltadictum_core.checks.runner import Finding
from deltadictum_core.unseen import spell_out

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LONGEST_DESCRIPTION = 1024  # Code scanning's limit.
_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_MESSAGE = str.maketrans(_MESSAGE_ESCAPES)
_IN_PROPERTY = str.maketrans(_MESSAGE_ESCAPES | {":": "%3A", ",": "%2C"})


def as_json(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [
        {
            "topic": finding.memory.topic,
            "path": finding.path,
            "line": finding.line,
            "column": finding.column,
            "message": finding.check.say,
        }
        for finding in findings
    ]


def as_annotations(findings: Sequence[Finding], prefix: str) -> Iterator[str]:
    """GitHub Actions' workflow commands, which take columns only within one line."""
    for finding in findings:
        memory = finding.memory
        place = {"file": prefix + finding.path, "line": finding.line, "col": finding.column}
        if finding.end_line == finding.line:
            place["endColumn"] = finding.end_column
        properties = ",".join(
            f"{name}={spell_out(str(value)).translate(_IN_PROPERTY)}"
            for name, value in (place | {"title": memory.topic}).items()
        )
        message = spell_out(f"{finding.check.say}\n{memory.title} - {memory.body}")
        yield f"::{finding.check.severity} {properties}::{message.translate(_IN_MESSAGE)}"


def as_sarif(findings: Sequence[Finding], prefix: str) -> dict[str, Any]:
    rules = {finding.memory.topic: _rule(finding) for finding in findings}
    numbers = {topic: number for number, topic in enumerate(rules)}
    seen: Counter[tuple[str, str, int]] = Counter()
    results = []
    for finding in findings:
        # By the line's text, so that an alert stays the same one when its line moves.
        topic, line = finding.memory.topic, finding.mark[0]
        seen[topic, finding.path, line] += 1
        fingerprint = f"{line:x}:{seen[topic, finding.path, line]}"
        results.append(_result(finding, prefix, numbers[topic], fingerprint))
    driver = {"name": "deltadictum", "version": __version__, "rules": list(rules.values())}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(finding: Finding) -> dict[str, Any]:
    memory = finding.memory
    return {
        "id": memory.topic,
        "shortDescription": {"text": memory.title},
        "fullDescription": {"text": memory.body[:_LONGEST_DESCRIPTION]},
        "help": {
            "text": f"{memory.body}\n\nTo keep a line, comment it `dd-ignore: {memory.topic}`."
        },
        "defaultConfiguration": {"level": finding.check.severity},
    }


def _result(finding: Finding, prefix: str, rule: int, fingerprint: str) -> dict[str, Any]:
    uri = quote(prefix + finding.path, errors="surrogateescape")
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    return {
        "ruleId": finding.memory.topic,
        "ruleIndex": rule,
        "level": finding.check.severity,
        "message": {"text": finding.check.say},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
