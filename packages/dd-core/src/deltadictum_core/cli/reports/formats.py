"""Findings for programs. `prefix` leads from git's top level to the project, as GitHub needs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from attrs import frozen

from deltadictum_core import __version__
from deltadictum_core.checks.runner import Finding
from deltadictum_core.delivery import source_mark
from deltadictum_core.unseen import spell_out

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LONGEST_DESCRIPTION = 1024  # Code scanning's limit.
MOST_SARIF_RESULTS = 25_000  # Code scanning refuses a file with more.
_REMARK_RULE = "dd/weakened-check"
_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_MESSAGE = str.maketrans(_MESSAGE_ESCAPES)
_IN_PROPERTY = str.maketrans(_MESSAGE_ESCAPES | {":": "%3A", ",": "%2C"})


@frozen
class Remark:
    """A warning about a memory's own file: the change weakened its check, or moved its files."""

    topic: str
    path: str
    message: str
    severity: str = "warning"


def as_json(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [
        {
            "topic": finding.memory.topic,
            "path": finding.path,
            "line": finding.line,
            "column": finding.column,
            "message": finding.message,
        }
        | ({"source": finding.memory.source_label} if finding.memory.source_label else {})
        for finding in findings
    ]


def as_annotations(
    findings: Sequence[Finding], remarks: Sequence[Remark], prefix: str
) -> Iterator[str]:
    """GitHub Actions' workflow commands. It shows ten of a severity, so remarks come first."""
    for remark in remarks:
        place = {"file": prefix + remark.path, "line": 1, "title": remark.topic}
        yield _annotation(remark.severity, place, remark.message)
    for finding in findings:
        memory = finding.memory
        place = {"file": prefix + finding.path, "line": finding.line, "col": finding.column}
        if finding.end_line == finding.line:  # GitHub takes columns only within one line.
            place["endColumn"] = finding.end_column
        message = f"{finding.message}\n{source_mark(memory)}{memory.title} - {memory.body}"
        yield _annotation(finding.check.severity, place | {"title": memory.topic}, message)


def _annotation(severity: str, place: dict[str, Any], message: str) -> str:
    """The job's log shows only the message, so that names the place too."""
    properties = ",".join(
        f"{name}={spell_out(str(value)).translate(_IN_PROPERTY)}" for name, value in place.items()
    )
    message = spell_out(f"{place['file']}:{place['line']}: {message}")
    return f"::{severity} {properties}::{message.translate(_IN_MESSAGE)}"


def as_sarif(findings: Sequence[Finding], remarks: Sequence[Remark], prefix: str) -> dict[str, Any]:
    """Where there are too many results, warnings are left out before errors."""
    if len(findings) > (room := MOST_SARIF_RESULTS - len(remarks)):
        findings = sorted(findings, key=lambda finding: finding.check.severity != "error")[:room]
    rules = {finding.memory.topic: _rule(finding) for finding in findings}
    if remarks:
        about = {"text": "A change weakened a check, or moved its files away"}
        described = dict.fromkeys(("shortDescription", "fullDescription", "help"), about)
        rules[_REMARK_RULE] = {"id": _REMARK_RULE, **described}
    numbers = {topic: number for number, topic in enumerate(rules)}
    seen: Counter[tuple[str, str, int]] = Counter()
    results = []
    for finding in findings:
        # By the line's text, so that an alert stays the same one when its line moves.
        topic, line = finding.memory.topic, finding.mark[0]
        seen[topic, finding.path, line] += 1
        region = {
            "startLine": finding.line,
            "startColumn": finding.column,
            "endLine": finding.end_line,
            "endColumn": finding.end_column,
        }
        result = _result(finding.check.severity, finding.message, prefix + finding.path, region)
        # GitHub's uploader works out `primaryLocationLineHash`, and warns of any other value.
        prints = {"deltadictum/v1": f"{line:x}:{seen[topic, finding.path, line]}"}
        results.append({"ruleId": topic, **result, "partialFingerprints": prints})
    for remark in remarks:
        result = _result(remark.severity, remark.message, prefix + remark.path, {"startLine": 1})
        results.append({"ruleId": _REMARK_RULE, **result})
    results = [result | {"ruleIndex": numbers[result["ruleId"]]} for result in results]
    driver = {"name": "deltadictum", "version": __version__, "rules": list(rules.values())}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(finding: Finding) -> dict[str, Any]:
    memory = finding.memory
    return {
        "id": memory.topic,
        "shortDescription": {"text": source_mark(memory) + memory.title},
        "fullDescription": {"text": memory.body[:_LONGEST_DESCRIPTION]},
        "help": {
            "text": f"{memory.body}\n\nTo keep a line, comment it `dd-ignore: {memory.topic}`."
        },
        "defaultConfiguration": {"level": finding.check.severity},
    }


def _result(level: str, message: str, path: str, region: dict[str, int]) -> dict[str, Any]:
    file = {"uri": quote(path, errors="surrogateescape")}
    return {
        "level": level,
        # A single brace would open a placeholder.
        "message": {"text": message.replace("{", "{{").replace("}", "}}")},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    }
