"""Counting what sessions did, and bringing the counters up to date with the store."""

import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from deltadictum_capture.maintenance.database import Database
from deltadictum_capture.maintenance.retirement import Touches, may_retire
from deltadictum_capture.maintenance.schedule import DAY
from deltadictum_capture.maintenance.sessions import (
    Row,
    SessionRows,
    modified,
    recordings,
    session_folders,
)
from deltadictum_core.api import system
from deltadictum_core.api.events import CHANGES, KINDS
from deltadictum_core.api.footprint import texts
from deltadictum_core.api.index import FIELDS, GlobSet
from deltadictum_core.api.model import PLACEHOLDER, Memory, load_settings
from deltadictum_core.api.sources import PROJECT
from deltadictum_core.api.store import Entry, Snapshot

SESSIONS_KEPT, DELIVERIES_KEPT, DAYS_KEPT = 200, 200, 90
_REASONS_KEPT = 100
FIRES = ("delivery", "hold")
# The only measure that can fall: an agent may yet act on a finding.
UNANSWERED = "unanswered"
_RESULTS = {"proposal": ("active", "candidate", "rejected"), "request": ("filed", "rejected")}
_CODE = re.compile(r"[a-z][a-z_ -]{0,39}")
_MOST_TOKENS = 1_000_000


def roll_up(root: Path, snapshot: Snapshot, db: Database) -> int:
    """Count what is new, and return in how many sessions there was some."""
    newcomers = follow_store(root, snapshot, db)
    folders = session_folders(root)
    stamps = dict(db.execute("SELECT session, stamp FROM sessions WHERE stamp != ''"))
    changed = [folder for folder in folders if stamps.get(folder.key) != folder.stamp]
    known = {entry.memory.id: entry.memory for entry in snapshot.entries}
    touches, counted = Touches(root), 0
    for folder, recording in recordings(root, changed):
        if last := recording.last:
            db.execute("REPLACE INTO sessions VALUES (?, ?, ?)", (folder.key, folder.stamp, last))
            _add_counts(db, recording, known)
            _add_fires(db, recording, known, newcomers)
            touches.add(recording)
            counted += 1
    if counted:
        own = {e.memory.id: e.memory for e in snapshot.entries if e.source == PROJECT}
        _add_misses(db, touches, own, load_settings(root).muted)
    gone = stamps.keys() - {folder.key for folder in folders}
    _close_sessions(db, gone)
    if counted or gone:
        _trim(db, known)
    return counted


def follow_store(root: Path, snapshot: Snapshot, db: Database) -> set[str]:
    """Keep a row for each live memory, begun anew when it changes. Returns the new ones' ids."""
    versions = dict(db.execute("SELECT memory, version FROM memories"))
    live = {entry.memory.id: entry for entry in snapshot.live}
    gone = [(id,) for id in versions.keys() - live.keys()]
    db.executemany("DELETE FROM memories WHERE memory = ?", gone)
    db.executemany(
        """INSERT INTO memories VALUES (:id, :version, :triggers, :at, 0, :at, 0)
        ON CONFLICT (memory) DO UPDATE SET version = :version, triggers = :triggers,
            edited = :at, misses = 0, fired = fired AND triggers = :triggers,
            since = CASE triggers WHEN :triggers THEN since ELSE :at END""",
        [_row_of(root, entry) for id, entry in live.items() if versions.get(id) != entry.version],
    )
    return live.keys() - versions.keys()


def _row_of(root: Path, entry: Entry) -> dict[str, object]:
    return {
        "id": entry.memory.id,
        "version": entry.version,
        "triggers": system.sha256(system.encode(repr(entry.memory.triggers)))[:16],
        # Not `updated`: an editor leaves that as it was, and a pull brings it late.
        "at": modified((root / entry.path).as_posix()) or time.time(),
    }


def _add_counts(db: Database, recording: SessionRows, known: Mapping[str, Memory]) -> None:
    query = "SELECT day, memory, measure, n FROM counted WHERE session = ?"
    before = {tuple(row[:3]): row[3] for row in db.execute(query, [recording.key])}
    now = _tally(recording, known)
    for key in sorted(now.keys() | before.keys()):
        (day, memory, measure), more = key, now[key] - before.get(key, 0)
        if more > 0 or (more and measure == UNANSWERED):
            db.execute("REPLACE INTO counted VALUES (?,?,?,?,?)", (recording.key, *key, now[key]))
            db.execute(
                """INSERT INTO totals VALUES (?, ?, ?, ?) ON CONFLICT (memory, measure)
                DO UPDATE SET n = n + excluded.n, day = max(day, excluded.day)""",
                (memory, measure, more, day),
            )
            if not memory and ":" not in measure:
                db.execute(
                    """INSERT INTO daily VALUES (?, ?, ?)
                    ON CONFLICT (day, measure) DO UPDATE SET n = n + excluded.n""",
                    (day, measure, more),
                )


def _add_fires(
    db: Database, recording: SessionRows, known: Mapping[str, Memory], newcomers: set[str]
) -> None:
    for number, row in enumerate(recording.activity):
        id, at, clause = _memory_of(row, known), row["at"], row.get("clause")
        if not id or row["type"] not in FIRES:
            continue
        event = row["event"] if row.get("event") in KINDS else ""
        told = (id, row["type"], event, " ".join(_fields_of(row)), _tokens_of(row))
        # The whole second, as the finer time moves when the file grows.
        key = (int(at), recording.key, number)
        db.execute("REPLACE INTO recent VALUES (?,?,?,?,?,?,?,?)", key + told)
        if type(clause) is int and 0 <= clause < len(known[id].triggers):
            fire = (id, recording.key, clause, at)
            db.execute("INSERT OR IGNORE INTO fired VALUES (?, ?, ?, ?)", fire)
        if id in newcomers:  # It was there to fire, whatever has touched its file since.
            db.execute("UPDATE memories SET since = min(since, ?) WHERE memory = ?", (at, id))
        db.execute("UPDATE memories SET fired = 1 WHERE memory = ? AND since <= ?", (id, at))


