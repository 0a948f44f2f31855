"""Appending a session's rows.

Every text is redacted whole, and only then cut or split: a piece of a secret looks like none.
"""

from deltadictum_capture.redaction import redact, scrub
from deltadictum_core.api import footprint, local
from deltadictum_core.api.events import (
    CHANGES,
    Call,
    Event,
    Outcome,
    PowerShellLine,
    Prompt,
    TurnEnd,
)
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import file_type, os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_capture.outcomes.errors import CallError
    from deltadictum_capture.outcomes.reading import JobResult
    from deltadictum_core.api.footprint import Row

# Flags are empty files in the session's folder. They spare reading the footprint.
FAILED, EVIDENCE = "has-failed", "has-evidence"
QUESTION = "has-question"  # The agent's last message put one to the person.
_MOST_EVENTS, _MOST_ITEMS, _MOST_WORDS = 100, 20, 30
_COMMAND_LENGTH, _TEXT_LENGTH, _PATH_LENGTH = 500, 200, 400


def record_start(session: Session) -> None:
    footprint.append(session, [{"type": "start", "harness": session.harness}])


def record_prompt(session: Session, prompt: Prompt) -> None:
    from deltadictum_capture.prompts.corrections import is_correction, preview

    mentions = [_event(session, event, "") for event in prompt.events[:_MOST_EVENTS] if event.path]
    rows: list[Row] = [
        {"type": "turn", "harness": session.harness, "events": mentions} | _branch(session)
    ]
    answers = take_flag(session, QUESTION)
    if is_correction(prompt.text, answers=answers) and footprint.has_row(session, "call"):
        rows.append({"type": "correction", "id": _new_id(), "preview": preview(prompt.text)})
        set_flag(session, EVIDENCE)
    footprint.append(session, rows)


def record_rule(session: Session, preview: str, refused: Call | None, cwd: str) -> None:
    """Keep words that may state a lasting rule, with the call whose refusal they explain."""
    row: Row = {"type": "rule", "id": _new_id(), "preview": preview}
    if refused:
        from deltadictum_capture.outcomes.reading import read_outcome
        from deltadictum_capture.recording.commands import stored_command

        command = stored_command(refused.command)
        jobs = [_job(each.job, command) for each in read_outcome(refused.command, cwd, None, "")]
        row |= _call(session, refused, refused.events, command) | {"job": "".join(jobs[-1:])}
        row["call"] = redact(refused.id)[:_TEXT_LENGTH]
    footprint.append(session, [row])


def record_end(session: Session, end: TurnEnd) -> None:
    if end.reply[-20:].rstrip(" \n*_`)").endswith("?"):
        set_flag(session, QUESTION)
    else:
        take_flag(session, QUESTION)


def record_call(session: Session, outcome: Outcome, cwd: str) -> None:
    call, command = outcome.call, ""
    if call.command:
        from deltadictum_capture.recording.commands import stored_command

        command = stored_command(call.command)
    results, error = _results(outcome, cwd)
    # A failed tool changed nothing, while a failed command may have done part of its work.
    happened = [e for e in call.events if command or not outcome.status or e.kind not in CHANGES]
    row = {"type": "call", "id": redact(call.id)[:_TEXT_LENGTH], "status": outcome.status}
    row |= _call(session, call, happened, command)
    if any(line[:1] in (["git"], ["gh"]) for event in call.events for line in event.commands):
        row |= _branch(session)
    rows = [row, *[_outcome(row, result, command) for result in results[:_MOST_ITEMS]]]
    footprint.append(session, [*rows, _error(error, command)] if error else rows)
    if error:
        set_flag(session, FAILED)
    if error or (results and file_type(f"{session.folder()}/{FAILED}")):
        set_flag(session, EVIDENCE)


