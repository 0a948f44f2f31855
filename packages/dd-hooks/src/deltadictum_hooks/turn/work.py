"""A session's work as checks with `must_run` ask about it: what changed, and what then passed.

Beside the record of `calls`, and by the same clock:

passed.jsonl
    Each row has the `key` of an entry of `must_run` that a call met, `at` that call's end.
"""

from deltadictum_core.api.events import Call, Outcome
from deltadictum_core.api.index import Index, SessionWork
from deltadictum_core.api.local import Session
from deltadictum_hooks.turn import calls


class RecordedWork(SessionWork):
    """Read at the first question, since finding the changes takes a `git status`."""

    def __init__(self, session: Session, index: Index) -> None:
        super().__init__()
        self._session, self._index, self._has_read = session, index, False

    def changes(self) -> dict[str, int]:
        if not self._has_read:
            from deltadictum_hooks.turn.changes import last_changes

            self.changed, self._has_read = last_changes(self._session, self._index), True
        return self.changed

    def passes(self) -> dict[str, int]:
        rows = calls.read_rows(self._session, calls.PASSED)
        return {str(row.get("key")): row["at"] for row in rows}


def record_passes(session: Session, index: Index, call: Call, outcome: Outcome, cwd: str) -> None:
    """`call` is that of the outcome, with paths from the index's root. It began in `cwd`."""
    from deltadictum_core.api.must_run import passed_runs

    if keys := passed_runs(index, call, outcome, cwd):
        calls.append(session, calls.PASSED, [{"key": key} for key in keys])