def _add_misses(
    db: Database, touches: Touches, known: Mapping[str, Memory], muted: Collection[str]
) -> None:
    """Misses lead to retirement, so `known` has only the project's own memories."""
    for id, edited in db.execute("SELECT memory, edited FROM memories WHERE NOT fired").fetchall():
        if id not in known or not may_retire(known[id]) or known[id].topic in muted:
            continue
        if missed := [(session, id) for session in touches.sessions_missing(known[id], edited)]:
            new = db.executemany("INSERT OR IGNORE INTO missed VALUES (?, ?)", missed).rowcount
            db.execute("UPDATE memories SET misses = misses + ? WHERE memory = ?", (new, id))


def _close_sessions(db: Database, gone: Collection[str]) -> None:
    keys = [(key,) for key in gone]
    db.executemany("UPDATE sessions SET stamp = '' WHERE session = ?", keys)
    db.executemany("DELETE FROM counted WHERE session = ?", keys)
    db.executemany("DELETE FROM missed WHERE session = ?", keys)


def _trim(db: Database, known: Mapping[str, Memory]) -> None:
    latest = f"SELECT session FROM sessions ORDER BY last DESC LIMIT {SESSIONS_KEPT}"
    db.execute(f"DELETE FROM fired WHERE session NOT IN ({latest})")
    db.execute(f"DELETE FROM sessions WHERE stamp = '' AND session NOT IN ({latest})")
    db.execute(
        f"""DELETE FROM recent WHERE (at, session, number) NOT IN
        (SELECT at, session, number FROM recent ORDER BY at DESC, number DESC
        LIMIT {DELIVERIES_KEPT})"""
    )
    db.execute(
        f"""DELETE FROM totals WHERE memory = '' AND measure IN (SELECT measure FROM totals
        WHERE measure LIKE 'reason:%' ORDER BY n DESC LIMIT -1 OFFSET {_REASONS_KEPT})"""
    )
    oldest = _day_of(time.time() - DAYS_KEPT * DAY)
    db.execute("DELETE FROM daily WHERE day < ?", [oldest])
    # A memory that has left the store may only be on another branch, so its use stays a while.
    quiet = db.execute("SELECT memory FROM totals GROUP BY memory HAVING max(day) < ?", [oldest])
    gone = [(id,) for (id,) in quiet if id and id not in known]
    db.executemany("DELETE FROM totals WHERE memory = ?", gone)


def _day_of(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def _tally(recording: SessionRows, known: Mapping[str, Memory]) -> Counter[tuple[str, str, str]]:
    """Counts by day, memory and measure. The project as a whole is the memory with no id."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for row in recording.activity:
        for measure, n in _activity_counts(row):
            for memory in {"", _memory_of(row, known)}:
                counts[_day_of(row["at"]), memory, measure] += n
    for row in recording.footprint:
        for measure, n in _capture_counts(row):
            counts[_day_of(row["at"]), "", measure] += n
    findings = [row for row in recording.activity if row["type"] == "finding"]
    for id, row in {_memory_of(row, known): row for row in findings}.items():
        if id and _went_unanswered(row, known[id], recording):
            counts[_day_of(row["at"]), id, UNANSWERED] += 1
    return counts


def _memory_of(row: Row, known: Mapping[str, Memory]) -> str:
    id = row.get("id")
    return id if isinstance(id, str) and id in known else ""


def _tokens_of(row: Row) -> int:
    tokens = row.get("tokens")
    return tokens if type(tokens) is int and 0 <= tokens <= _MOST_TOKENS else 0


def _fields_of(row: Row) -> list[str]:
    return [field for field in (*FIELDS, "check") if field in texts(row.get("fields"))]


def _activity_counts(row: Row) -> Iterator[tuple[str, int]]:
    if row["type"] in (*FIRES, "finding"):
        yield from ((row["type"], 1), ("tokens", _tokens_of(row)))
    if row["type"] in FIRES:
        yield from ((f"field:{field}", 1) for field in _fields_of(row) or ["any"])
    elif row["type"] == "finding" and row.get("repeated") is True:
        yield "repeated", 1


def _capture_counts(row: Row) -> Iterator[tuple[str, int]]:
    kind, result = row["type"], row.get("result")
    if kind == "ask":
        yield from (("ask", 1), ("ask_tokens", _tokens_of(row)))
    elif result in _RESULTS.get(kind, ()):
        yield f"{kind}:{result}", 1
        # Anything longer than a code could quote the proposal, and so a secret.
        codes = {code if _CODE.fullmatch(code) else "other" for code in texts(row.get("reasons"))}
        yield from ((f"reason:{kind}:{result}:{code}", 1) for code in codes)


def _went_unanswered(finding: Row, memory: Memory, recording: SessionRows) -> bool:
    """Whether the agent changed none of a check's files after its last finding."""
    check = memory.check
    if check is None or not check.paths or finding.get("repeated") or not recording.footprint:
        return False
    if check.must_run:  # It is answered by a command, and not by a change.
        return False
    written = check.paths + check.also_change + check.also_change_all
    globs = GlobSet([glob.replace(PLACEHOLDER, "*") for glob in written])
    return not any(
        at >= finding["at"] and event.kind in CHANGES and globs.covers(event.path)
        for at, event in recording.events()
    )
