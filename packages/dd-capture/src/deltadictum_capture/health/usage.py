"""How memories have been used on this machine, sessions still running included."""

import datetime
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from attrs import Factory, frozen

from deltadictum_capture.maintenance.database import (
    Database,
    counters_lock,
    open_database,
    save_database,
)
from deltadictum_capture.maintenance.rollup import SESSIONS_KEPT, UNANSWERED, roll_up
from deltadictum_capture.maintenance.schedule import DAY
from deltadictum_core.api.store import Snapshot
from deltadictum_core.api.system import utc_time


@frozen
class UseCounts:
    """One memory's use, or with no `id` the project's. `fires` are deliveries and holds.

    `sessions` counts the latest sessions since its triggers last changed, and `fired_in` and
    `by_clause` those in which it fired. `misses` count towards retirement.
    """

    id: str
    topic: str
    fires: int = 0
    holds: int = 0
    by_field: dict[str, int] = Factory(dict)
    tokens: int = 0
    findings: int = 0
    repeated: int = 0
    unanswered: int = 0
    last_day: str | None = None
    sessions: int = 0
    fired_in: int = 0
    by_clause: dict[int, int] = Factory(dict)
    misses: int = 0


@frozen
class Day:
    """`tokens` is all that DD put before a model: deliveries, findings and asks."""

    day: str
    deliveries: int
    findings: int
    tokens: int


@frozen
class RecentDelivery:
    at: str
    id: str
    topic: str
    type: str
    event: str
    fields: list[str]
    tokens: int


@frozen
class Funnel:
    """`stored` is `activated` and `candidates` together. Reasons are counted by their code."""

    asks: int
    proposals: int
    stored: int
    activated: int
    candidates: int
    rejected: int
    requests: int
    rejected_reasons: dict[str, int]
    candidate_reasons: dict[str, int]


class Usage:
    """The counters as of one moment. It holds no connection, so threads may share it."""

    def __init__(self, db: Database, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._totals: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for id, measure, n in db.execute("SELECT memory, measure, n FROM totals"):
            self._totals[id][measure] = n
        self._last_days = dict(db.execute("SELECT memory, max(day) FROM totals GROUP BY memory"))
        self._daily = Counter({row[:2]: row[2] for row in db.execute("SELECT * FROM daily")})
        ends = sorted(last for (last,) in db.execute("SELECT last FROM sessions"))
        self._session_ends = ends[-SESSIONS_KEPT:]
        counters = db.execute("SELECT memory, since, fired, misses FROM memories")
        self._counters = {id: (since, 0 if fired else n) for id, since, fired, n in counters}
        self._fired: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        for id, session, clause in db.execute(
            "SELECT memory, session, clause FROM fired JOIN memories USING (memory) "
            "WHERE at >= since"
        ):
            self._fired[id].append((session, clause))
        self._recent = db.execute(
            "SELECT at, memory, type, event, fields, tokens FROM recent "
            "ORDER BY at DESC, number DESC"
        ).fetchall()

    def of(self, id: str) -> UseCounts:
        """One memory's use, all zeros if it has had none."""
        totals, fired = self._totals.get(id, {}), self._fired.get(id, [])
        since, misses = self._counters.get(id, (float("inf") if id else 0, 0))
        fired_in = len({session for session, _ in fired})
        sessions = len(self._session_ends) - bisect_left(self._session_ends, since)
        return UseCounts(
            id,
            self._topic(id),
            fires=totals.get("delivery", 0) + totals.get("hold", 0),
            holds=totals.get("hold", 0),
            by_field=_under(totals, "field:"),
            tokens=totals.get("tokens", 0),
            findings=totals.get("finding", 0),
            repeated=totals.get("repeated", 0),
            unanswered=totals.get(UNANSWERED, 0),
            last_day=self._last_days.get(id),
            sessions=max(sessions, fired_in),
            fired_in=fired_in,
            by_clause=dict(Counter(n for _, n in fired).most_common()) if fired else {},
            misses=misses,
        )

    def overall(self) -> UseCounts:
        return self.of("")

    def costliest(self, limit: int | None = 10) -> list[UseCounts]:
        """The live memories that have spent tokens, the most first."""
        ids = [id for id in self._totals if id in self._counters]
        ids.sort(key=lambda id: -self._totals[id].get("tokens", 0))
        return [self.of(id) for id in ids[:limit]]

    def per_day(self, days: int = 30) -> list[Day]:
        """The last `days` local days, oldest first, quiet ones included."""
        today, n = datetime.date.today(), self._daily
        dates = [(today - datetime.timedelta(back)).isoformat() for back in reversed(range(days))]
        return [
            Day(
                day,
                deliveries=n[day, "delivery"] + n[day, "hold"],
                findings=n[day, "finding"],
                tokens=n[day, "tokens"] + n[day, "ask_tokens"],
            )
            for day in dates
        ]

    def recent(self, limit: int = 20, id: str | None = None) -> list[RecentDelivery]:
        """The latest deliveries and holds, newest first: all, or those of one memory."""
        horizon = time.time() + DAY
        rows = [row for row in self._recent if id in (None, row[1]) and 0 < row[0] < horizon]
        return [
            RecentDelivery(
                utc_time(at), memory, self._topic(memory), kind, event, fields.split(), tokens
            )
            for at, memory, kind, event, fields, tokens in rows[:limit]
        ]

    def funnel(self) -> Funnel:
        totals = self._totals.get("", {})
        results = Counter(_under(totals, "proposal:"))
        return Funnel(
            asks=totals.get("ask", 0),
            proposals=results.total(),
            stored=results["active"] + results["candidate"],
            activated=results["active"],
            candidates=results["candidate"],
            rejected=results["rejected"],
            requests=totals.get("request:filed", 0),
            rejected_reasons=_under(totals, "reason:proposal:rejected:"),
            candidate_reasons=_under(totals, "reason:proposal:candidate:"),
        )

    def _topic(self, id: str) -> str:
        return next((entry.memory.topic for entry in self._snapshot.with_id(id)), id)


def _under(totals: dict[str, int], prefix: str) -> dict[str, int]:
    found = [(name[len(prefix) :], n) for name, n in totals.items() if name.startswith(prefix)]
    return dict(sorted(found, key=lambda pair: -pair[1]))


def read_usage(root: Path, snapshot: Snapshot) -> Usage:
    """The counters, brought up to date. They are saved only if no other process has the lock."""
    with ExitStack() as stack:
        may_save = False
        with suppress(OSError):
            may_save = stack.enter_context(counters_lock(root, 0))
        db = stack.enter_context(open_database(root))
        roll_up(root, snapshot, db)
        if may_save and db.total_changes:
            with suppress(OSError):
                save_database(root, db)
        return Usage(db, snapshot)
