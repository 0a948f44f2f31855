"""A personal memory that an agent's call wrote or made live waits for the person.

It would otherwise follow them into every repository. This needs neither `.dd/` nor capture.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from deltadictum_core.api import local
from deltadictum_core.api.sources import personal_root, personal_store
from deltadictum_core.api.store import Entry, Transaction, noted, transaction
from deltadictum_core.api.system import DDError, count

_WHY = "an agent wrote it or made it live"
# If no hook ran before the call, as in a repository where DD had no work until now.
_LONGEST_CALL_SECONDS = 60


def hold_for_person(started: str) -> str:
    """Make candidates of what the call made live, and say so. The file `started` dates it."""
    marker = Path(started)
    since = marker.stat().st_mtime if marker.exists() else time.time() - _LONGEST_CALL_SECONDS
    local.remove(str(marker))
    if not Path(personal_root(), "memories").is_dir():
        return ""
    written: list[Entry] = []
    with suppress(DDError), transaction(personal_store()) as change:
        written = [entry for entry in change.snapshot.entries if _changed_since(entry, since)]
        for entry in filter(lambda entry: entry.is_live, written):
            _make_candidate(change, entry, written)
    if not (topics := [entry.memory.topic for entry in written if entry.is_live]):
        return ""
    return (
        f"DD - personal memories are the user's to make live, so {count(len(topics), 'memory')} "
        f"became a candidate. Tell the user, who can run `deltadictum accept {' '.join(topics)}`."
    )


def _changed_since(entry: Entry, since: float) -> bool:
    found = os.lstat(Path(personal_root(), "memories", entry.name))
    return max(found.st_mtime, found.st_ctime) >= since


def _make_candidate(change: Transaction, entry: Entry, written: list[Entry]) -> None:
    """What it superseded in the same call is live again."""
    memory = noted(entry.memory, accepted=None, reviewed=None, issues=(_WHY,))
    change.put(entry, evolve(memory, status="candidate", origin="model_initiated"))
    for old in written:
        if old.memory.id == memory.replaces and old.memory.status == "superseded":
            change.put(old, evolve(old.memory, status="active"))
