"""Asking the agent, at the end of a turn that could teach something, whether it did."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from deltadictum_capture.asking import template
from deltadictum_capture.asking.fixes import SEVERAL_TRIES, Fix, find_fixes, is_slip
from deltadictum_capture.asking.history import History, PastCall
from deltadictum_capture.asking.recurring import SESSIONS_TO_ASK, ErrorLog
from deltadictum_capture.asking.template import BLANK, TEMPLATE
from deltadictum_capture.inbox.watch import KEEP_ANSWER, inbox_path
from deltadictum_capture.outcomes.errors import CODE, ROUTINE, TEST
from deltadictum_capture.recording.recorder import EVIDENCE, set_flag
from deltadictum_core.api import footprint, local
from deltadictum_core.api.delivery import estimate_tokens, printable, shortened
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import FOOTPRINT_BYTES

LIMIT = 1500
_MOST_LESSONS, _LONGEST_INBOX = 3, 130
_OPENING = "DD - is there a lesson to keep from this turn?"
_HOW = (
    "Saving nothing is right when the code would have taught the lesson. If a later agent would "
    "go wrong the same way, write {inbox}/NAME.json, naming a path, identifier or command, and "
    "keep the triggers narrow:"
)
_OBSERVED = {"type": "observation", "summary": BLANK}


class AskReason(NamedTuple):
    """Something to ask about. `at` is its place among the footprint's rows.

    `line` tells the agent what happened. `subject` is the text that a memory about it would share
    words with, and `failed` is its failed call, if it has one.
    """

    id: str
    at: int
    cause: str
    line: str
    triggers: list[dict[str, Any]]
    evidence: dict[str, str]
    subject: str
    failed: PastCall | None = None


def ask(session: Session, *, busy: bool) -> str:
    history, errors = History(session), ErrorLog(session)
    lessons = _worth_asking(session, _unasked(history, errors))[-_MOST_LESSONS:]
    if not lessons:
        return ""
    if busy:
        footprint.append(session, [{"type": "postponed", "evidence": [e.id for e in lessons]}])
        set_flag(session, EVIDENCE)
        return ""
    text = _fitting(lessons, inbox_path(session.root, _LONGEST_INBOX))
    for lesson in lessons:
        if lesson.failed:
            errors.mark_asked(lesson.failed.signature)
    ids, causes = [each.id for each in lessons], sorted({each.cause for each in lessons})
    row = {"type": "ask", "evidence": ids, "causes": causes, "tokens": estimate_tokens(text)}
    footprint.append(session, [row])
    return text


def _unasked(history: History, errors: ErrorLog) -> list[AskReason]:
    """The lessons of this turn and those put off, without what was asked about or saved."""
    asked, postponed = (
        {id for row in history.of_type(name) for id in footprint.texts(row.get("evidence"))}
        for name in ("ask", "postponed")
    )
    rows = list(enumerate(history.rows))
    saved = max((at for at, row in rows if row["type"] == "proposal" and row.get("id")), default=-1)
    recurring = list(_recurring(history.calls, errors))
    lessons = [_of_fix(fix, errors) for fix in find_fixes(history.calls)] + recurring
    lessons += [_of_correction(at, row, history) for at, row in rows if row["type"] == "correction"]
    due: dict[str, AskReason] = {}
    for lesson in lessons:
        signature = lesson.failed.signature if lesson.failed else ""
        is_new = lesson.id not in asked and not (signature and errors.was_asked(signature))
        is_due = lesson.at >= history.turn_start or lesson.id in postponed
        if is_new and is_due and lesson.at > saved:
            due.setdefault(signature or lesson.id, lesson)
    return sorted(due.values(), key=lambda lesson: lesson.at)


def _worth_asking(session: Session, lessons: list[AskReason]) -> list[AskReason]:
    if not lessons:
        return []
    # These are slow to import, and most turns have no lesson.
    from deltadictum_capture.asking.known import covers_failure, covers_words
    from deltadictum_core.api.model import load_settings
    from deltadictum_core.api.store import Store

    root = Path(session.root)
    if not load_settings(root).capture_ask:
        return []
    memories = [entry.memory for entry in Store(root).load().live]
    activity = local.read_rows(f"{session.folder()}/{local.ACTIVITY}", FOOTPRINT_BYTES)
    told = [row.get("id") for row in activity if row.get("event") == "failure"]

    def is_known(lesson: AskReason) -> bool:
        if not lesson.failed:
            return any(covers_words(memory, lesson.subject) for memory in memories)
        facts = lesson.failed, lesson.subject, lesson.triggers
        return any(covers_failure(memory, *facts, told=memory.id in told) for memory in memories)

    return [lesson for lesson in lessons if not is_known(lesson)]


def _recurring(calls: list[PastCall], errors: ErrorLog) -> Iterator[AskReason]:
    """Count the session's errors, and yield those that have now come in enough sessions."""
    for at, failed in enumerate(calls):
        # A bare "3 fail" is another failure each time.
        is_bare = failed.about == TEST and not any(map(failed.error.get, ("blamed", "phrase")))
        if failed.about in ("", CODE, ROUTINE) or is_bare or is_slip(calls, at):
            continue
        errors.add(failed.signature, _next_command(calls, at))
        if errors.sessions(failed.signature) >= SESSIONS_TO_ASK:
            line = f"{_failure(failed, errors)}."
            ran = list(dict.fromkeys(errors.next_commands(failed.signature)))[:2]
            if quoted := [f"`{_short(command, 90)}`" for command in ran]:
                line += f" What ran next: {', and earlier '.join(quoted)}."
            triggers, subject = template.for_failure(failed), " ".join([failed.line, *ran[:1]])
            yield AskReason(
                failed.id, failed.at, "repeat", line, triggers, _OBSERVED, subject, failed
            )