def _results(outcome: Outcome, cwd: str) -> "tuple[list[JobResult], CallError | None]":
    """What became of the call's jobs, and its error. A file tool's error teaches nothing."""
    command, status, results = outcome.call.command, outcome.status, []
    if command:
        from deltadictum_capture.outcomes.reading import read_outcome

        results = read_outcome(command, cwd, status, outcome.output)
    elif all(event.kind != "tool" for event in outcome.call.events):
        return [], None
    if not status and all(result.result != "fail" for result in results):
        return results, None
    from deltadictum_capture.outcomes.errors import find_error
    from deltadictum_capture.recording.commands import redacted_output

    # What a failure quotes is cut from the output, and so must come from the redacted one.
    output = redacted_output(command, outcome.output)
    if results and output != outcome.output:
        for result, safe in zip(results, read_outcome(command, cwd, status, output), strict=True):
            result.failing, result.summary = safe.failing, safe.summary
    return results, find_error(command, status, output, results)


def set_flag(session: Session, name: str) -> None:
    os.close(local.open_for_update(f"{session.folder()}/{name}"))


def take_flag(session: Session, name: str) -> bool:
    """Clear a flag, and return whether it was set. Of parallel hooks, only one gets True."""
    folder = session.existing_folder()
    try:
        if folder:
            os.unlink(f"{folder}/{name}")
    except OSError:
        return False
    return bool(folder)


def _call(session: Session, call: Call, events: list[Event], command: str) -> "Row":
    stored = _events(session, events, command)
    row: Row = {"tool": _clean(call.tool), "command": command[:_COMMAND_LENGTH], "events": stored}
    return row | {"shell": "powershell"} if isinstance(call.command, PowerShellLine) else row


def _branch(session: Session) -> "Row":
    from deltadictum_core.api.git import current_branch

    return {"branch": redact(current_branch(session.root))[:_TEXT_LENGTH]}


def _events(session: Session, events: list[Event], command: str) -> "list[Row]":
    if len(events) > _MOST_EVENTS:
        events = sorted(events, key=lambda event: event.kind not in ("run", *CHANGES))
    rows = [_event(session, event, command) for event in events[:_MOST_EVENTS]]
    for row in rows[_MOST_ITEMS:]:
        if row["kind"] != "run":
            row.pop("commands", None)
            row.pop("names", None)
    return rows


def _event(session: Session, event: Event, command: str) -> "Row":
    row: Row = {"kind": event.kind, "path": redact(event.path)[:_PATH_LENGTH]}
    if event.kind == "search":
        row["pattern"] = _clean(event.text)
    elif event.kind == "tool":
        row["tools"] = [_clean(name) for name in event.tools[:_MOST_ITEMS]]
    elif event.kind in CHANGES and not event.path.startswith(".dd/"):
        from deltadictum_capture.recording.edits import describe_change

        row |= describe_change(session.root, event)
    layers = event.commands[: _MOST_ITEMS if event.kind == "run" else 3]
    row["commands"] = [_words(words[:_MOST_WORDS], command) for words in layers]
    return {key: value for key, value in row.items() if value}


def _words(words: list[str], command: str) -> list[str]:
    """The `words` that the redacted command still holds. A word alone does not look secret."""
    return [word for word in words if len(word) <= 80 and word in command]


def _outcome(call: "Row", result: "JobResult", command: str) -> "Row":
    return {
        "type": "outcome",
        "id": _new_id(),
        "call": call["id"],
        "command": call["command"],
        "job": _job(result.job, command),
        "kind": result.kind,
        "targets": _words(result.targets, command),
        "result": result.result,
        "failing": [_clean(name) for name in result.failing[:_MOST_ITEMS]],
        "summary": _clean(result.summary),
    }


def _error(error: "CallError", command: str) -> "Row":
    line = _clean(error.line)
    return {
        "type": "error",
        "id": _new_id(),
        "job": _job(error.job, command),
        "about": error.about,
        "line": line,
        "phrase": error.phrase if error.phrase in line else "",
        "signature": _clean(error.signature),
        "blamed": [_clean(name) for name in error.blamed[:_MOST_ITEMS]],
    }


def _job(name: str, command: str) -> str:
    """A job's name, without any task that was redacted from the command."""
    runner, *tasks = name.split(" ")
    return _clean(" ".join([runner, *[t for t in tasks if t == "test" or t in command]]))


def _clean(text: str) -> str:
    return scrub(text)[:_TEXT_LENGTH] if text else ""


def _new_id() -> str:
    return os.urandom(4).hex()
