"""Asking, at the end of a turn that held a fix or a correction, whether it taught anything."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from deltadictum_capture.asking import template
from deltadictum_capture.asking.fixes import Fix, find_fixes
from deltadictum_capture.asking.history import History
from deltadictum_capture.asking.template import BLANK, TEMPLATE
from deltadictum_capture.inbox.watch import INBOX, KEEP_ANSWER
from deltadictum_capture.recording.recorder import EVIDENCE, set_flag
from deltadictum_core.api import footprint
from deltadictum_core.api.delivery import estimate_tokens, printable, shortened
from deltadictum_core.api.local import Session

LIMIT = 1500
_MOST_LESSONS, _LONGEST_ROOT = 3, 120
_OPENING = "DD - is there a lesson to keep from this turn?"
_HOW = (
    "Saving nothing is right when the code would have taught the lesson. If a later agent would "
    "go wrong the same way, write {inbox}/NAME.json, naming a path, identifier or command, and "
    "keep the triggers narrow:"
)


class Lesson(NamedTuple):
    """One piece of evidence. `at` is its place among the footprint's rows."""

    id: str
    at: int
    cause: str
    line: str
    triggers: list[dict[str, Any]]
    evidence: dict[str, str]


def ask(session: Session, *, busy: bool) -> str:
    lessons = _unasked(History(session))
    if not lessons or not _may_ask(session):
        return ""
    ids = [lesson.id for lesson in lessons]
    if busy:
        footprint.append(session, [{"type": "postponed", "evidence": ids}])
        set_flag(session, EVIDENCE)
        return ""
    text = _fitting(lessons[-_MOST_LESSONS:], _inbox(session.root))
    causes = sorted({lesson.cause for lesson in lessons})
    row = {"type": "ask", "evidence": ids, "causes": causes, "tokens": estimate_tokens(text)}
    footprint.append(session, [row])
    return text


def _inbox(root: str) -> str:
    """In full, or an agent in a subfolder would make a `.dd/` there, and so a new project."""
    fits = len(root.encode("utf-16-le", "replace")) <= 2 * _LONGEST_ROOT
    return f"{printable(root) if fits else 'PROJECT_ROOT'}/{INBOX}"


def _may_ask(session: Session) -> bool:
    from deltadictum_core.api.model import load_settings

    return load_settings(Path(session.root)).capture_ask


def _unasked(history: History) -> list[Lesson]:
    """This turn's evidence and what was put off, less what was asked about or already saved."""
    asked, postponed = (
        {id for row in history.of_type(name) for id in footprint.texts(row.get("evidence"))}
        for name in ("ask", "postponed")
    )
    rows = list(enumerate(history.rows))
    saved = max((at for at, row in rows if row["type"] == "proposal" and row.get("id")), default=-1)
    lessons = [_of_fix(fix) for fix in find_fixes(history.rows)]
    corrections = [(at, row) for at, row in rows if row["type"] == "correction"]
    triggers = template.for_turn(history) if corrections else []
    lessons += [_of_correction(at, row, triggers) for at, row in corrections]
    due = [each for each in lessons if each.at >= history.turn_start or each.id in postponed]
    return [each for each in due if each.id not in asked and each.at > saved]


def _of_fix(fix: Fix) -> Lesson:
    failed, passed = (_short(row.get("command"), 90) for row in (fix.failed, fix.passed))
    cause = fix.failed.get("summary") or ", ".join(footprint.texts(fix.failed.get("failing")))
    line = f"`{failed}` failed" + (f" ({_short(cause, 110)})" if cause else "")
    if fix.paths:
        line += f", and passed after you changed {_short(', '.join(fix.paths), 110)}."
        evidence = {"type": "file", "path": fix.paths[-1], "summary": BLANK}
    else:
        line += f", and passed as `{passed}`."
        evidence = {"type": "observation", "summary": BLANK}
    return Lesson(str(fix.passed.get("id")), fix.at, "fix", line, template.for_fix(fix), evidence)


def _of_correction(at: int, row: dict[str, Any], triggers: list[dict[str, Any]]) -> Lesson:
    line = f'The user corrected you: "{_short(row.get("preview"), 200)}"'
    evidence = {"type": "correction", "summary": BLANK}
    return Lesson(str(row.get("id")), at, "correction", line, triggers, evidence)


def _short(value: object, length: int) -> str:
    return shortened(printable(" ".join(str(value or "").split())), length)


def _fitting(lessons: list[Lesson], inbox: str) -> str:
    """Earlier lessons give way first, then long paths. The template is never cut."""
    for first in range(len(lessons)):
        text = _text(lessons[first:], inbox)
        if len(text.encode("utf-16-le", "replace")) <= 2 * LIMIT:
            return text
    evidence = {"type": "file", "path": BLANK, "summary": BLANK}
    return _text([lessons[-1]._replace(triggers=[], evidence=evidence)], inbox)


def _text(lessons: list[Lesson], inbox: str) -> str:
    triggers = _distinct([trigger for lesson in lessons for trigger in lesson.triggers])
    draft = TEMPLATE | {
        "triggers": triggers or template.on_files([BLANK]),
        "evidence": _distinct([lesson.evidence for lesson in lessons]),
    }
    lines = [f"- {lesson.line}" for lesson in lessons]
    return "\n".join([_OPENING, *lines, _HOW.format(inbox=inbox), json.dumps(draft), KEEP_ANSWER])


def _distinct(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [item for at, item in enumerate(items) if item not in items[:at]]