def _next_command(calls: list[PastCall], at: int) -> str:
    """The first thing that worked soon after a failure: the same program or tool, or any job."""
    failed = calls[at]
    after = [call for call in calls[at + 1 : at + 5] if call.turn == failed.turn]
    worked = [call for call in after if not call.error and not call.status]
    program = failed.job.partition(" ")[0]
    same = [call for call in worked if program and program in call.command.split()]
    same += [call for call in worked if not failed.job and call.tool == failed.tool]
    jobs = [call for call in worked if call.outcomes]
    return next((call.name for call in same + jobs), "")


def _failure(failed: PastCall, errors: ErrorLog) -> str:
    sessions = errors.sessions(failed.signature)
    often = f", an error that has come in {sessions} sessions" if sessions > 1 else ""
    return f"`{_short(failed.name, 90)}` failed ({_short(failed.line, 110)}){often}"


def _of_fix(fix: Fix, errors: ErrorLog) -> AskReason:
    failed, evidence = fix.failed, _OBSERVED
    if fix.paths:
        tries = f" in {fix.tries} tries" if fix.tries >= SEVERAL_TRIES else ""
        how = f"passed after you changed {_short(', '.join(fix.paths), 110)}{tries}"
        evidence = {"type": "file", "path": fix.paths[-1], "summary": BLANK}
    elif fix.setup:
        how = f"worked after `{_short(fix.setup, 90)}`"
    else:
        how = f"worked as `{_short(fix.passed.command, 90)}`"
    line = f"{_failure(failed, errors)}, and {how}."
    added = set(f"{fix.setup} {fix.passed.command}".split()) - set(failed.command.split())
    subject = " ".join([failed.line, *added])
    triggers = template.for_fix(fix)
    return AskReason(failed.id, fix.passed.at, "fix", line, triggers, evidence, subject, failed)


def _of_correction(at: int, row: dict[str, Any], history: History) -> AskReason:
    said, evidence = str(row.get("preview")), {"type": "correction", "summary": BLANK}
    # A correction that is sent again has been asked about.
    first = next(it for it in history.of_type("correction") if str(it.get("preview")) == said)
    line, triggers = f'The user corrected you: "{_short(said, 200)}"', template.for_turn(history)
    return AskReason(str(first.get("id")), at, "correction", line, triggers, evidence, said)


def _short(text: str, length: int) -> str:
    return shortened(printable(" ".join(text.split())), length)


def _fitting(lessons: list[AskReason], inbox: str) -> str:
    """The ask within its limit. Earlier lessons go first, then long paths; the template stays."""
    for first in range(len(lessons)):
        text = _text(lessons[first:], inbox)
        if len(text.encode("utf-16-le", "replace")) <= 2 * LIMIT:
            return text
    evidence = {"type": "file", "path": BLANK, "summary": BLANK}
    return _text([lessons[-1]._replace(triggers=[], evidence=evidence)], inbox)


def _text(lessons: list[AskReason], inbox: str) -> str:
    triggers = _distinct([trigger for lesson in lessons for trigger in lesson.triggers])
    draft = TEMPLATE | {
        "triggers": triggers or template.on_files([BLANK]),
        "evidence": _distinct([lesson.evidence for lesson in lessons]),
    }
    lines = [f"- {lesson.line}" for lesson in lessons]
    return "\n".join([_OPENING, *lines, _HOW.format(inbox=inbox), json.dumps(draft), KEEP_ANSWER])


def _distinct(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [item for at, item in enumerate(items) if item not in items[:at]]
