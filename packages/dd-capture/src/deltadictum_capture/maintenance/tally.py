"""What one session adds to the counters."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping

from deltadictum_capture.maintenance.sessions import Recording, Row
from deltadictum_core.api.events import CHANGES
from deltadictum_core.api.footprint import texts
from deltadictum_core.api.index import FIELDS, GlobSet
from deltadictum_core.api.model import Memory

FIRES = ("delivery", "hold")
# The only measure that can fall: an agent may yet act on a finding.
UNANSWERED = "unanswered"
_RESULTS = {"proposal": ("active", "candidate", "rejected"), "request": ("filed", "rejected")}
_CODE = re.compile(r"[a-z][a-z_ -]{0,39}")
_MOST_TOKENS = 1_000_000


def day_of(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def tally(recording: Recording, known: Mapping[str, Memory]) -> Counter[tuple[str, str, str]]:
    """Counts by day, memory and measure. The project as a whole is the memory with no id."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for row in recording.activity:
        for measure, n in _told(row):
            for memory in {"", memory_of(row, known)}:
                counts[day_of(row["at"]), memory, measure] += n
    for row in recording.footprint:
        for measure, n in _captured(row):
            counts[day_of(row["at"]), "", measure] += n
    findings = [row for row in recording.activity if row["type"] == "finding"]
    for id, row in {memory_of(row, known): row for row in findings}.items():
        if id and _went_unanswered(row, known[id], recording):
            counts[day_of(row["at"]), id, UNANSWERED] += 1
    return counts


def memory_of(row: Row, known: Mapping[str, Memory]) -> str:
    id = row.get("id")
    return id if isinstance(id, str) and id in known else ""


def tokens_of(row: Row) -> int:
    tokens = row.get("tokens")
    return tokens if type(tokens) is int and 0 <= tokens <= _MOST_TOKENS else 0


def fields_of(row: Row) -> list[str]:
    return [field for field in (*FIELDS, "check") if field in texts(row.get("fields"))]


def _told(row: Row) -> Iterator[tuple[str, int]]:
    if row["type"] in (*FIRES, "finding"):
        yield from ((row["type"], 1), ("tokens", tokens_of(row)))
    if row["type"] in FIRES:
        yield from ((f"field:{field}", 1) for field in fields_of(row) or ["any"])
    elif row["type"] == "finding" and row.get("repeated") is True:
        yield "repeated", 1


def _captured(row: Row) -> Iterator[tuple[str, int]]:
    kind, result = row["type"], row.get("result")
    if kind == "ask":
        yield from (("ask", 1), ("ask_tokens", tokens_of(row)))
    elif result in _RESULTS.get(kind, ()):
        yield f"{kind}:{result}", 1
        # Anything longer than a code could quote the proposal, and so a secret.
        codes = {code if _CODE.fullmatch(code) else "other" for code in texts(row.get("reasons"))}
        yield from ((f"reason:{kind}:{result}:{code}", 1) for code in codes)


def _went_unanswered(finding: Row, memory: Memory, recording: Recording) -> bool:
    """Whether the agent changed none of a check's files after its last finding."""
    check = memory.check
    if check is None or not check.paths or finding.get("repeated") or not recording.footprint:
        return False
    globs = GlobSet(check.paths + check.also_change)
    return not any(
        at >= finding["at"] and event.kind in CHANGES and globs.covers(event.path)
        for at, event in recording.events()
    )
