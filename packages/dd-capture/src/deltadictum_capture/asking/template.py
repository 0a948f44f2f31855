"""The proposal that an ask offers, with the triggers that the session suggests."""

from typing import Any

from deltadictum_capture.asking.fixes import Fix, find_fixes
from deltadictum_capture.asking.history import History, changes_in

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


def for_fix(fix: Fix) -> list[dict[str, Any]]:
    return on_files(fix.paths) or [{"on": ["run"], "commands": [str(fix.passed.get("job"))]}]


def for_turn(history: History) -> list[dict[str, Any]]:
    """Those of the turn's last fix; else the files last changed, or the job last run."""
    fixes = [fix for fix in find_fixes(history.rows) if fix.at >= history.turn_start]
    if fixes:
        return for_fix(fixes[-1])
    turns = [at for at, row in enumerate(history.rows) if row["type"] == "turn"]
    for start in (history.turn_start, *turns[-2:-1]):
        rows = history.rows[start:]
        if changes := changes_in(rows):
            return on_files([event.path for event in reversed(changes)])
        if jobs := [str(row.get("job")) for row in rows if row["type"] == "outcome"]:
            return [{"on": ["run"], "commands": jobs[-1:]}]
    return []


def unfilled(data: dict[str, Any]) -> list[str]:
    """The keys whose text is still the template's, or says nothing."""
    texts = {key: text for key in TEMPLATE if isinstance(text := data.get(key), str)}
    return [
        key
        for key, text in texts.items()
        if key != "kind" and text.strip()  # The model has its own words for those.
        if text == TEMPLATE[key] or text.lower().strip(" .-…") in _NO_ANSWERS
    ]
