"""The proposal that an ask offers, with the triggers that the session suggests."""

from typing import Any

from deltadictum_capture.asking.fixes import Fix, find_fixes
from deltadictum_capture.asking.history import History, PastCall
from deltadictum_core.api import footprint

_MOST_PATHS = 3
BLANK = "..."
TEMPLATE = {
    "topic": "area/subject",
    "kind": "trap|decision|failed_approach|procedure|fact",
    "title": BLANK,
    "body": "what to do, and why",
    "not_derivable": "why reading the code would not teach this",
}
_NO_ANSWERS = ("", "n/a", "na", "none", "todo", "tbd", "unknown")


def on_files(paths: list[str]) -> list[dict[str, Any]]:
    chosen = list(dict.fromkeys(paths))[:_MOST_PATHS]
    return [{"on": ["read", "edit", "write"], "paths": chosen}] if chosen else []


def for_failure(failed: PastCall) -> list[dict[str, Any]]:
    """A trigger on the error itself, and one on the call, which comes in time to avoid it."""
    call = _on_call(failed, failed.job)
    # Any of a program's commands can meet the same error.
    narrowing = {key: [value[0].split()[0]] for key, value in call.items() if key != "on"}
    phrase = str(failed.error.get("phrase") or "")
    after = [{"on": ["failure"], **narrowing, "output": [phrase]}] if phrase else []
    return [*after, call] if call else after


def for_fix(fix: Fix) -> list[dict[str, Any]]:
    return on_files(fix.paths) or for_failure(fix.failed)


def for_turn(history: History) -> list[dict[str, Any]]:
    """Triggers for this turn: on its last fix, a refused call, its files, or its last job."""
    fixes = [fix for fix in find_fixes(history.calls) if fix.passed.at >= history.turn_start]
    if fixes:
        return for_fix(fixes[-1])
    for row in reversed(history.rows[history.turn_start :]):
        if row["type"] == "rule" and (refused := _on_refused(PastCall(row, 0, 0))):
            return refused
    turn = len(history.of_type("turn"))
    for first in (turn, turn - 1):
        calls = [call for call in reversed(history.calls) if call.turn >= first]
        if changes := [event.path for call in calls for event in reversed(call.changes)]:
            return on_files(changes)
        for call in calls:
            if call.outcomes and (trigger := _on_call(call, [*call.outcomes][-1])):
                return [trigger]
    return []


def _on_refused(call: PastCall) -> list[dict[str, Any]]:
    trigger = _on_call(call, str(call.row.get("job") or ""))
    return [trigger] if trigger else on_files([event.path for event in call.changes])


def _on_call(call: PastCall, job: str) -> dict[str, Any]:
    """A trigger on running `job` as the call spelled it, or on its tool; empty if neither fits."""
    if not call.command:
        return {"on": ["tool"], "tools": [call.tool]} if call.is_other_tool else {}
    if not job:
        return {}
    # A job's name is not always its command: `bun run lint` runs the job `npm lint`.
    program, *tasks = job.split()
    layers = [words for event in footprint.events_of(call.row) for words in event.commands]
    for words in layers:
        if tasks and tasks[-1] in words[1:4]:
            return {"on": ["run"], "commands": [" ".join(words[: words.index(tasks[-1]) + 1])]}
    return {"on": ["run"], "commands": [program]}


def unfilled(data: dict[str, Any]) -> list[str]:
    """The keys whose text is still the template's, or says nothing."""
    texts = {key: text for key in TEMPLATE if isinstance(text := data.get(key), str)}
    return [
        key
        for key, text in texts.items()
        if key != "kind" and text.strip()  # The model has its own words for those.
        if text == TEMPLATE[key] or text.lower().strip(" .-…") in _NO_ANSWERS
    ]
