"""What a session did, in `.dd/local/sessions/<session>/footprint.jsonl`.

Each line is a JSON object with `type`, `at` (seconds since 1970) and, from a subagent, `agent`.
Whoever appends a row has redacted it. A key whose value would be empty may be left out.

start       The session began or resumed: `harness`.
turn        A person sent a prompt: `harness`, `branch`, and `events` for the files it mentions.
call        A tool call has run: `id`, `tool`, `command` (without prose), `status` (null when
            unknown) and `events`. An event has `kind`, `path` (from the root), `commands` (as in
            `Event`), `pattern` (of a search) and `names` (identifiers written or removed);
            an edit whose place is known adds its `lines`, with their `sha256` and `size`.
            A `tool` event has the tool's names as `tools`, and nothing of its input. A git command
            adds the `branch` that it left checked out.
outcome     What the call before it says of one job: `id`, `call`, `command`, `job`, `kind`,
            `targets`, `result` (pass, fail or unknown), `failing` and `summary`.
error       Why the call before it failed: `id`, `job`, `about` (code, test, setup or routine), its
            most telling `line`, a `phrase` and the `signature` of that, and what it `blamed`.
rule        A person's words may be a lasting rule: `id` and `preview`. If they are the reason for
            a refusal, also the refused `call` (its id), `tool`, `command`, `job` and `events`.
correction  The turn's prompt corrected the agent: `id` and `preview`.
ask         DD asked what was learned: `evidence` (ids), `causes` (fix, repeat or correction)
            and `tokens`.
postponed   Background work put an ask off: `evidence`.
proposal    An inbox file was answered: `file`, `result` (active, candidate or rejected), `reasons`
            (short codes, fit for counting) and, once stored, `id` and `topic`.
request     The same for a request: `file`, `result` (filed or rejected), `reasons` and, once
            filed, `request`, `id` and `topic`.

A long session keeps its latest rows: a full file becomes `footprint.older.jsonl`, and of the one
that this replaces, only the `LASTING` rows move on to `footprint.kept.jsonl`. `read` joins them.
"""

import time

from deltadictum_core.events import Call, Event
from deltadictum_core.limits import FOOTPRINT_BYTES
from deltadictum_core.machine.paths import read_file
from deltadictum_core.machine.system import os, try_lock
from deltadictum_core.state import local
from deltadictum_core.state.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]
else:
    Row = dict  # `typing` is too slow to import here.


KEPT, OLDER, FOOTPRINT = "footprint.kept.jsonl", "footprint.older.jsonl", "footprint.jsonl"
LASTING = ("start", "ask", "proposal", "request")
# Two parts and the kept rows leave room, within the limit, for the session's other files.
_PART_BYTES = FOOTPRINT_BYTES * 2 // 5
_KEPT_BYTES = FOOTPRINT_BYTES // 32


def append(session: Session, rows: "list[Row]") -> None:
    """Add rows in one write, at a cost that does not grow with the file."""
    common = {"at": int(time.time())} | ({"agent": session.agent} if session.agent else {})
    stamped = [{"type": row["type"]} | common | row for row in rows]  # `read` relies on the order.
    folder = session.folder()
    if not local.append_rows(f"{folder}/{FOOTPRINT}", stamped, _PART_BYTES):
        _begin_part(folder)
        local.append_rows(f"{folder}/{FOOTPRINT}", stamped, _PART_BYTES + _KEPT_BYTES)


def _begin_part(folder: str) -> None:
    """Renaming, unlike rewriting, loses no row that a parallel hook is appending."""
    lock = local.open_for_update(f"{folder}/footprint.lock")
    try:
        if try_lock(lock) and os.stat(f"{folder}/{FOOTPRINT}").st_size > _PART_BYTES // 2:
            lasting = b"\n".join(_lines(folder, (KEPT, OLDER), LASTING))
            local.replace_file(f"{folder}/{KEPT}", lasting[-_KEPT_BYTES:] + b"\n")
            local.remove_unless_file(f"{folder}/{OLDER}")
            os.replace(f"{folder}/{FOOTPRINT}", f"{folder}/{OLDER}")
    except (FileNotFoundError, PermissionError):
        pass  # A parallel hook was first or, on Windows, has the file open.
    finally:
        os.close(lock)


def read(session: Session, types: tuple[str, ...] = ()) -> "list[Row]":
    """The session's rows, oldest first and without damaged ones; only `types`, if given."""
    folder = session.existing_folder()
    lines = _lines(folder, (KEPT, OLDER, FOOTPRINT), types) if folder else []
    return [row for row in local.parse_rows(lines) if isinstance(row.get("type"), str)]


def has_row(session: Session, type: str) -> bool:
    """Whether there is a row of this type, at the cost of parsing none."""
    start, folder = f'{{"type":"{type}"'.encode(), session.existing_folder()
    names = (FOOTPRINT, OLDER, KEPT) if folder else ()
    return any(start in (read_file(f"{folder}/{name}", FOOTPRINT_BYTES) or b"") for name in names)


def _lines(folder: str, names: tuple[str, ...], types: tuple[str, ...]) -> list[bytes]:
    starts = tuple([f'{{"type":"{name}"'.encode() for name in types]) or b"{"
    parts = [read_file(f"{folder}/{name}", FOOTPRINT_BYTES) or b"" for name in names]
    return [line for part in parts for line in part.split(b"\n") if line.startswith(starts)]


def events_of(row: "Row") -> list[Event]:
    """The events of a `call` or `turn` row, for the matcher.

    Their text is what was kept of it, so a replay can miss a symbol, and a prompt's keywords.
    """
    return [_event(stored, _text(row.get("command"))) for stored in stored_events(row)]


def all_events(rows: "list[Row]") -> "list[tuple[Row, Event]]":
    """Each event of a session with its row. A failure's output is the one line that was kept."""
    found: list[tuple[Row, Event]] = []
    failure = Event("failure")
    for row in rows:
        events = events_of(row) if row["type"] in ("turn", "call") else []
        if row["type"] == "call":
            failure = Event("failure", "", "", [line for each in events for line in each.commands])
            failure.tools = Call(events, tool=_text(row.get("tool"))).names()
            failure.unconfirmed = not row.get("status")
            events += [] if failure.unconfirmed else [failure]
        elif row["type"] == "error":
            failure.text = _text(row.get("line"))
            events += [failure] if failure.unconfirmed else []
        found += [(row, event) for event in events]
    return found


def stored_events(row: "Row") -> "list[Row]":
    return [stored for stored in _list(row.get("events")) if isinstance(stored, dict)]


def _event(stored: "Row", command: str) -> Event:
    kind = _text(stored.get("kind"))
    pieces = [command if kind == "run" else "", _text(stored.get("pattern"))]
    text = "\n".join(filter(None, [*pieces, *texts(stored.get("names"))]))
    commands = [texts(words) for words in _list(stored.get("commands"))]
    event = Event(kind, _text(stored.get("path")), text, commands)
    event.tools = texts(stored.get("tools"))
    return event


def texts(value: object) -> list[str]:
    """The strings of a row's list. A clone may have committed a footprint with anything in it."""
    return [item for item in _list(value) if isinstance(item, str)]


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
