"""The record of when a session's calls ran and which files they named.

It is kept only in a project with checks on files. Every row has a `type` and `at`, a time in
nanoseconds by the file system's own clock, so that it compares exactly with a file's times.

calls.jsonl
    call     One that can change files is about to run; the keys are those of `CallRecord`.
    end      It has run: `id`, `key`, `agent`, whether it `failed`, and `running` if it goes on.
    prompt   A person sent a prompt. It is `fresh` unless the turn before was left unjudged.
    stop     The main agent stopped; `busy` if the harness has background work.
    project  The session also works in the project at `root`.
seen.jsonl
    file     How `path` stood (see `Version.save`), and the time that it had `changed`.
    sources  `commits` whose content a command may bring in.
"""

from deltadictum_core.api.local import Session, append_rows, parse_rows, replace_file
from deltadictum_core.api.system import os, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

CALLS, SEEN, PASSED = "calls.jsonl", "seen.jsonl", "passed.jsonl"
START_FILE = "turn.json"  # How the work tree stood when the turn began; see `start`.
_MOST_BYTES = {CALLS: 512 * 1024, SEEN: 4 * 1024 * 1024, PASSED: 128 * 1024}
SECOND = 1_000_000_000
FOREVER = 1 << 63


class CallRecord:
    """A call that can change files.

    `paths` maps each file that it names for change to the digest expected of it, or to nothing.
    It `runs` if it can also change other files, and `moves` if it has git rewrite them. One that
    also commits has the top of the reflog from before and after it.
    It ran from `start` to `end`, and may have gone on until `latest`.
    """

    def __init__(self, row: "Row") -> None:
        self.id, self.key, self.agent = row.get("id"), row.get("key"), row.get("agent")
        paths = row.get("paths")
        self.paths: dict[str, str] = paths if isinstance(paths, dict) else {}
        self.runs, self.moves = bool(row.get("runs")), bool(row.get("moves"))
        self.reflog_before, self.reflog_after = row.get("reflog"), None
        self.start: int = row["at"]
        self.end = self.latest = FOREVER
        self.failed = False
        # "unanswered" until a hook says that it ran, then "background" or "ended".
        self.state = "background" if row.get("lingers") else "unanswered"
        self.interrupted = False


def clock(session: Session) -> int:
    """The time that a file would get if it were written now."""
    folder = session.folder()
    os.utime(folder)
    return os.stat(folder).st_mtime_ns


def append(session: Session, name: str, rows: "list[Row]") -> int:
    """Add rows, dropping the older half of a full file. Returns the time that they were given."""
    now, path, most = clock(session), f"{session.folder()}/{name}", _MOST_BYTES[name]
    rows = [{"at": now} | row for row in rows]
    if rows and not append_rows(path, rows, most):
        replace_file(path, (read_file(path, most) or b"")[-most // 2 :])
        append_rows(path, rows, 1 << 30)
    return now


def read_rows(session: Session, name: str) -> "list[Row]":
    folder = session.existing_folder()
    lines = (read_file(f"{folder}/{name}", 16 * _MOST_BYTES[name]) or b"") if folder else b""
    return [row for row in parse_rows(lines.splitlines()) if isinstance(row.get("at"), int)]


def read_calls(session: Session, since: int = 0) -> list[CallRecord]:
    """The calls that may have been running at `since` or later, oldest first."""
    return [call for call in calls_in(read_rows(session, CALLS)) if call.latest >= since]


def calls_in(rows: "list[Row]") -> list[CallRecord]:
    calls: list[CallRecord] = []
    unended: list[CallRecord] = []
    previous = 0
    for row in rows:
        if row.get("type") == "call":
            calls.append(CallRecord(row))
            unended.append(calls[-1])
        elif row.get("type") == "end":
            if not (call := _call_of(row, unended)):  # No hook ran before it.
                calls.append(call := CallRecord(row | {"at": previous}))
            _end(call, row)
            unended = [each for each in unended if each.state != "ended"]
        elif row.get("type") in ("stop", "prompt"):
            for call in unended:
                _reach_boundary(call, row)
        previous = row["at"]
    return calls


def _call_of(end: "Row", unended: list[CallRecord]) -> CallRecord | None:
    """By id, or else the latest that is alike: a poll reports a job's end under its own id."""
    alike = [c for c in unended if (c.key, c.agent) == (end.get("key"), end.get("agent"))]
    same = [call for call in unended if call.id and call.id == end.get("id")]
    return next(reversed(same or alike), None)


def _end(call: CallRecord, row: "Row") -> None:
    call.interrupted, call.failed = False, bool(row.get("failed")) and not call.runs
    call.reflog_after = row.get("reflog")
    call.state = "background" if row.get("running") else "ended"
    call.end = call.latest = FOREVER if row.get("running") else row["at"]


def _reach_boundary(call: CallRecord, row: "Row") -> None:
    """Close a call that no hook has seen end, at a stop or at a person's prompt."""
    if call.state == "unanswered" and call.end == FOREVER:
        call.end = call.latest = row["at"]
        call.interrupted = row["type"] == "prompt"
    elif row["type"] == "stop" and not row.get("busy"):
        call.end, call.latest = min(call.end, row["at"]), min(call.latest, row["at"])
    elif row.get("fresh"):  # A job that outlives its turn is most likely a server.
        call.end = min(call.end, row["at"])


def has_unjudged_calls(rows: "list[Row]") -> bool:
    """Whether a call came after the last stop, as when a person interrupts the agent."""
    kinds = [row.get("type") for row in rows if row.get("type") != "prompt" or row.get("fresh")]
    return [kind for kind in kinds if kind != "project"][-1:] in (["call"], ["end"])


def last_stop(rows: "list[Row]") -> int:
    """When the agent last stopped, if it has gone on to make a call since; otherwise 0."""
    stops = [row["at"] for row in rows if row.get("type") == "stop"]
    return stops[-1] if stops and has_unjudged_calls(rows) else 0


def other_projects(rows: "list[Row]") -> list[str]:
    roots = [row.get("root") for row in rows if row.get("type") == "project"]
    return list(dict.fromkeys([root for root in roots if isinstance(root, str)]))
